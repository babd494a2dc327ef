package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

// claimTimeout is how long a claim lasts. No write is sent after it, and any
// process may then take the outcome for unknown.
const claimTimeout = 45 * time.Second

func deadline(op preview.Operation) time.Time { return op.ClaimedAt.Add(claimTimeout) }

// send applies a claimed operation. The work goes on if the caller leaves or
// runs out of time: a write that is abandoned half-way has no known outcome.
func (s *Service) send(ctx context.Context, kind preview.Kind, op preview.Operation, write providers.Write) (Outcome, error) {
	type result struct {
		outcome Outcome
		err     error
	}
	done := make(chan result, 1)
	s.flights.start(op.ID, func() {
		outcome, err := s.apply(context.WithoutCancel(ctx), kind, op, write)
		done <- result{outcome, err}
	})
	select {
	case r := <-done:
		return r.outcome, r.err
	case <-ctx.Done():
		return Outcome{}, &Refusal{Reason: inProgress(op)}
	}
}

// apply sends the write and records what came of it. A crash anywhere in here
// leaves the operation committing, for [Service.settle].
func (s *Service) apply(ctx context.Context, kind preview.Kind, op preview.Operation, write providers.Write) (Outcome, error) {
	receipt, err := s.write(ctx, kind, op, write)
	if err == nil {
		return s.succeed(ctx, op, receipt)
	}
	reason := providers.AsError(err)
	s.cfg.Log.Warn().Err(err).AnErr("cause", reason.Cause).Str("operation", op.ID).Msg("a write did not succeed")

	rejected := errors.Is(err, providers.ErrRejected)
	end := verdict{state: preview.Unknown, reason: reason, detail: "no clear answer from the provider"}
	switch {
	case errors.Is(err, providers.ErrNotSent):
		end.state, end.detail = preview.Previewed, "nothing was sent"
	case rejected && reason.Code == providers.SignInRequired:
		end.state, end.detail = preview.Previewed, "the provider rejected it for a reason that the user can mend"
	case rejected:
		end.state, end.detail = preview.Failed, "the provider rejected it"
	}
	recorded, err := s.record(ctx, op, end)
	switch {
	case errors.Is(err, preview.ErrMoved):
		return Outcome{}, err
	case err != nil:
		// The claim stands, and will be settled like that of a crash.
		s.cfg.Log.Error().Err(err).Str("operation", op.ID).Msg("could not record a failed write")
		op.State = preview.Unknown
		trouble := Trouble(op)
		trouble.Message = providers.AsError(err).Message + " " + trouble.Message
		return Outcome{}, &Refusal{Reason: trouble}
	}
	if recorded.State == preview.Unknown {
		recorded = s.settle(ctx, recorded)
	}
	if recorded.State.Claimed() {
		return outcomeOf(recorded, false)
	}
	reason.Message += " No booking was changed, and the token is still good."
	reason.OperationID = op.ID
	return Outcome{}, &Refusal{Reason: reason}
}

// write is the one place where a provider's write is called.
func (s *Service) write(ctx context.Context, kind preview.Kind, op preview.Operation, w providers.Write) (_ providers.Receipt, err error) {
	provider, err := s.cfg.Providers.Named(op.Plan.Provider)
	if err != nil {
		return providers.Receipt{}, providers.NotSent(err)
	}
	left := deadline(op).Sub(s.cfg.Now())
	if left <= 0 {
		return providers.Receipt{}, providers.NotSent(providers.Refuse(providers.ProviderUnavailable,
			"The claim ran out before the write could be sent.").Then("Repeat this call."))
	}
	ctx, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	defer survive(&err)
	return kind.Apply(ctx, provider, w)
}

// survive turns a provider's panic into an error. These calls run outside any
// tool call, where a panic would end the process and every write in it.
func survive(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("a provider panicked: %v", r)
	}
}

// succeed records a success. If that fails the caller still gets the receipt:
// the booking exists, the claim is in the log, and settling will add the rest.
func (s *Service) succeed(ctx context.Context, op preview.Operation, receipt providers.Receipt) (Outcome, error) {
	recorded, err := s.record(ctx, op, verdict{state: preview.Committed, receipt: &receipt, detail: "the provider applied it"})
	if err == nil {
		return Outcome{Operation: recorded}, nil
	}
	s.cfg.Log.Error().Err(err).Str("operation", op.ID).Msg("could not record a successful write")
	receipt.Warnings = append(receipt.Warnings, providers.Warning{
		Code: "record_delayed", Message: "This is done, but could not be recorded yet: " + providers.AsError(err).Message,
	})
	op.State, op.Receipt = preview.Committed, &receipt
	return Outcome{Operation: op}, nil
}

// verdict is what became of an attempt.
type verdict struct {
	state   preview.State
	receipt *providers.Receipt // with Committed
	reason  *providers.Error   // otherwise, if there is one
	detail  string
	// inferred marks a receipt that was read back. One booking is evidence for one operation only.
	inferred bool
}

// errSpokenFor rejects a booking as evidence, since another operation made it.
var errSpokenFor = errors.New("another operation made that booking")

// record stores the verdict on an attempt. Another process may have moved the
// operation meanwhile, so it starts from the stored state: a late success is
// recorded over unknown and failed. It returns ErrMoved if the attempt is over.
func (s *Service) record(ctx context.Context, attempt preview.Operation, v verdict) (op preview.Operation, err error) {
	err = s.cfg.Store.Update(ctx, func(tx preview.Tx) error {
		stored, err := tx.Operation(attempt.ID)
		if err != nil {
			return err
		}
		op = stored
		switch {
		case stored.Attempt != attempt.Attempt:
			return preview.ErrMoved
		case stored.State == v.state && v.state != preview.Previewed:
			return nil
		case !stored.State.Unsettled() && (stored.State != preview.Failed || v.state != preview.Committed):
			return preview.ErrMoved
		}
		if v.inferred && stored.Plan.Before == nil {
			others, err := tx.OnBooking(v.receipt.Booking.ID)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(others, func(o preview.Operation) bool { return o.Plan.Before == nil }) {
				return errSpokenFor
			}
		}
		op.State, op.Receipt, op.Failure = v.state, v.receipt, nil
		entry := v.entry(op, s.cfg.Now())
		switch v.state {
		case preview.Failed:
			op.Failure = v.reason
		case preview.Previewed:
			op.Approval = "" // it was for that attempt, and the next must have its own
		default:
		}
		return preview.Move(tx, stored, op, entry)
	})
	if err == nil && op.State == preview.Failed {
		s.previews.Release(ctx, op)
	}
	return op, err
}

func (v verdict) entry(op preview.Operation, now time.Time) audit.Record {
	event := audit.Event(v.state) // committed, failed and unknown name their events
	if v.state == preview.Previewed {
		event = audit.Reopened
	}
	entry := op.Record(event, op.Caller, now)
	entry.Detail = fmt.Sprintf("attempt %d: %s", op.Attempt, v.detail)
	switch {
	case v.receipt != nil:
		b := v.receipt.Booking
		entry.Personal = &audit.Personal{ConfirmationCode: b.Code, Status: b.Status, Charge: v.receipt.Charge}
	case v.reason != nil:
		entry.Outcome, entry.Personal = string(v.reason.Code), &audit.Personal{Message: v.reason.Message}
	}
	if v.state == preview.Unknown {
		entry.Outcome = string(providers.OutcomeUnknown)
	}
	return entry
}

// flights are the writes that this process is sending.
type flights struct {
	mu      sync.Mutex
	byID    map[string]int
	running sync.WaitGroup
}

func (f *flights) start(id string, send func()) {
	f.count(id, 1)
	f.running.Go(func() {
		defer f.count(id, -1)
		send()
	})
}

func (f *flights) count(id string, n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byID == nil {
		f.byID = map[string]int{}
	}
	if f.byID[id] += n; f.byID[id] == 0 {
		delete(f.byID, id)
	}
}

func (f *flights) has(id string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byID[id] > 0
}

// Drain waits for every write that this process has claimed. Call it after the
// last Commit has returned, and before closing the store.
func (s *Service) Drain(ctx context.Context) {
	s.flights.running.Wait()
	s.previews.LogFlood(ctx, true)
}
