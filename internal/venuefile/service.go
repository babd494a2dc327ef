package venuefile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bookgate/bookgate/providers"
)

const noon = minutesPerDay / 2

func (v *Venue) readServices(list value) {
	var lines []int // of v.Services
	for _, item := range list.items(maxServices) {
		before := item.report.raised
		s := readService(item)
		if item.report.raised > before {
			continue // its hours may be wrong, and a clash with them no clash at all
		}
		for i, earlier := range v.Services {
			if day, clash := s.overlaps(earlier); clash {
				item.fail("the seatings of %s on %s overlap those of %s, on line %d; change the days or times so that one ends before the other begins",
					providers.Quoted(s.Name), day, providers.Quoted(earlier.Name), lines[i])
				break
			}
		}
		v.Services, lines = append(v.Services, s), append(lines, item.node.Line)
	}
}

func readService(item value) Service {
	s := Service{Days: dayRange(time.Sunday, time.Saturday)}
	var first, last seating
	given := item.fields("this service",
		required("name", "Dinner", verbatim(&s.Name, parseName)),
		optional("days", s.readDays),
		required("first_seating", `"18:00"`, scalar(&first, parseSeating)),
		required("last_seating", `"22:00"`, scalar(&last, parseSeating)),
		required("every", "15m", scalar(&s.Every, durationWithin(minInterval, maxEvery))),
		required("turn", "90m", scalar(&s.Turn, durationWithin(minInterval, MaxTurn))),
	)
	if first.typed == "" || last.typed == "" {
		return s
	}
	s.First, s.Last = first.minute, last.minute
	if s.Last < s.First {
		s.Last += minutesPerDay
	}
	switch evening := last.minute + noon; {
	case s.First == minutesPerDay:
		given["first_seating"].fail(`%s is the end of the day; write "00:00", with the days on which that falls`, providers.Quoted(first.typed))
	case s.Last-s.First == minutesPerDay:
		given["last_seating"].fail(`%s is already the next day's first seating; end earlier, such as "23:45"`, providers.Quoted(last.typed))
	case last.minute < s.First && s.First < evening && last.couldBeTwelveHour():
		// Lunch from 11:30 to 2:00 is not meant to run all night.
		given["last_seating"].fail("%s could be on the same day or the next; write %02d:%02d for the same day, or add am or pm",
			providers.Quoted(last.typed), evening/60, evening%60)
	}
	return s
}

// overlaps reports whether two services seat at the same time of the week, and
// on which of s's days.
func (s Service) overlaps(other Service) (time.Weekday, bool) {
	for _, day := range s.Days {
		// A service is shorter than a day, so only neighbouring days can reach this one.
		for shift := -1; shift <= 1; shift++ {
			otherDay := (day + time.Weekday(shift) + daysPerWeek) % daysPerWeek
			offset := shift * minutesPerDay
			if slices.Contains(other.Days, otherDay) && s.First <= other.Last+offset && other.First+offset <= s.Last {
				return day, true
			}
		}
	}
	return 0, false
}

// seating is a time of day, with the spelling that tells how sure it is.
type seating struct {
	minute int // 0 to 1440
	typed  string
}

func parseSeating(s string) (seating, error) {
	switch strings.ToLower(s) {
	case "noon":
		return seating{noon, s}, nil
	case "midnight", "24:00", "24:00:00", "24.00", "24h00":
		return seating{minutesPerDay, s}, nil
	}
	t, err := providers.ParseWallTime(s)
	if err != nil {
		return seating{}, err
	}
	if t.Offset != "" {
		return seating{}, fmt.Errorf("%s is more than a time of day; write one time on the venue's own clock, such as 19:30", providers.Quoted(s))
	}
	return seating{t.Minute, s}, nil
}

// couldBeTwelveHour reports whether the owner may have left out an am or pm.
// Only the 24-hour clock has hours above 12 or with a leading zero.
func (s seating) couldBeTwelveHour() bool {
	return s.minute >= 60 && s.minute < 13*60 && s.typed[0] != '0' && isDigit(s.typed[len(s.typed)-1])
}
