package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/resysim"
)

var (
	killRuns = flag.Int("kill.runs", 60, "how many times TestKilledAtAnyPoint kills a server")
	killSeed = flag.Uint64("kill.seed", 1, "the seed of those runs")
)

// Where a server is killed. A point with a colon is one of the binary's own.
const (
	atRandom   = "at a random moment"
	onArrival  = "as the write arrives"
	onApplying = "before the reply"
	atNote     = "between the booking and its note"
)

var (
	housePoints = []string{"before:previewed", "after:previewed", "before:claimed", "after:claimed", "before:committed", "after:committed", atRandom, atRandom}
	resyPoints  = slices.Concat(housePoints, []string{onArrival, onApplying, atNote, "before:unknown", "after:unknown"})
	writePaths  = map[string]string{"create_booking": "/3/book", "update_booking": "/3/change", "cancel_booking": "/3/cancel"}
)

// killRun is one write, during which its server is killed with SIGKILL.
type killRun struct {
	*testing.T
	random      *rand.Rand
	folder      *gt.Folder
	sim         *resysim.Sim // nil on house
	kind, point string
	args        gt.Args
}

func TestKilledAtAnyPoint(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	endings := map[string]int{}
	t.Run("run", func(t *testing.T) {
		for i := range *killRuns {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				r := newKillRun(t, i)
				ending := r.recoverFrom(r.kill())
				mu.Lock()
				defer mu.Unlock()
				endings[ending]++
			})
		}
	})
	for _, ending := range slices.Sorted(maps.Keys(endings)) {
		fmt.Printf("%4d  %s\n", endings[ending], ending) // the figures for the manual
	}
	for _, ending := range []string{"house: done by the repeat", "house: replayed", "resy: done by the repeat", "resy: replayed", "resy: flagged unknown, not applied"} {
		if endings[ending] == 0 && len(endings) > 1 {
			t.Errorf("no run ended as %q, so the points do not cover that gap", ending)
		}
	}
}

func newKillRun(t *testing.T, i int) *killRun {
	r := &killRun{T: t, random: rand.New(rand.NewPCG(*killSeed, uint64(i)))}
	r.kind = []string{"create_booking", "create_booking", "create_booking", "update_booking", "cancel_booking"}[r.random.IntN(5)]
	// Both back ends have a table to spare, so that a second write would succeed.
	r.args, r.point = gt.Table("juniper", "19:00"), housePoints[i/3%len(housePoints)]
	if i%3 == 0 {
		r.folder = gt.NewFolder(t, gt.Juniper)
	} else {
		r.folder = gt.NewFolder(t)
		r.sim, r.args, r.point = r.folder.WithResy(), resyTable("19:00"), resyPoints[(i-i/3)%len(resyPoints)]
		if r.point == atNote {
			r.kind = "create_booking"
		}
	}
	if r.kind == "create_booking" {
		r.args = r.args.With("notes", "A birthday")
	} else {
		r.args = gt.Args{"booking_id": r.folder.Serve().Do("create_booking", r.args).Get("booking.booking_id")}
	}
	if r.kind == "update_booking" {
		r.args = r.args.With("time", "21:00")
	}
	if r.sim != nil {
		r.sim.Set(func(s *resysim.Switches) {
			s.AcceptDuplicates, s.ReuseBookTokens = true, true
			s.RotateTokens, s.ChangeGivesNewID, s.KeepCancelled = r.coin(), r.coin(), r.coin()
			if r.kind == "create_booking" && r.coin() {
				s.ListLag = time.Duration(1+r.random.IntN(120)) * time.Second
			}
		})
		if strings.HasSuffix(r.point, ":unknown") {
			reply := []resysim.Reply{resysim.Reset(), resysim.Status(500), resysim.HTML(200), resysim.Truncated()}[r.random.IntN(4)]
			r.sim.FailNext(writePaths[r.kind], resysim.Fault{Applied: r.coin(), Reply: reply})
		}
	}
	t.Logf("%s, killed %s", r.kind, r.point)
	return r
}

func (r *killRun) coin() bool { return r.random.IntN(2) == 0 }

// kill starts the write and kills its server. It returns the preview, or nil if none was answered.
func (r *killRun) kill() gt.JSON {
	s := r.folder.Serve("GATETEST_CRASH=" + r.point)
	if strings.HasSuffix(r.point, ":previewed") {
		dies(r.T, s, "preview_"+r.kind, r.args)
		return nil
	}
	preview := s.Call("preview_"+r.kind, r.args)
	if r.point == atRandom {
		killed := make(chan struct{})
		time.AfterFunc(time.Duration(r.random.IntN(15_000))*time.Microsecond, func() {
			_ = s.Process.Kill()
			close(killed)
		})
		_, _ = s.Try(r.kind, preview.Commit()) // whether or not it was answered, it is repeated
		<-killed
		return preview
	}
	if r.sim != nil {
		r.sim.OnRequest(func(path string, applied bool) {
			write := path == writePaths[r.kind]
			if write && (r.point == onArrival && !applied || r.point == onApplying && applied) ||
				r.point == atNote && strings.HasSuffix(path, "special_request") {
				_ = s.Process.Kill()
			}
		})
	}
	dies(r.T, s, r.kind, preview.Commit())
	return preview
}

// recoverFrom restarts, repeats the commit as time passes, and checks every promise. It says how the run ended.
func (r *killRun) recoverFrom(preview gt.JSON) (ending string) {
	s := r.folder.Serve()
	if preview == nil {
		r.folder.Advance(10 * time.Minute) // any hold that it left has lapsed
		preview = s.Call("preview_"+r.kind, r.args)
	}
	var reply gt.JSON
	for _, pause := range []time.Duration{2 * time.Second, time.Minute, 2 * time.Minute} {
		r.folder.Advance(pause)
		again, err := s.Try(r.kind, preview.Commit())
		gt.Must(r, err)
		if reply.Get("state") == "committed" {
			gt.Equal(r, "a later repeat", again.Get("replayed")+again.Get("booking"), "true"+reply.Get("booking"))
		} else {
			reply = again
		}
		r.checkNothingIsHidden(s, preview, reply)
	}
	r.folder.Run("audit", "verify")

	provider := map[bool]string{true: "house", false: "resy"}[r.sim == nil]
	switch {
	case reply.Get("replayed") == "false":
		return provider + ": done by the repeat"
	case reply.Get("state") == "committed":
		return provider + ": replayed"
	}
	// By now every lag is over, so only a write that never applied can still be unknown.
	gt.Equal(r, "the last answer", reply.Get("code"), "outcome_unknown")
	gt.Equal(r, "the write applied", r.applied(), 0)
	gt.Equal(r, "operations list", gt.Column(r.folder.Lines("operations", "list"), "operation_id"), preview.Get("operation_id"))
	return provider + ": flagged unknown, not applied"
}

// applied counts the effects of the run's write, as the back end has them.
func (r *killRun) applied() int {
	if r.sim != nil {
		return r.sim.Applied(writePaths[r.kind])
	}
	want := map[string]string{"create_booking": "19:00 confirmed", "update_booking": "21:00 confirmed", "cancel_booking": "19:00 cancelled"}[r.kind]
	all := r.folder.Lines("bookings", "list", "--status", "all")
	if len(all) == 1 && all[0].Get("time")+" "+all[0].Get("status") != want {
		return 0
	}
	return len(all)
}

func (r *killRun) checkNothingIsHidden(s *gt.Session, preview, reply gt.JSON) {
	if r.sim != nil && r.sim.Calls(writePaths[r.kind]) > 1 {
		r.Fatalf("the write was sent %d times", r.sim.Calls(writePaths[r.kind]))
	}
	op := s.Call("get_operation", gt.Args{"operation_id": preview.Get("operation_id")})
	switch state := op.Get("state"); state {
	case "committed":
		gt.Equal(r, "effects of a committed write", r.applied(), 1)
		if r.sim != nil && r.kind == "create_booking" {
			gt.Equal(r, "the ledger's booking", op.Get("booking.confirmation_code"), fmt.Sprint(r.sim.Reservations()[0].ID))
			gt.Equal(r, "the note is reported lost", strings.Contains(op.Get("warnings"), "note_not_delivered"), r.sim.Reservations()[0].Note == "")
		}
		if r.kind != "create_booking" {
			gt.Equal(r, "the booking's id", op.Get("booking.booking_id"), fmt.Sprint(r.args["booking_id"]))
		}
	case "committing", "unknown":
		// It is flagged, and blocks the second booking that a model would try next.
		blocked, err := s.Try("preview_"+r.kind, r.args)
		gt.Must(r, err)
		gt.Equal(r, "a new preview", blocked.Get("code"), map[string]string{"committing": "in_progress", "unknown": "outcome_unknown"}[state])
	default:
		r.Fatalf("after the answer %v the operation is %s", reply, state)
	}
}
