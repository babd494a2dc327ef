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
	maxMessage = 1 << 20
	// With a full queue the library's reader runs a call itself, and can then
	// never read the answer to that call's form. These are its largest sizes.
	workers   = 100
	queueSize = 10_000
)

// ServeStdio answers messages until in ends or ctx does. The library allows one
// such server in a process.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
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

// boundedLines passes on messages of at most maxMessage bytes, and answers a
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
		if line = append(line, part...); oversized == nil && len(line) > maxMessage {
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
		fmt.Sprintf("The message is over the limit of %d MiB, and nothing was done. Send it again with shorter arguments.", maxMessage>>20), nil))
	if err == nil {
		_, err = b.out.Write(append(reply, '\n'))
	}
	return err
}

// outline keeps only the top level of a JSON object as it streams by, which is
// enough to find its id wherever that stands. Without the id the client would
// wait for an answer until its time ran out.
type outline struct {
	kept              []byte
	depth             int
	inString, escaped bool
}

func (o *outline) add(part []byte) {
	const mostKept = 4096
	for _, c := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.inString, o.escaped = c != '"', c == '\\'
		case c == '"':
			o.inString = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.kept) < mostKept {
			o.kept = append(o.kept, c)
		}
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
