package e2e

import (
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestTheDefaultTierOnlyReads(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	preview := f.Serve().Call("preview_create_booking", gt.Table("solo", "19:00"))
	s := f.Serve("BOOKGATE_ACCESS=")
	gt.Equal(t, "tier", s.Call("get_status", nil).Get("tier"), "read")
	gt.Contains(t, s.Refused("forbidden", "create_booking", preview.Commit()).Get("next"), "--access book")
}

func TestGuestsSeeTheirOwnAndStaffSeeAll(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Juniper)
	ada, bo, staff := f.Serve("--user", "ada", "--role", "guest"), f.Serve("--user", "bo", "--role", "guest"), f.Serve()
	receipt := ada.Do("create_booking", gt.Table("juniper", "19:00"))
	bo.Do("create_booking", gt.Table("juniper", "21:00").With("guest_name", "Bo"))
	id := gt.Args{"booking_id": receipt.Get("booking.booking_id")}

	names := func(s *gt.Session, args gt.Args) string {
		return gt.Column(s.Call("list_bookings", args).List("bookings"), "guest_name")
	}
	gt.Equal(t, "Bo's list", names(bo, nil), "Bo")
	gt.Equal(t, "Bo's search", names(bo, gt.Args{"query": "lovelace", "status": "all"}), "")
	gt.Equal(t, "the staff's list", names(staff, nil), "Ada Lovelace, Bo")
	gt.Equal(t, "a search for a wildcard", names(staff, gt.Args{"query": "%"}), "")
	for tool, args := range map[string]gt.Args{
		"get_booking": id, "preview_update_booking": id.With("party_size", 1), "preview_cancel_booking": id, "preview_delete_booking": id,
		"get_operation": {"operation_id": receipt.Get("operation_id")}, "discard_preview": {"operation_id": receipt.Get("operation_id")},
	} {
		bo.Refused("not_found", tool, args)
	}

	staff.Do("update_booking", id.With("time", "18:00"))
	history := ada.Call("get_booking", id.With("history", true)).List("history")
	gt.Equal(t, "Ada's history", gt.Column(history, "kind")+" by "+gt.Column(history, "by"), "create_booking, update_booking by you, staff")
}

func TestConfirmModes(t *testing.T) {
	t.Parallel()
	forms := gt.Client{Name: "Cowork", Form: gt.Yes}
	for name, c := range map[string]struct {
		client   gt.Client
		setting  string
		next     string
		approval string // "" if the commit is refused
	}{
		"ask-user":              {gt.Client{}, "BOOKGATE_CONFIRM_MODE=ask-user", "wait for their answer", "chat"},
		"auto":                  {gt.Client{}, "BOOKGATE_CONFIRM_MODE=auto", "need not be asked", "auto"},
		"refuse":                {gt.Client{}, "BOOKGATE_CONFIRM_MODE=refuse", "will be refused", ""},
		"auto, with forms":      {forms, "BOOKGATE_CONFIRM_MODE=auto", "form", "client"},
		"refuse, with forms":    {forms, "BOOKGATE_CONFIRM_MODE=refuse", "form", "client"},
		"forms switched off":    {forms, "BOOKGATE_CONFIRM_ELICITATION=off", "wait for their answer", "chat"},
		"this client's own":     {forms, "BOOKGATE_CONFIRM_CLIENTS=cowork=ask-user", "wait for their answer", "chat"},
		"another client's own ": {forms, "BOOKGATE_CONFIRM_CLIENTS=codex=refuse", "form", "client"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := gt.NewFolder(t, gt.Solo)
			s := f.Connect(c.client, c.setting)
			preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
			gt.Contains(t, preview.Get("next"), c.next)
			if c.approval == "" {
				s.Refused("approval_required", "create_booking", preview.Commit())
			} else {
				gt.Equal(t, "the receipt's approval", s.Call("create_booking", preview.Commit()).Get("approval"), c.approval)
			}
			gt.Equal(t, "the log's approval", gt.Column(f.Lines("audit", "list", "--event", "committed"), "approval"), c.approval)
		})
	}
}

func TestTheThreeLimits(t *testing.T) {
	t.Parallel()
	s := gt.NewFolder(t, gt.Solo).Serve("BOOKGATE_LIMITS_OPEN_HOLDS=1", "BOOKGATE_LIMITS_COMMITS_PER_DAY=1", "BOOKGATE_LIMITS_CALLS_PER_MINUTE=5")
	first := s.Call("preview_create_booking", gt.Table("solo", "12:00"))
	gt.Contains(t, s.Refused("limit_exceeded", "preview_create_booking", gt.Table("solo", "19:00")).Get("message"), "limits.open_holds")
	s.Call("create_booking", first.Commit())
	second := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	gt.Contains(t, s.Refused("limit_exceeded", "create_booking", second.Commit()).Get("message"), "limits.commits_per_day")
	gt.Contains(t, s.Refused("rate_limited", "get_status", nil).Get("message"), "limits.calls_per_minute")
}

func TestABookingFromFirstSearchToDeletion(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Juniper)
	s := f.Serve()
	found := s.Call("search_venues", gt.Args{"query": "juniper", "date": gt.Friday, "time": "8 pm", "party_size": 4})
	gt.Equal(t, "nearest slots", gt.Column(found.List("venues.0.slots"), "time"), "19:30, 19:45, 20:00, 20:15, 20:30")
	gt.Equal(t, "options", s.Call("get_venue", gt.Args{"venue_id": found.Get("venues.0.venue_id")}).Get("options"), `["Dining room","Patio"]`)
	closed := s.Call("check_availability", gt.Args{"venue_id": "house:juniper", "date": "2027-03-15", "party_size": 2})
	gt.Equal(t, "a closed day", closed.Get("slots")+" "+closed.Get("warnings.0.code"), "[] not_offered")

	preview := s.Call("preview_create_booking", gt.Table("juniper", "19:00").With("notes", "A birthday", "guest_phone", "+1 212 555 0100"))
	gt.Equal(t, "summary", preview.Get("summary"), "Book a table at Juniper Hall (Dining room) on Friday 12 March 2027 at 19:00 for 2, "+
		"guest Ada Lovelace, with a note; nothing to pay now; free cancellation until Thursday 11 March 2027 at 19:00, then 50.00 USD.")
	gt.Equal(t, "expiry", preview.Get("expires_at")+" "+preview.Get("hold_expires_at"), "2027-03-01T07:10:00-05:00 2027-03-01T07:10:00-05:00")
	gt.Equal(t, "total", preview.Get("terms.total"), `{"amount":"0.00","currency":"USD"}`)
	gt.Equal(t, "the token is short", len(preview.Get("confirm_token")) <= 200 && strings.Count(preview.Get("confirm_token"), ".") == 2, true)
	id := gt.Args{"booking_id": s.Call("create_booking", preview.Commit()).Get("booking.booking_id")}

	s.Refused("invalid_argument", "preview_update_booking", id.With("notes", ""))
	change := s.Call("preview_update_booking", id.With("clear_notes", true))
	gt.Equal(t, "before and after", change.Get("before.untrusted.notes")+" "+change.Get("after.untrusted")+" "+change.Get("hold"), "A birthday <absent> none")
	gt.Equal(t, "what was not named stays", s.Call("update_booking", change.Commit()).Get("booking.guest_phone"), "+1 212 555 0100")

	f.SetClock(gt.Instant(t, "2027-03-12T12:00:00-05:00"))
	cancel := s.Call("preview_cancel_booking", id)
	gt.Contains(t, cancel.Get("summary"), "fee 50.00 USD")
	cancelled := s.Call("cancel_booking", cancel.Commit())
	gt.Equal(t, "fee and refund", cancelled.Get("fee.amount")+" "+cancelled.Get("refund.amount"), "50.00 0.00")
	gt.Equal(t, "the default list", s.Call("list_bookings", nil).Get("bookings"), "[]")
	s.Refused("not_offered", "preview_cancel_booking", id)

	f.Advance(72 * time.Hour)
	s.Do("delete_booking", id)
	gt.Equal(t, "status", s.Call("get_booking", id).Get("booking.status"), "deleted")
}

func TestPagingListsEachBookingOnce(t *testing.T) {
	t.Parallel()
	s := gt.NewFolder(t, gt.Juniper).Serve()
	for _, name := range []string{"A 21:00", "B 18:00", "C 19:30", "D 18:00", "E 19:30"} {
		s.Do("create_booking", gt.Table("juniper", name[2:]).With("guest_name", name))
	}
	all := s.Call("list_bookings", nil).List("bookings")
	gt.Equal(t, "order", gt.Column(all, "time"), "18:00, 18:00, 19:30, 19:30, 21:00")
	var paged []gt.JSON
	for cursor := ""; cursor != "<absent>"; {
		page := s.Call("list_bookings", gt.Args{"limit": 1, "cursor": cursor})
		paged, cursor = append(paged, page.List("bookings")...), page.Get("next_cursor")
	}
	gt.Equal(t, "pages", gt.Column(paged, "guest_name"), gt.Column(all, "guest_name"))
}
