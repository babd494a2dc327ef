package resysim

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

type searchInput struct {
	Query        string   `json:"query"`
	Types        []string `json:"types"`
	Page         int      `json:"page"`
	PerPage      int      `json:"per_page"`
	Geo          *circle  `json:"geo"`
	Availability bool     `json:"availability"`
	OrderBy      string   `json:"order_by"`
	IncludeTock  bool     `json:"include_tock_inventory"`
	SlotFilter   *struct {
		Day       string `json:"day"`
		PartySize int    `json:"party_size"`
	} `json:"slot_filter"`
}

type circle struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	Radius    float64 `json:"radius"` // in metres
}

const maxPerPage = 75

func (s *Sim) search(r request) answer {
	var in searchInput
	if err := r.decode(&in); err != nil {
		return invalid("body: " + err.Error())
	}
	matches := s.matches(in)
	page, perPage := max(in.Page, 1), min(cmp.Or(max(in.PerPage, 0), 20), maxPerPage)
	hits := []object{}
	for _, v := range window(matches, (page-1)*perPage, perPage) {
		slots := []object{}
		if in.Availability && in.SlotFilter != nil {
			day, ok := parseDay(in.SlotFilter.Day)
			if !ok {
				return invalid("slot_filter")
			}
			slots = s.openSlots(v, day, seeker{account: r.account, party: in.SlotFilter.PartySize, now: r.now})
		}
		hits = append(hits, object{
			"id": object{"resy": v.id}, "name": v.name, "url_slug": v.slug,
			"cuisine": []string{v.cuisine}, "price_range_id": 2, "rating": object{"average": 4.6, "count": 812},
			"locality": v.city.name, "region": v.city.region, "neighborhood": v.area,
			"location": object{"id": v.city.id, "name": v.city.name, "code": v.city.code, "url_slug": v.city.slug},
			"_geoloc":  object{"lat": v.lat, "lng": v.lng}, "contact": object{"phone_number": v.phone()},
			"max_party_size": v.maxParty, "feature_recaptcha": v.recaptcha, "is_tock_inventory": false,
			"availability": object{"slots": slots},
		})
	}
	total := len(matches)
	return success(object{
		"meta":   object{"page": page, "per_page": perPage, "total": total, "total_pages": (total + perPage - 1) / perPage},
		"search": object{"nbHits": total, "hits": hits},
	})
}

// window returns up to size items, after skipping some.
func window[T any](items []T, skip, size int) []T {
	items = items[min(max(skip, 0), len(items)):]
	return items[:min(size, len(items))]
}

// matches ranks the venues that have every word of the query, exactly or
// nearly. Resy's matching is known to be fuzzy; these rules are invented.
func (s *Sim) matches(in searchInput) []*venue {
	var exact, near []*venue
	for _, v := range s.venues {
		words := wordsOf(strings.Join([]string{v.name, v.cuisine, v.area, v.city.name, v.city.region}, " "))
		hasAll := func(match func(word, wanted string) bool) bool {
			return !slices.ContainsFunc(wordsOf(in.Query), func(wanted string) bool {
				return !slices.ContainsFunc(words, func(word string) bool { return match(word, wanted) })
			})
		}
		switch {
		case in.Geo != nil && !in.Geo.contains(v):
		case hasAll(strings.HasPrefix):
			exact = append(exact, v)
		case hasAll(resembles):
			near = append(near, v)
		}
	}
	if s.switches.FuzzyFirst {
		return append(near, exact...)
	}
	return append(exact, near...)
}

func wordsOf(text string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
}

// resembles forgives two wrong letters in a long word.
func resembles(word, wanted string) bool {
	if len(word) != len(wanted) || len(word) < 6 {
		return strings.HasPrefix(word, wanted)
	}
	wrong := 0
	for i := range len(word) {
		wrong += bit(word[i] != wanted[i])
	}
	return wrong <= 2
}

// contains treats the earth as flat, which is near enough within a city.
// The radius that applies when none is given is invented.
func (c circle) contains(v *venue) bool {
	const metresPerDegree = 111_195
	north, east := v.lat-c.Latitude, (v.lng-c.Longitude)*math.Cos(v.lat*math.Pi/180)
	return math.Hypot(north, east)*metresPerDegree <= cmp.Or(c.Radius, 35_000)
}
