package resy_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
	"github.com/bookgate/bookgate/providers/resy"
)

const (
	juniper = "resy:70001"
	fern    = "resy:70002"
	heron   = "resy:70003"
	jupiter = "resy:70004"

	friday      = "2027-03-12"
	juniperLink = "https://resy.com/cities/new-york-ny/venues/juniper-hall?date=2027-03-12&seats=2"

	profilePath = "/2/user"
	searchPath  = "/3/venuesearch/search"
	venuePath   = "/3/venue"
	findPath    = "/4/find"
	detailsPath = "/3/details"
	listPath    = "/3/user/reservations"
	bookPath    = "/3/book"
	cancelPath  = "/3/cancel"
	changePath  = "/3/change"
	notePath    = "/2/reservation/special_request"
)

var (
	ada = providers.Actor{User: "ada"}
	bo  = providers.Actor{User: "bo"}

	monday = time.Date(2027, 3, 1, 15, 0, 0, 0, time.UTC)
	// cutOff is when free cancellation ends for Juniper Hall on Friday at 19:00.
	cutOff = time.Date(2027, 3, 12, 0, 0, 0, 0, time.UTC)
)

// fixture is a provider and its own simulator, on one clock.
type fixture struct {
	*resy.Resy
	t   *testing.T
	ctx context.Context
	sim *resysim.Sim

	clock atomic.Pointer[time.Time]

	mu        sync.Mutex
	tokens    map[string]string // by user
	aliases   map[string]string // our id by Resy's
	aliasFail error
	log       strings.Builder
}

func setup(t *testing.T, options ...func(*resy.Config)) *fixture {
	t.Helper()
	f := &fixture{t: t, ctx: t.Context(), aliases: map[string]string{}}
	f.setClock(monday)
	f.sim = resysim.Start(t, f.now)
	f.tokens = map[string]string{ada.User: f.sim.Token(), bo.User: f.sim.OtherToken()}
	cfg := resy.Config{
		BaseURL: f.sim.URL, UserAgent: "bookgate/test", Now: f.now, Log: zerolog.New(f), Aliases: f,
		Credentials: func(_ context.Context, user string) (resy.Credentials, error) {
			f.mu.Lock()
			defer f.mu.Unlock()
			return resy.Credentials{APIKey: resysim.APIKey, Token: f.tokens[user]}, nil
		},
	}
	for _, option := range options {
		option(&cfg)
	}
	var err error
	if f.Resy, err = resy.New(cfg); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		wantNoSecret(t, f.log.String())
	})
	return f
}

func (f *fixture) now() time.Time       { return *f.clock.Load() }
func (f *fixture) setClock(t time.Time) { f.clock.Store(&t) }

func (f *fixture) signIn(actor providers.Actor, token string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tokens[actor.User] = token
}

// Write takes the log.
func (f *fixture) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(p)
}

func (f *fixture) Aliases(context.Context, string, string) (map[string]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.aliases), nil
}

func (f *fixture) SetAlias(_ context.Context, _, _, bookingID, ref string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.aliasFail == nil {
		maps.DeleteFunc(f.aliases, func(_, id string) bool { return id == bookingID })
		f.aliases[ref] = bookingID
	}
	return f.aliasFail
}

func day(venue string, date providers.Date) providers.SlotQuery {
	return providers.SlotQuery{VenueID: venue, Date: date, PartySize: 2}
}

func request(venue string, date providers.Date, at string) providers.Request {
	wall, err := providers.ParseWallTime(at)
	if err != nil {
		panic(err)
	}
	return providers.Request{SlotQuery: day(venue, date), Time: wall}
}

func dinner() providers.Request { return request(juniper, friday, "19:00") }

// must returns a function so that a call's two results can be its only arguments.
func must[T any](value T, err error) func(*fixture) T {
	return func(f *fixture) T {
		f.t.Helper()
		if err != nil {
			f.t.Fatalf("%v (%v)", err, providers.AsError(err).Cause)
		}
		wantNoSecret(f.t, fmt.Sprintf("%+v", value))
		return value
	}
}

// toBook returns the write that a preview of a request leads to.
func (f *fixture) toBook(r providers.Request) providers.Write {
	f.t.Helper()
	quote := must(f.Quote(f.ctx, ada, r))(f)
	return providers.Write{Actor: ada, Ref: quote.Ref, After: &providers.Booking{
		Owner: ada.User, VenueID: r.VenueID, VenueName: quote.VenueName, Slot: quote.Slot,
		PartySize: r.PartySize, Guest: providers.Guest{Name: "Ada Example"},
	}}
}

// booked returns a booking at Juniper Hall on Friday at 19:00, as it is listed.
func (f *fixture) booked() providers.Booking {
	f.t.Helper()
	return f.get(idOf(f.sim.BookElsewhere(resysim.JuniperHall, friday, "19:00", 2)))
}

func idOf(r resysim.Reservation) string { return providers.BookingID("resy", fmt.Sprint(r.ID)) }

func (f *fixture) get(id string) providers.Booking {
	f.t.Helper()
	return must(f.Get(f.ctx, ada, id))(f)
}

func toCancel(b providers.Booking) providers.Write {
	return providers.Write{Actor: ada, Before: &b, Charge: &b.Cancelling}
}

func toAnnotate(b providers.Booking, note string) providers.Write {
	after := b
	after.Notes = note
	return providers.Write{Actor: ada, Before: &b, After: &after}
}

func (f *fixture) toMove(b providers.Booking, at string) providers.Write {
	f.t.Helper()
	r := request(b.VenueID, b.Date(), at)
	r.Changing = &b
	quote, after := must(f.Quote(f.ctx, ada, r))(f), b
	after.Slot = quote.Slot
	wantEqual(f.t, "warnings", codes(quote.Warnings), "experimental")
	return providers.Write{Actor: ada, Before: &b, After: &after, Ref: quote.Ref}
}

// class is how a call ends.
type class string

const (
	done         class = "done"
	notSent      class = "not sent"
	rejected     class = "rejected"
	maybeApplied class = "maybe applied"
)

func classOf(err error) class {
	switch {
	case err == nil:
		return done
	case errors.Is(err, providers.ErrNotSent):
		return notSent
	case errors.Is(err, providers.ErrRejected):
		return rejected
	}
	return maybeApplied
}

// wantRefusal checks a refusal's code, and what holds for every refusal.
func wantRefusal(t *testing.T, err error, code providers.Code) providers.Error {
	t.Helper()
	if providers.CodeOf(err) != code {
		t.Fatalf("got %q (%v), want %q", providers.CodeOf(err), err, code)
	}
	refusal := providers.AsError(err)
	wantNoSecret(t, fmt.Sprint(err, refusal.Cause))
	if refusal.Next == "" || code == providers.SignInRequired && !strings.Contains(refusal.Next, "bookgate login resy") {
		t.Errorf("the next step is %q", refusal.Next)
	}
	for _, echo := range []string{"sold out", "Unauthorized", "Forbidden", "Confirm that you", "no longer available", "declined"} {
		if strings.Contains(refusal.Error(), echo) {
			t.Errorf("%q says %q", refusal, echo)
		}
	}
	return *refusal
}

// wantWrite checks how a write ended. code is empty for a success.
func wantWrite(t *testing.T, err error, want class, code providers.Code) {
	t.Helper()
	if got := classOf(err); got != want {
		t.Fatalf("the write is %s (%v), want %s", got, err, want)
	}
	if want == done {
		return
	}
	if refusal := wantRefusal(t, err, cmp.Or(code, providers.ProviderUnavailable)); want == maybeApplied && refusal.Link != "" {
		t.Errorf("a write that may have applied invites another at %s", refusal.Link)
	}
}

func wantNoSecret(t *testing.T, text string) {
	t.Helper()
	for _, secret := range []string{"rt|", "rt%7C", "bt|", "eyJ", resysim.APIKey, resysim.Password} {
		if strings.Contains(text, secret) {
			t.Errorf("%q shows in %s", secret, text)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f *fixture) wantCalls(path string, want int) {
	f.t.Helper()
	wantEqual(f.t, "requests to "+path, f.sim.Calls(path), want)
}

func join[T any](items []T, show func(T) string) string {
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return strings.Join(shown, ", ")
}

func codes(warnings []providers.Warning) string {
	return join(warnings, func(w providers.Warning) string { return w.Code })
}

func times(slots []providers.Slot) string {
	return join(slots, func(s providers.Slot) string { return s.Time().String() + " " + s.Option })
}

func ids(list []providers.Booking) string {
	return join(list, func(b providers.Booking) string { return b.ID })
}

// each runs cases side by side, beyond the limit of t.Parallel: they mostly wait out a backoff.
func each[T any](t *testing.T, cases map[string]T, run func(*testing.T, T)) {
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { run(t, c) }) })
	}
	running.Wait()
}
