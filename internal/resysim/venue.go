package resysim

import (
	"fmt"
	"net/http"
	"slices"
	"time"
	_ "time/tzdata" // some systems lack the legacy zone names that Resy uses
)

type venue struct {
	id                                      int
	name, slug, cuisine, area, street, post string
	city                                    *city
	lat, lng                                float64
	maxParty                                int
	tables                                  int // for each seating
	seatings                                []seating
	terms                                   terms
	recaptcha                               bool
}

type city struct {
	id                       int
	name, region, code, slug string
	zone                     *time.Location
}

type seating struct {
	hour, minute int // from 24:00 on, it is after midnight
	name         string
}

// terms are in dollars for each guest.
type terms struct {
	fee, deposit float64
	notice       time.Duration // from the cut-off to the seating; zero for no cut-off
}

func (t terms) needCard() bool { return t.fee > 0 || t.deposit > 0 }

func (t terms) cutOff(start time.Time) time.Time {
	if t.notice == 0 {
		return time.Time{}
	}
	return start.Add(-t.notice)
}

func (t terms) pastCutOff(start, now time.Time) bool {
	return t.notice != 0 && !now.Before(t.cutOff(start))
}

func (t terms) policy() []string {
	var lines []string
	if t.fee > 0 {
		lines = append(lines, fmt.Sprintf("Late cancellations cost %s for each guest.", dollars(t.fee)))
	}
	if t.deposit > 0 {
		lines = append(lines, fmt.Sprintf("A deposit of %s for each guest is due now, and is kept after a late cancellation.", dollars(t.deposit)))
	}
	if lines == nil {
		return []string{"Please cancel if your plans change."}
	}
	return lines
}

func newVenues() ([]*venue, error) {
	eastern, err := time.LoadLocation("EST5EDT")
	if err != nil {
		return nil, err
	}
	pacific, err := time.LoadLocation("PST8PDT")
	if err != nil {
		return nil, err
	}
	newYork := &city{1, "New York", "NY", "ny", "new-york-ny", eastern}
	losAngeles := &city{2, "Los Angeles", "CA", "la", "los-angeles-ca", pacific}
	const room = "Dining Room"
	return []*venue{{
		id: JuniperHall, name: "Juniper Hall", slug: "juniper-hall", cuisine: "Italian",
		city: newYork, area: "West Village", street: "12 Example St", post: "10014", lat: 40.7341, lng: -74.0012,
		maxParty: 4, tables: 5, terms: terms{fee: 25, notice: 24 * time.Hour},
		seatings: []seating{{18, 0, room}, {18, 30, room}, {19, 0, room}, {19, 30, room}, {20, 0, room}, {21, 0, room}},
	}, {
		id: LittleFern, name: "Little Fern", slug: "little-fern", cuisine: "Thai",
		city: newYork, area: "Williamsburg", street: "34 Sample Ave", post: "11211", lat: 40.7142, lng: -73.9614,
		maxParty: 4, tables: 1,
		seatings: []seating{{19, 0, "Patio"}, {19, 15, "Indoor Dining"}, {20, 0, "Patio"}, {20, 0, "Indoor Dining"}},
	}, {
		id: NightHeron, name: "Night Heron", slug: "night-heron", cuisine: "Japanese",
		city: losAngeles, area: "Silver Lake", street: "56 Fiction Blvd", post: "90026", lat: 34.0869, lng: -118.2702,
		maxParty: 4, tables: 2, terms: terms{deposit: 50, notice: 48 * time.Hour},
		seatings: []seating{{19, 0, "Counter"}, {22, 0, "Counter"}, {24, 30, "Counter"}},
	}, {
		id: JupiterRoom, name: "Jupiter Room", slug: "jupiter-room", cuisine: "French",
		city: newYork, area: "Upper East Side", street: "78 Pretend Pl", post: "10021", lat: 40.7736, lng: -73.9566,
		maxParty: 4, tables: 2, recaptcha: true,
		seatings: []seating{{19, 0, room}, {20, 0, room}},
	}}, nil
}

// venue returns nil for an unknown id.
func (s *Sim) venue(id int) *venue {
	return first(s.venues, func(v *venue) bool { return v.id == id })
}

func first[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

func (s *Sim) unknownVenue() answer {
	if s.switches.ForbidUnknown {
		return refuse(http.StatusForbidden, "Forbidden")
	}
	return refuse(http.StatusNotFound, "Venue not found")
}

func (v *venue) locale() object { return object{"currency": "USD", "time_zone": v.city.zone.String()} }

func (v *venue) phone() string { return fmt.Sprintf("+121255501%d", 42+v.id-JuniperHall) }

func (v *venue) config() object {
	return object{"allow_bypass_payment_method": bit(v.terms.deposit == 0), "allow_multiple_resys": 0}
}

func (s *Sim) describeVenue(r request) answer {
	v := first(s.venues, func(v *venue) bool {
		return v.id == r.number("id") || v.slug == r.values.Get("url_slug") && v.city.slug == r.values.Get("location")
	})
	if v == nil {
		return s.unknownVenue()
	}
	return success(object{
		"id":   object{"resy": v.id, "google": fmt.Sprintf("ChIJexample%04d", v.id%10000), "foursquare": nil},
		"name": v.name, "type": v.cuisine, "url_slug": v.slug, "price_range_id": 2,
		"location": object{
			"address_1": v.street, "address_2": nil, "locality": v.city.name, "region": v.city.region, "postal_code": v.post,
			"neighborhood": v.area, "latitude": v.lat, "longitude": v.lng, "url_slug": v.city.slug,
		},
		"locale":         v.locale(),
		"contact":        object{"phone_number": v.phone(), "url": "https://" + v.slug + ".example"},
		"rater":          []object{{"name": "Resy", "scale": 5, "score": 4.6, "total": 812}},
		"content":        []object{{"name": "need_to_know", "body": "Tables are kept for ten minutes."}},
		"config":         v.config(),
		"min_party_size": 1, "max_party_size": v.maxParty, "feature_recaptcha": v.recaptcha,
		"links": object{"web": "https://resy.com/cities/" + v.city.slug + "/venues/" + v.slug},
	})
}
