package house

import (
	"context"
	"time"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// Hold implements [providers.Holder].
func (h *House) Hold(ctx context.Context, actor providers.Actor, r providers.Request, until time.Time) (quote providers.Quote, _ providers.Hold, err error) {
	err = h.db.Write(ctx, func(tx *store.Tx) error {
		s, o, err := h.offer(tx, actor, r)
		if err != nil {
			return err
		}
		// Holds that a crash left have no operation to release them.
		if _, err := tx.Exec(`DELETE FROM house_holds WHERE expires_at <= $1 OR operation_id = $2`, store.Millis(s.now), r.Operation); err != nil {
			return err
		}
		if o.start.Before(until) {
			until = o.start // a seating that has begun cannot be booked
		}
		quote = providers.Quote{VenueName: s.Name, Slot: o.slot}
		_, err = tx.Exec(`INSERT INTO house_holds (operation_id, family, venue_id, table_name, area, party_size, starts_at, ends_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			r.Operation, s.own.family, s.id(), o.table.key, o.table.Area, s.party, store.Millis(o.start), store.Millis(o.end), store.Millis(until))
		return err
	})
	return quote, providers.Hold{Kind: providers.HoldFirm, Until: until}, err
}

// Release implements [providers.Holder].
func (h *House) Release(ctx context.Context, _ providers.Actor, operationID string) error {
	return h.db.Write(ctx, func(tx *store.Tx) error { return dropHold(tx, operationID) })
}

func dropHold(tx *store.Tx, operationID string) error {
	_, err := tx.Exec(`DELETE FROM house_holds WHERE operation_id = $1`, operationID)
	return err
}
