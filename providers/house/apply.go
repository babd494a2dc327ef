package house

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/internal/venuefile"
	"github.com/bookgate/bookgate/providers"
)

// Applied says what [House.Apply] did.
type Applied struct {
	VenueID string
	Change  string // "added", "updated" or "unchanged"
	// Tableless are the bookings still to come whose table is not in the file.
	// They stand, but no longer keep any of the listed tables from others.
	Tableless []providers.Booking
}

// Apply stores a venue's file in place of its last one, and logs that as an act
// of the operator at the command line. It changes no booking.
func (h *House) Apply(ctx context.Context, file venuefile.Venue) (applied Applied, err error) {
	v := venue{file}
	description, err := json.Marshal(file)
	if err != nil {
		return Applied{}, fmt.Errorf("encode the venue: %w", err)
	}
	err = h.db.Write(ctx, func(tx *store.Tx) error {
		applied = Applied{VenueID: v.id(), Change: "updated"}
		if applied.Tableless, err = h.tableless(tx, v); err != nil {
			return err
		}
		var stored string
		switch err := tx.Get(`SELECT description FROM house_venues WHERE id = $1`, store.Args{v.id()}, &stored); {
		case store.IsNoRow(err):
			applied.Change = "added"
		case err != nil:
			return err
		case stored == string(description):
			applied.Change = "unchanged"
			return nil
		}
		err := tx.Log(audit.Record{Entry: audit.Entry{
			Time: h.now(), Event: audit.VenueApplied, Client: "cli", Provider: name, Outcome: audit.OK,
			Detail: fmt.Sprintf("%s %s, sha256 %x", applied.Change, v.id(), sha256.Sum256(description)),
		}})
		if err != nil {
			return err
		}
		return v.save(tx, string(description))
	})
	return applied, err
}

func (v venue) save(tx *store.Tx, description string) error {
	_, err := tx.Exec(`INSERT INTO house_venues (id, description) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET description = $2`, v.id(), description)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM house_venue_words WHERE venue_id = $1`, v.id()); err != nil {
		return err
	}
	for _, word := range v.searchWords() {
		if _, err := tx.Exec(`INSERT INTO house_venue_words (word, venue_id) VALUES ($1, $2)`, word, v.id()); err != nil {
			return err
		}
	}
	return nil
}

func (h *House) tableless(tx *store.Tx, v venue) ([]providers.Booking, error) {
	var list []providers.Booking
	now, tables := h.now(), v.fitting(0, "")
	for b, err := range store.Each(tx, scanBooking, selectBookings+` WHERE venue_id = $1 AND starts_at > $2 AND ends_at > $3 ORDER BY starts_at, id`,
		v.id(), store.Millis(now.Add(-venuefile.MaxTurn)), store.Millis(now)) {
		if err != nil {
			return nil, err
		}
		if b.status.Live() && !slices.ContainsFunc(tables, func(t table) bool { return t.key == b.table }) {
			list = append(list, b.export(now))
		}
	}
	return list, nil
}
