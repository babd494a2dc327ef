package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/bookgate/bookgate/commit"
	"github.com/bookgate/bookgate/internal/view"
	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

// charge is in the results of a cancel or a delete. There an unknown amount is
// null, which a pointer to a nil pointer gives; elsewhere the fields are absent.
type charge struct {
	Fee    **view.Money `json:"fee,omitempty" jsonschema:"For a cancel or delete: what it costs now; null if unknown."`
	Refund **view.Money `json:"refund,omitempty" jsonschema:"For a cancel or delete: what is paid back; null if unknown."`
}

func chargeOf(c *providers.Charge) charge {
	if c == nil {
		return charge{}
	}
	return charge{Fee: new(view.OfMoney(c.Fee)), Refund: new(view.OfMoney(c.Refund))}
}

type previewResult struct {
	OperationID   string  `json:"operation_id"`
	Summary       string  `json:"summary" jsonschema:"Show this to the person, and pass it to the commit word for word."`
	ConfirmToken  string  `json:"confirm_token"`
	ExpiresAt     string  `json:"expires_at"`
	Hold          string  `json:"hold" jsonschema:"firm: the table is kept until expires_at. best_effort: it may be lost sooner. none: nothing is held."`
	HoldExpiresAt *string `json:"hold_expires_at"`
	charge
	Terms    view.Terms          `json:"terms"`
	Before   *view.Booking       `json:"before,omitempty"`
	After    *view.Booking       `json:"after,omitempty"`
	Warnings []providers.Warning `json:"warnings"`
	Next     string              `json:"next"`
}

func (r *request) previewResultOf(p preview.Preview) previewResult {
	plan := p.Plan
	zone := plan.Subject().Zone
	result := previewResult{
		OperationID: p.ID, Summary: plan.Summary, ConfirmToken: p.Token, ExpiresAt: view.Instant(p.ExpiresAt, zone),
		Hold: string(plan.Hold.Kind), charge: chargeOf(plan.Charge), Terms: view.OfTerms(plan.Terms(), zone),
		Warnings: r.warnings(plan.Warnings), Next: afterPreview(p.Operation),
	}
	if plan.Hold.Kind != providers.HoldNone {
		result.HoldExpiresAt = new(view.Instant(plan.Hold.Until, zone))
	}
	if plan.Before != nil {
		result.Before = new(r.booking(*plan.Before))
	}
	if plan.After != nil {
		result.After = new(r.booking(*plan.After))
	}
	return result
}

// afterPreview tells the model who asks the person, so that they are asked exactly once.
func afterPreview(op preview.Operation) string {
	commitCall := "call " + op.Kind + " with confirm_token and the summary word for word"
	switch {
	case op.Need == policy.Auto:
		return "Nothing is done yet. If this is what the person asked for, " + commitCall + "; they need not be asked again."
	case op.Need == policy.Chat:
		return "Nothing is done yet. Show the person the summary, any note or warnings, and when this expires, ask them to confirm, " +
			"and end your turn to wait for their answer. Only after a clear yes, " + commitCall + ". On a no, call discard_preview."
	case op.Caller.Forms:
		return "Nothing is done yet. Now " + commitCall + ": the person will get a confirmation form, so do not also ask them in chat."
	}
	return "This server accepts approval only on a form, which this client cannot show, so " + op.Kind + " will be refused. " +
		"Show the person the summary, tell them that the setting confirm.mode decides this, and call discard_preview."
}

func previewTool(kind preview.Kind) tool {
	t := tool{
		name: kind.PreviewTool(), title: kind.Title + ": preview", scope: kind.Scope,
		description: fmt.Sprintf("%s: step 1 of 2, changes no booking. %s Returns a summary to show the person and a confirm_token for %s; "+
			"follow its next. If refused, tell the person why and offer any alternatives; never pick one for them.",
			kind.Title, kind.Purpose, kind.Name),
		params: paramsOf(kind.NewArgs()), result: reflect.TypeFor[previewResult](),
	}
	t.run = func(ctx context.Context, r *request) (*mcp.CallToolResult, error) {
		made, err := r.gate.Previews.Preview(ctx, r.caller, kind, func(args preview.Args) error { return t.params.bind(r.arguments(), args) })
		if err != nil {
			return nil, err
		}
		if !r.seesOperation(made.Operation) {
			// Only the plan tells which booking is meant. If this fails the preview expires, and nobody has its token.
			_, _ = r.gate.Commits.Discard(ctx, r.caller, made.ID)
			return nil, pastIsHidden()
		}
		return successResult(r.previewResultOf(made))
	}
	return t
}

// commitArgs are lenient so that a missing or overlong one is refused as what it
// is, in the order of the commit's checks.
type commitArgs struct {
	Token   string `json:"confirm_token" arg:"required,lenient" help:"From the preview."`
	Summary string `json:"summary" arg:"required,lenient" help:"The preview's, word for word."`
}

type commitResult struct {
	OperationID string       `json:"operation_id"`
	State       string       `json:"state"`
	Replayed    bool         `json:"replayed" jsonschema:"An earlier call did this write; nothing happened twice."`
	Approval    string       `json:"approval" jsonschema:"auto: nobody was asked. chat: the model was told to ask. client: a form."`
	Booking     view.Booking `json:"booking"`
	charge
	Warnings []providers.Warning `json:"warnings"`
	Next     string              `json:"next"`
}

func (r *request) commitResultOf(o commit.Outcome) commitResult {
	b := o.Receipt.Booking
	result := commitResult{
		OperationID: o.ID, State: string(o.State), Replayed: o.Replayed, Approval: string(o.Approval),
		Booking: r.booking(b), charge: chargeOf(o.Receipt.Charge), Warnings: r.warnings(o.Receipt.Warnings),
	}
	switch {
	case o.Replayed:
		result.Next = "An earlier call already did this, and nothing was done twice. This is that call's receipt; get_booking shows how the booking stands now."
	case b.Status == providers.Confirmed:
		result.Next = "Done. Give the person the venue, day, time, party size and confirmation code, the cancellation terms, and any warnings."
	case b.Status.Live():
		result.Next = fmt.Sprintf("The venue has not answered yet: the status is %s. Tell the person so, and do not call it final.", b.Status)
	default:
		result.Next = fmt.Sprintf("Done. Tell the person that the booking is %s, with the fee and refund.", b.Status)
	}
	return result
}

func commitTool(kind preview.Kind) tool {
	t := tool{
		name: kind.Name, title: kind.Title, scope: kind.Scope, destructive: kind.Destructive, idempotent: true, asks: true,
		description: fmt.Sprintf("%s: step 2 of 2. Does exactly what %s showed. Call only when its next allows, which usually means after the person's yes. "+
			"Safe to repeat: a repeat returns the first outcome. On token_expired, preview again; on terms_changed, show what changed; "+
			"on in_progress or outcome_unknown, call get_operation and never rebook; otherwise follow next.",
			kind.Title, kind.PreviewTool()),
		params: paramsOf(new(commitArgs)), result: reflect.TypeFor[commitResult](),
	}
	t.run = func(ctx context.Context, r *request) (*mcp.CallToolResult, error) {
		var args commitArgs
		if err := t.params.bind(r.arguments(), &args); err != nil {
			call := r.gate.Previews.Enter(r.caller, kind.Name)
			return nil, call.Refuse(ctx, preview.Operation{}, cmp.Or(call.Allow(kind.Scope), err))
		}
		form := &form{request: r}
		outcome, err := r.gate.Commits.Commit(ctx, r.caller, commit.Request{Kind: kind, Token: args.Token, Summary: args.Summary, Ask: form.ask})
		switch {
		case errors.Is(err, commit.ErrAsked):
			return form.question, nil
		case err != nil:
			return nil, err
		}
		return successResult(r.commitResultOf(outcome))
	}
	return t
}
