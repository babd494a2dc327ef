package resysim

import (
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"
	"time"
)

func TestHeadersAreChecked(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name, value string
		want        int
	}{
		{"Accept", jsonType, 200},
		{"Authorization", "ResyAPI api_key=" + APIKey, 419},
		{"X-Resy-Auth-Token", "", 419},
		{"X-Resy-Universal-Auth", "another", 419},
		{"User-Agent", "", 500},
	} {
		c := newClient(t)
		c.header.Set(tc.name, tc.value)
		equal(t, tc.name, c.get("/2/user").status, tc.want)
	}
}

func TestSigningInAndExpiry(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	equal(t, "a wrong password", c.form("/3/auth/password", "email", Email, "password", "no").status, 419)
	equal(t, "the token", c.form("/3/auth/password", "email", Email, "password", Password).get("token"), c.Token())

	c.Set(func(s *Switches) { s.EmailChallenge, s.NestedToken = true, true })
	equal(t, "a code that was never sent", c.form("/3/auth/mobile", "mobile_number", Phone, "code", Code).status, 419)
	c.form("/3/auth/mobile", "mobile_number", Phone, "method", "sms")
	id := c.form("/3/auth/mobile", "mobile_number", Phone, "code", Code).get("challenge.challenge_id")
	equal(t, "the token by SMS", c.form("/3/auth/challenge", "challenge_id", id, "em_address", Email).get("user.token"), c.Token())

	c.ExpireToken()
	c.Token() // a new one does not revive the old
	equal(t, "a revoked token", c.get("/2/user").status, 419)
	c.header.Set("X-Resy-Auth-Token", c.Token())
	c.advance(45*24*time.Hour - time.Second)
	equal(t, "in its last second", c.get("/2/user").status, 200)
	c.advance(time.Second)
	equal(t, "after 45 days", c.get("/2/user").status, 419)
}

func TestEncodingsAreEnforced(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	token := c.bookToken(JuniperHall, 0)
	equal(t, "a form for details", c.form("/3/details", "commit", "1").status, 415)
	equal(t, "JSON for book", c.post("/3/book", object{"book_token": token}).status, 400)
	equal(t, "an unescaped token", c.do(http.MethodPost, "/3/book", formType, "book_token="+token).status, 400)
	equal(t, "a quoted card id", c.form("/3/book", "book_token", token, "struct_payment_method", `{"id":"4400001"}`).status, 400)
	equal(t, "no card", c.form("/3/book", "book_token", token).status, 402)
	equal(t, "lng for long", c.get("/4/find?venue_id=70001&day="+friday+"&party_size=2&lat=0&lng=0").status, 400)
	equal(t, "an unknown search field", c.post("/3/venuesearch/search", object{"location": "ny"}).status, 400)
	c.advance(bookTokenLife)
	equal(t, "a stale token", c.reserve(token).status, 410)
	equal(t, "reservations", len(c.Reservations()), 0)
}

// errorCounter stands in for a test that is meant to fail.
type errorCounter struct {
	testing.TB
	errors atomic.Int32
}

func (e *errorCounter) Errorf(string, ...any) { e.errors.Add(1) }

func TestUnsafeRequestsFailTheTest(t *testing.T) {
	t.Parallel()
	counter := &errorCounter{TB: t}
	c := newClientReportingTo(t, counter)
	c.form("/3/book", "replace", "0")
	equal(t, "failures after replace=0", counter.errors.Load(), 0)
	c.form("/3/book", "replace", "1")
	equal(t, "failures after replace=1", counter.errors.Load(), 1)
	c.header.Set("Idempotency-Key", "k")
	c.form("/3/book")
	equal(t, "failures after a key", counter.errors.Load(), 2)
}

func TestSearchAndSlots(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	c.Set(func(s *Switches) { s.FuzzyFirst = true })
	equal(t, "the first hit", c.post("/3/venuesearch/search", object{"query": "juniper"}).get("search.hits.0.name"), "Jupiter Room")
	near := c.post("/3/venuesearch/search", object{"geo": object{"latitude": 40.73, "longitude": -73.99, "radius": 2000}})
	equal(t, "hits within 2 km", near.get("meta.total")+" "+near.get("search.hits.0.name"), "1 Juniper Hall")
	equal(t, "the zone", c.get("/3/venue?id=70003").get("locale.time_zone"), "PST8PDT")
	equal(t, "a seating after midnight", c.slot(NightHeron, 2, "date.start"), "2027-03-13 00:30:00")
	equal(t, "its deposit", c.terms(NightHeron, 2, 0).get("payment.amounts.total"), "100")
	equal(t, "a cut-off", c.terms(JuniperHall, 2, 0).get("cancellation.fee.date_cut_off"), "2027-03-12T00:00:00Z")

	c.RivalTakes(JupiterRoom, friday, "19:00")
	c.RivalTakes(JupiterRoom, friday, "20:00")
	days := c.get("/4/venue/calendar?venue_id=70004&num_seats=2&start_date=2027-03-12&end_date=2027-03-13")
	equal(t, "the calendar", days.get("scheduled.0.inventory.reservation")+" "+days.get("scheduled.1.inventory.reservation"), "sold-out available")
}

func TestStockFollowsBookingChangingAndCancelling(t *testing.T) {
	t.Parallel()
	for _, newID := range []bool{false, true} {
		c := newClient(t)
		c.Set(func(s *Switches) { s.ChangeGivesNewID = newID })
		booked := c.reserve(c.bookToken(LittleFern, 0))
		equal(t, "the first slot once booked", c.slot(LittleFern, 0, "date.start"), friday+" 19:15:00")
		c.form("/2/reservation/special_request", "resy_token", booked.get("resy_token"), "description", "A quiet corner")

		changed := c.form("/3/change", "resy_token", booked.get("resy_token"), "book_token", c.bookToken(LittleFern, 0))
		equal(t, "the id is new", changed.get("reservation_id") != booked.get("reservation_id"), newID)
		equal(t, "what is booked", fmt.Sprint(c.Reservations()),
			"[{"+changed.get("reservation_id")+" ada@example.com 70002 2027-03-12 19:15 2 Indoor Dining 4242 A quiet corner}]")

		equal(t, "a cancel", c.form("/3/cancel", "resy_token", changed.get("resy_token")).status, 200)
		equal(t, "a second cancel", c.form("/3/cancel", "resy_token", changed.get("resy_token")).get("code"), "1025")
		equal(t, "the second slot at the end", c.slot(LittleFern, 1, "date.start"), friday+" 19:15:00")
	}
}

func TestDuplicatesAndRivals(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	token := c.bookToken(JuniperHall, 0)
	equal(t, "the first", c.reserve(token).status, 201)
	equal(t, "a spent token", c.reserve(token).status, 410)
	equal(t, "a duplicate", c.reserve(c.bookToken(JuniperHall, 1)).status, 412)
	c.Set(func(s *Switches) { s.AcceptDuplicates, s.ReuseBookTokens = true, true })
	equal(t, "a spent token, tolerated", c.reserve(token).status, 201)

	c.Set(func(s *Switches) { s.RivalAfterDetails, s.LostSlotStatus = true, 409 })
	equal(t, "after a rival", c.reserve(c.bookToken(LittleFern, 0)).status, 409)
	c.Set(func(s *Switches) { s.DetailsLocks = true })
	equal(t, "with a lock", c.reserve(c.bookToken(LittleFern, 0)).status, 201)
}

func TestAFaultsReplySaysNothingOfItsEffect(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		reply Reply
		holds func(reply) bool
	}{
		"true":      {nil, func(r reply) bool { return r.status == 201 && r.get("reservation_id") != "<nil>" }},
		"500":       {Status(500), func(r reply) bool { return r.status == 500 }},
		"HTML":      {HTML(200), func(r reply) bool { return r.status == 200 && r.body[0] == '<' }},
		"empty":     {Empty(201), func(r reply) bool { return r == reply{status: 201} }},
		"reset":     {Reset(), func(r reply) bool { return r.status == 0 }},
		"truncated": {Truncated(), func(r reply) bool { return r.status == 201 && r.err != nil }},
		"half":      {HalfJSON(), func(r reply) bool { return r.err == nil && r.get("resy_token") == "<not JSON>" }},
		"endless":   {Endless(), func(r reply) bool { return len(r.body) == mostRead }},
		"null":      {Null("resy_token"), func(r reply) bool { return r.get("resy_token") == "<nil>" }},
		"renamed":   {Renamed("reservation_id", "id"), func(r reply) bool { return r.get("reservation_id") == "<nil>" && r.get("id") != "<nil>" }},
	} {
		for _, applied := range []bool{false, true} {
			c := newClient(t)
			c.FailNext("/3/book", Fault{Applied: applied, Reply: tc.reply})
			if got := c.reserve(c.bookToken(JuniperHall, 0)); !tc.holds(got) {
				t.Errorf("%s: got %.200v", name, got)
			}
			equal(t, name+": calls, writes and reservations",
				[3]int{c.Calls("/3/book"), c.Applied("/3/book"), len(c.Reservations())}, [3]int{1, bit(applied), bit(applied)})
		}
	}
}

func TestAHangEndsWithTheTest(t *testing.T) {
	t.Parallel()
	ended := make(chan error)
	t.Run("hanging", func(t *testing.T) {
		c, arrived := newClient(t), make(chan struct{})
		c.FailAlways("/2/user", Fault{Reply: Hang()})
		c.OnRequest(func(string, bool) { close(arrived) })
		go func() {
			response, err := http.Get(c.URL + "/2/user") // with no deadline of its own
			if err == nil {
				response.Body.Close()
			}
			ended <- err
		}()
		<-arrived
	})
	equal(t, "the request failed", <-ended != nil, true)
}

func TestTheHookSeesBothSidesOfAWrite(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	token, seen := c.bookToken(JuniperHall, 0), make(chan string, 4)
	c.OnRequest(func(path string, applied bool) { seen <- fmt.Sprint(path, " ", applied, len(c.Reservations())) })
	c.reserve(token)
	c.reserve(token)
	equal(t, "calls of the hook", len(seen), 3)
	equal(t, "what it saw", <-seen+", "+<-seen+", "+<-seen, "/3/book false 0, /3/book true 1, /3/book false 1")
}

func TestTheListLags(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	total := func() string { return c.upcoming("").get("metadata.total") }
	c.Set(func(s *Switches) { s.ListLagReads, s.CancelLag = 2, time.Minute })
	token := c.reserve(c.bookToken(JuniperHall, 0)).get("resy_token")
	equal(t, "three reads", total()+total()+total(), "001")

	c.form("/3/cancel", "resy_token", token)
	equal(t, "just after a cancel", total(), "1")
	c.advance(time.Minute)
	equal(t, "a minute later", total(), "0")
	c.Set(func(s *Switches) { s.MissingIs404 = true })
	equal(t, "looking it up", c.upcoming("&resy_token="+url.QueryEscape(token)).status, 404)
	c.Set(func(s *Switches) { s.KeepCancelled = true })
	equal(t, "a row that stays", c.upcoming("").get("reservations.0.status"), "cancelled")
}

func TestTheListIsPaged(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	for _, day := range []string{"2027-02-01", "2027-03-05", "2027-03-03", "2027-03-04"} {
		c.BookElsewhere(JuniperHall, day, "19:00", 2)
	}
	days := func(query string) string {
		page := c.upcoming("&limit=100" + query)
		return page.get("reservations.0.day") + " " + page.get("reservations.2.day") + " of " + page.get("metadata.total")
	}
	equal(t, "the whole list", days(""), "2027-03-03 2027-03-05 of 3")
	c.Set(func(s *Switches) { s.MaxPageSize = 2 })
	equal(t, "a capped page", days(""), "2027-03-03 <nil> of 3")
	equal(t, "offset 2 from 0", days("&offset=2"), "2027-03-05 <nil> of 3")
	c.Set(func(s *Switches) { s.OffsetFromOne = true })
	equal(t, "offset 2 from 1", days("&offset=2"), "2027-03-04 <nil> of 3")

	c.Set(func(s *Switches) { s.RotateTokens, s.OnlyLatestToken = true, true })
	stale, fresh := c.upcoming("").get("reservations.0.resy_token"), c.upcoming("").get("reservations.0.resy_token")
	equal(t, "a stale token", c.form("/3/cancel", "resy_token", stale).status, 404)
	equal(t, "the latest token", c.form("/3/cancel", "resy_token", fresh).status, 200)
}
