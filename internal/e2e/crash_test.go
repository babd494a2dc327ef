package e2e

import (
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// dies makes a call during which the server must be killed.
func dies(t *testing.T, s *gt.Session, tool string, args gt.Args) {
	t.Helper()
	if reply, err := s.Try(tool, args); err == nil {
		t.Fatalf("%s was answered, so the crash point was not reached: %v", tool, reply)
	}
}

func TestARepeatAfterACrashActsOnce(t *testing.T) {
	t.Parallel()
	for point, c := range map[string]struct{ replayed, story string }{
		"before:claimed":   {"false", "previewed, approved, claimed, committed"},
		"after:claimed":    {"false", "previewed, approved, claimed, reopened, approved, claimed, committed"},
		"before:committed": {"true", "previewed, approved, claimed, committed, replayed"},
		"after:committed":  {"true", "previewed, approved, claimed, committed, replayed"},
	} {
		for kind, want := range map[string]string{
			"create_booking": "18:00 confirmed, 21:00 confirmed", "update_booking": "21:00 confirmed",
			"cancel_booking": "18:00 cancelled", "delete_booking": "18:00 deleted",
		} {
			t.Run(point+" in "+kind, func(t *testing.T) {
				t.Parallel()
				f := gt.NewFolder(t, gt.Juniper) // two tables, so that a second write would find one
				survivor := f.Serve()
				args := gt.Args{"booking_id": survivor.Do("create_booking", gt.Table("juniper", "18:00")).Get("booking.booking_id")}
				switch kind {
				case "create_booking":
					args = gt.Table("juniper", "21:00")
				case "update_booking":
					args = args.With("time", "21:00")
				}
				preview := survivor.Call("preview_"+kind, args)
				dies(t, f.Serve("GATETEST_CRASH="+point), kind, preview.Commit())
				f.Advance(2 * time.Second) // well inside the claim's deadline

				gt.Equal(t, "replayed", survivor.Call(kind, preview.Commit()).Get("replayed"), c.replayed)
				var got string
				for i, b := range f.Lines("bookings", "list", "--status", "all") {
					if i > 0 {
						got += ", "
					}
					got += b.Get("time") + " " + b.Get("status")
				}
				gt.Equal(t, "bookings", got, want)
				gt.Equal(t, "story", gt.Column(f.Lines("audit", "show", preview.Get("operation_id")), "event"), c.story)
				f.Run("audit", "verify")
			})
		}
	}
}

func TestAStartSettlesWhatACrashLeft(t *testing.T) {
	t.Parallel()
	for point, event := range map[string]string{"after:claimed": "reopened", "before:committed": "committed"} {
		t.Run(point, func(t *testing.T) {
			t.Parallel()
			f := gt.NewFolder(t, gt.Solo)
			s := f.Serve("GATETEST_CRASH=" + point)
			dies(t, s, "create_booking", s.Call("preview_create_booking", gt.Table("solo", "19:00")).Commit())
			f.Serve() // and nobody calls it
			for start := time.Now(); len(f.Lines("audit", "list", "--event", event)) == 0; time.Sleep(100 * time.Millisecond) {
				if time.Since(start) > 30*time.Second {
					t.Fatalf("the log never says %s:\n%s", event, f.Run("audit", "list"))
				}
			}
		})
	}
}

func TestAnOutcomeIsFoundLongAfterACrash(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	s := f.Serve("GATETEST_CRASH=before:committed")
	preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	dies(t, s, "create_booking", preview.Commit())
	f.Advance(48 * time.Hour)

	s = f.Serve()
	recent := s.Call("get_operation", nil).List("operations")
	gt.Equal(t, "without the token", gt.Column(recent, "state"), "committed")
	receipt := s.Call("create_booking", preview.Commit())
	gt.Equal(t, "with it", receipt.Get("booking"), recent[0].Get("booking"))
	gt.Equal(t, "bookings", len(f.Lines("bookings", "list")), 1)
}

func TestAHoldThatACrashLeftLapses(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	dies(t, f.Serve("GATETEST_CRASH=before:previewed"), "preview_create_booking", gt.Table("solo", "19:00"))
	s := f.Serve()
	s.Refused("slot_taken", "preview_create_booking", gt.Table("solo", "19:00"))
	f.Advance(10 * time.Minute)
	s.Do("create_booking", gt.Table("solo", "19:00"))
}
