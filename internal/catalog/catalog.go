// Package catalog answers the reads, over all providers: venues, slots,
// bookings and health. The tools and the command line share it.
//
// Invariant: a provider's failure is reported as that, never as an empty result.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

// fanOutTimeout is the one deadline under which all providers are asked.
const fanOutTimeout = 20 * time.Second

// Catalog is safe for concurrent use.
type Catalog struct {
	Providers providers.Set
	Ledger    preview.Store // remembers what an outside provider does not list; needed only with one
	Now       func() time.Time
}

// Failure names a provider that did not answer, and why.
type Failure struct {
	Provider string
	Reason   *providers.Error
}

// fanOut asks the providers that are on, side by side, and returns their answers
// in order. One that fails or is late is named, and costs the others nothing.
// It fails only if every one that was asked did.
func fanOut[T any](ctx context.Context, actor providers.Actor, set providers.Set, ask func(context.Context, providers.Provider) ([]T, error),
) (all []T, failures []Failure, err error) {
	ctx, cancel := context.WithTimeout(providers.Browsing(ctx), fanOutTimeout)
	defer cancel()
	answers := make([]chan answer[T], len(set))
	for i, p := range set {
		answers[i] = make(chan answer[T], 1)
		go func() { answers[i] <- askOne(ctx, actor, p, len(set) == 1, ask) }()
	}
	var answered bool
	for i, p := range set {
		var a answer[T]
		select {
		case a = <-answers[i]:
		case <-ctx.Done():
			if a.err = ctx.Err(); len(answers[i]) > 0 {
				a = <-answers[i]
			}
		}
		if a.err != nil {
			failures = append(failures, Failure{Provider: p.Name(), Reason: reasonOf(p, a.err)})
		}
		all, answered = append(all, a.items...), answered || a.ok
	}
	if !answered && len(failures) > 0 {
		return nil, nil, failures[0].Reason
	}
	return all, failures, nil
}

type answer[T any] struct {
	items []T
	ok    bool // false with no error if the provider is not on
	err   error
}

// askOne passes over a provider that is not on, unless the caller named it and so should hear why.
func askOne[T any](ctx context.Context, actor providers.Actor, p providers.Provider, named bool, ask func(context.Context, providers.Provider) ([]T, error),
) (a answer[T]) {
	defer func() {
		if r := recover(); r != nil {
			a = answer[T]{err: fmt.Errorf("provider %s panicked: %v", p.Name(), r)}
		}
	}()
	if outside, ok := p.(providers.Outside); ok && !named {
		if on, err := outside.On(ctx, actor); err != nil || !on {
			return answer[T]{err: err}
		}
	}
	items, err := ask(ctx, p)
	if err != nil {
		return answer[T]{err: err}
	}
	return answer[T]{items: items, ok: true}
}

func reasonOf(p providers.Provider, err error) *providers.Error {
	reason := providers.AsError(err)
	if reason.Code == providers.Internal && errors.Is(err, context.DeadlineExceeded) {
		return providers.Refuse(providers.ProviderUnavailable, "The provider %s did not answer in time.", p.Name()).Then("Try again in a minute.")
	}
	return reason
}

// ReachesOutside reports whether the actor has signed in to any outside provider.
func (c Catalog) ReachesOutside(ctx context.Context, actor providers.Actor) bool {
	return slices.ContainsFunc(c.Providers, func(p providers.Provider) bool {
		outside, ok := p.(providers.Outside)
		if !ok {
			return false
		}
		on, err := outside.On(ctx, actor)
		return on || err != nil
	})
}

// Health is how a provider stands for one user.
type Health struct {
	Provider string
	Account  providers.Account
	Problem  *providers.Error // nil if all is well
}

// Health checks every provider that is on.
func (c Catalog) Health(ctx context.Context, actor providers.Actor) ([]Health, error) {
	all, failures, err := fanOut(ctx, actor, c.Providers, func(ctx context.Context, p providers.Provider) ([]Health, error) {
		h := Health{Provider: p.Name()}
		err := p.Check(ctx, actor)
		if err == nil {
			h.Account, err = p.Account(ctx, actor)
		}
		if err != nil {
			h.Problem = providers.AsError(err)
		}
		return []Health{h}, nil
	})
	for _, f := range failures {
		all = append(all, Health{Provider: f.Provider, Problem: f.Reason})
	}
	return all, err
}

func invalid(format string, args ...any) *providers.Error {
	return providers.Refuse(providers.InvalidArgument, format, args...)
}
