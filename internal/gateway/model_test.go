package gateway_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/commit"
	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

// The run is seeded and short. To search further:
//
//	go test ./internal/gateway -run Model -rapid.seed 0 -rapid.checks 2000
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20270312", "rapid.checks": "40", "rapid.steps": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Each table has an area of its own, so that a booking's option tells its table.
const modelVenue = `
id: model
name: Model
time_zone: UTC
currency: USD
tables: [{name: A, seats: 2, area: small}, {name: B, seats: 4, area: large}]
services: [{name: Dinner, first_seating: "18:00", last_seating: "21:00", every: 30m, turn: 60m}]
`

const (
	turn = time.Hour
	ttl  = 10 * time.Minute
)

var seats = map[string]int{"small": 2, "large": 4}

// place is a table at a time.
type place struct {
	table string
	start time.Time
}

func (p place) clashes(other place) bool {
	return p.table == other.table && overlap(p.start, other.start)
}

func overlap(a, b time.Time) bool { return a.Sub(b).Abs() < turn }

type modelBooking struct {
	place
	id, user       string
	party, version int
	live           bool
}

type modelToken struct {
	preview.Preview
	user    string
	booking *modelBooking // that it changes, or that it made
	version int           // of the booking, as previewed
	to      *place        // nil for a cancel
	party   int
	expires time.Time

	void, spent bool
}

// model is what bookgate should do, in the simplest terms. Each step predicts
// the answer before it makes the call.
type model struct {
	gate     *gt.Gate
	bookings []*modelBooking
	tokens   []*modelToken
	seen     map[string]int
}

func (m *model) open(k *modelToken) bool {
	return !k.void && !k.spent && m.gate.Now().Before(k.expires)
}

// replaces reports whether a new preview by user for that start would supersede k.
func (m *model) replaces(k *modelToken, user string, b *modelBooking, start time.Time) bool {
	return m.open(k) && k.user == user && k.booking == b && k.to != nil && k.to.start.Equal(start)
}

func (m *model) duplicate(user string, self *modelBooking, start time.Time) bool {
	return slices.ContainsFunc(m.bookings, func(b *modelBooking) bool {
		return b != self && b.live && b.user == user && overlap(b.start, start)
	})
}

func (m *model) taken(p place, user string, self *modelBooking) bool {
	return slices.ContainsFunc(m.bookings, func(b *modelBooking) bool { return b != self && b.live && b.clashes(p) }) ||
		slices.ContainsFunc(m.tokens, func(k *modelToken) bool {
			return m.open(k) && k.to != nil && k.to.clashes(p) && !m.replaces(k, user, self, p.start) &&
				(k.booking == nil || k.booking != self && k.booking.live)
		})
}

func (m *model) expect(t *rapid.T, step string, err error, want providers.Code) bool {
	t.Helper()
	got := providers.CodeOf(err)
	if got != want {
		t.Fatalf("%s: got %q (%v), want %q", step, got, err, want)
	}
	m.seen[step+" "+string(got)]++
	return err == nil
}

func drawStart(t *rapid.T) time.Time {
	return time.Date(2027, time.March, 12, 18, 30*rapid.IntRange(0, 6).Draw(t, "seating"), 0, 0, time.UTC)
}

// seat previews a new booking, or the move of b.
func (m *model) seat(t *rapid.T, verb, user string, b *modelBooking, start time.Time, party int, args gt.Args) {
	tables := []string{"small", "large"}
	if b != nil && b.table == "large" {
		slices.Reverse(tables) // a change prefers to stay
	}
	i := slices.IndexFunc(tables, func(table string) bool { return seats[table] >= party && !m.taken(place{table, start}, user, b) })
	var want providers.Code
	switch {
	case b != nil && !b.live:
		want = providers.NotOffered
	case b != nil && b.start.Equal(start):
		want = providers.InvalidArgument
	case m.duplicate(user, b, start):
		want = providers.DuplicateBooking
	case i < 0:
		want = providers.SlotTaken
	}
	p, err := m.gate.TryPreview(gt.Guest(user), verb, args.With("time", start.Format("15:04")))
	if !m.expect(t, "preview "+verb, err, want) {
		return
	}
	if p.Plan.After.Option != tables[i] {
		t.Fatalf("got the %s table, want the %s one", p.Plan.After.Option, tables[i])
	}
	m.issue(&modelToken{Preview: p, user: user, booking: b, to: &place{tables[i], start}, party: party})
}

func (m *model) issue(k *modelToken) {
	for _, old := range m.tokens {
		old.void = old.void || k.to != nil && m.replaces(old, k.user, k.booking, k.to.start)
	}
	if k.expires = m.gate.Now().Add(ttl); k.booking != nil {
		k.version = k.booking.version
	}
	m.tokens = append(m.tokens, k)
}

func pick[T any](t *rapid.T, list []*T) *T {
	if len(list) == 0 {
		t.Skip("nothing to pick from")
	}
	return list[len(list)-1-rapid.IntRange(0, len(list)-1).Draw(t, "back")] // small draws are common, and pick recent ones
}

func (m *model) previewCreate(t *rapid.T) {
	user, party := rapid.SampledFrom([]string{"ada", "bo", "cy"}).Draw(t, "user"), rapid.IntRange(1, 4).Draw(t, "party")
	m.seat(t, "create", user, nil, drawStart(t), party, gt.Table("model", "").With("party_size", party))
}

func (m *model) previewChange(t *rapid.T) {
	b := pick(t, m.bookings)
	m.seat(t, "update", b.user, b, drawStart(t), b.party, gt.Args{"booking_id": b.id})
}

func (m *model) previewCancel(t *rapid.T) {
	b := pick(t, m.bookings)
	want := map[bool]providers.Code{false: providers.NotOffered}[b.live]
	p, err := m.gate.TryPreview(gt.Guest(b.user), "cancel", gt.Args{"booking_id": b.id})
	if m.expect(t, "preview cancel", err, want) {
		m.issue(&modelToken{Preview: p, user: b.user, booking: b})
	}
}

func (m *model) commit(t *rapid.T) {
	k := pick(t, m.tokens)
	stale := k.booking != nil && k.booking.version != k.version
	var want providers.Code
	switch {
	case k.spent:
	case k.void:
		want = providers.TokenVoid
	case !m.open(k):
		want = providers.TokenExpired
	case stale:
		want, k.void = providers.TermsChanged, true
	case k.to != nil && m.duplicate(k.user, k.booking, k.to.start):
		want = providers.DuplicateBooking
	}
	outcome, err := m.gate.TryCommit(gt.Guest(k.user), k.Preview)
	if !m.expect(t, "commit", err, want) {
		if refusal, _ := errors.AsType[*commit.Refusal](err); refusal.Fresh != nil {
			fresh := refusal.Fresh
			renewed := &modelToken{Preview: *fresh, user: k.user, booking: k.booking, party: k.party}
			if k.to != nil {
				renewed.to = &place{fresh.Plan.After.Option, k.to.start}
			}
			m.issue(renewed)
		}
		return
	}
	if outcome.Replayed != k.spent || k.spent && outcome.BookingID() != k.booking.id {
		t.Fatalf("replayed is %t with booking %s, for a token whose spent is %t", outcome.Replayed, outcome.BookingID(), k.spent)
	}
	if k.spent {
		m.seen["replay"]++
		return
	}
	if k.spent = true; k.booking == nil {
		k.booking = &modelBooking{id: outcome.BookingID(), user: k.user, party: k.party}
		m.bookings = append(m.bookings, k.booking)
	}
	k.booking.version++
	if k.booking.live = k.to != nil; k.booking.live {
		k.booking.place = *k.to
	}
}

func (m *model) discard(t *rapid.T) {
	k := pick(t, m.tokens)
	_, err := m.gate.Commits.Discard(t.Context(), gt.Guest(k.user), k.ID)
	m.expect(t, "discard", err, "")
	k.void = k.void || m.open(k)
}

// check holds after every step.
func (m *model) check(t *rapid.T) {
	stored := m.gate.Bookings("all")
	if len(stored) != len(m.bookings) {
		t.Fatalf("there are %d bookings, want %d", len(stored), len(m.bookings))
	}
	for i, b := range stored {
		for _, other := range stored[:i] {
			if b.Status.Live() && other.Status.Live() && b.Option == other.Option && b.Overlaps(other.Slot) {
				t.Fatalf("two parties at one table: %+v and %+v", b, other)
			}
		}
		want := m.bookings[slices.IndexFunc(m.bookings, func(w *modelBooking) bool { return w.id == b.ID })]
		// A version counts effects, so a token that acted twice would show here.
		if b.Option != want.table || !b.Start.Equal(want.start) || b.Status.Live() != want.live || b.Version != fmt.Sprint(want.version) {
			t.Fatalf("got %+v, want %+v", b, want)
		}
	}
	var logged, spent []string
	for _, e := range m.gate.Entries(store.LogFilter{Event: audit.Committed}) {
		logged = append(logged, e.Operation+" "+e.Booking)
	}
	for _, k := range m.tokens {
		if k.spent {
			spent = append(spent, k.ID+" "+k.booking.id)
		}
	}
	if slices.Sort(logged); !slices.Equal(logged, slices.Sorted(slices.Values(spent))) {
		t.Fatalf("the log has the changes %v, want %v", logged, spent)
	}
}

func TestAgainstTheModel(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(rt *rapid.T) {
		m := &model{gate: gt.Open(t, modelVenue), seen: seen}
		defer func() { m.gate.Stop() }()
		rt.Repeat(map[string]func(*rapid.T){
			"":               m.check,
			"preview create": m.previewCreate,
			"preview again":  m.previewCreate,
			"preview change": m.previewChange,
			"preview cancel": m.previewCancel,
			"commit":         m.commit,
			"commit again":   m.commit,
			"commit more":    m.commit,
			"discard":        m.discard,
			"clock jump": func(t *rapid.T) {
				m.gate.Advance(rapid.SampledFrom([]time.Duration{time.Second, ttl / 2, ttl - time.Second, ttl, time.Hour}).Draw(t, "by"))
			},
			"restart": func(t *rapid.T) {
				m.gate.Stop()
				if m.gate = m.gate.Twin(nil); rapid.Bool().Draw(t, "sweep") {
					m.gate.Commits.Sweep(t.Context())
				}
			},
		})
		m.gate.Verify()
	})
	// A walk that never got anywhere would prove nothing.
	for _, outcome := range []string{
		"preview create slot_taken", "preview create duplicate_booking", "preview update ", "preview cancel ",
		"commit ", "replay", "commit token_expired", "commit token_void", "commit terms_changed",
	} {
		if seen[outcome] == 0 {
			t.Errorf("no step ended as %q; they ended as %v", outcome, seen)
		}
	}
}
