package preview

import (
	"context"
	"slices"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// An outside provider's lists may lag behind its writes, and may drop a booking
// once it is cancelled. The ledger's receipts fill both gaps.

// listLag is how long a booking that a provider confirmed is taken to exist
// while its lists do not show it. After that, it was cancelled there.
const listLag = 15 * time.Minute

// JustMade returns the live bookings on a user's personal accounts that were
// made or changed so lately that a provider's list may not show them yet.
func JustMade(l Ledger, user string, now time.Time) ([]providers.Booking, error) {
	ops, err := l.CommittedOnAccounts(user, now.Add(-listLag))
	var latest []providers.Booking
	for _, op := range ops {
		b := op.Receipt.Booking
		latest = slices.DeleteFunc(latest, func(earlier providers.Booking) bool { return earlier.ID == b.ID && b.ID != "" })
		if b.Status.Live() {
			latest = append(latest, b)
		}
	}
	return latest, err
}

// IsListed reports whether a list shows a booking of [JustMade]. One that a
// person settled has no id, or may have another by now.
func IsListed(made providers.Booking, list []providers.Booking) bool {
	return slices.ContainsFunc(list, func(b providers.Booking) bool { return b.ID == made.ID || b.Seats(made) })
}

// lastCommitted returns the user's latest committed operation on a booking on a personal account, or nil.
func lastCommitted(ctx context.Context, store Store, user, bookingID string) (last *Operation, err error) {
	err = store.View(ctx, func(l Ledger) error {
		ops, err := l.OnBooking(bookingID)
		for _, op := range ops {
			if op.State == Committed && op.Plan.Account != "" && op.Caller.User == user {
				last = &op
			}
		}
		return err
	})
	return last, err
}

// Recall answers for a booking that its provider did not find, from the user's
// last receipt for it: one that was cancelled, or that was made just now.
func Recall(ctx context.Context, store Store, user, bookingID string, now time.Time) (providers.Booking, error) {
	last, err := lastCommitted(ctx, store, user, bookingID)
	switch {
	case err != nil:
		return providers.Booking{}, err
	case last == nil:
		return providers.Booking{}, providers.NoBooking(bookingID)
	case last.Receipt.Booking.Status.Live() && now.Sub(last.ClaimedAt) >= listLag:
		return providers.Booking{}, providers.Refuse(providers.NotFound,
			"The provider %s no longer lists booking %s. It was probably cancelled or changed there, or another account is signed in.",
			last.Plan.Provider, last.Receipt.Booking.Code).Then("Tell the person, and call list_bookings for what the provider does list.")
	}
	return last.Receipt.Booking, nil
}
