package resy

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/bookgate/bookgate/providers"
)

type wireVenue struct {
	ID       wireID `json:"id"`
	Name     string `json:"name"`
	Cuisine  string `json:"type"`
	Slug     string `json:"url_slug"`
	Location struct {
		Address1   string `json:"address_1"`
		Address2   string `json:"address_2"`
		Locality   string `json:"locality"`
		Region     string `json:"region"`
		PostalCode string `json:"postal_code"`
		Slug       string `json:"url_slug"`
	} `json:"location"`
	Locale struct {
		Currency string `json:"currency"`
		Zone     string `json:"time_zone"`
	} `json:"locale"`
	Contact struct {
		Phone string `json:"phone_number"`
		URL   string `json:"url"`
	} `json:"contact"`
	Raters []struct {
		Scale float64 `json:"scale"`
		Score float64 `json:"score"`
	} `json:"rater"`
	Content []struct {
		Body string `json:"body"`
	} `json:"content"`
	MinParty  int  `json:"min_party_size"`
	MaxParty  int  `json:"max_party_size"`
	Recaptcha flag `json:"feature_recaptcha"`
	Links     struct {
		Web string `json:"web"`
	} `json:"links"`
}

// venue is what seldom changes about a restaurant.
type venue struct {
	providers.Venue
	number             int64
	minParty, maxParty int // zero if not stated
	humanCheck         bool
}

func venueID(number int64) string { return providers.VenueID(name, strconv.FormatInt(number, 10)) }

// Venue implements [providers.Provider].
func (r *Resy) Venue(ctx context.Context, actor providers.Actor, id string) (providers.Venue, error) {
	_, v, err := r.openAt(ctx, actor, id)
	described := v.Venue
	described.Rules, described.Link = v.rules(), r.link(providers.SlotQuery{VenueID: id})
	return described, r.handOff(err, providers.SlotQuery{VenueID: id})
}

// openAt reads the actor's sign-in, and with it a venue.
func (r *Resy) openAt(ctx context.Context, actor providers.Actor, id string) (*session, venue, error) {
	s, err := r.open(ctx, actor)
	if err != nil {
		return nil, venue{}, err
	}
	v, err := s.venue(ctx, id)
	return s, v, err
}

func (s *session) venue(ctx context.Context, id string) (venue, error) {
	_, ref := providers.SplitVenueID(id)
	number, err := strconv.ParseInt(ref, 10, 64)
	if err != nil || number <= 0 || venueID(number) != id {
		return venue{}, providers.NoVenue(id)
	}
	return s.venues.Get(ctx, s.key, id, func(ctx context.Context) (venue, error) { return s.readVenue(ctx, number) })
}

// readVenue reads a venue afresh.
func (s *session) readVenue(ctx context.Context, number int64) (venue, error) {
	id := venueID(number)
	var reply wireVenue
	err := s.get(ctx, "/3/venue", url.Values{"id": {strconv.FormatInt(number, 10)}}, &reply)
	switch {
	case statusOf(err) == http.StatusNotFound:
		return venue{}, providers.NoVenue(id)
	case statusOf(err) == http.StatusForbidden:
		return venue{}, providers.AsError(err).Then("Resy also answers so for a venue that it does not know, so check the id with search_venues. " + useResy)
	case err != nil:
		return venue{}, err
	case reply.ID.Resy != number:
		return venue{}, unreadable("the venue has another id than was asked for")
	}
	s.rememberLink(id, reply.Links.Web, reply.Location.Slug, reply.Slug)
	return reply.venue()
}

func (w wireVenue) venue() (venue, error) {
	zone, err := providers.ParseZone(w.Locale.Zone)
	if err != nil || providers.CleanName(w.Name) == "" {
		return venue{}, unreadable("the venue has no name or no known time zone")
	}
	at := w.Location
	v := venue{number: w.ID.Resy, minParty: w.MinParty, maxParty: w.MaxParty, humanCheck: w.Recaptcha == yes}
	v.Venue = providers.Venue{
		ID: venueID(w.ID.Resy), Name: providers.CleanName(w.Name), Zone: zone, Cuisine: providers.CleanName(w.Cuisine),
		Address: joinParts(at.Address1, at.Address2, at.Locality, at.Region+" "+at.PostalCode),
		Phone:   providers.CleanName(w.Contact.Phone),
	}
	if nothing(w.Locale.Currency) != nil {
		v.Currency = w.Locale.Currency
	}
	if home, err := url.Parse(w.Contact.URL); err == nil && (home.Scheme == "https" || home.Scheme == "http") {
		v.Website = providers.CleanLine(home.String())
	}
	if len(w.Raters) > 0 {
		v.Rating = rating(w.Raters[0].Score, w.Raters[0].Scale)
	}
	for _, part := range w.Content {
		v.Description = providers.CleanText(v.Description + "\n" + part.Body)
	}
	return v, nil
}

// rating returns a score out of 5, or nil for a venue that has none.
func rating(score, scale float64) *float64 {
	if score <= 0 || score > scale {
		return nil
	}
	return new(score * (5 / scale))
}

func joinParts(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = providers.CleanName(part); part != "" && !slices.Contains(kept, part) {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, ", ")
}

func (v venue) rules() (rules []string) {
	if v.minParty > 1 {
		rules = append(rules, fmt.Sprintf("Resy books parties of at least %d here.", v.minParty))
	}
	if v.maxParty > 0 {
		rules = append(rules, fmt.Sprintf("Resy books parties of at most %d here.", v.maxParty))
	}
	if v.humanCheck {
		rules = append(rules, "Booking here needs a human check on Resy's own site, so bookgate cannot do it.")
	}
	return rules
}

func (v venue) needsHuman() *providers.Error {
	return providers.Refuse(providers.Unsupported, "Resy asks for a human check before it books %s, which bookgate does not work around.", v.Name)
}

func (v venue) checkParty(party int) error {
	var refusal *providers.Error
	switch {
	case party < v.minParty:
		refusal = providers.Refuse(providers.NotOffered, "Resy books parties of at least %d at %s.", v.minParty, v.Name)
	case v.maxParty > 0 && party > v.maxParty:
		refusal = providers.Refuse(providers.NotOffered, "Resy books parties of at most %d at %s.", v.maxParty, v.Name)
	default:
		return nil
	}
	return refusal.Then("Tell the person to contact the venue about a party of this size.")
}

// rememberLink keeps a venue's page. A person is going to sign in there, so a
// stated link counts only if it is Resy's own, over HTTPS.
func (r *Resy) rememberLink(id, stated, citySlug, slug string) {
	page, err := url.Parse(stated)
	switch {
	case err == nil && page.Scheme == "https" && strings.HasSuffix("."+page.Host, ".resy.com"):
		r.links.Add(id, "https://"+page.Host+page.EscapedPath())
	case citySlug != "" && slug != "":
		r.links.ContainsOrAdd(id, site+"/cities/"+url.PathEscape(citySlug)+"/venues/"+url.PathEscape(slug))
	}
}
