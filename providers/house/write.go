package house

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// Create implements [providers.Provider].
func (h *House) Create(ctx context.Context, w providers.Write) (providers.Receipt, error) {
	return h.write(ctx, w, func(tx *store.Tx) (b booking, err error) {
		b = booking{
			id:    providers.BookingID(name, strings.ToLower(rand.Text()[:16])),
			owner: w.Actor.User, status: providers.Confirmed, venueID: w.After.VenueID,
		}
		if b.code, err = newCode(tx, b.venueID); err != nil {
			return b, err
		}
		return h.seat(tx, w, b)
	})
}

// Update implements [providers.Updater].
func (h *House) Update(ctx context.Context, w providers.Write) (providers.Receipt, error) {
	return h.write(ctx, w, func(tx *store.Tx) (booking, error) {
		b, err := readUnchanged(tx, w)
		if err != nil {
			return b, err
		}
		// New details need no table, so they can be changed even if the venue's hours have been.
		if after := w.After; after.Start.Equal(b.start) && after.PartySize == b.party && after.Option == b.area {
			return b.withDetails(*after), nil
		}
		return h.seat(tx, w, b)
	})
}

// Cancel implements [providers.Provider].
func (h *House) Cancel(ctx context.Context, w providers.Write) (providers.Receipt, error) {
	return h.end(ctx, w, providers.Cancelled)
}

// Delete implements [providers.Deleter]. The row stays, for the log to refer to.
func (h *House) Delete(ctx context.Context, w providers.Write) (providers.Receipt, error) {
	return h.end(ctx, w, providers.Deleted)
}

func (h *House) end(ctx context.Context, w providers.Write, status providers.Status) (providers.Receipt, error) {
	return h.write(ctx, w, func(tx *store.Tx) (booking, error) {
		b, err := readUnchanged(tx, w)
		if err != nil {
			return b, err
		}
		if charge := b.export(h.now()).Cancelling; !charge.Equal(*w.Charge) {
			return b, changed("The fee is now %s, not %s.", charge.Fee, w.Charge.Fee)
		}
		b.status, b.feeDue = status, b.feeDue+w.Charge.Fee.Minor
		// No change to it can be committed any more.
		_, err = tx.Exec(`DELETE FROM house_holds WHERE venue_id = $1 AND family = $2`, b.venueID, b.id)
		return b, err
	})
}

// seat gives a booking the table and the terms that the write shows.
func (h *House) seat(tx *store.Tx, w providers.Write, b booking) (booking, error) {
	want := w.After
	s, o, err := h.offer(tx, w.Actor, providers.Request{
		SlotQuery: providers.SlotQuery{VenueID: want.VenueID, Date: want.Date(), PartySize: want.PartySize},
		Time:      want.Time(), Option: want.Option, Changing: w.Before, Operation: w.Operation,
	})
	if err != nil {
		return b, err
	}
	if !o.start.Equal(want.Start) || !o.end.Equal(want.End) || o.slot.Option != want.Option || o.slot.Terms.Digest() != want.Terms.Digest() {
		return b, changed("The terms are no longer those of the preview.")
	}
	b.venueName, b.zone, b.seating, b.table, b.area = s.Name, s.Zone, o.seating, o.table.key, o.table.Area
	b.party, b.policy, b.liability = want.PartySize, s.rules(), s.liability(o.seating)
	return b.withDetails(*want), nil
}

func (b booking) withDetails(from providers.Booking) booking {
	b.guest, b.notes, b.areaChosen = from.Guest, from.Notes, from.OptionChosen
	return b
}

func readUnchanged(tx *store.Tx, w providers.Write) (booking, error) {
	b, err := readBooking(tx, w.Actor, w.Before.ID)
	if err == nil && strconv.Itoa(b.version) != w.Before.Version {
		err = changed("Booking %s was changed after the preview.", b.code)
	}
	return b, err
}

func changed(format string, args ...any) error {
	return providers.Refuse(providers.TermsChanged, format, args...).Then("Preview again, and show the person the new summary.")
}

// write applies a change once for its key, together with the release of its hold.
func (h *House) write(ctx context.Context, w providers.Write, change func(*store.Tx) (booking, error)) (receipt providers.Receipt, err error) {
	var reachedCommit bool
	err = h.db.Write(ctx, func(tx *store.Tx) error {
		reachedCommit = false // an earlier run of this function was undone
		switch first, known, err := readKey(tx, w.Key); {
		case err != nil:
			return err
		case first != nil:
			receipt, reachedCommit = *first, true
			return nil
		case known:
			return providers.Refuse(providers.ProviderUnavailable, "This attempt was called off before it applied.").Then("Repeat the call.")
		}
		b, err := change(tx)
		if _, refused := errors.AsType[*providers.Error](err); refused {
			return providers.Rejected(err)
		} else if err != nil {
			return err
		}
		b.version++
		receipt = providers.Receipt{Booking: b.export(h.now()), Charge: w.Charge}
		encoded, err := json.Marshal(receipt)
		if err != nil {
			return fmt.Errorf("encode a receipt: %w", err)
		}
		if err := b.save(tx); err != nil {
			return err
		}
		if err := dropHold(tx, w.Operation); err != nil {
			return err
		}
		err = saveKey(tx, w.Key, string(encoded))
		reachedCommit = err == nil
		return err
	})
	// Only a failed COMMIT leaves any doubt; before it, the transaction was rolled back.
	if err != nil && !reachedCommit && !errors.Is(err, providers.ErrRejected) {
		err = providers.NotSent(err)
	}
	return receipt, err
}

// CloseKey implements [providers.KeyCloser].
func (h *House) CloseKey(ctx context.Context, _ providers.Actor, key string) (receipt *providers.Receipt, err error) {
	err = h.db.Write(ctx, func(tx *store.Tx) error {
		var known bool
		if receipt, known, err = readKey(tx, key); err != nil || known {
			return err
		}
		return saveKey(tx, key, "")
	})
	return receipt, err
}

// readKey returns the receipt of a key that applied. A closed key is known, but has none.
func readKey(tx *store.Tx, key string) (receipt *providers.Receipt, known bool, err error) {
	var encoded []byte
	switch err := tx.Get(`SELECT receipt FROM house_writes WHERE write_key = $1`, store.Args{key}, &encoded); {
	case store.IsNoRow(err):
		return nil, false, nil
	case err != nil || len(encoded) == 0:
		return nil, true, err
	}
	if err := json.Unmarshal(encoded, &receipt); err != nil {
		return nil, true, fmt.Errorf("decode the receipt of %s: %w", key, err)
	}
	return receipt, true, nil
}

func saveKey(tx *store.Tx, key, receipt string) error {
	_, err := tx.Exec(`INSERT INTO house_writes (write_key, receipt) VALUES ($1, $2)`, key, receipt)
	return err
}

// newCode returns a confirmation code that is new at a venue, and safe to read
// out on the phone: it has no vowels to spell a word, and no look-alikes.
func newCode(tx *store.Tx, venueID string) (string, error) {
	const alphabet, length = "BCDFGHJKMNPQRTVWXY346789", 6
	for {
		code := make([]byte, length)
		rand.Read(code)
		for i, random := range code {
			code[i] = alphabet[int(random)%len(alphabet)]
		}
		var taken int
		err := tx.Get(`SELECT count(*) FROM house_bookings WHERE venue_id = $1 AND code = $2`, store.Args{venueID, string(code)}, &taken)
		if err != nil || taken == 0 {
			return string(code), err
		}
	}
}
