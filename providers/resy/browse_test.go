package resy_test

import (
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
	"github.com/bookgate/bookgate/providers/resy"
)

func (f *fixture) search(q providers.VenueQuery) string {
	f.t.Helper()
	return join(must(f.Search(f.ctx, ada, q))(f), func(v providers.Venue) string { return v.Name })
}

func TestSearch(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.sim.Set(func(s *resysim.Switches) { s.FuzzyFirst = true })
	for q, want := range map[providers.VenueQuery]string{
		{Text: "juniper"}:                       "Juniper Hall, Jupiter Room",
		{Text: "juniper", Limit: 1}:             "Juniper Hall",
		{Text: "thai"}:                          "Little Fern",
		{Text: "thai", Near: "Los Angeles"}:     "",
		{Text: "thai", Near: "New Orleans"}:     "",
		{Near: "west village, NYC"}:             "Juniper Hall",
		{Near: "CA"}:                            "Night Heron",
		{Near: "34.09, -118.27"}:                "Night Heron",
		{Text: "nowhere", Near: "34.09,-118.2"}: "",
	} {
		wantEqual(t, q.Text+" near "+q.Near, f.search(q), want)
	}

	f.sim.FailNext(searchPath, resysim.Fault{Reply: resysim.Body(200, `{"search": {"hits": [
		{"id": {"resy": 1}, "name": "Tock Only", "is_tock_inventory": true}, {"id": {"resy": 2}, "name": "Plain\u202e"}]}}`)})
	wantEqual(t, "hits", f.search(providers.VenueQuery{Text: "tock"}), "Plain")
}

func TestVenue(t *testing.T) {
	t.Parallel()
	f := setup(t)
	v := must(f.Venue(f.ctx, ada, juniper))(f)
	wantEqual(t, "zone", v.Zone, "EST5EDT")
	wantEqual(t, "address", v.Address, "12 Example St, New York, NY 10014")
	wantEqual(t, "rating", *v.Rating, 4.6)
	for _, id := range []string{"resy:1", "resy:070001", "resy:../x", "resy:", "house:70001"} {
		_, err := f.Venue(f.ctx, ada, id)
		wantRefusal(t, err, providers.NotFound)
	}
	f.wantCalls(venuePath, 2)

	f.sim.Set(func(s *resysim.Switches) { s.ForbidUnknown = true })
	_, err := f.Venue(f.ctx, ada, "resy:1") // a 403 could as well be a block
	wantRefusal(t, err, providers.ProviderUnavailable)
}

func TestLinkIsResysOwn(t *testing.T) {
	t.Parallel()
	for stated, want := range map[string]string{
		"https://resy.com/v/j?x=1#y":  "https://resy.com/v/j?date=2027-03-12&seats=2",
		"http://resy.com/v/j":         "",
		"https://notresy.com/v/j":     "",
		"https://resy.com@evil.test/": "",
	} {
		f := setup(t)
		f.sim.FailNext(venuePath, resysim.Fault{Reply: resysim.Body(200,
			`{"id": {"resy": 70001}, "name": "J", "locale": {"time_zone": "UTC"}, "feature_recaptcha": 1, "links": {"web": "`+stated+`"}}`)})
		_, err := f.Quote(f.ctx, ada, dinner())
		wantEqual(t, stated, wantRefusal(t, err, providers.Unsupported).Link, want)
	}
}

func TestSearchLeavesALinkForAnOutage(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.search(providers.VenueQuery{Text: "juniper"})
	f.signIn(ada, "")
	_, err := f.Quote(f.ctx, ada, dinner())
	wantEqual(t, "link", wantRefusal(t, err, providers.SignInRequired).Link, juniperLink)
}

func TestAvailability(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.sim.Set(func(s *resysim.Switches) { s.RepeatSlots, s.OmitFullVenues = true, true })

	free := must(f.Availability(f.ctx, ada, day(fern, friday)))(f)
	wantEqual(t, "slots", times(free), "19:00 Patio, 19:15 Indoor Dining, 20:00 Indoor Dining, 20:00 Patio")
	wantEqual(t, "fee", free[0].Terms.CancellationFee.String(), "0.00 USD")

	terms := must(f.Availability(f.ctx, ada, day(juniper, friday)))(f)[2].Terms
	wantEqual(t, "fee", terms.CancellationFee.String(), "50.00 USD")
	wantEqual(t, "deposit", terms.DueNow.String(), "unknown")
	wantEqual(t, "cut-off", terms.FreeUntil.UTC(), cutOff)

	late := must(f.Availability(f.ctx, ada, day(heron, friday)))(f)[2]
	wantEqual(t, "after midnight", late.Start.Format(time.RFC3339), "2027-03-13T00:30:00-08:00")
	wantEqual(t, "deposit", late.Terms.DueNow.String(), "100.00 USD")

	for _, at := range []string{"19:00", "19:15", "20:00"} {
		f.sim.RivalTakes(resysim.LittleFern, "2027-03-13", at)
	}
	wantEqual(t, "a full day", times(must(f.Availability(f.ctx, ada, day(fern, "2027-03-13")))(f)), "")

	_, err := f.Availability(f.ctx, ada, providers.SlotQuery{VenueID: fern, Date: friday, PartySize: 9})
	wantRefusal(t, err, providers.NotOffered)
}

func TestCacheServesOnlyBrowsing(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for range 200 {
		must(f.Availability(f.ctx, ada, day(juniper, friday)))(f)
		f.search(providers.VenueQuery{Text: "juniper"})
	}
	f.wantCalls(findPath, 1)
	f.wantCalls(searchPath, 1)

	must(f.Availability(f.ctx, bo, day(juniper, friday)))(f)
	f.wantCalls(findPath, 2)
	w := f.toBook(dinner())
	f.wantCalls(findPath, 3)
	must(f.Create(f.ctx, w))(f)
	must(f.Availability(f.ctx, ada, day(juniper, friday)))(f)
	f.wantCalls(findPath, 4)
	f.setClock(monday.Add(time.Minute))
	must(f.Availability(f.ctx, ada, day(juniper, friday)))(f)
	f.wantCalls(findPath, 5)
}

func TestBrowsingLeavesBudgetForBooking(t *testing.T) {
	t.Parallel()
	f := setup(t, func(cfg *resy.Config) { cfg.RequestsPerMinute = 20 })
	var err error
	for days := range 200 {
		_, err = f.Availability(f.ctx, ada, day(juniper, providers.Date(friday).AddDays(days)))
	}
	wantRefusal(t, err, providers.RateLimited)
	f.wantCalls(findPath, 9)
	must(f.Create(f.ctx, f.toBook(dinner())))(f)
	must(f.Availability(f.ctx, bo, day(juniper, friday)))(f)
}
