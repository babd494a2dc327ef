package resysim

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Fault is what goes wrong with a request. Its two halves are independent,
// as they are on a network: any reply can hide a write that took effect.
type Fault struct {
	// Applied lets a write take effect first. It makes no difference to a read's reply.
	Applied bool
	// Reply replaces the true reply. With nil the true one is sent, which for
	// a write that is not Applied claims a success that never happened.
	Reply Reply
}

// FailNext queues a fault for one request to a path, such as "/3/book".
// Queued faults are used in order, ahead of one from [Sim.FailAlways].
func (s *Sim) FailNext(path string, fault Fault) {
	s.t.Helper()
	s.mustServe(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next[path] = append(s.next[path], fault)
}

// FailAlways sets a fault for every request to a path, until [Sim.Heal].
func (s *Sim) FailAlways(path string, fault Fault) {
	s.t.Helper()
	s.mustServe(path)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.always[path] = fault
}

// Heal removes every fault. It leaves the switches alone.
func (s *Sim) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.next)
	clear(s.always)
}

func (s *Sim) takeFault(path string) Fault {
	if queue := s.next[path]; len(queue) > 0 {
		s.next[path] = queue[1:]
		return queue[0]
	}
	if fault, ok := s.always[path]; ok {
		return fault
	}
	return Fault{Applied: true}
}

// Reply is a way to answer badly. The functions below make them.
type Reply func(exchange)

// exchange is a request that has been handled, and its true answer.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	status int
	body   []byte
	done   <-chan struct{}
}

const jsonType = "application/json"

// send ignores a failed write, since tests kill their clients on purpose.
func (x exchange) send(status int, contentType string, body []byte) {
	x.w.Header().Set("Content-Type", contentType)
	x.w.WriteHeader(status)
	_, _ = x.w.Write(body)
}

// Status answers with Resy's usual error body, or in plain text from 500 up.
func Status(status int) Reply {
	return func(x exchange) {
		if status >= http.StatusInternalServerError {
			x.send(status, "text/plain", []byte(http.StatusText(status)))
			return
		}
		x.send(status, jsonType, encode(refuse(status, statusText(status)).body))
	}
}

// Throttled answers 429 with a Retry-After in seconds. Status(429) has no such header.
func Throttled(retryAfter time.Duration) Reply {
	return func(x exchange) {
		x.w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
		Status(http.StatusTooManyRequests)(x)
	}
}

// HTML answers with a challenge page, as Resy's edge does under any status.
func HTML(status int) Reply {
	const page = `<!DOCTYPE html><html><head><title>One moment</title></head><body>Confirm that you are human.</body></html>`
	return func(x exchange) { x.send(status, "text/html; charset=utf-8", []byte(page)) }
}

// Body answers with any text, labelled as JSON.
func Body(status int, text string) Reply {
	return func(x exchange) { x.send(status, jsonType, []byte(text)) }
}

// Empty answers with no body.
func Empty(status int) Reply { return Body(status, "") }

// Redirect sends the client to the same path, where following it repeats the request. It is invented.
func Redirect(status int) Reply {
	return func(x exchange) { http.Redirect(x.w, x.r, x.r.URL.RequestURI(), status) }
}

// Hang says nothing until the client leaves or the test ends.
func Hang() Reply {
	return func(x exchange) {
		select {
		case <-x.r.Context().Done():
		case <-x.done:
		}
		panic(http.ErrAbortHandler) // returning would send an empty 200
	}
}

// Reset drops the connection without a byte of reply.
func Reset() Reply {
	return func(x exchange) {
		conn, _, err := http.NewResponseController(x.w).Hijack()
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		if tcp, ok := conn.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0) // a reset rather than an orderly close
		}
		_ = conn.Close()
	}
}

// Truncated announces the true reply's length, and closes after half of it.
func Truncated() Reply {
	return func(x exchange) {
		x.w.Header().Set("Content-Length", strconv.Itoa(len(x.body)))
		x.send(x.status, jsonType, x.body[:len(x.body)/2])
	}
}

// HalfJSON sends half of the true reply as if that were all, so that only a parser can tell.
func HalfJSON() Reply {
	return func(x exchange) { x.send(x.status, jsonType, x.body[:len(x.body)/2]) }
}

// Endless opens a JSON string and adds to it until the client leaves or the test ends.
func Endless() Reply {
	return func(x exchange) {
		x.send(x.status, jsonType, []byte(`{"padding":"`))
		chunk := strings.Repeat("x", 32<<10)
		for x.r.Context().Err() == nil {
			if _, err := io.WriteString(x.w, chunk); err != nil {
				return
			}
		}
	}
}

// Null sends the true reply with null at each path, such as "cancellation.fee".
// A path passes through lists: "results.venues.slots.payment" is every slot's.
func Null(paths ...string) Reply {
	return rewrite(paths, func(parent object, key string) { parent[key] = nil })
}

// Renamed sends the true reply with another name for the field at a path, which is as for [Null].
func Renamed(path, name string) Reply {
	return rewrite([]string{path}, func(parent object, key string) {
		parent[name] = parent[key]
		delete(parent, key)
	})
}

func rewrite(paths []string, edit func(parent object, key string)) Reply {
	return func(x exchange) {
		var tree any
		decoder := json.NewDecoder(bytes.NewReader(x.body))
		decoder.UseNumber() // keeps numbers as they were written
		if err := decoder.Decode(&tree); err != nil {
			panic(err) // the simulator encoded it
		}
		for _, path := range paths {
			visit(tree, path, edit)
		}
		x.send(x.status, jsonType, encode(tree))
	}
}

func visit(node any, path string, edit func(parent object, key string)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			visit(item, path, edit)
		}
	case object:
		key, rest, deeper := strings.Cut(path, ".")
		if child, ok := node[key]; ok && deeper {
			visit(child, rest, edit)
		} else if ok {
			edit(node, key)
		}
	}
}
