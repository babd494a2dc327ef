package tools

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bookgate/bookgate/commit"
	"github.com/bookgate/bookgate/preview"
	"github.com/bookgate/bookgate/providers"
)

const (
	// maxDialogs is well below the number of workers, since in the older
	// revisions each open form holds one, and other calls must still get through.
	maxDialogs = 64
	// Over HTTP each open form holds a request, and its answer needs another.
	maxHostedDialogs, maxDialogsPerUser = 256, 8

	dialogWait   = 2 * time.Second
	confirmField = "confirm"
)

// form asks the person, for one commit call, in the way that its protocol revision has.
type form struct {
	*request
	question *mcp.CallToolResult // what to answer with when ask returned ErrAsked
}

func (f *form) ask(ctx context.Context, op preview.Operation) (bool, error) {
	if !server.IsModernRequest(ctx) {
		return f.askAndWait(ctx, op)
	}
	// The library passes on any answer, even to a question that was never put.
	state := f.state(op)
	answer := server.ElicitationResponse(f.params.InputResponses, confirmField)
	if answer == nil || !hmac.Equal([]byte(f.params.RequestState), []byte(state)) {
		f.question = server.NewInputRequestBuilder(state).Elicit(confirmField, f.paramsFor(op, op.ExpiresAt)).ToolResult()
		return false, commit.ErrAsked
	}
	return readAnswer(answer)
}

// state proves that an answer is to this server's question about this
// operation, put to this caller. It needs no record of its own: it ends with the
// token, and the claim that it leads to can happen once.
func (f *form) state(op preview.Operation) string {
	mac := hmac.New(sha256.New, f.gate.Keys.Form)
	mac.Write(fmt.Appendf(nil, "%q %q %q %q %d", f.caller.User, f.caller.Grant, op.Kind, op.ID, op.ExpiresAt.Unix()))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// askAndWait sends the question itself. The library's bridge for the older
// revisions would wait for the answer with no deadline.
func (f *form) askAndWait(ctx context.Context, op preview.Operation) (bool, error) {
	release, ok := f.dialogs.Take(ctx, f.caller.User, dialogWait)
	if !ok {
		return false, providers.Refuse(providers.ApprovalRequired, "Too many confirmation forms are open to show another.").
			Then("Let the person answer those, then repeat this call. The token is still good.")
	}
	defer release()
	now := f.gate.Now()
	wait := min(f.gate.Settings.Confirm.FormTimeout, op.ExpiresAt.Sub(now))
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(f.stopping, cancel)()
	answer, err := f.mcp.RequestElicitation(ctx, mcp.ElicitationRequest{Params: f.paramsFor(op, now.Add(wait))})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return false, unconfirmed("The confirmation form was not answered in time.")
	case err != nil && f.stopping.Err() != nil:
		return false, unconfirmed("The server had to stop before the confirmation form was answered.")
	case errors.Is(err, context.Canceled):
		return false, unconfirmed("The client gave up the call before the confirmation form was answered.")
	case err != nil:
		return false, unconfirmed("The client did not show the confirmation form.").Because(err)
	}
	return readAnswer(answer)
}

// readAnswer takes only the exact value for a yes: some clients accept a form
// by themselves, with nothing filled in.
func readAnswer(answer *mcp.ElicitationResult) (bool, error) {
	switch answer.Action {
	case mcp.ElicitationResponseActionDecline:
		return false, nil
	case mcp.ElicitationResponseActionAccept:
		content, _ := answer.Content.(map[string]any)
		if yes, ok := content[confirmField].(bool); ok {
			return yes, nil
		}
		return false, unconfirmed("The confirmation form came back without a yes or a no.")
	default:
		return false, unconfirmed("The confirmation form was dismissed.")
	}
}

func unconfirmed(what string) *providers.Error {
	return providers.Refuse(providers.ApprovalRequired, "%s The preview stays open until it expires.", what).
		Then("Ask the person whether they still want this, and if so repeat the call to show the form again. " +
			"If they saw no form, the setting confirm.clients lets this client confirm in chat instead.")
}

// paramsFor states its own deadline, since a client is not told when that passes.
func (f *form) paramsFor(op preview.Operation, answerBy time.Time) mcp.ElicitationParams {
	plan := op.Plan
	subject, terms := f.caller.Mask(plan.Subject()), plan.Terms()
	lines := []string{plan.Summary, ""}
	add := func(label, text string) {
		// On one line, so that nobody's text can pose as a line of ours.
		if text = providers.CleanLine(text); text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	if plan.Charge != nil {
		add("Fee", plan.Charge.Fee.String())
		add("Refund", plan.Charge.Refund.String())
	} else {
		add("Total", terms.Total.String())
		add("Due now", terms.DueNow.String())
		add("Cancellation fee", terms.CancellationFee.String())
		add("Phone", subject.Guest.Phone)
		add("E-mail", subject.Guest.Email)
		add("Note for the venue", subject.Notes)
	}
	add("The venue's policy", terms.Policy)
	for _, w := range plan.Warnings {
		add("Warning", w.Message)
	}
	lines = append(lines, "", "This form expires at "+answerBy.Local().Format("15:04:05 MST")+". A later answer does nothing.")

	return mcp.ElicitationParams{
		Message: strings.Join(lines, "\n"),
		RequestedSchema: map[string]any{
			"type":       "object",
			"properties": map[string]any{confirmField: map[string]any{"type": "boolean", "title": "Yes, do this"}},
			"required":   []string{confirmField},
		},
	}
}
