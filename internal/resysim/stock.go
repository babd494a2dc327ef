package resysim

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	turn        = 105 * time.Minute
	daysAhead   = 365
	dinner      = 2 // Resy's service type
	templateGap = 750000
)

// slot is one seating on one evening. Invented: each has tables of its own,
// so that a booking at 19:00 leaves 19:30 as it was.
type slot struct {
	venue   *venue
	day     time.Time // the evening's date, as midnight in UTC
	seating seating
}

func parseDay(text string) (day time.Time, ok bool) {
	day, err := time.Parse(time.DateOnly, text)
	return day, err == nil
}

func (sl slot) start() time.Time {
	year, month, day := sl.day.Date()
	return time.Date(year, month, day, sl.seating.hour, sl.seating.minute, 0, 0, sl.venue.city.zone)
}

func (sl slot) template() int { return sl.venue.id + templateGap }

// token describes the slot, and holds no secret. That its two dates are the
// evening's and the seating's own is invented.
func (sl slot) token(party int) string {
	return fmt.Sprintf("rgs://resy/%d/%d/%d/%s/%s/%d/%s", sl.venue.id, sl.template(), dinner,
		sl.day.Format(time.DateOnly), sl.start().Format(time.DateOnly+"/"+time.TimeOnly), party, sl.seating.name)
}

// slotOf accepts only a token that find would give for this party, unchanged.
func (s *Sim) slotOf(token string, party int) (slot, bool) {
	parts := strings.Split(strings.TrimPrefix(token, "rgs://resy/"), "/")
	if len(parts) < 4 {
		return slot{}, false
	}
	id, _ := strconv.Atoi(parts[0])
	if day, ok := parseDay(parts[3]); ok && s.venue(id) != nil {
		for _, sl := range s.venue(id).slots(day) {
			if sl.token(party) == token {
				return sl, true
			}
		}
	}
	return slot{}, false
}

func (v *venue) slots(day time.Time) []slot {
	slots := make([]slot, len(v.seatings))
	for i, seating := range v.seatings {
		slots[i] = slot{v, day, seating}
	}
	return slots
}

func (v *venue) lastDay(now time.Time) time.Time {
	year, month, day := now.In(v.city.zone).Date()
	return time.Date(year, month, day+daysAhead, 0, 0, 0, 0, time.UTC)
}

// seeker is who wants a table.
type seeker struct {
	account *account // nil for a stranger
	party   int
	moving  int // the id of a reservation whose table counts as free
	now     time.Time
}

// free counts the slot's tables that the seeker could take.
func (s *Sim) free(sl slot, who seeker) int {
	if who.party < 1 || who.party > sl.venue.maxParty || !sl.start().After(who.now) || sl.day.After(sl.venue.lastDay(who.now)) {
		return 0
	}
	free := sl.venue.tables - s.rivals[sl]
	for _, b := range s.bookings {
		if b.live() && b.slot == sl && b.id != who.moving {
			free--
		}
	}
	if s.switches.DetailsLocks {
		holders := map[*account]bool{}
		for _, q := range s.quotes {
			if q.slot == sl && q.account != who.account && !q.spent && who.now.Before(q.expires) {
				holders[q.account] = true
			}
		}
		free -= len(holders)
	}
	return max(free, 0)
}

func (s *Sim) sellOut(sl slot, now time.Time) {
	s.rivals[sl] += s.free(sl, seeker{party: 1, now: now})
}
