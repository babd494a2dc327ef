package house

import (
	"cmp"
	"slices"
	"time"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/internal/venuefile"
	"github.com/bookgate/bookgate/providers"
)

// sitter is a booking or a hold that has not ended.
type sitter struct {
	span
	id, family  string // a booking is its own family
	isHold      bool
	table, area string
	party       int
}

func readSitters(tx *store.Tx, venueID string, now time.Time) ([]*sitter, error) {
	return store.All(tx, func(row store.Scanner) (*sitter, error) {
		var s sitter
		err := row.Scan(&s.id, &s.family, &s.isHold, &s.table, &s.area, &s.party, store.Instant(&s.start), store.Instant(&s.end))
		return &s, err
	}, `SELECT id, id, 0, table_name, area, party_size, starts_at, ends_at FROM house_bookings
		WHERE venue_id = $1 AND starts_at > $2 AND ends_at > $3 AND status = 'confirmed'
		UNION ALL
		SELECT operation_id, family, 1, table_name, area, party_size, starts_at, ends_at FROM house_holds
		WHERE venue_id = $1 AND starts_at > $2 AND expires_at > $3`,
		venueID, store.Millis(now.Add(-venuefile.MaxTurn)), store.Millis(now))
}

// reseat moves the bookings and holds whose table has gone from the file, or
// has become too small, to a free one. Without that, renaming a table would put
// it on sale a second time. Guests are never told their table, so nothing that
// they were shown changes. It returns the ids of the bookings that have no place.
func (v venue) reseat(tx *store.Tx, now time.Time) (moved int, stranded []string, err error) {
	all, err := readSitters(tx, v.id(), now)
	if err != nil {
		return 0, nil, err
	}
	tables := v.fitting(0, "")
	displaced := slices.DeleteFunc(slices.Clone(all), func(s *sitter) bool {
		return slices.ContainsFunc(tables, func(t table) bool { return t.key == s.table && t.Seats >= s.party })
	})
	// The largest parties have the least choice, and so go first.
	slices.SortFunc(displaced, func(a, b *sitter) int {
		return cmp.Or(cmp.Compare(b.party, a.party), a.start.Compare(b.start), cmp.Compare(a.id, b.id))
	})
	for len(displaced) > 0 {
		// A table's parties move together where they can: then a mere renaming strands nobody.
		first := displaced[0]
		group := slices.DeleteFunc(slices.Clone(displaced), func(s *sitter) bool { return s.table != first.table })
		to, found := v.placeFor(group, all)
		if !found {
			group = group[:1]
			to, found = v.placeFor(group, all)
		}
		displaced = slices.DeleteFunc(displaced, func(s *sitter) bool { return slices.Contains(group, s) })
		for _, s := range group {
			switch {
			case found:
				if err := s.moveTo(tx, to); err != nil {
					return 0, nil, err
				}
				moved++
			case !s.isHold:
				stranded = append(stranded, s.id)
			}
		}
	}
	return moved, stranded, nil
}

// placeFor returns the smallest table that is free for a whole group, whose
// largest party comes first. It stays in their area while the venue has that.
func (v venue) placeFor(group, all []*sitter) (table, bool) {
	area := group[0].area
	if !slices.Contains(v.areas(), area) {
		area = ""
	}
	for _, t := range v.fitting(group[0].party, area) {
		inTheWay := func(other *sitter) bool {
			return other.table == t.key && slices.ContainsFunc(group, func(s *sitter) bool { return s.family != other.family && s.overlaps(other.span) })
		}
		if !slices.ContainsFunc(all, inTheWay) {
			return t, true
		}
	}
	return table{}, false
}

func (s *sitter) moveTo(tx *store.Tx, t table) error {
	query := `UPDATE house_bookings SET table_name = $1 WHERE id = $2`
	if s.isHold {
		query = `UPDATE house_holds SET table_name = $1 WHERE operation_id = $2`
	}
	s.table = t.key
	_, err := tx.Exec(query, t.key, s.id)
	return err
}

func (h *House) exportAll(tx *store.Tx, ids []string) ([]providers.Booking, error) {
	var list []providers.Booking
	for _, id := range ids {
		b, err := readBooking(tx, providers.Actor{Staff: true}, id)
		if err != nil {
			return nil, err
		}
		list = append(list, b.export(h.now()))
	}
	slices.SortFunc(list, func(a, b providers.Booking) int { return a.Start.Compare(b.Start) })
	return list, nil
}
