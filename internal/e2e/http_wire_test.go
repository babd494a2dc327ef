package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// peer speaks HTTP to a server by hand, so that it can send what a client library would not.
type peer struct {
	t      *testing.T
	server *gt.Server
	header http.Header
}

func peerOf(t *testing.T, server *gt.Server) peer {
	return peer{t, server, http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}}
}

// with returns a peer that also sends a header.
func (p peer) with(name, value string) peer {
	p.header = p.header.Clone()
	p.header.Set(name, value)
	return p
}

func (p peer) as(key gt.Key) peer { return p.with("Authorization", "Bearer "+key.Secret) }

// answer is a response whose body is read on demand, since it may be a stream.
type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   *bufio.Reader
}

func (p peer) try(method, path string, body io.Reader) (answer, error) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.server.URL+path, body)
	if err != nil {
		return answer{}, err
	}
	request.Header, request.Host = p.header.Clone(), p.header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	p.t.Cleanup(func() { response.Body.Close() })
	return answer{p.t, response.StatusCode, response.Header, bufio.NewReader(response.Body)}, nil
}

func (p peer) do(method, path, body string) answer {
	p.t.Helper()
	a, err := p.try(method, path, strings.NewReader(body))
	gt.Must(p.t, err)
	return a
}

func (p peer) get(path string) answer {
	p.t.Helper()
	return p.do(http.MethodGet, path, "")
}

func messageText(t *testing.T, message gt.Args) string {
	t.Helper()
	encoded, err := json.Marshal(message.With("jsonrpc", "2.0"))
	gt.Must(t, err)
	return string(encoded)
}

func (p peer) post(message gt.Args) answer {
	p.t.Helper()
	return p.do(http.MethodPost, "/mcp", messageText(p.t, message))
}

func (p peer) ping() answer {
	p.t.Helper()
	return p.post(gt.Args{"id": "ping", "method": "ping"})
}

// inSession shakes hands as an older client with forms, and returns a peer that sends the session's id.
func (p peer) inSession() peer {
	p.t.Helper()
	hello := p.post(gt.Args{"id": 0, "method": "initialize", "params": gt.Args{
		"protocolVersion": legacyRevision, "capabilities": gt.Args{"elicitation": gt.Args{}}, "clientInfo": gt.Args{"name": "raw", "version": "1"},
	}})
	gt.Contains(p.t, hello.text(), "instructions")
	return p.with("Mcp-Protocol-Version", legacyRevision).with("Mcp-Session-Id", hello.header.Get("Mcp-Session-Id"))
}

// modern returns a peer and a message of it, both dressed as the latest revision wants for a client with forms.
func (p peer) modern(message gt.Args) (peer, gt.Args) {
	method, _ := message["method"].(string)
	params, _ := message["params"].(gt.Args)
	p = p.with("Mcp-Protocol-Version", modernRevision).with("Mcp-Method", method)
	if name, ok := params["name"].(string); ok {
		p = p.with("Mcp-Name", name)
	}
	return p, message.With("params", params.With("_meta", gt.Args{
		"io.modelcontextprotocol/protocolVersion":    modernRevision,
		"io.modelcontextprotocol/clientCapabilities": gt.Args{"elicitation": gt.Args{}},
	}))
}

// callID is the id of every call below, so that any two callers' ids collide.
const callID = 7

func toolCall(tool string, args gt.Args, more ...any) gt.Args {
	return gt.Args{"id": callID, "method": "tools/call", "params": gt.Args{"name": tool, "arguments": args}.With(more...)}
}

var cancelCall = gt.Args{"method": "notifications/cancelled", "params": gt.Args{"requestId": callID}}

func yesTo(form gt.JSON) gt.Args {
	return gt.Args{"id": form["id"], "result": gt.Args{"action": "accept", "content": gt.Args{"confirm": true}}}
}

// openForm commits a new preview in a session, and returns the stream of that call with the form that came on it.
func (p peer) openForm(at string) (stream answer, form gt.JSON) {
	p.t.Helper()
	preview := p.post(toolCall("preview_create_booking", gt.Table("solo", at))).outcome()
	stream = p.post(toolCall("create_booking", preview.Commit()))
	form = stream.message()
	gt.Equal(p.t, "the server's request", form.Get("method"), "elicitation/create")
	return stream, form
}

func (a answer) text() string {
	a.t.Helper()
	text, err := io.ReadAll(a.body)
	gt.Must(a.t, err)
	return string(text)
}

// message returns the next message, whether the body is plain JSON or a stream of events.
func (a answer) message() (message gt.JSON) {
	a.t.Helper()
	for {
		line, err := a.body.ReadString('\n')
		if json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &message) == nil {
			return message
		}
		gt.Must(a.t, err)
	}
}

// outcome returns the result or the refusal of a tool call.
func (a answer) outcome() (outcome gt.JSON) {
	a.t.Helper()
	message := a.message()
	if json.Unmarshal([]byte(message.Get("result.content.0.text")), &outcome) != nil {
		a.t.Fatalf("status %d, and no tool's answer: %v", a.status, message)
	}
	return outcome
}

// is checks the status, and returns the answer for further checks.
func (a answer) is(what string, status int) answer {
	a.t.Helper()
	gt.Equal(a.t, "the status of "+what, a.status, status)
	return a
}

// hosted starts a server with the venue Solo, and the user ada.
func hosted(t *testing.T, words ...string) (*gt.Folder, *gt.Server, gt.Key) {
	t.Helper()
	f := gt.NewFolder(t, gt.Solo)
	key := f.AddUser("ada")
	return f, f.ServeHTTP(words...), key
}
