package resysim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"
)

// booking is one version of a reservation. A change adds another, so that a
// lagging list can go on showing the old one.
type booking struct {
	id             int
	token          string // the latest resy_token
	account        *account
	slot           slot
	party          int
	terms          terms
	card           card
	note, occasion string

	made       *moment  // nil for one that never lags
	cancelled  *moment  // nil unless it was
	replacedBy *booking // after a change
}

func (b *booking) live() bool { return b.cancelled == nil && b.replacedBy == nil }

func (s *Sim) newID() int { return 900000100 + s.nextSerial() }

func (s *Sim) newResyToken() string { return fmt.Sprintf("rt|example+%04d", s.nextSerial()) }

// setToken makes a token the reservation's latest.
func (s *Sim) setToken(b *booking, token string) {
	if s.switches.OnlyLatestToken {
		maps.DeleteFunc(s.resyTokens, func(_ string, id int) bool { return id == b.id })
	}
	b.token, s.resyTokens[token] = token, b.id
}

func (s *Sim) add(b *booking) {
	s.setToken(b, b.token)
	s.bookings = append(s.bookings, b)
}

// liveBooking returns nil unless the token names a live reservation of this account.
func (s *Sim) liveBooking(a *account, token string) *booking {
	return first(s.bookings, func(b *booking) bool { return b.live() && b.account == a && b.id == s.resyTokens[token] })
}

// noReservation is known from the list. As the answer to a write, such as a second cancel, it is invented.
func noReservation() answer {
	a := refuse(http.StatusNotFound, "Reservation not found")
	a.body["code"] = 1025
	return a
}

func (s *Sim) book(r request) answer { return s.redeem(r, nil) }

// change is known only by its fields. Its reply and its refusals are invented, after those of book.
func (s *Sim) change(r request) answer {
	old := s.liveBooking(r.account, r.values.Get("resy_token"))
	switch {
	case old == nil:
		return noReservation()
	case !s.mayChange(old, r.now):
		return refuse(http.StatusForbidden, "This reservation cannot be changed")
	}
	return s.redeem(r, old)
}

func (s *Sim) mayChange(b *booking, now time.Time) bool {
	return !s.switches.ForbidChange && !b.terms.pastCutOff(b.slot.start(), now)
}

// redeem turns a book token into a reservation, in place of old unless that is nil.
func (s *Sim) redeem(r request, old *booking) answer {
	q := s.quotes[r.values.Get("book_token")]
	switch {
	case s.switches.RequireOrigin && (r.header.Get("Origin") == "" || r.header.Get("Referer") == ""):
		return refuse(http.StatusForbidden, "Forbidden") // the status is invented
	case q == nil || q.account != r.account || old != nil && old.slot.venue != q.slot.venue:
		return invalid("book token")
	case !r.now.Before(q.expires) || q.spent && !s.switches.ReuseBookTokens:
		return s.lostSlot("This book token has expired")
	case q.slot.venue.recaptcha:
		return refuse(http.StatusForbidden, "A human check is required") // invented
	}

	b := &booking{id: s.newID(), token: s.newResyToken(), account: r.account, slot: q.slot, party: q.party, terms: q.terms}
	who := seeker{account: r.account, party: q.party, now: r.now}
	if old != nil {
		who.moving, b.card, b.note, b.occasion = old.id, old.card, old.note, old.occasion
		if !s.switches.ChangeGivesNewID {
			b.id, b.token = old.id, old.token
		}
	}
	if refusal, refused := s.chooseCard(r, b); refused {
		return refusal
	}
	if clash := s.sameDay(b, old); clash != nil && !s.switches.AcceptDuplicates {
		a := refuse(http.StatusPreconditionFailed, "You already have a reservation here on this day")
		a.body["specs"] = object{"day": s.rowDay(clash), "time_slot": clash.slot.start().Format(time.TimeOnly)}
		a.body["venue"] = object{"name": clash.slot.venue.name}
		return a
	}
	if s.free(q.slot, who) == 0 {
		return s.lostSlot("This table is no longer available")
	}

	a := success(object{"reservation_id": b.id, "resy_token": b.token, "venue_opt_in": s.flag(false)})
	if !s.switches.SwapSuccess {
		a.status = http.StatusCreated
	}
	a.effect = func() {
		q.spent, b.made = true, s.moment(r.now)
		s.add(b)
		if old != nil {
			old.replacedBy, r.account.changing = b, 0
		}
	}
	return a
}

// chooseCard gives the booking the card that the request names.
func (s *Sim) chooseCard(r request, b *booking) (refusal answer, refused bool) {
	if !r.values.Has("struct_payment_method") {
		return refuse(http.StatusPaymentRequired, "A payment method is required"), b.terms.needCard() && b.card.id == 0
	}
	var method struct {
		ID int `json:"id"` // a quoted one does not decode
	}
	if json.Unmarshal([]byte(r.values.Get("struct_payment_method")), &method) != nil {
		return invalid("struct_payment_method"), true
	}
	i := slices.IndexFunc(r.account.cards, func(c card) bool { return c.id == method.ID })
	switch {
	case s.switches.RefuseSpareCard && !b.terms.needCard():
		return refuse(http.StatusForbidden, "This venue cannot take payment methods"), true
	case i < 0 || s.switches.DeclineCards:
		return refuse(http.StatusPaymentRequired, "The card was declined"), true // invented
	}
	b.card = r.account.cards[i]
	return answer{}, false
}

// sameDay returns the account's other table at that venue on that evening, or nil.
func (s *Sim) sameDay(b, except *booking) *booking {
	return first(s.bookings, func(other *booking) bool {
		return other.live() && other != except && other.account == b.account &&
			other.slot.venue == b.slot.venue && other.slot.day.Equal(b.slot.day)
	})
}

func (s *Sim) mayCancel(b *booking, now time.Time) bool {
	return !s.switches.ForbidCancel && now.Before(b.slot.start())
}

// cancel goes through after the cut-off, and is refused once the meal has begun. Both are invented.
func (s *Sim) cancel(r request) answer {
	b := s.liveBooking(r.account, r.values.Get("resy_token"))
	switch {
	case b == nil:
		return noReservation()
	case !s.mayCancel(b, r.now):
		return refuse(http.StatusForbidden, "This reservation cannot be cancelled")
	}
	a := success(object{"payment": object{"transaction": object{"refund": 1}}}) // whether or not money moved
	a.effect = func() { b.cancelled = s.moment(r.now) }
	return a
}

// specialRequest's reply is invented.
func (s *Sim) specialRequest(r request) answer {
	b := s.liveBooking(r.account, r.values.Get("resy_token"))
	switch {
	case b == nil:
		return noReservation()
	case !r.values.Has("description") && !r.values.Has("occasion"):
		return invalid("description")
	}
	a := success(object{})
	a.effect = func() {
		if r.values.Has("description") {
			b.note = r.values.Get("description")
		}
		b.occasion = cmp.Or(r.values.Get("occasion"), b.occasion)
	}
	return a
}
