package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// twoTables has an area for each table, so that a call names its table and each
// table's history can be checked alone. 19:00 overlaps both other seatings.
const twoTables = `
id: pair
name: Pair
time_zone: America/New_York
currency: USD
tables: [{name: T1, seats: 2, area: Window}, {name: T2, seats: 2, area: Bar}]
services: [{name: Dinner, first_seating: "18:00", last_seating: "20:00", every: 60m, turn: 120m}]
`

// tableStep is a call and its answer.
type tableStep struct {
	verb    string // hold, commit, discard, release or cancel
	table   string
	hour    int
	op      string // the operation that the call made or acts on
	target  string // of a cancel: the operation that made the booking
	outcome string // held, done, replayed, a discard's state, or a refusal's code
	booking string
}

// tableModel is the sequential model of one table, by operation.
type tableModel map[string]modelOp

type modelOp struct {
	state   string // previewed, discarded or committed
	hour    int
	seated  bool // has the table, by a hold or a booking
	booking string
}

// next returns the model after a step, and whether the model would have answered so.
func (m tableModel) next(s tableStep) (tableModel, bool) {
	op := m[s.op]
	m = maps.Clone(m) // the checker goes back to earlier states
	var want []string
	switch {
	case s.verb == "hold" && m.taken(s.hour):
		want = []string{"slot_taken"}
	case s.verb == "hold":
		want, m[s.op] = []string{"held"}, modelOp{state: "previewed", hour: s.hour, seated: true}

	case slices.Contains([]string{"in_progress", "provider_unavailable", "committing"}, s.outcome):
		return m, true // these say to try again, and promise only that the call did nothing
	case s.verb == "release":
		m[s.op] = modelOp{state: op.state}
		return m, op.state == "discarded"
	case s.verb == "discard":
		if op.state == "previewed" {
			op.state = "discarded"
		}
		want, m[s.op] = []string{op.state}, op

	case op.state == "committed":
		return m, s.outcome == "replayed" && s.booking == op.booking
	case op.state == "discarded":
		want = []string{"token_void"}
	case s.verb == "commit" && op.state == "previewed":
		op.state, op.booking = "committed", s.booking
		want, m[s.op] = []string{"done"}, op
	case s.verb == "cancel" && m[s.target].seated:
		ended := modelOp{state: "committed", booking: m[s.target].booking}
		m[s.op], m[s.target] = ended, ended
		return m, s.outcome == "done" && s.booking == ended.booking
	case s.verb == "cancel":
		want = []string{"terms_changed", "token_void"} // another token cancelled it first
	}
	return m, slices.Contains(want, s.outcome)
}

func (m tableModel) taken(hour int) bool {
	for _, op := range m {
		if op.seated && max(op.hour-hour, hour-op.hour) < 2 {
			return true
		}
	}
	return false
}

func stepOf(o porcupine.Operation) tableStep { return o.Input.(tableStep) }

// checkHistory is [porcupine.Unknown] if it runs out of time.
func checkHistory(history []porcupine.Operation) porcupine.CheckResult {
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byTable := map[string][]porcupine.Operation{}
			for _, o := range history {
				byTable[stepOf(o).table] = append(byTable[stepOf(o).table], o)
			}
			return slices.Collect(maps.Values(byTable))
		},
		Init:  func() any { return tableModel{} },
		Equal: func(a, b any) bool { return maps.Equal(a.(tableModel), b.(tableModel)) },
		Step: func(state, step, _ any) (bool, any) {
			after, ok := state.(tableModel).next(step.(tableStep))
			return ok, after
		},
	}, history, 10*time.Second)
}

// historian makes calls and records when each began and ended.
type historian struct {
	t       *testing.T
	began   time.Time
	mu      sync.Mutex
	history []porcupine.Operation
}

func (h *historian) call(s *gt.Session, step tableStep, tool string, args gt.Args) gt.JSON {
	called := time.Since(h.began).Nanoseconds()
	reply, err := s.Try(tool, args)
	returned := time.Since(h.began).Nanoseconds()
	switch {
	case err != nil:
		h.t.Error(err)
	case reply["code"] != nil:
		step.outcome = reply.Get("code")
	case step.verb == "hold":
		step.outcome, step.op = "held", reply.Get("operation_id")
	case step.verb == "discard":
		step.outcome = reply.Get("state")
	case reply.Get("replayed") == "true":
		step.outcome, step.booking = "replayed", reply.Get("booking.booking_id")
	default:
		step.outcome, step.booking = "done", reply.Get("booking.booking_id")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.history = append(h.history, porcupine.Operation{Input: step, Call: called, Return: returned})
	if step.outcome == "discarded" {
		// No provider is called inside a transaction, so a discard voids the token
		// and frees the table at two instants. Both lie within the call.
		step.verb = "release"
		h.history = append(h.history, porcupine.Operation{Input: step, Call: called, Return: returned})
	}
	return reply
}

func atOnce(calls ...func()) {
	var wg sync.WaitGroup
	for _, call := range calls {
		wg.Go(call)
	}
	wg.Wait()
}

// dine has one user, through two processes, win some tables and give each back.
func (h *historian) dine(a, b *gt.Session, random *rand.Rand) {
	const wins, mostTries = 8, 2000
	for won, try := 0, 0; won < wins; try++ {
		if try == mostTries {
			h.t.Errorf("only %d of %d holds were granted", won, try)
			return
		}
		step := tableStep{verb: "hold", table: []string{"Window", "Bar"}[random.IntN(2)], hour: 18 + random.IntN(3)}
		// A new guest each time, or the rules on duplicates would answer before the table did.
		args := gt.Table("pair", fmt.Sprint(step.hour, ":00")).With("option", step.table, "guest_name", fmt.Sprint("Guest ", try))
		if preview := h.call(a, step, "preview_create_booking", args); preview["code"] == nil {
			step.op = preview.Get("operation_id")
			h.race(a, b, step, preview, won)
			won++
		}
		a, b = b, a
	}
}

// race sets a hold's token against itself, and then cancels what that booked.
func (h *historian) race(a, b *gt.Session, step tableStep, preview gt.JSON, round int) {
	act := func(s *gt.Session, verb, tool string, of gt.JSON, args gt.Args) gt.JSON {
		return h.call(s, tableStep{verb: verb, table: step.table, op: of.Get("operation_id"), target: step.op}, tool, args)
	}
	commit := func(s *gt.Session) gt.JSON { return act(s, "commit", "create_booking", preview, preview.Commit()) }
	discard := func() { act(b, "discard", "discard_preview", preview, gt.Args{"operation_id": step.op}) }
	switch round % 4 {
	case 0:
		discard()
	case 1:
		atOnce(func() { commit(a) }, discard)
	default:
		atOnce(func() { commit(a) }, func() { commit(b) })
	}
	receipt := commit(b)
	if receipt["code"] != nil {
		return
	}

	var cancels []func()
	for range 1 + round%2 { // one token or two, each sent by both processes
		ending, err := a.Try("preview_cancel_booking", gt.Args{"booking_id": receipt.Get("booking.booking_id")})
		if err != nil || ending["code"] != nil {
			h.t.Errorf("previewing a cancellation: %v %v", err, ending)
			return
		}
		for _, s := range []*gt.Session{a, b} {
			cancels = append(cancels, func() { act(s, "cancel", "cancel_booking", ending, ending.Commit()) })
		}
	}
	atOnce(cancels...)
	commit(a) // must not bring the booking back
}

func TestHistoriesFromSeveralProcessesAreLinearizable(t *testing.T) {
	t.Parallel()
	const seed, users = 1, 4 // the seed fixes what is asked for, but not how calls interleave
	f := gt.NewFolder(t, twoTables)
	h := &historian{t: t, began: time.Now()}
	var diners []func()
	for user := range uint64(users) {
		words := []string{
			"BOOKGATE_LIMITS_CALLS_PER_MINUTE=0", "BOOKGATE_LIMITS_OPEN_HOLDS=0", "BOOKGATE_LIMITS_COMMITS_PER_DAY=0",
			"--user", fmt.Sprint("user", user), "--role", "guest",
		}
		a, b := f.Serve(words...), f.Serve(words...)
		diners = append(diners, func() { h.dine(a, b, rand.New(rand.NewPCG(seed, user))) })
	}
	atOnce(diners...)

	var story strings.Builder
	seen := map[string]int{}
	for i, o := range h.history {
		step := stepOf(o)
		fmt.Fprintf(&story, "%d to %d: %+v\n", o.Call, o.Return, step)
		seen[step.verb+" "+step.outcome]++
		for _, earlier := range h.history[:i] {
			if other := stepOf(earlier); other.table == step.table && o.Call < earlier.Return && earlier.Call < o.Return {
				seen[other.verb+" during "+step.verb]++
			}
		}
	}
	if result := checkHistory(h.history); result != porcupine.Ok {
		t.Fatalf("the check's result is %s for:\n%s", result, &story)
	}
	t.Logf("%d steps: %v", len(h.history), seen)
	for _, needed := range []string{
		"hold slot_taken", "commit done", "commit replayed", "commit token_void", "cancel done", "cancel replayed",
		"hold during hold", "hold during commit", "hold during cancel", "commit during commit", "cancel during cancel",
	} {
		if seen[needed] == 0 {
			t.Errorf("the history is too tame to prove anything: it has no %q", needed)
		}
	}
	gt.Equal(t, "bookings ever made", len(f.Lines("bookings", "list", "--status", "all")), seen["commit done"])
	f.Run("audit", "verify")
}

func TestTheLinearizabilityCheckRejects(t *testing.T) {
	t.Parallel()
	hold := func(op string, hour int, outcome string) tableStep {
		return tableStep{verb: "hold", op: op, hour: hour, outcome: outcome}
	}
	commit := func(op, outcome, booking string) tableStep {
		return tableStep{verb: "commit", op: op, outcome: outcome, booking: booking}
	}
	cancel := func(outcome string) tableStep {
		return tableStep{verb: "cancel", op: "c", target: "a", outcome: outcome, booking: "A"}
	}
	// Each ending follows a hold at 18:00 and its commit, and has a sound twin.
	for name, ending := range map[string]struct{ sound, broken []tableStep }{
		"a double booking": {
			[]tableStep{hold("b", 20, "held"), commit("b", "done", "B")},
			[]tableStep{hold("b", 19, "held"), commit("b", "done", "B")},
		},
		"a token that books twice":     {[]tableStep{commit("a", "replayed", "A")}, []tableStep{commit("a", "done", "B")}},
		"a replay of another booking":  {[]tableStep{commit("a", "replayed", "A")}, []tableStep{commit("a", "replayed", "B")}},
		"a token that cancels twice":   {[]tableStep{cancel("done"), cancel("replayed")}, []tableStep{cancel("done"), cancel("done")}},
		"a free table that is refused": {[]tableStep{hold("", 19, "slot_taken")}, []tableStep{hold("", 20, "slot_taken")}},
	} {
		for want, steps := range map[porcupine.CheckResult][]tableStep{porcupine.Ok: ending.sound, porcupine.Illegal: ending.broken} {
			// All the calls overlap, so that the checker may try them in any order.
			var history []porcupine.Operation
			for _, step := range append([]tableStep{hold("a", 18, "held"), commit("a", "done", "A")}, steps...) {
				history = append(history, porcupine.Operation{Input: step, Call: 0, Return: 1})
			}
			gt.Equal(t, name, checkHistory(history), want)
		}
	}
}
