package hosting

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"testing"
	"time"
)

func TestAFullListenerClosesOnlyIdleConnectionsAndStillStops(t *testing.T) {
	t.Parallel()
	want := func(what string, got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Fatalf("%s: got %v, want %v", what, got, want)
		}
	}
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	want("listening", err, nil)
	listener := capConnections(inner, 2)
	server := &http.Server{Handler: http.NotFoundHandler(), ConnState: listener.track, ReadHeaderTimeout: time.Minute}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()

	const start, end = "HEAD / HTTP/1.1\r\nHost: localhost\r\n", "\r\n"
	send := func(conn net.Conn, text string) net.Conn {
		_, err := io.WriteString(conn, text)
		want("sending", err, nil)
		return conn
	}
	open := func(text string) net.Conn {
		conn, err := net.Dial("tcp", inner.Addr().String())
		want("connecting", err, nil)
		t.Cleanup(func() { conn.Close() })
		return send(conn, text)
	}
	answer := func(conn net.Conn, patience time.Duration) error {
		want("setting a deadline", conn.SetReadDeadline(time.Now().Add(patience)), nil)
		_, err := bufio.NewReader(conn).ReadString('\n')
		return err
	}

	first, second, third := open(start), open(start), open(start+end)
	want("one too many", answer(third, 4*evictEvery), os.ErrDeadlineExceeded)
	want("the first", answer(send(first, end), time.Minute), nil)
	want("the third, once the first is idle", answer(third, time.Minute), nil)
	want("the first afterwards", answer(first, time.Minute), io.EOF)

	open(start)
	want("the third afterwards", answer(third, time.Minute), io.EOF)
	want("one too many again", answer(open(start+end), 4*evictEvery), os.ErrDeadlineExceeded)
	want("the second, which was never idle", answer(second, evictEvery), os.ErrDeadlineExceeded)
	want("closing", server.Close(), nil)
	want("serving", <-stopped, http.ErrServerClosed)
}
