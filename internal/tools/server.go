// Package tools is the MCP edge: it publishes the reads and each kind of write
// as tools, and words their results and refusals for a model.
//
// Invariants:
//   - A refusal is a result with isError and one JSON object as text. No Go
//     error or panic reaches a client in its own words.
//   - A tool above the caller's tier is not listed, and is refused and logged if called.
//   - An answer to a form counts only if this server asked for it, for that operation.
package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/providers"
)

// callTimeout keeps a call inside the minute after which clients give up on it.
const callTimeout = 47 * time.Second

// Server serves the tools to one caller.
type Server struct {
	gate    *gateway.Gateway
	caller  policy.Caller
	version string
	mcp     *server.MCPServer
	dialogs chan struct{} // one element for each form that is open
}

// request is one tool call.
type request struct {
	*Server
	caller policy.Caller
	params mcp.CallToolParams
}

// NewServer returns a server for a caller, whose client it learns from each request.
func NewServer(gate *gateway.Gateway, caller policy.Caller, version string) (*Server, error) {
	s := &Server{gate: gate, caller: caller, version: version, dialogs: make(chan struct{}, maxDialogs)}
	all := allTools()

	// The library's tool filter would also block calls, as "not found" and
	// unlogged, and would keep a repeated commit from its outcome.
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(func(_ context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
		list.Tools = slices.DeleteFunc(slices.Clone(list.Tools), func(listed mcp.Tool) bool {
			return !slices.ContainsFunc(all, func(t tool) bool { return t.name == listed.Name && caller.Tier.Has(t.scope) })
		})
	})
	s.mcp = server.NewMCPServer("bookgate", version,
		server.WithToolCapabilities(false), server.WithInstructions(instructions(caller.Tier)), server.WithHooks(hooks))

	openWorld := gate.Catalog.ReachesOutside(context.Background(), caller.Actor()) // house alone is a closed world
	schemas := outputSchemas{}
	for _, t := range all {
		published, err := t.publish(openWorld, schemas)
		if err != nil {
			return nil, fmt.Errorf("declare the tool %s: %w", t.name, err)
		}
		s.mcp.AddTool(published, s.handler(t))
	}
	return s, nil
}

func (s *Server) handler(t tool) server.ToolHandlerFunc {
	return func(ctx context.Context, call mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() {
			if r := recover(); r != nil {
				s.gate.Log.Error().Str("tool", t.name).Str("panic", fmt.Sprint(r)).Bytes("stack", debug.Stack()).Msg("a tool panicked")
				result = refusalResult(fmt.Errorf("panic: %v", r))
			}
		}()
		r := &request{Server: s, caller: s.identify(ctx), params: call.Params}
		timeout := callTimeout
		if t.asks && r.caller.Forms {
			timeout = max(timeout, s.gate.Settings.Confirm.FormTimeout+2*time.Second)
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()

		started := time.Now()
		result, err := t.run(ctx, r)
		s.gate.Log.Debug().Str("tool", t.name).Str("code", string(providers.CodeOf(err))).Dur("took_ms", time.Since(started)).Msg("call")
		if err != nil {
			return refusalResult(err), nil
		}
		return result, nil
	}
}

// identify completes the caller with what their client says of itself: in the
// request from revision 2026-07-28 on, and before that in the handshake.
func (s *Server) identify(ctx context.Context) policy.Caller {
	var name string
	var capabilities mcp.ClientCapabilities
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientInfo != nil {
			name = info.ClientInfo.Name
		}
		if info.ClientCapabilities != nil {
			capabilities = *info.ClientCapabilities
		}
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		name, capabilities = session.GetClientInfo().Name, session.GetClientCapabilities()
	}
	elicitation := capabilities.Elicitation
	declaresForms := elicitation != nil && (elicitation.Form != nil || elicitation.URL == nil)

	caller := s.caller
	if caller.Client = providers.CleanName(name); caller.Client == "" {
		caller.Client = "unnamed"
	}
	caller.Forms, caller.Mode = s.gate.Settings.Confirm.For(caller.Client, declaresForms)
	return caller
}

// arguments returns the call's arguments as they were sent.
func (r *request) arguments() json.RawMessage { return r.params.RawArguments }
