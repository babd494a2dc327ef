package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/resysim"
)

func resyTable(at string) gt.Args {
	return gt.Args{"venue_id": "resy:70001", "date": gt.Friday, "time": at, "party_size": 2}
}

// withResy starts a server whose user is signed in to a simulator that would accept a second booking.
func withResy(t *testing.T, venues ...string) (*gt.Folder, *gt.Session, *resysim.Sim) {
	t.Helper()
	f := gt.NewFolder(t, venues...)
	sim := f.WithResy()
	sim.Set(func(s *resysim.Switches) { s.AcceptDuplicates, s.ReuseBookTokens = true, true })
	return f, f.Serve(), sim
}

func warnings(result gt.JSON) string { return gt.Column(result.List("warnings"), "code") }

func TestADinerSearchesBooksChangesAndCancelsOnResy(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t, gt.Juniper)
	sim.Set(func(s *resysim.Switches) { s.ChangeGivesNewID, s.RotateTokens = true, true })
	elsewhere := sim.BookElsewhere(resysim.LittleFern, "2027-03-20", "19:00", 2)

	found := s.Call("search_venues", gt.Args{"query": "Juniper Hall", "date": gt.Friday, "time": "19:00"})
	gt.Contains(t, gt.Column(found.List("venues"), "venue_id"), "house:juniper, resy:70001")
	gt.Contains(t, gt.Column(found.List("venues.1.slots"), "starts_at"), "2027-03-12T19:00:00-05:00")

	preview := s.Call("preview_create_booking", resyTable("19:00").With("payment_method", "1881", "notes", "A birthday", "guest_name", "Bo"))
	gt.Equal(t, "hold", preview.Get("hold")+" "+preview.Get("hold_expires_at"), "none null")
	gt.Contains(t, preview.Get("summary"), "guest Ada Example", "card ending 1881", "then 50.00 USD")
	gt.Contains(t, warnings(preview), "booked_as_account_holder")
	receipt := s.Call("create_booking", preview.Commit())
	gt.Equal(t, "warnings", warnings(receipt), "note_delivered")
	made := sim.Reservations()[1]
	gt.Equal(t, "at Resy", fmt.Sprintf("%s %d %s %s", made.Time, made.Seats, made.Card, made.Note), "19:00 2 1881 A birthday")
	gt.Equal(t, "the list", gt.Column(s.Call("list_bookings", nil).List("bookings"), "confirmation_code"), fmt.Sprint(made.ID, ", ", elsewhere.ID))

	id := gt.Args{"booking_id": receipt.Get("booking.booking_id")}
	for _, edit := range []gt.Args{id.With("guest_name", "Bo"), id.With("clear_notes", true)} {
		s.Refused("unsupported", "preview_update_booking", edit)
	}
	s.Refused("unsupported", "preview_delete_booking", id)
	change := s.Call("preview_update_booking", id.With("time", "20:00"))
	gt.Contains(t, warnings(change)+change.Get("summary"), "experimental", "card ending 1881")
	s.Call("update_booking", change.Commit())
	gt.Equal(t, "under its old id, in another process", f.Serve().Call("get_booking", id).Get("booking.time"), "20:00")
	gt.Equal(t, "cancellations so far", sim.Calls("/3/cancel"), 0)

	gt.Equal(t, "fee", s.Do("cancel_booking", id).Get("fee.amount"), "0.00")
	gt.Equal(t, "status, though Resy has dropped it", s.Call("get_booking", id).Get("booking.status"), "cancelled")
	s.Refused("not_offered", "preview_cancel_booking", id)
	gt.Equal(t, "left at Resy", len(sim.Reservations()), 1)
	s.Do("create_booking", resyTable("20:00"))
	f.Run("audit", "verify")
}

func TestTheProviderBooksThenDropsTheConnection(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]resysim.Reply{
		"reset": resysim.Reset(), "500": resysim.Status(500), "an empty 201": resysim.Empty(201), "a challenge page": resysim.HTML(200),
		"truncated": resysim.Truncated(), "endless": resysim.Endless(), "a redirect": resysim.Redirect(307),
		"a renamed field": resysim.Renamed("reservation_id", "id"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, s, sim := withResy(t, gt.Juniper) // the same restaurant is on house, and must not be tried
			sim.FailNext("/3/book", resysim.Fault{Applied: true, Reply: reply})
			preview := s.Call("preview_create_booking", resyTable("19:00").With("notes", "A birthday"))
			receipt := s.Call("create_booking", preview.Commit())
			gt.Equal(t, "the booking", receipt.Get("booking.confirmation_code"), fmt.Sprint(sim.Reservations()[0].ID))
			gt.Equal(t, "warnings", warnings(receipt), "note_not_delivered")
			gt.Equal(t, "writes", sim.Calls("/3/book"), 1)
			gt.Equal(t, "bookings on house", len(f.Lines("bookings", "list")), 0)
			gt.Contains(t, f.Run("audit", "show", preview.Get("operation_id")), "reading back showed that it had applied")
		})
	}
}

func TestARefusingProviderIsNeverSoldOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply      resysim.Reply
		code, next string
	}{
		"401":              {resysim.Status(401), "sign_in_required", "bookgate login resy"},
		"419":              {resysim.Status(419), "sign_in_required", "bookgate login resy"},
		"403":              {resysim.HTML(403), "provider_unavailable", ""},
		"429":              {resysim.Throttled(5 * time.Minute), "rate_limited", ""},
		"a challenge page": {resysim.HTML(200), "provider_unavailable", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, s, sim := withResy(t, gt.Juniper)
			sim.FailAlways("/4/find", resysim.Fault{Reply: c.reply})
			sim.FailAlways("/3/venuesearch/search", resysim.Fault{Reply: c.reply})
			refusal := s.Refused(c.code, "preview_create_booking", resyTable("19:00"))
			gt.Contains(t, refusal.Get("next"), c.next)
			gt.Contains(t, refusal.Get("link"), "https://", "juniper-hall", "date=2027-03-12", "seats=2")
			s.Refused(c.code, "check_availability", gt.Args{"venue_id": "resy:70001", "date": gt.Friday, "party_size": 2})

			found := s.Call("search_venues", gt.Args{"query": "juniper"})
			gt.Equal(t, "venues", gt.Column(found.List("venues"), "venue_id"), "house:juniper")
			gt.Equal(t, "who did not answer", found.Get("unanswered.0.provider")+" "+found.Get("unanswered.0.code"), "resy "+c.code)
		})
	}
}

func TestNeitherANearTimeNorANearSeatingIsSubstituted(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	table := resyTable("19:00").With("venue_id", "resy:70002")
	reply, err := s.Try("preview_create_booking", table.With("option", "Dining Room"))
	gt.Must(t, err)
	gt.Equal(t, "token", reply.Get("confirm_token"), "<absent>")
	var offered []string
	for _, slot := range reply.List("alternatives") {
		offered = append(offered, slot.Get("option")+" "+slot.Get("time"))
	}
	gt.Contains(t, strings.Join(offered, ", "), "Patio 19:00", "Indoor Dining 19:15")
	s.Refused("ambiguous", "preview_create_booking", table.With("time", "20:00"))

	// Nor at commit, when the only seating of the preview has gone.
	preview := s.Call("preview_create_booking", table)
	sim.RivalTakes(resysim.LittleFern, gt.Friday, "19:00")
	s.Refused("slot_taken", "create_booking", preview.Commit())
	gt.Equal(t, "writes", sim.Calls("/3/book"), 0)
}

func TestAModelThatAsksTwoHundredTimesAMinute(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.WithResy()
	s := f.Serve("BOOKGATE_PROVIDERS_RESY_REQUESTS_PER_MINUTE=60", "BOOKGATE_LIMITS_CALLS_PER_MINUTE=0")
	day := gt.Args{"venue_id": "resy:70001", "date": gt.Friday, "party_size": 2}
	for range 200 {
		s.Call("check_availability", day)
		f.Advance(300 * time.Millisecond)
	}
	if calls := sim.Calls("/4/find"); calls > 3 {
		t.Errorf("the same question reached the provider %d times", calls)
	}

	// Other questions miss the cache, and meet the budget.
	var codes strings.Builder
	for i := range 200 {
		reply, err := s.Try("check_availability", day.With("date", gt.Start.AddDate(0, 0, 1+i).Format(time.DateOnly)))
		gt.Must(t, err)
		codes.WriteString(reply.Get("code"))
	}
	gt.Contains(t, codes.String(), "rate_limited")
	if calls := sim.Calls("/4/find"); calls > 60 {
		t.Errorf("the provider got %d calls, over the budget of 60", calls)
	}
	s.Do("create_booking", resyTable("19:00")) // and browsing has left enough of it to book
}

func TestAPreviewNeverReadsTheCache(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	day := gt.Args{"venue_id": "resy:70001", "date": gt.Friday, "party_size": 2}
	before := s.Call("check_availability", day).Get("slots")
	sim.RivalTakes(resysim.JuniperHall, gt.Friday, "19:00")
	gt.Equal(t, "the cached slots", s.Call("check_availability", day).Get("slots"), before)
	s.Refused("slot_taken", "preview_create_booking", resyTable("19:00"))
}

func TestTermsThatChangeAtResyBeforeTheCommit(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	id := gt.Args{"booking_id": s.Do("create_booking", resyTable("19:00")).Get("booking.booking_id")}

	other := s.Call("preview_create_booking", resyTable("19:00").With("date", "2027-03-13"))
	sim.SetFee(resysim.JuniperHall, 40)
	gt.Equal(t, "the new fee", s.Refused("terms_changed", "create_booking", other.Commit()).Get("preview.terms.cancellation_fee.amount"), "80.00")

	f.SetClock(gt.Instant(t, "2027-03-11T18:59:00-05:00"))
	cancel := s.Call("preview_cancel_booking", id)
	gt.Equal(t, "the fee shown", cancel.Get("fee.amount"), "0.00")
	f.Advance(2 * time.Minute)
	refusal := s.Refused("terms_changed", "cancel_booking", cancel.Commit())
	gt.Contains(t, refusal.Get("message"), "50.00 USD")
	gt.Equal(t, "the fee now", refusal.Get("preview.fee.amount"), "50.00")
	gt.Equal(t, "writes", fmt.Sprint(sim.Calls("/3/book"), sim.Calls("/3/cancel")), "1 0")
}

func TestANewChatLearnsAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t, gt.Juniper)
	sim.Set(func(s *resysim.Switches) { s.ListLag = time.Minute })
	sim.FailNext("/3/book", resysim.Fault{Applied: true, Reply: resysim.Reset()})
	preview := s.Call("preview_create_booking", resyTable("19:00"))
	gt.Equal(t, "a link to book again", s.Refused("outcome_unknown", "create_booking", preview.Commit()).Get("link"), "<absent>")

	chat := f.Serve()
	gt.Equal(t, "state", chat.Call("get_operation", nil).Get("operations.0.state"), "unknown")
	gt.Equal(t, "the list's warning", warnings(chat.Call("list_bookings", nil)), "unsettled_write")
	chat.Refused("outcome_unknown", "preview_create_booking", resyTable("21:00"))
	chat.Refused("outcome_unknown", "preview_create_booking", gt.Table("juniper", "19:30").With("guest_name", "Ada Example"))

	f.Advance(time.Minute)
	gt.Equal(t, "once Resy lists it", chat.Call("get_operation", nil).Get("operations.0.booking.status"), "confirmed")
	gt.Equal(t, "writes", sim.Calls("/3/book"), 1)
}

func TestALaggingListNeitherHidesNorDoublesABooking(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	sim.Set(func(s *resysim.Switches) { s.ListLag = time.Minute })
	id := gt.Args{"booking_id": s.Do("create_booking", resyTable("19:00")).Get("booking.booking_id")}

	list := s.Call("list_bookings", nil)
	gt.Equal(t, "the list", gt.Column(list.List("bookings"), "time")+" "+warnings(list), "19:00 not_listed_yet")
	gt.Equal(t, "the booking", warnings(s.Call("get_booking", id)), "not_listed_yet")
	s.Refused("duplicate_booking", "preview_create_booking", resyTable("19:30"))
	s.Refused("provider_unavailable", "preview_cancel_booking", id)

	f.Advance(time.Minute)
	list = s.Call("list_bookings", nil)
	gt.Equal(t, "once it is listed", gt.Column(list.List("bookings"), "time")+" "+warnings(list), "19:00 ")

	sim.CancelElsewhere(sim.Reservations()[0].ID)
	f.Advance(15 * time.Minute)
	gt.Contains(t, s.Refused("not_found", "get_booking", id).Get("message"), "no longer lists")
	s.Do("create_booking", resyTable("19:30"))
}

func TestAnEarlierBookingIsNoEvidence(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	sim.BookElsewhere(resysim.JuniperHall, gt.Friday, "19:00", 2)
	s.Refused("duplicate_booking", "preview_create_booking", resyTable("19:00").With("guest_name", "Someone Else"))
	sim.FailNext("/3/book", resysim.Fault{Reply: resysim.Status(500)})
	s.Refused("outcome_unknown", "create_booking", s.Call("preview_create_booking", resyTable("19:00").With("allow_duplicate", true)).Commit())
}

func TestASignInThatEndsLeavesTheTokenGood(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	sim.FailNext("/3/book", resysim.Fault{Reply: resysim.Status(419)})
	preview := s.Call("preview_create_booking", resyTable("19:00"))
	gt.Contains(t, s.Refused("sign_in_required", "create_booking", preview.Commit()).Get("message"), "the token is still good")
	gt.Equal(t, "replayed", s.Call("create_booking", preview.Commit()).Get("replayed"), "false")
	gt.Equal(t, "bookings", len(sim.Reservations()), 1)
}

func TestSettlingByHand(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	sim.FailNext("/3/book", resysim.Fault{Reply: resysim.Status(500)})
	preview := s.Call("preview_create_booking", resyTable("19:00"))
	s.Refused("outcome_unknown", "create_booking", preview.Commit())
	op := preview.Get("operation_id")

	listed := f.Lines("operations", "list")[0]
	gt.Equal(t, "the list", strings.Join([]string{listed.Get("operation_id"), listed.Get("state"), listed.Get("user")}, " "), op+" unknown local")
	gt.Contains(t, f.Fail("operations", "settle", op), "--as committed or --as failed")
	gt.Contains(t, f.Fail("operations", "settle", op, "--as", "failed"), "--yes")
	gt.Contains(t, f.Fail("operations", "settle", op, "--as", "committed", "--booking", "bk_resy_1", "--yes"), "does not list it")
	gt.Contains(t, f.Fail("operations", "settle", "op_none", "--as", "failed"), "operations list")
	answer := func(line string) error {
		cmd := f.Command("operations", "settle", op, "--as", "failed")
		cmd.Stdin = strings.NewReader(line)
		return cmd.Run()
	}
	gt.Equal(t, "a no settles it", answer("n\n") == nil, false)
	gt.Must(t, answer("y\n"))

	gt.Equal(t, "the decision's approval", gt.Column(f.Lines("audit", "list", "--event", "settled"), "approval"), "cli")
	gt.Equal(t, "unsettled operations", len(f.Lines("operations", "list")), 0)
	gt.Equal(t, "the old token", s.Refused("provider_unavailable", "create_booking", preview.Commit()).Get("replayed"), "true")
	gt.Contains(t, f.Fail("operations", "settle", op, "--as", "committed", "--yes"), "is failed")
	s.Do("create_booking", resyTable("19:00"))
	gt.Equal(t, "bookings", len(sim.Reservations()), 1)
}

func TestEvidenceComesBeforeAPersonsWord(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	sim.Set(func(s *resysim.Switches) { s.ListLag = time.Minute })
	sim.FailNext("/3/book", resysim.Fault{Applied: true, Reply: resysim.Reset()})
	preview := s.Call("preview_create_booking", resyTable("19:00"))
	s.Refused("outcome_unknown", "create_booking", preview.Commit())
	f.Advance(time.Minute)
	gt.Contains(t, f.Fail("operations", "settle", preview.Get("operation_id"), "--as", "failed", "--yes"), "is committed")
}

// lostReply books on a list that lags for a minute, loses the reply, and returns the preview.
func lostReply(s *gt.Session, sim *resysim.Sim, reply resysim.Reply) gt.JSON {
	sim.Set(func(s *resysim.Switches) { s.ListLag = time.Minute })
	sim.FailNext("/3/book", resysim.Fault{Applied: true, Reply: reply})
	preview := s.Call("preview_create_booking", resyTable("19:00"))
	s.Refused("outcome_unknown", "create_booking", preview.Commit())
	return preview
}

func TestABookingSettledAsDoneIsListedOnceAndNotDoubled(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	preview := lostReply(s, sim, resysim.Body(200, `{"error": "upstream timeout"}`))
	f.Run("operations", "settle", preview.Get("operation_id"), "--as", "committed", "--yes")
	for range 2 { // before Resy lists it, and after
		gt.Equal(t, "the list", gt.Column(s.Call("list_bookings", nil).List("bookings"), "time"), "19:00")
		s.Refused("duplicate_booking", "preview_create_booking", resyTable("19:00"))
		f.Advance(time.Minute)
	}
}

func TestABookingSettledAsFailedIsRecordedWhenItShows(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	id := lostReply(s, sim, resysim.Reset()).Get("operation_id")
	f.Run("operations", "settle", id, "--as", "failed", "--yes")
	gt.Equal(t, "at first", s.Call("get_operation", nil).Get("operations.0.state"), "failed")
	f.Advance(time.Minute)
	gt.Equal(t, "later", s.Call("get_operation", nil).Get("operations.0.state"), "committed")
}

func TestAnotherSeatingIsNoEvidence(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	table := resyTable("20:00").With("venue_id", "resy:70002")
	preview := s.Call("preview_create_booking", table.With("option", "Indoor Dining"))
	sim.FailNext("/3/book", resysim.Fault{Reply: resysim.Status(500)})
	s.Refused("outcome_unknown", "create_booking", preview.Commit())
	gt.Equal(t, "booked by hand", sim.BookElsewhere(resysim.LittleFern, gt.Friday, "20:00", 2).Seating, "Patio")
	s.Refused("outcome_unknown", "create_booking", preview.Commit())
}

func TestASeatingAfterMidnightIsFoundUnderEitherDate(t *testing.T) {
	t.Parallel()
	f, s, sim := withResy(t)
	sim.Set(func(s *resysim.Switches) { s.ServiceDayRows = true })
	sim.FailNext("/3/book", resysim.Fault{Applied: true, Reply: resysim.Reset()})
	table := resyTable("00:30").With("venue_id", "resy:70003", "date", "2027-03-13")
	gt.Equal(t, "date", s.Do("create_booking", table).Get("booking.date"), "2027-03-13")
	f.Advance(time.Hour)
	s.Refused("duplicate_booking", "preview_create_booking", table)
}

func TestANullListProvesNoCancellation(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	cancel := s.Call("preview_cancel_booking", gt.Args{"booking_id": s.Do("create_booking", resyTable("19:00")).Get("booking.booking_id")})
	sim.FailNext("/3/cancel", resysim.Fault{Reply: resysim.Status(403)})
	sim.OnRequest(func(path string, _ bool) {
		if path == "/3/cancel" {
			sim.FailAlways("/3/user/reservations", resysim.Fault{Reply: resysim.Body(200, `{"reservations": null, "metadata": {"total": 0}}`)})
		}
	})
	s.Refused("outcome_unknown", "cancel_booking", cancel.Commit())
}

func TestADepositThatWouldBeLostIsSaidToBe(t *testing.T) {
	t.Parallel()
	f, s, _ := withResy(t)
	table := resyTable("19:00").With("venue_id", "resy:70003")
	gt.Contains(t, s.Call("preview_create_booking", table).Get("summary"), "due now 100.00 USD", "refundable until")
	f.SetClock(gt.Instant(t, "2027-03-12T12:00:00-08:00"))
	preview := s.Call("preview_create_booking", table)
	gt.Contains(t, preview.Get("summary")+warnings(preview), "no longer refundable", "no_free_cancellation")
	id := s.Call("create_booking", preview.Commit()).Get("booking.booking_id")
	gt.Equal(t, "cancelling", warnings(s.Call("preview_cancel_booking", gt.Args{"booking_id": id})), "fee_applies")
}

func TestListingLeavesEnoughOfTheBudgetToCancel(t *testing.T) {
	t.Parallel()
	f, s, _ := withResy(t)
	id := gt.Args{"booking_id": s.Do("create_booking", resyTable("19:00")).Get("booking.booking_id")}
	s = f.Serve("BOOKGATE_PROVIDERS_RESY_REQUESTS_PER_MINUTE=60")
	for range 60 {
		s.Call("list_bookings", nil)
	}
	s.Refused("rate_limited", "get_booking", id)
	s.Do("cancel_booking", id)
}

func TestAnEndedSignInStillGivesTheVenuesLink(t *testing.T) {
	t.Parallel()
	_, s, sim := withResy(t)
	sim.FailAlways("/2/user", resysim.Fault{Reply: resysim.Status(419)})
	gt.Contains(t, s.Refused("sign_in_required", "preview_create_booking", resyTable("19:00")).Get("link"), "juniper-hall")
}
