package house

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// booking is a row of house_bookings.
type booking struct {
	id, code, owner    string
	version            int
	status             providers.Status
	venueID, venueName string
	zone               providers.Zone

	seating
	table, area string
	areaChosen  bool

	party int
	guest providers.Guest
	notes string

	policy    cancellationPolicy
	liability liability
	feeDue    int64 // in minor units
}

const selectBookings = `SELECT id, code, owner, version, status, venue_id, venue_name, time_zone, starts_at, ends_at,
	service_date, table_name, area, area_chosen, party_size, guest_name, guest_phone, guest_email, notes,
	currency, fee_per_guest, notice, free_until, fee_guests, fee_due FROM house_bookings`

func scanBooking(row store.Scanner) (b booking, err error) {
	var notice int64
	err = row.Scan(&b.id, &b.code, &b.owner, &b.version, &b.status, &b.venueID, &b.venueName, &b.zone,
		store.Instant(&b.start), store.Instant(&b.end), &b.serviceDate, &b.table, &b.area, &b.areaChosen,
		&b.party, &b.guest.Name, &b.guest.Phone, &b.guest.Email, &b.notes,
		&b.policy.perGuest.Currency, &b.policy.perGuest.Minor, &notice, store.Instant(&b.liability.freeUntil), &b.liability.guests, &b.feeDue)
	b.policy.notice = time.Duration(notice) * time.Millisecond
	return b, err
}

func (b booking) save(tx *store.Tx) error {
	local := b.zone.In(b.start)
	listedUntil := later(b.end, time.Date(local.Year(), local.Month(), local.Day()+1, 0, 0, 0, 0, local.Location()))
	areaChosen := 0
	if b.areaChosen {
		areaChosen = 1
	}
	_, err := tx.Exec(`INSERT INTO house_bookings (id, code, owner, venue_id, currency, fee_per_guest, notice,
			version, status, venue_name, time_zone, table_name, area, area_chosen, starts_at, ends_at, date, service_date,
			listed_until, party_size, guest_name, guest_phone, guest_email, notes, search_text, free_until, fee_guests, fee_due)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28)
		ON CONFLICT (id) DO UPDATE SET version = $8, status = $9, venue_name = $10, time_zone = $11, table_name = $12, area = $13,
			area_chosen = $14, starts_at = $15, ends_at = $16, date = $17, service_date = $18, listed_until = $19, party_size = $20,
			guest_name = $21, guest_phone = $22, guest_email = $23, notes = $24, search_text = $25, free_until = $26, fee_guests = $27, fee_due = $28`,
		b.id, b.code, b.owner, b.venueID, b.policy.perGuest.Currency, b.policy.perGuest.Minor, b.policy.notice.Milliseconds(),
		b.version, b.status, b.venueName, b.zone, b.table, b.area, areaChosen, store.Millis(b.start), store.Millis(b.end),
		providers.DateOf(local), b.serviceDate, store.Millis(listedUntil), b.party, b.guest.Name, b.guest.Phone, b.guest.Email, b.notes,
		providers.NameKey(b.guest.Name)+"\n"+providers.NameKey(b.venueName)+"\n"+providers.NameKey(b.code),
		store.Millis(b.liability.freeUntil), b.liability.guests, b.feeDue)
	return err
}

// export returns the booking in the shared vocabulary, as it stands at now.
func (b booking) export(now time.Time) providers.Booking {
	terms := b.policy.terms(b.liability, b.zone)
	nothing := &providers.Money{Currency: b.policy.perGuest.Currency}
	cancelling := providers.Charge{Fee: nothing, Refund: nothing}
	if b.status.Live() && now.Before(b.end) {
		cancelling.Fee = terms.FeeAt(now)
	}
	var feeDue *providers.Money
	if !b.status.Live() {
		feeDue = &providers.Money{Minor: b.feeDue, Currency: nothing.Currency}
	}
	return providers.Booking{
		ID: b.id, Code: b.code, Version: strconv.Itoa(b.version), Status: b.status, Owner: b.owner,
		VenueID: b.venueID, VenueName: b.venueName,
		Slot:         providers.Slot{Start: b.zone.In(b.start), End: b.zone.In(b.end), Zone: b.zone, Option: b.area, Terms: terms},
		OptionChosen: b.areaChosen, PartySize: b.party, Guest: b.guest, Notes: b.notes, Cancelling: cancelling, FeeDue: feeDue,
	}
}

func readBooking(tx *store.Tx, actor providers.Actor, id string) (booking, error) {
	found, err := store.All(tx, scanBooking, selectBookings+` WHERE id = $1`, id)
	if err != nil {
		return booking{}, err
	}
	if len(found) == 0 || !actor.Staff && found[0].owner != actor.User {
		return booking{}, providers.NoBooking(id)
	}
	return found[0], nil
}

// Get implements [providers.Provider].
func (h *House) Get(ctx context.Context, actor providers.Actor, bookingID string) (found providers.Booking, err error) {
	err = h.db.Read(ctx, func(tx *store.Tx) error {
		b, err := readBooking(tx, actor, bookingID)
		if err == nil {
			found = b.export(h.now())
		}
		return err
	})
	return found, err
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// List implements [providers.Provider]. A seating after midnight is found under
// both its own date and that of its service.
func (h *House) List(ctx context.Context, actor providers.Actor, q providers.BookingQuery) (list []providers.Booking, err error) {
	// The conditions on starts_at are loose enough for any zone, and are there for the indexes.
	const slack = 3 * 24 * time.Hour
	now := h.now()
	var w store.Where
	if !actor.Staff {
		w.And(`owner = ?`, actor.User)
	}
	if q.Owner != "" {
		w.And(`owner = ?`, q.Owner)
	}
	if q.VenueID != "" {
		w.And(`venue_id = ?`, q.VenueID)
	}
	earliest := q.After.Start
	switch {
	case q.From != "":
		w.And(`date >= ?`, q.From)
		earliest = later(earliest, q.From.UTC().Add(-slack))
	case q.FromToday(now):
		w.And(`listed_until > ?`, store.Millis(now))
		earliest = later(earliest, now.Add(-slack))
	}
	w.And(`starts_at >= ?`, store.Millis(earliest))
	if q.To != "" {
		w.And(`service_date <= ? AND starts_at < ?`, q.To, store.Millis(q.To.UTC().Add(slack)))
	}
	if q.After.ID != "" {
		w.And(`(starts_at > ? OR id > ?)`, store.Millis(q.After.Start), q.After.ID)
	}
	if q.Text != "" {
		w.And(`search_text LIKE ? ESCAPE '\'`, "%"+likeEscapes.Replace(providers.NameKey(q.Text))+"%")
	}
	if len(q.Statuses) > 0 {
		params := make([]string, len(q.Statuses))
		for i, status := range q.Statuses {
			params[i] = w.Param(status)
		}
		w.And(`status IN (` + strings.Join(params, ", ") + `)`)
	}
	query := selectBookings + w.SQL() + `ORDER BY starts_at, id LIMIT ` + w.Param(q.Limit)

	err = h.db.Read(ctx, func(tx *store.Tx) error {
		rows, err := store.All(tx, scanBooking, query, w.Args...)
		for _, b := range rows {
			list = append(list, b.export(now))
		}
		return err
	})
	return list, err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
