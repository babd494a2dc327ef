package resysim

import (
	"slices"
	"time"
)

// Reservation is a live booking as Resy really has it, whatever its list shows.
type Reservation struct {
	ID      int
	Account string // the e-mail address
	Venue   int
	Day     string // "2027-03-12"; a seating after midnight has its own date
	Time    string // "19:00"
	Seats   int
	Seating string
	Card    string // the last four digits, or empty
	Note    string
}

const clockLayout = "15:04"

func (b *booking) reservation() Reservation {
	start := b.slot.start()
	return Reservation{
		ID: b.id, Account: b.account.email, Venue: b.slot.venue.id, Day: start.Format(time.DateOnly), Time: start.Format(clockLayout),
		Seats: b.party, Seating: b.slot.seating.name, Card: b.card.digits, Note: b.note,
	}
}

// Reservations returns the live reservations of all accounts, oldest first.
func (s *Sim) Reservations() []Reservation {
	s.mu.Lock()
	defer s.mu.Unlock()
	var live []Reservation
	for _, b := range s.bookings {
		if b.live() {
			live = append(live, b.reservation())
		}
	}
	return live
}

// Calls counts the requests received for a path, refused and failed ones included.
func (s *Sim) Calls(path string) int {
	s.t.Helper()
	s.mustServe(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[path]
}

// Applied counts the writes to a path that took effect, whatever their reply.
func (s *Sim) Applied(path string) int {
	s.t.Helper()
	s.mustServe(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.applied[path]
}

// OnRequest sets a hook, or with nil removes it. It is called with false once
// a request has arrived in full, and with true once that has taken effect (a
// read: succeeded) but before any reply. A request that is refused, or dropped
// by a fault, gets no second call.
//
// The hook runs on the server's goroutines and outside the lock, so it may use
// the simulator. The request goes on even if the hook kills the client, and
// waits while the hook blocks: that is how a write lands after its sender gave up.
func (s *Sim) OnRequest(hook func(path string, applied bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// BookElsewhere adds a reservation to the first account, as if it were made on
// the site. day and at are as in [Reservation], and must name a seating. It is
// never refused and never lags, so it can lie in the past or be a duplicate.
func (s *Sim) BookElsewhere(venue int, day, at string, seats int) Reservation {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	slots := s.slotsAt(venue, day, at)
	if len(slots) == 0 {
		return Reservation{}
	}
	b := &booking{id: s.newID(), token: s.newResyToken(), account: s.ada, slot: slots[0], party: seats, terms: slots[0].venue.terms}
	if b.terms.needCard() {
		b.card = s.ada.cards[0]
	}
	s.add(b)
	return b.reservation()
}

// CancelElsewhere cancels a live reservation, as if that were done on the site.
func (s *Sim) CancelElsewhere(id int) {
	s.t.Helper()
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	b := first(s.bookings, func(b *booking) bool { return b.live() && b.id == id })
	if b == nil {
		s.t.Errorf("resysim: there is no live reservation %d", id)
		return
	}
	b.cancelled = s.moment(now)
}

// RivalTakes lets strangers take every table that is free at a time, in any
// seating. day and at are as in [Reservation].
func (s *Sim) RivalTakes(venue int, day, at string) {
	s.t.Helper()
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sl := range s.slotsAt(venue, day, at) {
		s.sellOut(sl, now)
	}
}

// SetFee changes a venue's cancellation fee, in dollars for each guest.
// Reservations and book tokens keep the terms that they were given.
func (s *Sim) SetFee(venue int, perGuest float64) {
	s.t.Helper()
	s.changeTerms(venue, func(t *terms) { t.fee = perGuest })
}

// SetCutOff changes how long before a seating free cancellation ends, as [Sim.SetFee] does the fee.
func (s *Sim) SetCutOff(venue int, before time.Duration) {
	s.t.Helper()
	s.changeTerms(venue, func(t *terms) { t.notice = before })
}

func (s *Sim) changeTerms(id int, change func(*terms)) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.venue(id)
	if v == nil {
		s.t.Errorf("resysim: there is no venue %d", id)
		return
	}
	change(&v.terms)
}

// slotsAt fails the test if there are none. It does not end the test, since a hook may be the caller.
func (s *Sim) slotsAt(id int, date, at string) (slots []slot) {
	s.t.Helper()
	if day, ok := parseDay(date); ok && s.venue(id) != nil {
		v := s.venue(id)
		slots = slices.DeleteFunc(append(v.slots(day.AddDate(0, 0, -1)), v.slots(day)...), func(sl slot) bool {
			return sl.start().Format(time.DateOnly+" "+clockLayout) != date+" "+at
		})
	}
	if len(slots) == 0 {
		s.t.Errorf("resysim: venue %d has no seating on %s at %s", id, date, at)
	}
	return slots
}
