package catalog

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// fake is an outside provider that only searches.
type fake struct {
	providers.Provider
	name   string
	off    bool
	search func(context.Context) error
}

func (f fake) Name() string                                      { return f.name }
func (f fake) On(context.Context, providers.Actor) (bool, error) { return !f.off, nil }

func (f fake) Search(ctx context.Context, _ providers.Actor, _ providers.VenueQuery) ([]providers.Venue, error) {
	return []providers.Venue{{ID: f.name + ":1"}}, f.search(ctx)
}

// Availability hangs for as long as it may.
func (f fake) Availability(ctx context.Context, _ providers.Actor, _ providers.SlotQuery) ([]providers.Slot, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func taking(d time.Duration) func(context.Context) error {
	return func(context.Context) error {
		time.Sleep(d) // and takes no notice of its deadline
		return nil
	}
}

func down(context.Context) error { return providers.Refuse(providers.ProviderUnavailable, "Down.") }

func search(t *testing.T, s Search, set ...providers.Provider) string {
	t.Helper()
	matches, failures, err := Catalog{Providers: set, Now: time.Now}.Search(t.Context(), providers.Actor{}, s)
	var parts []string
	for _, m := range matches {
		if parts = append(parts, m.ID); m.Why != nil {
			parts = append(parts, "slots "+string(m.Why.Code))
		}
	}
	for _, f := range failures {
		parts = append(parts, f.Provider+" "+string(f.Reason.Code))
	}
	return fmt.Sprintf("%q %s", parts, providers.CodeOf(err))
}

func TestOneDeadlineCoversAllProviders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got := search(t, Search{},
			fake{name: "hung", search: taking(time.Hour)}, fake{name: "slow", search: taking(15 * time.Second)},
			fake{name: "also", search: taking(15 * time.Second)}, fake{name: "down", search: down},
			fake{name: "broken", search: func(context.Context) error { panic("oops") }}, fake{name: "off", off: true})
		if want := `["slow:1" "also:1" "hung provider_unavailable" "down provider_unavailable" "broken internal_error"] `; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if took := time.Since(start); took != fanOutTimeout {
			t.Errorf("it took %s on the fake clock, want %s", took, fanOutTimeout)
		}
		time.Sleep(time.Hour)
	})
}

func TestAFailureIsNeverAnEmptyResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if got := search(t, Search{}, fake{name: "down", search: down}, fake{name: "off", off: true}); got != "[] provider_unavailable" {
			t.Errorf("with nobody left to answer, got %s", got)
		}
		if got := search(t, Search{Date: "2027-03-12"}, fake{name: "a", search: taking(0)}); got != `["a:1" "slots provider_unavailable"] ` {
			t.Errorf("with slots that never come, got %s", got)
		}
	})
}
