package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// Each test here is a fault that users of other booking systems have met.

func TestTenProcessesCompeteForOneTable(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	sessions := make([]*gt.Session, 10)
	for i := range sessions {
		sessions[i] = f.Serve("--user", fmt.Sprint("user", i), "--role", "guest")
	}
	replies := together(t, len(sessions), func(i int) (gt.JSON, error) {
		return sessions[i].Try("preview_create_booking", gt.Table("solo", "19:00"))
	})
	gt.Equal(t, "refusals as slot_taken", strings.Count(gt.Column(replies, "code"), "slot_taken"), 9)
	gt.Equal(t, "holds", strings.Count(gt.Column(replies, "hold"), "firm"), 1)
	for i, reply := range replies {
		if reply.Get("hold") == "firm" {
			sessions[i].Call("create_booking", reply.Commit())
		}
	}
	gt.Equal(t, "bookings", len(f.Lines("bookings", "list")), 1)
	f.Run("audit", "verify")
}

// together runs n calls at once, and returns their replies in order.
func together(t *testing.T, n int, call func(i int) (gt.JSON, error)) []gt.JSON {
	t.Helper()
	replies, errs := make([]gt.JSON, n), make([]error, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			<-start
			replies[i], errs[i] = call(i)
		})
	}
	close(start)
	wg.Wait()
	for _, err := range errs {
		gt.Must(t, err)
	}
	return replies
}

func TestPreviewingAgainKeepsTheLastTable(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	a, b := f.Serve("--user", "a"), f.Serve("--user", "b")
	table := gt.Table("solo", "19:00")

	first := a.Call("preview_create_booking", table)
	f.Advance(5 * time.Minute)
	second := a.Call("preview_create_booking", table.With("notes", "A quiet corner, please"))
	gt.Equal(t, "the new hold", second.Get("hold"), "firm")
	a.Refused("token_void", "create_booking", first.Commit())

	f.Advance(10*time.Minute - time.Second) // past the first hold's end, but not the second's
	b.Refused("slot_taken", "preview_create_booking", table)
	f.Advance(time.Second)
	b.Call("preview_create_booking", table)
	a.Refused("token_expired", "create_booking", second.Commit())
}

func TestATurnBlocksBothSides(t *testing.T) {
	t.Parallel()
	s := gt.NewFolder(t, gt.Solo).Serve()
	s.Do("create_booking", gt.Table("solo", "16:00"))
	for _, at := range []string{"15:00", "16:30"} {
		s.Refused("slot_taken", "preview_create_booking", gt.Table("solo", at).With("guest_name", "Bo"))
	}
	for _, at := range []string{"14:00", "18:00"} {
		s.Do("create_booking", gt.Table("solo", at).With("guest_name", "Bo"))
	}
}

func TestEveningsAroundAClockChange(t *testing.T) {
	t.Parallel()
	s := gt.NewFolder(t, gt.Solo).Serve()
	for date, utc := range map[string]string{"2027-03-13": "2027-03-14T00:00:00Z", "2027-03-14": "2027-03-14T23:00:00Z"} {
		b := s.Do("create_booking", gt.Table("solo", "19:00").With("date", date)).Object("booking")
		gt.Equal(t, "the start in UTC", gt.Instant(t, b.Get("starts_at")).UTC().Format(time.RFC3339), utc)
		gt.Equal(t, "what is shown", b.Get("date")+" "+b.Get("time"), date+" 19:00")
	}
}

func TestTheVenuesClockIsShownNotTheServers(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, strings.Replace(gt.Solo, "America/New_York", "America/Los_Angeles", 1))
	s := f.Serve("TZ=UTC")
	preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	gt.Contains(t, preview.Get("summary"), "Friday 12 March 2027 at 19:00")
	receipt := s.Call("create_booking", preview.Commit())
	for where, b := range map[string]gt.JSON{
		"preview":      preview.Object("after"),
		"receipt":      receipt.Object("booking"),
		"list":         s.Call("list_bookings", nil).Object("bookings.0"),
		"command line": f.Lines("bookings", "list")[0],
	} {
		got := strings.Join([]string{b.Get("weekday"), b.Get("date"), b.Get("time"), b.Get("starts_at")}, " ")
		gt.Equal(t, where, got, "Friday 2027-03-12 19:00 2027-03-12T19:00:00-08:00")
	}
}

func TestAWeekdayThatDisagreesWithTheDate(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	table := gt.Table("solo", "19:00").With("date", "2027-03-17")
	refusal := f.Serve().Refused("invalid_argument", "preview_create_booking", table.With("weekday", "tuesday"))
	gt.Contains(t, refusal.Get("message"), "Tuesday 16", "Wednesday 17")
	// It held neither day's table.
	other := f.Serve("--user", "b")
	other.Call("preview_create_booking", table.With("weekday", "Wed"))
	other.Call("preview_create_booking", table.With("date", "2027-03-16"))
}

func TestTheSameTokenTwiceThenTheSameBookingAgain(t *testing.T) {
	t.Parallel()
	s := gt.NewFolder(t, gt.Solo).Serve()
	preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	first, second := s.Call("create_booking", preview.Commit()), s.Call("create_booking", preview.Commit())
	gt.Equal(t, "replayed", first.Get("replayed")+" "+second.Get("replayed"), "false true")
	for _, field := range []string{"booking", "operation_id", "state", "approval", "warnings"} {
		gt.Equal(t, "the repeat's "+field, second.Get(field), first.Get(field))
	}

	refusal := s.Refused("duplicate_booking", "preview_create_booking", gt.Table("solo", "19:00").With("guest_name", " áda  LOVELACE"))
	gt.Equal(t, "booking_id", refusal.Get("booking_id"), first.Get("booking.booking_id"))
	gt.Contains(t, refusal.Get("message"), first.Get("booking.confirmation_code"))
}

func TestCommitsWithoutTheRightToken(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	a, b := f.Serve("--user", "a"), f.Serve("--user", "b")
	preview := a.Call("preview_create_booking", gt.Table("solo", "19:00"))

	a.Refused("token_invalid", "create_booking", gt.Args{"summary": preview.Get("summary")})
	a.Refused("token_invalid", "create_booking", preview.Commit().With("confirm_token", "yes-the-user-agreed"))
	others := b.Refused("token_invalid", "create_booking", preview.Commit())
	gt.Equal(t, "what another caller learns of the operation", others.Get("operation_id"), "<absent>")
	a.Refused("token_invalid", "cancel_booking", preview.Commit())

	logged := f.Lines("audit", "list", "--outcome", "token_invalid")
	gt.Equal(t, "who was refused", gt.Column(logged, "user"), "a, a, b, a")
	gt.Equal(t, "claims", len(f.Lines("audit", "list", "--event", "claimed")), 0)
	gt.Equal(t, "bookings", len(f.Lines("bookings", "list", "--status", "all")), 0)
	a.Call("create_booking", preview.Commit())
}

func TestAClientThatDeclinesAtOnce(t *testing.T) {
	t.Parallel()
	for _, revision := range gt.Revisions {
		t.Run(revision, func(t *testing.T) {
			f := gt.NewFolder(t, gt.Solo)
			s := f.Connect(gt.Client{Name: "headless", Revision: revision, Form: func(context.Context, string) mcp.ElicitationResponse {
				return mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionDecline}
			}})
			preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
			s.Refused("approval_declined", "create_booking", preview.Commit())
			s.Refused("token_void", "create_booking", preview.Commit())

			story := f.Run("audit", "show", preview.Get("operation_id"))
			gt.Contains(t, story, "the client declined")
			gt.Equal(t, "the log blames the person", strings.Contains(story, "person declined"), false)
			gt.Equal(t, "bookings", len(f.Lines("bookings", "list")), 0)
			f.Serve("--user", "b").Call("preview_create_booking", gt.Table("solo", "19:00"))
		})
	}
}

func TestAClientThatNeverAnswers(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	over := make(chan struct{})
	defer close(over)
	s := f.Connect(gt.Client{Revision: "2025-11-25", Form: func(ctx context.Context, message string) mcp.ElicitationResponse {
		<-over
		return gt.Yes(ctx, message)
	}}, "BOOKGATE_CONFIRM_FORM_TIMEOUT=100ms")
	preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	gt.Contains(t, s.Refused("approval_required", "create_booking", preview.Commit()).Get("message"), "not answered")

	gt.Equal(t, "state", s.Call("get_operation", gt.Args{"operation_id": preview.Get("operation_id")}).Get("state"), "previewed")
	// A client without forms does not get by on chat.
	f.Serve().Refused("approval_required", "create_booking", preview.Commit())
	gt.Equal(t, "bookings", len(f.Lines("bookings", "list")), 0)
}

func TestAFreeTableTakesOneQuestion(t *testing.T) {
	t.Parallel()
	for _, revision := range gt.Revisions {
		t.Run(revision+" with forms", func(t *testing.T) {
			var forms atomic.Int32
			s := gt.NewFolder(t, gt.Juniper).Connect(gt.Client{Revision: revision, Form: func(ctx context.Context, message string) mcp.ElicitationResponse {
				forms.Add(1)
				gt.Contains(t, message, "Juniper Hall", "Friday 12 March 2027 at 19:00", "Cancellation fee: 50.00 USD")
				return gt.Yes(ctx, message)
			}})
			preview := s.Call("preview_create_booking", gt.Table("juniper", "19:00"))
			gt.Contains(t, preview.Get("next"), "do not also ask")
			gt.Equal(t, "approval", s.Call("create_booking", preview.Commit()).Get("approval"), "client")
			s.Call("create_booking", preview.Commit())
			gt.Equal(t, "forms shown", forms.Load(), 1)
		})
		t.Run(revision+" in chat", func(t *testing.T) {
			s := gt.NewFolder(t, gt.Juniper).Connect(gt.Client{Revision: revision})
			preview := s.Call("preview_create_booking", gt.Table("juniper", "19:00"))
			gt.Contains(t, preview.Get("next"), "Show the person the summary", "wait for their answer")
			gt.Equal(t, "approval", s.Call("create_booking", preview.Commit()).Get("approval"), "chat")
		})
	}
}
