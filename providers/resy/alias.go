package resy

import (
	"context"
	"fmt"

	"github.com/bookgate/bookgate/providers"
)

// replaced ends the id of a row that is still listed after another has taken over its id.
const replaced = "-replaced"

// Rename implements [providers.Renamer].
func (r *Resy) Rename(ctx context.Context, actor providers.Actor, newID, oldID string) error {
	provider, ref := providers.SplitBookingID(newID)
	if provider != name {
		return providers.NoBooking(newID)
	}
	if newID == oldID {
		return nil
	}
	s, err := r.open(ctx, actor)
	if err != nil {
		return err
	}
	return s.rename(ctx, ref, oldID)
}

// rename makes the reservation with Resy's id ref answer to our id.
func (s *session) rename(ctx context.Context, ref, id string) error {
	p, err := s.profile(ctx)
	if err != nil {
		return err
	}
	if err := s.aliases.SetAlias(ctx, name, p.id, id, ref); err != nil {
		return fmt.Errorf("keep the id of %s: %w", id, err)
	}
	return nil
}

// identify gives each row our id: that of the booking which it succeeded, or else one made of its own.
func (s *session) identify(ctx context.Context, rows []reservation) (identified []reservation, err error) {
	p, err := s.profile(ctx)
	if err != nil {
		return nil, err
	}
	aliases, err := s.aliases.Aliases(ctx, name, p.id)
	if err != nil {
		return nil, fmt.Errorf("read the ids of changed bookings: %w", err)
	}
	passedOn := map[string]bool{}
	for _, id := range aliases {
		passedOn[id] = true
	}
	for _, row := range rows {
		row.id = providers.BookingID(name, row.code())
		switch alias, renamed := aliases[row.code()]; {
		case renamed:
			row.id = alias
		case passedOn[row.id] && row.Status.cancelled:
			continue // what a change left behind
		case passedOn[row.id]:
			row.id += replaced // it still takes a table, so it must show, though not as its successor
		}
		identified = append(identified, row)
	}
	return identified, nil
}

// answersTo reports whether id names the reservation. The id made of Resy's
// present one does too, since a list may have shown that before a rename.
func (r reservation) answersTo(id string) bool {
	return r.id == id || r.id != id+replaced && providers.BookingID(name, r.code()) == id
}
