// Package gatetest gives tests a real bookgate in one call: [Open] runs the
// pipeline in the test's process, and [NewFolder] runs the built binary behind
// a real MCP client. Both use a real database and a clock that the test moves.
//
// It is for tests only, and is not linked into the binary.
package gatetest

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/venuefile"
)

// Start is when every test's clock begins: Monday 1 March 2027, noon in UTC.
var Start = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

// Friday is a date on which the test venues are open, eleven days after [Start].
const Friday = "2027-03-12"

// Juniper is house:juniper: a table for two and one for four, in different areas.
const Juniper = `
id: juniper
name: Juniper Hall
time_zone: America/New_York
currency: USD
tables:
  - {name: T1, seats: 2, area: Dining room}
  - {name: T2, seats: 4, area: Patio}
services:
  - {name: Dinner, days: [tue, wed, thu, fri, sat], first_seating: "18:00", last_seating: "22:00", every: 15m, turn: 90m}
cancellation: {free_until: 24h, fee_per_guest: 25}
`

// Solo is house:solo: a single table, every day from noon, with a turn of two hours.
const Solo = `
id: solo
name: Solo
time_zone: America/New_York
currency: USD
tables:
  - {name: Only, seats: 4}
services:
  - {name: All day, first_seating: "12:00", last_seating: "22:00", every: 30m, turn: 120m}
cancellation: {free_until: 24h, fee_per_guest: 25}
`

// Args are a tool's arguments.
type Args map[string]any

// With returns a copy with more arguments, given as name and value in turn.
func (a Args) With(pairs ...any) Args {
	merged := Args{}
	maps.Copy(merged, a)
	for i := 0; i < len(pairs); i += 2 {
		name, _ := pairs[i].(string)
		merged[name] = pairs[i+1]
	}
	return merged
}

// Table returns the arguments for a table for two on [Friday], under the name Ada Lovelace.
func Table(venue, at string) Args {
	return Args{"venue_id": "house:" + venue, "date": Friday, "time": at, "party_size": 2, "guest_name": "Ada Lovelace"}
}

// Instant parses RFC 3339.
func Instant(t testing.TB, s string) time.Time {
	t.Helper()
	instant, err := time.Parse(time.RFC3339, s)
	Must(t, err)
	return instant
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// Contains fails the test unless text has every one of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func parseVenue(t testing.TB, yaml string) venuefile.Venue {
	t.Helper()
	v, err := venuefile.Read("test.yaml", strings.NewReader(yaml))
	Must(t, err)
	return v
}
