package resy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/bookgate/bookgate/providers"
)

type wireFind struct {
	VenueID   int64          `json:"venue_id"`
	Day       providers.Date `json:"day"`
	PartySize int            `json:"party_size"`
	Lat       int            `json:"lat"` // required, and zero will do
	Long      int            `json:"long"`
	Changing  string         `json:"resy_token,omitempty"`
}

type wireFound struct {
	Results struct {
		Venues []struct {
			Venue struct {
				ID wireID `json:"id"`
			} `json:"venue"`
			Slots []wireSlot `json:"slots"`
		} `json:"venues"`
	} `json:"results"`
}

type wireSlot struct {
	Config struct {
		Seating *string `json:"type"`
		Token   string  `json:"token"`
	} `json:"config"`
	Date struct {
		Start string `json:"start"`
		End   string `json:"end"`
	} `json:"date"`
	Exclusive struct {
		Eligible flag `json:"is_eligible"`
	} `json:"exclusive"`
	Payment wireSlotPayment `json:"payment"`
}

type wireSlotPayment struct {
	Paid       flag                  `json:"is_paid"` // true for a mere cancellation fee too
	Fee        nullable[json.Number] `json:"cancellation_fee"`
	Deposit    nullable[json.Number] `json:"deposit_fee"`
	NoticeSecs *int32                `json:"secs_cancel_cut_off"`
}

// offer is a slot as Resy lists it.
type offer struct {
	providers.Slot
	day      providers.Date // under which it is listed: for a seating after midnight, the evening's
	token    string         // describes the slot, and holds no secret
	eligible bool           // this account may book it
}

// Availability implements [providers.Provider]. Its answer may be [browseTTL] old.
func (r *Resy) Availability(ctx context.Context, actor providers.Actor, q providers.SlotQuery) (_ []providers.Slot, err error) {
	defer func() { err = r.handOff(err, q) }()
	s, v, err := r.openAt(ctx, actor, q.VenueID)
	if err != nil {
		return nil, err
	}
	if err := v.checkParty(q.PartySize); err != nil {
		return nil, err
	}
	offers, err := r.days.Get(ctx, s.key, fmt.Sprint(q), func(ctx context.Context) ([]offer, error) {
		return s.find(ctx, forBrowsing, v, wireFind{Day: q.Date, PartySize: q.PartySize})
	})
	return openSlots(offers, r.now()), err
}

// openSlots returns the slots that this account could still book.
func openSlots(offers []offer, now time.Time) (slots []providers.Slot) {
	for _, o := range offers {
		if o.eligible && o.Start.After(now) {
			slots = append(slots, o.Slot)
		}
	}
	return slots
}

// find asks for a day's slots. Only an empty list means that there are none.
func (s *session) find(ctx context.Context, why purpose, v venue, q wireFind) ([]offer, error) {
	q.VenueID = v.number
	var reply wireFound
	if err := s.ask(ctx, why, "/4/find", q, &reply); err != nil {
		return nil, err
	}
	if reply.Results.Venues == nil {
		return nil, unreadable("find has no list of venues")
	}
	var offers []offer
	for _, found := range reply.Results.Venues {
		if found.Venue.ID.Resy != v.number || found.Slots == nil {
			return nil, unreadable("find is about another venue, or has no list of slots")
		}
		for _, slot := range found.Slots {
			start, ok := parseWall(slot.Date.Start)
			if !ok || start.date < q.Day || start.date > q.Day.AddDays(1) || slot.Config.Token == "" || slot.Config.Seating == nil {
				return nil, unreadable("a slot has no token, no seating or no start on the day asked for")
			}
			if at, exists := start.in(v.Zone); exists {
				offers = append(offers, slot.offer(v, q, at))
			}
		}
	}
	return distinct(offers), nil
}

// distinct sorts offers, and keeps one of each time and seating: the same one
// in whatever order Resy lists them, so that a commit finds what its preview did.
func distinct(offers []offer) []offer {
	bySlot := func(a, b offer) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(providers.NameKey(a.Option), providers.NameKey(b.Option)))
	}
	barred := func(o offer) int {
		if o.eligible {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Or(bySlot(a, b), barred(a)-barred(b), cmp.Compare(a.token, b.token))
	})
	return slices.CompactFunc(offers, func(a, b offer) bool { return bySlot(a, b) == 0 })
}

func (w wireSlot) offer(v venue, q wireFind, start time.Time) offer {
	o := offer{day: q.Day, token: w.Config.Token, eligible: w.Exclusive.Eligible != no}
	o.Slot = providers.Slot{Start: start, Zone: v.Zone, Option: providers.CleanName(*w.Config.Seating)}
	if end, ok := parseWall(w.Date.End); ok {
		if at, _ := end.in(v.Zone); at.After(start) {
			o.End = at
		}
	}
	p := w.Payment
	deposit := forParty(p.amount(p.Deposit, v.Currency), q.PartySize)
	o.Terms = providers.Terms{Total: deposit, DueNow: deposit, CancellationFee: forParty(p.amount(p.Fee, v.Currency), q.PartySize)}
	if p.NoticeSecs != nil && *p.NoticeSecs >= 0 {
		o.Terms.FreeUntil = new(start.Add(-time.Duration(*p.NoticeSecs) * time.Second))
	}
	return o
}

// amount reads a sum per guest. Here a null is zero only on a slot that says it involves no money.
func (p wireSlotPayment) amount(field nullable[json.Number], currency string) *providers.Money {
	switch {
	case field.value != nil:
		return money(*field.value, currency)
	case field.isNull() && p.Paid == no:
		return nothing(currency)
	}
	return nil
}
