package resy

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// The wire types, each beside the code that reads it, hold only the fields
// that are used. Nearly any of Resy's objects can be null, so whatever must not
// be mistaken for its zero value is a pointer or one of the types below.

// nullable is a field whose null is a statement, such as "no fee". Unlike a
// pointer it tells that from a key which is missing or has been renamed.
type nullable[T any] struct {
	present bool
	value   *T
}

func (n *nullable[T]) UnmarshalJSON(data []byte) error {
	n.present = true
	return json.Unmarshal(data, &n.value)
}

func (n nullable[T]) isNull() bool { return n.present && n.value == nil }

// flag is a yes or no that Resy writes as a boolean in some places and as 0 or 1 in others.
type flag int8

const (
	unstated flag = iota
	no
	yes
)

func (f *flag) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "true", "1":
		*f = yes
	case "false", "0":
		*f = no
	case "null":
		*f = unstated
	default:
		return errors.New("not a flag")
	}
	return nil
}

// wireID is how most replies name a venue.
type wireID struct {
	Resy int64 `json:"resy"`
}

// wireComplaint is how Resy refuses inside a reply whose status says success.
// Its text is never shown.
type wireComplaint struct {
	Error   any `json:"error"`
	Message any `json:"message"`
}

func (c wireComplaint) isError() bool { return c.Error != nil && c.Error != false && c.Error != "" }

func (c wireComplaint) isAny() bool { return c.isError() || c.Message != nil && c.Message != "" }

// money reads an amount in major units exactly. It returns nil for one that is
// missing, or that the currency cannot express.
func money(amount json.Number, currency string) *providers.Money {
	m, err := providers.ParseMoney(amount.String(), currency)
	if err != nil {
		return nil
	}
	return &m
}

// nothing returns a stated zero, or nil if not even the currency is known.
func nothing(currency string) *providers.Money { return money("0", currency) }

// forParty returns the whole party's share of an amount per guest.
func forParty(perGuest *providers.Money, party int) *providers.Money {
	if perGuest == nil {
		return nil
	}
	return new(perGuest.Times(party))
}

// owed reports whether m is known to be more than nothing.
func owed(m *providers.Money) bool { return m != nil && !m.IsZero() }

// wall is a reading of a venue's clock. Resy gives no offset with one.
type wall struct {
	date providers.Date
	time providers.WallTime
}

// parseWall reads "2027-03-05 19:00:00".
func parseWall(s string) (wall, bool) {
	t, err := time.Parse(time.DateTime, s)
	return wall{providers.DateOf(t), providers.WallTime{Minute: t.Hour()*60 + t.Minute()}}, err == nil
}

// in returns the instant of the reading. One that occurs twice is taken for the
// first, the same for a slot and for its booking. If the clocks skip it, exists
// is false and the instant is that of the reading an hour later.
func (w wall) in(zone providers.Zone) (t time.Time, exists bool) {
	if instants := w.time.On(w.date, zone); len(instants) > 0 {
		return instants[0], true
	}
	reading := w.date.UTC().Add(time.Duration(w.time.Minute) * time.Minute)
	_, offset := zone.In(reading.AddDate(0, 0, -1)).Zone()
	return zone.In(reading.Add(-time.Duration(offset) * time.Second)), false
}

// joinLines returns the lines of a policy, in full.
func joinLines(lines []string) string { return providers.CleanText(strings.Join(lines, "\n")) }
