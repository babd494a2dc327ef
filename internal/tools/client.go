package tools

import (
	"cmp"
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/providers"
)

// claims are what a client says of itself.
type claims struct {
	name  string
	forms bool
}

// claimsOf finds them in the request from revision 2026-07-28 on, and before that in the handshake.
func claimsOf(ctx context.Context) (c claims) {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientInfo != nil {
			c.name = info.ClientInfo.Name
		}
		c.forms = info.ClientCapabilities != nil && declaresForms(*info.ClientCapabilities)
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		c = claims{name: session.GetClientInfo().Name, forms: declaresForms(session.GetClientCapabilities())}
	}
	return c
}

func declaresForms(c mcp.ClientCapabilities) bool {
	return c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// stdioCaller completes the caller that the settings name. Their standing is
// read afresh, since the operator may change it beside a running server.
func (s *Server) stdioCaller(ctx context.Context, caller policy.Caller) (policy.Caller, error) {
	said := claimsOf(ctx)
	caller.Client = cmp.Or(providers.CleanName(said.name), "unnamed")
	caller.Forms, caller.Mode = s.gate.Settings.Confirm.For(caller.Client, said.forms)
	return s.gate.Accounts.Restrict(ctx, caller)
}

// hostedCaller completes an authenticated caller. The name that their client gives counts for nothing.
func (s *Server) hostedCaller(ctx context.Context) (policy.Caller, error) {
	x := exchangeOf(ctx)
	caller, forms := x.caller, x.forms
	if server.IsModernRequest(ctx) {
		forms = claimsOf(ctx).forms
	}
	caller.Forms, caller.Mode = s.gate.Settings.Confirm.For(caller.Client, forms)
	return caller, nil
}
