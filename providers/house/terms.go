package house

import (
	"fmt"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// cancellationPolicy is a venue's rule, of which each booking keeps a copy.
type cancellationPolicy struct {
	perGuest providers.Money
	notice   time.Duration
}

func (v venue) policy() cancellationPolicy {
	return cancellationPolicy{
		perGuest: providers.Money{Minor: v.Cancellation.FeePerGuest, Currency: v.Currency},
		notice:   v.Cancellation.FreeUntil,
	}
}

func (p cancellationPolicy) describe() string {
	if p.perGuest.IsZero() {
		return "Cancelling is free."
	}
	until := "the booking starts"
	if p.notice > 0 {
		until = describeDuration(p.notice) + " before " + until
	}
	return fmt.Sprintf("Cancelling is free until %s; after that it costs %s per guest.", until, &p.perGuest)
}

// terms states every amount, since house always knows. It takes no payments.
func (p cancellationPolicy) terms(party int, freeUntil time.Time) providers.Terms {
	nothing := providers.Money{Currency: p.perGuest.Currency}
	return providers.Terms{
		Total: &nothing, DueNow: &nothing, CancellationFee: new(p.perGuest.Times(party)),
		FreeUntil: &freeUntil, Policy: p.describe(),
	}
}

// deadline returns when free cancellation ends for a booking that starts then.
// A deadline that has passed stays, or moving a booking would dodge its fee.
func (p cancellationPolicy) deadline(start time.Time, moving *booking, now time.Time) time.Time {
	if moving != nil && !p.perGuest.IsZero() && !now.Before(moving.freeUntil) {
		return moving.freeUntil
	}
	return start.Add(-p.notice)
}
