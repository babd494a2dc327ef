package house

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/internal/venuefile"
	"github.com/bookgate/bookgate/providers"
)

// Applied says what [House.Apply] did.
type Applied struct {
	VenueID string
	Change  string // "added", "updated" or "unchanged"
	// Reseated counts the bookings and holds that were moved off a table that is gone or too small.
	Reseated int
	// Tableless are the bookings still to come for which no table was free. They stand.
	Tableless []providers.Booking
}

// Apply stores a venue's file in place of its last one, and logs that as an act
// of the operator at the command line. It never drops a booking.
func (h *House) Apply(ctx context.Context, file venuefile.Venue) (applied Applied, err error) {
	v := venue{file}
	description, err := json.Marshal(file)
	if err != nil {
		return Applied{}, fmt.Errorf("encode the venue: %w", err)
	}
	err = h.db.Write(ctx, func(tx *store.Tx) error {
		applied = Applied{VenueID: v.id(), Change: "updated"}
		moved, stranded, err := v.reseat(tx, h.now())
		if err != nil {
			return err
		}
		applied.Reseated = moved
		if applied.Tableless, err = h.exportAll(tx, stranded); err != nil {
			return err
		}
		var stored string
		switch err := tx.Get(`SELECT description FROM house_venues WHERE id = $1`, store.Args{v.id()}, &stored); {
		case store.IsNoRow(err):
			applied.Change = "added"
		case err != nil:
			return err
		case stored == string(description):
			if applied.Change = "unchanged"; moved == 0 {
				return nil
			}
		}
		err = tx.Log(audit.Record{Entry: audit.Entry{
			Time: h.now(), Event: audit.VenueApplied, Client: "cli", Provider: name, Outcome: audit.OK,
			Detail: fmt.Sprintf("%s %s, sha256 %x, reseated %d", applied.Change, v.id(), sha256.Sum256(description), moved),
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
