package providers

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// Terms are the money and the deadline that a guest agrees to. A nil field is
// one that the provider does not state.
type Terms struct {
	Total           *Money     `json:"total"` // for a table, what is prepaid
	DueNow          *Money     `json:"due_now"`
	CancellationFee *Money     `json:"cancellation_fee"` // for the whole party
	FreeUntil       *time.Time `json:"free_cancellation_until"`
	CardLast4       string     `json:"card_last4,omitempty"`
	Policy          string     `json:"policy,omitempty"` // the provider's own words
}

// Digest identifies the terms: two sets are the same if their digests are.
func (t Terms) Digest() string {
	until := "unknown"
	if t.FreeUntil != nil {
		until = t.FreeUntil.UTC().Format(time.RFC3339)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n%s\n%s\n%s",
		t.Total, t.DueNow, t.CancellationFee, until, t.CardLast4, t.Policy))
	return hex.EncodeToString(sum[:])
}

// FeeAt returns what cancelling would cost at now, or nil if the terms do not say.
func (t Terms) FeeAt(now time.Time) *Money {
	switch {
	case t.CancellationFee == nil || t.CancellationFee.IsZero():
		return t.CancellationFee
	case t.FreeUntil == nil:
		return nil
	case now.Before(*t.FreeUntil):
		return &Money{Currency: t.CancellationFee.Currency}
	}
	return t.CancellationFee
}

// Charge is the money that moves when a booking is cancelled.
type Charge struct {
	Fee    *Money `json:"fee"`
	Refund *Money `json:"refund"`
}

// Equal reports whether both amounts are the same, or unknown alike.
func (c Charge) Equal(other Charge) bool {
	return c.Fee.String() == other.Fee.String() && c.Refund.String() == other.Refund.String()
}

// Status is where a booking stands with its venue.
type Status string

// The statuses of a booking.
const (
	Confirmed             Status = "confirmed"
	Pending               Status = "pending"
	CancellationRequested Status = "cancellation_requested"
	Cancelled             Status = "cancelled"
	Deleted               Status = "deleted"
)

// LiveStatuses returns the statuses of a booking that still takes a table.
func LiveStatuses() []Status { return []Status{Confirmed, Pending, CancellationRequested} }

// Live reports whether s is one of [LiveStatuses].
func (s Status) Live() bool { return slices.Contains(LiveStatuses(), s) }

// Guest is whom a booking is for.
type Guest struct {
	Name  string `json:"name"`
	Phone string `json:"phone,omitempty"`
	Email string `json:"email,omitempty"`
}

// Booking is a reservation, or the draft of one: a draft of a new booking has
// no ID, Code, Version or Status.
type Booking struct {
	ID        string `json:"id,omitempty"`      // see [BookingID]
	Code      string `json:"code,omitempty"`    // what the guest tells the venue
	Version   string `json:"version,omitempty"` // changes whenever the booking does
	Status    Status `json:"status,omitempty"`
	Owner     string `json:"owner"` // the id of the user who booked
	VenueID   string `json:"venue_id"`
	VenueName string `json:"venue_name"`
	Slot      `json:"slot"`

	// OptionChosen says that the guest asked for this option, so that no later
	// change may leave it unless they say so.
	OptionChosen bool   `json:"option_chosen,omitempty"`
	PartySize    int    `json:"party_size"`
	Guest        Guest  `json:"guest"`
	Notes        string `json:"notes,omitempty"` // a stranger's text

	// DateUnsure says that the provider may have given a seating after midnight
	// the date of its evening, so that it is really a day later.
	DateUnsure bool `json:"date_unsure,omitempty"`

	// Cancelling is what a cancellation would cost at the moment of reading.
	Cancelling Charge `json:"cancelling"`
	// FeeDue is what cancelling it did cost, where the provider keeps that.
	FeeDue *Money `json:"fee_due,omitempty"`
}

// Readings returns the slots that the booking may be for: its own, and the next day's if its date is unsure.
func (b Booking) Readings() []Slot {
	if !b.DateUnsure {
		return []Slot{b.Slot}
	}
	return []Slot{b.Slot, {Start: b.Zone.In(b.Start).AddDate(0, 0, 1), Zone: b.Zone}}
}

// Seats reports whether b, as a provider lists it, seats the party of a draft
// at its venue, time and option. An option that is not listed does not tell.
func (b Booking) Seats(draft Booking) bool {
	return b.VenueID == draft.VenueID && b.PartySize == draft.PartySize && (b.Option == "" || SameName(b.Option, draft.Option)) &&
		slices.ContainsFunc(b.Readings(), func(s Slot) bool { return s.Start.Equal(draft.Start) })
}
