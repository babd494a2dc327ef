package house

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// mostAlternatives is how many other slots a refusal offers.
const mostAlternatives = 6

// host seats one party at one venue, as things stand within one transaction.
type host struct {
	venue
	tx     *store.Tx
	now    time.Time
	party  int
	moving *booking // the booking being changed, if one is
	own    own
	held   string // the table that this operation holds, if it does
}

// offer is a table for a seating.
type offer struct {
	seating
	table table
	slot  providers.Slot
}

func (h *House) host(tx *store.Tx, actor providers.Actor, r providers.Request) (*host, error) {
	v, err := h.venue(tx, r.VenueID)
	if err != nil {
		return nil, err
	}
	s := &host{venue: v, tx: tx, now: h.now(), party: r.PartySize, own: own{family: r.Operation}}
	// This operation's own hold comes last, and so wins over the one that it replaces.
	for _, operation := range []string{r.Replaces, r.Operation} {
		if operation == "" {
			continue
		}
		var table string
		err := tx.Get(`SELECT family, table_name FROM house_holds WHERE operation_id = $1`, store.Args{operation}, &s.own.family, &table)
		if err != nil && !store.IsNoRow(err) {
			return nil, err
		}
		if operation == r.Operation {
			s.held = table
		}
	}
	if r.Changing != nil {
		b, err := readBooking(tx, actor, r.Changing.ID)
		if err != nil {
			return nil, err
		}
		s.moving, s.own = &b, own{booking: b.id, family: b.id}
	}
	return s, nil
}

// Availability implements [providers.Provider].
func (h *House) Availability(ctx context.Context, actor providers.Actor, q providers.SlotQuery) (slots []providers.Slot, err error) {
	err = h.db.Read(ctx, func(tx *store.Tx) error {
		s, err := h.host(tx, actor, providers.Request{SlotQuery: q})
		if err != nil {
			return err
		}
		if err := s.checkParty(""); err != nil {
			return err
		}
		if err := s.checkWindow(q.Date, s.now); err != nil {
			return err
		}
		seatings := s.seatings(q.Date)
		if len(seatings) == 0 {
			return notOffered("%s is closed on %s. %s", s.Name, q.Date.Long(), s.hours())
		}
		slots, err = s.openSlots(seatings)
		return err
	})
	return slots, err
}

// Quote implements [providers.Provider].
func (h *House) Quote(ctx context.Context, actor providers.Actor, r providers.Request) (quote providers.Quote, err error) {
	err = h.db.Read(ctx, func(tx *store.Tx) error {
		s, o, err := h.offer(tx, actor, r)
		if err == nil {
			quote = providers.Quote{VenueName: s.Name, Slot: o.slot}
		}
		return err
	})
	return quote, err
}

// offer finds a table for exactly what is asked, or refuses with the nearest alternatives.
func (h *House) offer(tx *store.Tx, actor providers.Actor, r providers.Request) (*host, offer, error) {
	if r.PaymentMethod != "" {
		return nil, offer{}, providers.Refuse(providers.Unsupported, "This venue takes no card through bookgate.").
			Then("Leave payment_method out.")
	}
	s, err := h.host(tx, actor, r)
	if err != nil {
		return nil, offer{}, err
	}
	o, err := s.find(r)
	if refusal, ok := errors.AsType[*providers.Error](err); ok {
		var seatings []seating
		for _, day := range []providers.Date{r.Date.AddDays(-1), r.Date} {
			if s.checkWindow(day, s.now) == nil {
				seatings = append(seatings, s.seatings(day)...)
			}
		}
		open, err := s.openSlots(slices.DeleteFunc(seatings, func(at seating) bool { return s.Zone.Today(at.start) < r.Date }))
		if err != nil {
			return nil, offer{}, err
		}
		refusal.Alternatives = providers.Nearest(open, r.Date, r.Time, mostAlternatives)
	}
	return s, o, err
}

func (s *host) find(r providers.Request) (offer, error) {
	at, err := s.seatingAt(r.Date, r.Time, s.now)
	if err != nil {
		return offer{}, err
	}
	area, err := s.area(r.Option)
	if err != nil {
		return offer{}, err
	}
	if err := s.checkParty(area); err != nil {
		return offer{}, err
	}
	f, err := readFloor(s.tx, s.id(), span{at.start, at.end}, s.own, s.now)
	if err != nil {
		return offer{}, err
	}
	free := slices.DeleteFunc(s.fitting(s.party, area), func(t table) bool { return !f.isFree(t, at) })
	if len(free) == 0 {
		refusal := providers.Refuse(providers.SlotTaken, "%s has no table for %d free%s on %s.",
			s.Name, s.party, inArea(area), s.Zone.Long(at.start)).Then(chooseAnother)
		refusal.Taken = &providers.Slot{Start: at.start, End: at.end, Zone: s.Zone}
		return offer{}, refusal
	}
	t := s.choose(free)
	return offer{seating: at, table: t, slot: s.slot(at, t)}, nil
}

// choose picks among free tables: the one that is held, else the smallest in
// the area where the booking already is, else the smallest.
func (s *host) choose(free []table) table {
	if i := slices.IndexFunc(free, func(t table) bool { return t.key == s.held }); i >= 0 {
		return free[i]
	}
	if s.moving != nil {
		if i := slices.IndexFunc(free, func(t table) bool { return t.Area == s.moving.area }); i >= 0 {
			return free[i]
		}
	}
	return free[0]
}

// area returns the venue's spelling of an option.
func (s *host) area(option string) (string, error) {
	areas := s.areas()
	if i := slices.IndexFunc(areas, func(area string) bool { return providers.SameName(area, option) }); i >= 0 {
		return areas[i], nil
	}
	switch {
	case option == "":
		return "", nil
	case len(areas) == 0:
		return "", notOffered("%s has no seating areas to choose from, so option must be left out.", s.Name)
	}
	return "", notOffered("%s has no seating area %s. It has: %s.", s.Name, providers.Quoted(option), strings.Join(areas, ", "))
}

func (s *host) checkParty(area string) error {
	most := s.mostSeats(area)
	if s.party <= most {
		return nil
	}
	refusal := notOffered("The largest table%s at %s seats %d, too few for %d.", inArea(area), s.Name, most, s.party)
	if s.party > s.mostSeats("") {
		return refusal.Then("Tell the person to contact the venue about a party of this size.")
	}
	return refusal
}

func inArea(area string) string {
	if area == "" {
		return ""
	}
	return " in " + area
}

// openSlots returns, for each seating still to come, every area with a free table.
func (s *host) openSlots(seatings []seating) ([]providers.Slot, error) {
	seatings = slices.DeleteFunc(seatings, func(at seating) bool { return !at.start.After(s.now) })
	if len(seatings) == 0 {
		return nil, nil
	}
	last := slices.MaxFunc(seatings, func(a, b seating) int { return a.end.Compare(b.end) })
	f, err := readFloor(s.tx, s.id(), span{seatings[0].start, last.end}, s.own, s.now)
	if err != nil {
		return nil, err
	}
	var slots []providers.Slot
	tables := s.fitting(s.party, "")
	for _, at := range seatings {
		var areas []string
		for _, t := range tables {
			if !slices.Contains(areas, t.Area) && f.isFree(t, at) {
				areas = append(areas, t.Area)
				slots = append(slots, s.slot(at, t))
			}
		}
	}
	return slots, nil
}

// rules returns the cancellation policy for this party: a booking keeps its own.
func (s *host) rules() cancellationPolicy {
	if s.moving != nil {
		return s.moving.policy
	}
	return s.policy()
}

func (s *host) liability(at seating) liability {
	return s.rules().liability(s.party, at.start, s.moving, s.now)
}

func (s *host) slot(at seating, t table) providers.Slot {
	return providers.Slot{Start: at.start, End: at.end, Zone: s.Zone, Option: t.Area, Terms: s.rules().terms(s.liability(at), s.Zone)}
}
