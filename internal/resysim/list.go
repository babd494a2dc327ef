package resysim

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// moment is when a write happened, by both measures of the list's lag.
type moment struct {
	time  time.Time
	reads int
}

func (s *Sim) moment(now time.Time) *moment { return &moment{now, s.listReads} }

// lags reports whether the list has yet to show a write.
func (s *Sim) lags(m *moment, now time.Time, lag time.Duration, reads int) bool {
	return m != nil && (lag > 0 && now.Sub(m.time) < lag || s.listReads-m.reads <= reads)
}

// listed reports whether the list has a row for a booking, and whether that row says it is cancelled.
func (s *Sim) listed(b *booking, now time.Time) (shown, cancelled bool) {
	unseen := func(b *booking) bool { return s.lags(b.made, now, s.switches.ListLag, s.switches.ListLagReads) }
	if unseen(b) || b.replacedBy != nil && !unseen(b.replacedBy) {
		return false, false
	}
	cancelled = b.cancelled != nil && !s.lags(b.cancelled, now, s.switches.CancelLag, s.switches.CancelLagReads)
	return !cancelled || s.switches.KeepCancelled, cancelled
}

// defaultLimit is invented, after the size of page that the site asks for.
const defaultLimit = 10

func (s *Sim) list(r request) answer {
	kind, token, limit, offset := r.values.Get("type"), r.values.Get("resy_token"), r.number("limit"), r.number("offset")
	if !slices.Contains([]string{"", "upcoming", "past"}, kind) || limit < 0 || offset < 0 {
		return invalid("type, limit or offset")
	}
	s.listReads++
	var matches []*booking
	for _, b := range s.bookings {
		shown, _ := s.listed(b, r.now)
		if shown && b.account == r.account && (token == "" || s.resyTokens[token] == b.id) &&
			(kind == "" || b.finished(r.now) == (kind == "past")) {
			matches = append(matches, b)
		}
	}
	if token != "" && matches == nil && s.switches.MissingIs404 {
		return noReservation()
	}
	if !s.switches.NewestLast { // the order is invented
		slices.SortStableFunc(matches, func(a, b *booking) int { return a.slot.start().Compare(b.slot.start()) })
	}

	limit = cmp.Or(limit, defaultLimit)
	firstOffset := bit(s.switches.OffsetFromOne)
	offset = max(offset, firstOffset)
	rows, venues := []object{}, object{}
	for _, b := range window(matches, offset-firstOffset, min(limit, cmp.Or(s.switches.MaxPageSize, limit))) {
		if s.switches.RotateTokens {
			s.setToken(b, s.newResyToken())
		}
		v := b.slot.venue
		rows = append(rows, s.row(b, r.now))
		venues[strconv.Itoa(v.id)] = object{"id": v.id, "name": v.name, "venue_url_slug": v.slug}
	}
	// The limit is echoed as asked, so that only the total gives a capped page away.
	return success(object{"reservations": rows, "venues": venues, "metadata": object{"total": len(matches), "offset": offset, "limit": limit}})
}

// finished is when a row moves from upcoming to past. That this is the meal's end is invented.
func (b *booking) finished(now time.Time) bool { return !now.Before(b.slot.start().Add(turn)) }

func (s *Sim) rowDay(b *booking) string {
	if s.switches.ServiceDayRows {
		return b.slot.day.Format(time.DateOnly)
	}
	return b.slot.start().Format(time.DateOnly)
}

func (s *Sim) row(b *booking, now time.Time) object {
	start := b.slot.start()
	cutOff, paid := utc(b.terms.cutOff(start)), b.terms.deposit*float64(b.party)
	var status any = object{"finished": bit(b.finished(now)), "no_show": 0}
	if _, cancelled := s.listed(b, now); cancelled {
		status = "cancelled"
	}
	fee := object{"amount": nil, "applies": s.flag(false), "date_cut_off": nil, "display": nil}
	if b.terms.fee > 0 || s.switches.ZeroFeeObject {
		fee = object{
			"amount": b.terms.fee, "applies": s.flag(b.terms.fee > 0 && b.terms.pastCutOff(start, now)),
			"date_cut_off": cutOff, "display": object{"amount": dollars(b.terms.fee)},
		}
	}
	return object{
		"reservation_id": b.id, "resy_token": b.token,
		"day": s.rowDay(b), "time_slot": start.Format(time.TimeOnly), "num_seats": b.party, "service_type_id": dinner,
		"venue": object{"id": b.slot.venue.id, "currency": "USD"}, "config": object{"type": b.slot.seating.name},
		"status": status, "occasion": orNull(b.occasion), "special_request": orNull(b.note),
		"cancellation": object{
			"allowed": s.flag(s.mayCancel(b, now)), "date_refund_cut_off": cutOff, "date_credit_cut_off": nil, "fee": fee,
		},
		"cancellation_policy": b.terms.policy(),
		"change":              object{"allowed": s.flag(s.mayChange(b, now)), "date_cut_off": cutOff},
		"payment":             object{"invoice": object{"subtotal": paid, "tax": 0, "total": paid}},
	}
}
