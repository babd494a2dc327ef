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

// liability is how a policy applies to one booking.
type liability struct {
	guests    int
	freeUntil time.Time
}

// liability returns that of a party that starts then. Once a booking's deadline
// has passed, a change neither moves the deadline nor lowers the fee: either
// would be a way to dodge it.
func (p cancellationPolicy) liability(party int, start time.Time, moving *booking, now time.Time) liability {
	if moving != nil && !p.perGuest.IsZero() && !now.Before(moving.liability.freeUntil) {
		return liability{guests: max(party, moving.liability.guests), freeUntil: moving.liability.freeUntil}
	}
	return liability{guests: party, freeUntil: start.Add(-p.notice)}
}

// terms states every amount, since house always knows. It takes no payments.
func (p cancellationPolicy) terms(l liability, zone providers.Zone) providers.Terms {
	nothing := providers.Money{Currency: p.perGuest.Currency}
	return providers.Terms{
		Total: &nothing, DueNow: &nothing, CancellationFee: new(p.perGuest.Times(l.guests)),
		FreeUntil: new(zone.In(l.freeUntil)), Policy: p.describe(),
	}
}
