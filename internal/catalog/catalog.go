// Package catalog answers the reads, over all providers: venues, slots,
// bookings and health. The tools and the command line share it.
//
// Invariant: a provider's failure is reported as that, never as an empty result.
package catalog

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// fanOutTimeout is the one deadline under which all providers are asked.
const fanOutTimeout = 20 * time.Second

// Catalog is safe for concurrent use.
type Catalog struct {
	Providers providers.Set
	Now       func() time.Time
}

// Failure names a provider that did not answer, and why.
type Failure struct {
	Provider string
	Reason   *providers.Error
}

// fanOut asks providers side by side and returns their answers in order. It
// fails only if every one of them did.
func fanOut[T any](ctx context.Context, set providers.Set, ask func(context.Context, providers.Provider) ([]T, error)) ([]T, []Failure, error) {
	ctx, cancel := context.WithTimeout(ctx, fanOutTimeout)
	defer cancel()
	answers, errs := make([][]T, len(set)), make([]error, len(set))
	var wg sync.WaitGroup
	for i, p := range set {
		wg.Go(func() {
			defer func() {
				if r := recover(); r != nil {
					errs[i] = fmt.Errorf("provider %s panicked: %v", p.Name(), r)
				}
			}()
			answers[i], errs[i] = ask(ctx, p)
		})
	}
	wg.Wait()

	var all []T
	var failures []Failure
	for i, p := range set {
		if errs[i] != nil {
			failures = append(failures, Failure{Provider: p.Name(), Reason: providers.AsError(errs[i])})
			continue
		}
		all = append(all, answers[i]...)
	}
	if len(failures) > 0 && len(failures) == len(set) {
		return nil, nil, failures[0].Reason
	}
	return all, failures, nil
}

// Health is how a provider stands for one user.
type Health struct {
	Provider string
	Account  providers.Account
	Problem  *providers.Error // nil if all is well
}

// Health checks every provider.
func (c Catalog) Health(ctx context.Context, actor providers.Actor) ([]Health, error) {
	all, failures, err := fanOut(ctx, c.Providers, func(ctx context.Context, p providers.Provider) ([]Health, error) {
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
