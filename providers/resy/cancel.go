package resy

import (
	"context"
	"fmt"
	"net/url"

	"github.com/bookgate/bookgate/providers"
)

// Cancel implements [providers.Provider]. It succeeds only once the list bears it out.
func (r *Resy) Cancel(ctx context.Context, w providers.Write) (providers.Receipt, error) {
	s, err := r.open(ctx, w.Actor)
	if err != nil {
		return providers.Receipt{}, providers.NotSent(err)
	}
	old, err := s.toAlter(ctx, *w.Before)
	if err != nil {
		return providers.Receipt{}, unsent(err)
	}
	if err := old.checkCancel(*w.Charge); err != nil {
		return providers.Receipt{}, err
	}

	resp, err := s.send(ctx, "/3/cancel", url.Values{"resy_token": {old.row.Token}})
	if err := turnedAway(resp, err); err != nil {
		return providers.Receipt{}, err
	}
	err = s.confirm(ctx, resp, "the cancellation", func(ctx context.Context) (bool, error) {
		row, _, err := s.lookUp(ctx, old.row.id)
		if providers.CodeOf(err) == providers.NotFound {
			return true, nil
		}
		return row.Status.cancelled, err
	})
	if err != nil {
		return providers.Receipt{}, err
	}
	b := old.booking
	b.Status = providers.Cancelled
	return providers.Receipt{Booking: stamped(b), Charge: w.Charge}, nil
}

// checkCancel refuses a cancellation that Resy does not allow, or that costs other than was shown.
func (t target) checkCancel(shown providers.Charge) error {
	if err := t.row.allowsCancel(); err != nil {
		return providers.Rejected(err)
	}
	switch now := t.booking.Cancelling; {
	case now.Fee == nil && shown.Fee != nil && !t.row.Cancellation.Fee.present:
		return providers.NotSent(unreadable("a reservation no longer states its fee"))
	case !now.Equal(shown):
		return changed(fmt.Sprintf("Resy's fee has gone from %s to %s, and the refund from %s to %s", shown.Fee, now.Fee, shown.Refund, now.Refund))
	}
	return nil
}
