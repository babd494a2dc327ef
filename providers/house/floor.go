package house

import (
	"cmp"
	"slices"
	"time"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/internal/venuefile"
	"github.com/bookgate/bookgate/providers"
)

// floor says when each table is taken, by its folded name: retyping "t1" as
// "T1" in the venue's file must not free it.
type floor map[string][]span

type span struct{ start, end time.Time }

func (s span) overlaps(other span) bool {
	return s.start.Before(other.end) && other.start.Before(s.end)
}

// own is what a party already has, and what is therefore not in its way.
type own struct {
	booking string
	family  string // of holds
}

// readFloor returns the bookings and holds that touch a stretch of time.
func readFloor(tx *store.Tx, venueID string, during span, except own, now time.Time) (floor, error) {
	type use struct {
		table string
		span
	}
	scan := func(row store.Scanner) (u use, err error) {
		err = row.Scan(&u.table, store.Instant(&u.start), store.Instant(&u.end))
		return u, err
	}
	// No turn is longer than MaxTurn, which bounds the range of the index that is read.
	uses, err := store.All(tx, scan, `
		SELECT table_name, starts_at, ends_at FROM house_bookings
		WHERE venue_id = $1 AND starts_at > $2 AND starts_at < $3 AND ends_at > $4 AND id <> $5 AND status = 'confirmed'
		UNION ALL
		SELECT table_name, starts_at, ends_at FROM house_holds
		WHERE venue_id = $1 AND starts_at > $2 AND starts_at < $3 AND ends_at > $4 AND family <> $6 AND expires_at > $7`,
		venueID, store.Millis(during.start.Add(-venuefile.MaxTurn)), store.Millis(during.end), store.Millis(during.start),
		except.booking, except.family, store.Millis(now))
	f := floor{}
	for _, u := range uses {
		f[u.table] = append(f[u.table], u.span)
	}
	return f, err
}

// table is a table of the venue's file, with the name by which it is stored.
type table struct {
	venuefile.Table
	key string
}

// fitting returns the tables for a party in the order they are given out: the
// smallest first, and among equals as the file lists them. An area of "" is any.
func (v venue) fitting(party int, area string) []table {
	var tables []table
	for _, t := range v.Tables {
		if t.Seats >= party && (area == "" || t.Area == area) {
			tables = append(tables, table{Table: t, key: providers.NameKey(t.Name)})
		}
	}
	slices.SortStableFunc(tables, func(a, b table) int { return cmp.Compare(a.Seats, b.Seats) })
	return tables
}

func (f floor) isFree(t table, s seating) bool {
	return !slices.ContainsFunc(f[t.key], span{s.start, s.end}.overlaps)
}
