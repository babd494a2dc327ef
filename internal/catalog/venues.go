package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

const (
	// MostVenues is how many venues a search takes from each provider.
	MostVenues   = 20
	nearestSlots = 5
	usualParty   = 2
	dinnerTime   = 19 * 60
)

// Search describes the venues to find, and optionally a meal to find slots for.
type Search struct {
	Text, Near string
	Date       providers.Date
	Time       *providers.WallTime
	PartySize  int
}

// Match is a venue that was found.
type Match struct {
	providers.Venue
	Slots []providers.Slot // nil unless the search named a date or a time
	Why   *providers.Error // why there are no slots, if not simply because all are taken
}

// Search finds venues at every provider.
func (c Catalog) Search(ctx context.Context, actor providers.Actor, s Search) ([]Match, []Failure, error) {
	return fanOut(ctx, c.Providers, func(ctx context.Context, p providers.Provider) ([]Match, error) {
		venues, err := p.Search(ctx, actor, providers.VenueQuery{Text: s.Text, Near: s.Near, Limit: MostVenues})
		matches := make([]Match, len(venues))
		for i, v := range venues {
			matches[i] = Match{Venue: v}
			if s.Date == "" && s.Time == nil {
				continue
			}
			date := cmp.Or(s.Date, v.Zone.Today(c.Now()))
			slots, err := c.slots(ctx, p, actor, v, date, cmp.Or(s.PartySize, usualParty))
			if err != nil {
				matches[i].Why = providers.AsError(err)
			}
			matches[i].Slots = providers.Nearest(slots, date, *cmp.Or(s.Time, &providers.WallTime{Minute: dinnerTime}), nearestSlots)
		}
		return matches, err
	})
}

// Venue describes one venue.
func (c Catalog) Venue(ctx context.Context, actor providers.Actor, id string) (providers.Venue, error) {
	p, err := c.Providers.ForVenue(id)
	if err != nil {
		return providers.Venue{}, err
	}
	return p.Venue(ctx, actor, id)
}

// Availability returns a venue's open slots for a day's services, between two
// wall times if they are given. With NotOffered it still returns the venue.
func (c Catalog) Availability(ctx context.Context, actor providers.Actor, q providers.SlotQuery, from, to *providers.WallTime,
) (providers.Venue, []providers.Slot, error) {
	p, err := c.Providers.ForVenue(q.VenueID)
	if err != nil {
		return providers.Venue{}, nil, err
	}
	v, err := p.Venue(ctx, actor, q.VenueID)
	if err != nil {
		return providers.Venue{}, nil, err
	}
	if from != nil && to != nil && from.Minute > to.Minute && !to.BeforeDawn() {
		return v, nil, invalid("The argument time_from (%s) is after time_to (%s).", from, to).Then("Swap them, or leave one out.")
	}
	slots, err := c.slots(ctx, p, actor, v, q.Date, q.PartySize)
	return v, slices.DeleteFunc(slots, func(s providers.Slot) bool { return !within(s, q.Date, from, to) }), err
}

func (c Catalog) slots(ctx context.Context, p providers.Provider, actor providers.Actor, v providers.Venue, date providers.Date, party int,
) ([]providers.Slot, error) {
	now := c.Now()
	today := v.Zone.Today(now)
	// In the small hours, yesterday's service may still be seating.
	if date < today && (date < today.AddDays(-1) || !providers.WallTimeOf(now, v.Zone).BeforeDawn()) {
		return nil, preview.PastDate(date, today)
	}
	return p.Availability(ctx, actor, providers.SlotQuery{VenueID: v.ID, Date: date, PartySize: party})
}

// within reports whether a slot of a date's services lies between two bounds.
// An end before dawn is that of the night, so 23:00 to 01:00 runs past midnight.
func within(s providers.Slot, date providers.Date, from, to *providers.WallTime) bool {
	const day = 24 * 60
	wall := s.Time().Minute
	if from != nil && to != nil && from.Minute <= to.Minute {
		return from.Minute <= wall && wall <= to.Minute
	}
	if s.Date() > date {
		wall += day
	}
	return (from == nil || from.Minute <= wall) && (to == nil || wall <= to.Minute || to.BeforeDawn() && wall <= to.Minute+day)
}
