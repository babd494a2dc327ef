package tools

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	// With a full queue the library's reader runs a call itself, and can then
	// never read the answer to that call's form. These are its largest sizes.
	workers   = 100
	queueSize = 10_000
)

// stdioSession guards the library's stdio session, of which a process has one.
// A second server would take over the first one's client and its forms.
var stdioSession sync.Mutex

// ServeStdio answers messages until in ends or ctx does. Only one call can run
// in a process at a time.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	if !stdioSession.TryLock() {
		return errors.New("this process is already serving on stdio")
	}
	defer stdioSession.Unlock()

	stdio := server.NewStdioServer(s.mcp)
	server.WithWorkerPoolSize(workers)(stdio)
	server.WithQueueSize(queueSize)(stdio)
	stdio.SetErrorLogger(stdlog.New(s.gate.Log, "", 0))

	lines := &lineWriter{w: out}
	err := stdio.Listen(ctx, &boundedLines{in: bufio.NewReaderSize(in, 64<<10), out: lines}, lines)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// lineWriter keeps the library's messages and ours whole: each is one Write.
type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lineWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

// boundedLines passes on messages of at most MaxMessage bytes, and answers a
// longer one itself without ever holding it. The library has no limit.
type boundedLines struct {
	in      *bufio.Reader
	out     io.Writer
	pending []byte
	err     error
}

func (b *boundedLines) Read(p []byte) (int, error) {
	for len(b.pending) == 0 {
		if b.err != nil {
			return 0, b.err
		}
		b.pending, b.err = b.next()
	}
	n := copy(p, b.pending)
	b.pending = b.pending[n:]
	return n, nil
}

// next returns one line, or nothing if the line was blank or too long.
func (b *boundedLines) next() (line []byte, err error) {
	var oversized *outline
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = b.in.ReadSlice('\n')
		if line = append(line, part...); oversized == nil && len(line) > MaxMessage {
			oversized = &outline{}
		}
		if oversized != nil {
			oversized.add(line)
			line = line[:0]
		}
	}
	if oversized != nil {
		return nil, cmp.Or(b.refuse(oversized.id()), err)
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil, err
	}
	return line, err
}

func (b *boundedLines) refuse(id mcp.RequestId) error {
	reply, err := json.Marshal(mcp.NewJSONRPCError(id, mcp.INVALID_REQUEST,
		fmt.Sprintf("The message is over the limit of %d MiB, and nothing was done. Send it again with shorter arguments.", MaxMessage>>20), nil))
	if err == nil {
		_, err = b.out.Write(append(reply, '\n'))
	}
	return err
}

// outline keeps only the top level of a JSON object as it streams by, without
// spacing and long strings, which is enough to find its id wherever that stands.
// Without the id the client would wait for an answer until its time ran out.
type outline struct {
	kept              []byte
	depth             int
	inString, escaped bool
	text              []byte // the string being read, as far as it is short
}

func (o *outline) add(part []byte) {
	for _, c := range part {
		switch {
		case o.inString:
			o.addToString(c)
		case c == '"':
			o.inString, o.text = true, o.text[:0]
		case c == '{' || c == '[':
			o.keep(c)
			o.depth++
		case c == '}' || c == ']':
			o.depth--
			o.keep(c)
		case c > ' ':
			o.keep(c)
		}
	}
}

func (o *outline) addToString(c byte) {
	const longString = 1024
	if c != '"' || o.escaped {
		o.escaped = c == '\\' && !o.escaped
		if len(o.text) < longString {
			o.text = append(o.text, c)
		}
		return
	}
	o.inString = false
	o.keep('"')
	if len(o.text) < longString {
		o.keep(o.text...)
	}
	o.keep('"')
}

func (o *outline) keep(b ...byte) {
	if o.depth <= 1 && len(o.kept) < MaxMessage {
		o.kept = append(o.kept, b...)
	}
}

func (o *outline) id() mcp.RequestId {
	var message struct {
		ID     mcp.RequestId `json:"id"`
		Method string        `json:"method"`
	}
	// An id without a method is that of a request of ours, which needs no answer under it.
	if json.Unmarshal(o.kept, &message) != nil || message.Method == "" {
		return mcp.RequestId{}
	}
	return message.ID
}
