package resy

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/bookgate/bookgate/providers"
)

type wireReservation struct {
	Number int64  `json:"reservation_id"`
	Token  string `json:"resy_token"` // lets its bearer act on the booking, and may differ on each read
	Day    string `json:"day"`
	Time   string `json:"time_slot"`
	Seats  int    `json:"num_seats"`
	Venue  struct {
		Number   int64  `json:"id"`
		Currency string `json:"currency"`
	} `json:"venue"`
	Config struct {
		Seating string `json:"type"`
	} `json:"config"`
	Status       wireStatus `json:"status"`
	Note         string     `json:"special_request"`
	Cancellation struct {
		Allowed      flag              `json:"allowed"`
		Fee          nullable[wireFee] `json:"fee"`
		RefundCutOff *time.Time        `json:"date_refund_cut_off"`
	} `json:"cancellation"`
	Policy []string `json:"cancellation_policy"`
	Change struct {
		Allowed flag       `json:"allowed"`
		CutOff  *time.Time `json:"date_cut_off"`
	} `json:"change"`
	Payment struct {
		Invoice struct {
			Total json.Number `json:"total"`
		} `json:"invoice"`
	} `json:"payment"`
}

// wireStatus is an object on a reservation that stands. A cancelled one usually
// leaves the list, but may stay in it with a word here.
type wireStatus struct{ cancelled bool }

func (s *wireStatus) UnmarshalJSON(data []byte) error {
	var word string
	if json.Unmarshal(data, &word) != nil {
		return json.Unmarshal(data, &struct{}{})
	}
	s.cancelled = strings.EqualFold(word, "cancelled") || strings.EqualFold(word, "canceled")
	return nil
}

// reservation is a row of the account's list.
type reservation struct {
	wireReservation
	id        string // ours, which outlives Resy's
	at        wall
	venueName string // as the list gives it, if it does
}

func (r reservation) code() string { return strconv.FormatInt(r.Number, 10) }

func (r reservation) seating() string { return providers.CleanName(r.Config.Seating) }

func (r reservation) note() string { return providers.CleanText(r.Note) }

func (r reservation) status() providers.Status {
	if r.Status.cancelled {
		return providers.Cancelled
	}
	return providers.Confirmed
}

// isAt reports whether the reservation stands at a booking's venue on its day.
// Whether Resy dates a seating after midnight by its evening is not known.
func (r reservation) isAt(b providers.Booking) bool {
	sameDay := r.at.date == b.Date() || b.Time().BeforeDawn() && r.at.date == b.Date().AddDays(-1)
	return !r.Status.cancelled && venueID(r.Venue.Number) == b.VenueID && sameDay
}

// isTableOf reports whether the reservation is for the very table of a booking.
func (r reservation) isTableOf(b providers.Booking) bool {
	return r.isAt(b) && r.at.time.Minute == b.Time().Minute && r.Seats == b.PartySize &&
		(r.seating() == "" || providers.SameName(r.seating(), b.Option))
}

// booking returns the reservation in the shared vocabulary, as it stands now.
func (s *session) booking(r reservation, v venue, holder providers.Guest) providers.Booking {
	currency := cmp.Or(r.Venue.Currency, v.Currency)
	start, _ := r.at.in(v.Zone)
	terms := statedTerms{
		total: money(r.Payment.Invoice.Total, currency), fee: r.Cancellation.Fee,
		refundCutOff: r.Cancellation.RefundCutOff, policy: r.Policy,
	}.terms(currency, v.Zone, r.Seats)
	return stamped(providers.Booking{
		ID: r.id, Code: r.code(), Status: r.status(), Owner: s.user,
		VenueID: venueID(r.Venue.Number), VenueName: cmp.Or(v.Name, r.venueName),
		Slot:      providers.Slot{Start: start, Zone: v.Zone, Option: r.seating(), Terms: terms},
		PartySize: r.Seats, Guest: providers.Guest{Name: holder.Name}, Notes: r.note(), DateUnsure: r.at.time.BeforeDawn(),
		Cancelling: providers.Charge{Fee: r.feeAt(terms, currency, s.now()), Refund: r.refundAt(terms, s.now())},
	})
}

// stamped completes a booking with what follows from its other fields.
func stamped(b providers.Booking) providers.Booking {
	// On Resy one always books a particular seating, so a change must not leave it unasked.
	b.OptionChosen = b.Option != ""
	b.Version = digest(b.Start.UTC().Format(time.RFC3339), strconv.Itoa(b.PartySize), b.Option, b.Notes, string(b.Status))
	return b
}

// feeAt returns what cancelling costs. Where Resy's flag and its cut-off
// disagree, it believes the one that says there is a fee.
func (r reservation) feeAt(terms providers.Terms, currency string, now time.Time) *providers.Money {
	fee := r.Cancellation.Fee.value
	switch {
	case fee == nil:
		return terms.CancellationFee
	case fee.Applies == yes, fee.CutOff != nil && !now.Before(*fee.CutOff):
		return terms.CancellationFee
	case fee.Applies == no:
		return nothing(currency)
	}
	return terms.FeeAt(now)
}

// refundAt returns what cancelling gives back. Resy does not say what is left of a prepayment after its cut-off.
func (r reservation) refundAt(terms providers.Terms, now time.Time) *providers.Money {
	if cutOff := r.Cancellation.RefundCutOff; terms.Total.IsZero() || cutOff != nil && now.Before(*cutOff) {
		return terms.Total
	}
	return nil
}
