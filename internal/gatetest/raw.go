package gatetest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"testing"
	"time"
)

// Raw is an MCP client that writes each line itself, and so can send what a
// real one would not. It fails the test if the server writes anything but
// JSON-RPC, or a message that the test never reads. Use it from one goroutine.
type Raw struct {
	// Modern is whether the revision has no handshake, and asks for a form by
	// ending the call rather than with a request of the server's own.
	Modern bool
	// Leave closes the server's input, and waits for its output to end.
	Leave func()

	t        testing.TB
	server   io.Writer
	meta     Args
	lastID   int
	incoming chan JSON
	unread   []JSON
}

// Raw starts `bookgate serve` as [Folder.Serve] does, for a client that
// declares capabilities, which are JSON. The process must exit cleanly.
func (f *Folder) Raw(revision, capabilities string, words ...string) *Raw {
	f.t.Helper()
	env, flags := splitWords(words)
	cmd := f.Command(slices.Concat([]string{"BOOKGATE_ACCESS=full"}, env, []string{"serve"}, flags)...)
	in, err := cmd.StdinPipe()
	Must(f.t, err)
	out, err := cmd.StdoutPipe()
	Must(f.t, err)
	Must(f.t, cmd.Start())
	f.t.Cleanup(func() {
		if f.t.Failed() {
			_ = cmd.Process.Kill() // it may be stuck, or gone already
		}
		if err := cmd.Wait(); err != nil {
			f.t.Errorf("bookgate serve: %v", err)
		}
	})
	return NewRaw(f.t, in, out, revision, capabilities)
}

// NewRaw connects to a server's input and output, and shakes hands if the revision does.
func NewRaw(t testing.TB, in io.WriteCloser, out io.Reader, revision, capabilities string) *Raw {
	t.Helper()
	const mostUnread = 4096 // more than any test asks for, so that the server never waits to write
	r := &Raw{Modern: revision >= "2026-07-28", t: t, server: in, incoming: make(chan JSON, mostUnread)}
	go r.read(out)
	r.Leave = sync.OnceFunc(func() {
		Must(t, in.Close())
		for r.receive() {
		}
	})
	t.Cleanup(func() {
		if r.Leave(); len(r.unread) > 0 {
			t.Errorf("the server sent what the test did not expect: %.2000s", fmt.Sprint(r.unread))
		}
	})

	info := Args{"name": "raw", "version": "1"}
	if r.Modern {
		const prefix = "io.modelcontextprotocol/"
		r.meta = Args{prefix + "protocolVersion": revision, prefix + "clientCapabilities": json.RawMessage(capabilities), prefix + "clientInfo": info}
		return r
	}
	hello := r.Reply(r.Request("initialize", Args{"protocolVersion": revision, "capabilities": json.RawMessage(capabilities), "clientInfo": info}))
	Equal(t, "the revision", hello.Get("result.protocolVersion"), revision)
	r.Send(Args{"method": "notifications/initialized"})
	return r
}

func (r *Raw) read(out io.Reader) {
	defer close(r.incoming)
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		var message JSON
		err := json.Unmarshal(lines.Bytes(), &message)
		if err != nil || message["jsonrpc"] != "2.0" || message["method"] == nil && message["result"] == nil && message["error"] == nil {
			r.t.Errorf("standard output has a line that is not JSON-RPC: %.200q", lines.Text())
			continue
		}
		r.incoming <- message
	}
	if err := lines.Err(); err != nil {
		r.t.Errorf("read the server's output: %v", err)
	}
}

// receive waits for one more message, and reports false at the end of the output.
func (r *Raw) receive() bool {
	r.t.Helper()
	select {
	case message, ok := <-r.incoming:
		if ok {
			r.unread = append(r.unread, message)
		}
		return ok
	case <-time.After(time.Minute):
		r.t.Fatalf("the server hangs; unread: %.2000s", fmt.Sprint(r.unread))
		return false
	}
}

// Line sends text as it is, and a line break.
func (r *Raw) Line(text string) {
	r.t.Helper()
	_, err := io.WriteString(r.server, text+"\n")
	Must(r.t, err)
}

// Send sends a JSON-RPC message.
func (r *Raw) Send(message Args) {
	r.t.Helper()
	encoded, err := json.Marshal(message.With("jsonrpc", "2.0"))
	Must(r.t, err)
	r.Line(string(encoded))
}

// Request sends a request and returns its id, without waiting for the reply.
func (r *Raw) Request(method string, params Args) (id string) {
	r.t.Helper()
	r.lastID++
	id = fmt.Sprint("request-", r.lastID)
	if params = params.With(); r.Modern {
		params["_meta"] = r.meta
	}
	r.Send(Args{"id": id, "method": method, "params": params})
	return id
}

// Start is [Raw.Request] for a tool. more are further parameters, as name and value in turn.
func (r *Raw) Start(tool string, args any, more ...any) (id string) {
	r.t.Helper()
	return r.Request("tools/call", Args{"name": tool, "arguments": args}.With(more...))
}

// Next returns the oldest unread message that is wanted, and waits for one if need be.
func (r *Raw) Next(wanted func(JSON) bool) JSON {
	r.t.Helper()
	for {
		if i := slices.IndexFunc(r.unread, wanted); i >= 0 {
			message := r.unread[i]
			r.unread = slices.Delete(r.unread, i, i+1)
			return message
		}
		if !r.receive() {
			r.t.Fatalf("the server's output ended; unread: %.2000s", fmt.Sprint(r.unread))
		}
	}
}

// Reply returns the whole reply under an id, which is as [JSON.Get] gives it.
func (r *Raw) Reply(id string) JSON {
	r.t.Helper()
	return r.Next(func(m JSON) bool { return m["method"] == nil && m.Get("id") == id })
}

// Form returns the server's next request to show a form.
func (r *Raw) Form() JSON {
	r.t.Helper()
	return r.Next(func(m JSON) bool { return m["method"] == "elicitation/create" })
}

// Answer replies to a request of the server's with a result, which is JSON.
func (r *Raw) Answer(request JSON, result string) {
	r.t.Helper()
	r.Send(Args{"id": request["id"], "result": json.RawMessage(result)})
}

// Text returns the object in the text of a tool's reply: its result or its refusal.
func (r *Raw) Text(reply JSON) (object JSON) {
	r.t.Helper()
	if json.Unmarshal([]byte(reply.Get("result.content.0.text")), &object) != nil {
		r.t.Fatalf("the reply is neither a result nor a refusal: %v", reply)
	}
	return object
}

// Outcome waits for a call's refusal with a code, or for its result if code is "".
func (r *Raw) Outcome(id, code string) JSON {
	r.t.Helper()
	object := r.Text(r.Reply(id))
	if want := cmp.Or(code, "<absent>"); object.Get("code") != want {
		r.t.Fatalf("code is %s, want %s: %v", object.Get("code"), want, object)
	}
	return object
}

// Call calls a tool that must succeed.
func (r *Raw) Call(tool string, args any) JSON {
	r.t.Helper()
	return r.Outcome(r.Start(tool, args), "")
}

// Refused calls a tool that must refuse with a code.
func (r *Raw) Refused(code, tool string, args any) JSON {
	r.t.Helper()
	return r.Outcome(r.Start(tool, args), code)
}
