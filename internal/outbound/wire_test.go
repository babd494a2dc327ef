package outbound

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/bookgate/bookgate/providers"
)

// The tests in this file use real sockets, since they are about what net/http does.

// server is a loopback service that counts the requests it has read.
type server struct {
	*httptest.Server
	requests atomic.Int64
}

func unstarted(t *testing.T, handle http.HandlerFunc) *server {
	t.Helper()
	s := new(server)
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		s.requests.Add(1)
		handle(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.Close)
	return s
}

func serve(t *testing.T, handle http.HandlerFunc) (*Client, *server) {
	t.Helper()
	s := unstarted(t, handle)
	s.Start()
	return newClient(t, Config{BaseURL: s.URL}), s
}

func silent(http.ResponseWriter, *http.Request) {}

// raw answers with exactly these bytes, and closes the connection.
func raw(reply string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, reply)
			conn.Close()
		}
	}
}

func reset(w http.ResponseWriter, _ *http.Request) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	}
}

func endless(w http.ResponseWriter, _ *http.Request) {
	chunk := make([]byte, 64<<10)
	for {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}

func zipped(size int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = z.Write(make([]byte, size))
		z.Close()
	}
}

func TestABrokenReplyIsRetriedForAReadAndUnknownForAWrite(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		handle http.HandlerFunc
		tries  int64
	}{
		"reset after reading":  {reset, 4},
		"closed after reading": {raw(""), 4},
		"truncated":            {raw("HTTP/1.1 201 Created\r\nContent-Length: 99\r\n\r\n" + secret), 4},
		"truncated chunks":     {raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n"), 4},
		"not HTTP":             {raw(secret + "\r\n\r\n"), 4},
		"garbled header":       {raw("HTTP/1.1 200 OK\r\nSet-Cookie " + secret + "\r\n\r\n"), 4},
		"not gzip":             {raw("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + secret + secret), 4},
		"another protocol":     {raw("HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n"), 4},
		"endless":              {endless, 1},
		"gzip bomb":            {zipped(maxBody + 1), 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, s := serve(t, tc.handle)
			maybeApplied(t, errOf(c.Write(t.Context(), request(http.MethodPost))))
			equal(t, "writes", s.requests.Swap(0), 1)

			refused(t, errOf(c.Read(t.Context(), request(http.MethodPost))), providers.ProviderUnavailable)
			equal(t, "reads", s.requests.Load(), tc.tries)
		})
	}
}

func TestAReplyAtTheCapIsUnpacked(t *testing.T) {
	t.Parallel()
	c, _ := serve(t, zipped(maxBody))
	reply, err := c.Read(t.Context(), Request{Path: "/", Header: http.Header{"accept-encoding": {"br"}}})
	must(t, err)
	equal(t, "size", len(reply.Body), maxBody)
}

// net/http repeats each of these if it is sent on a reused connection that breaks.
func TestAWriteIsNotReplayedOnAStaleConnection(t *testing.T) {
	t.Parallel()
	for name, write := range map[string]Request{
		"GET":         {Method: http.MethodGet},
		"keyed POST":  {Method: http.MethodPost, Header: http.Header{"Idempotency-Key": {"k"}}},
		"keyed body":  {Method: http.MethodPost, Header: http.Header{"Idempotency-Key": {"k"}}, Body: []byte("{}")},
		"keyed erase": {Method: http.MethodDelete, Header: http.Header{"X-Idempotency-Key": {"k"}, "Connection": {"keep-alive"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, s := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/book" {
					raw("")(w, r)
				}
			})
			must(t, errOf(c.Read(t.Context(), Request{Path: "/warm"})))
			must(t, errOf(c.Write(t.Context(), Request{Path: "/warm"})))
			s.requests.Store(0)

			write.Path = "/book"
			maybeApplied(t, errOf(c.Write(t.Context(), write)))
			equal(t, "writes", s.requests.Load(), 1)
		})
	}
}

func TestReadsShareHTTP2AndEachWriteHasItsOwnHTTP1Connection(t *testing.T) {
	t.Parallel()
	s := unstarted(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Proto", r.Proto)
		w.Header().Set("Peer", r.RemoteAddr)
	})
	s.EnableHTTP2 = true
	s.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	s.StartTLS()
	// The real transports, taught only to trust the test's certificate.
	c := newClient(t, Config{BaseURL: s.URL})
	for _, transport := range []http.RoundTripper{c.reads, c.writes} {
		transport.(*http.Transport).TLSClientConfig.RootCAs = s.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	}

	for proto, tc := range map[string]struct {
		call        func(context.Context, Request) (Response, error)
		connections int
	}{"HTTP/2.0": {c.Read, 1}, "HTTP/1.1": {c.Write, 2}} {
		peers := map[string]bool{}
		for range 2 {
			reply, err := tc.call(t.Context(), request(http.MethodPost))
			must(t, err)
			equal(t, "protocol", reply.Header.Get("Proto"), proto)
			peers[reply.Header.Get("Peer")] = true
		}
		equal(t, proto+" connections", len(peers), tc.connections)
	}
}

func TestNoRedirectIsFollowed(t *testing.T) {
	t.Parallel()
	_, elsewhere := serve(t, silent)
	for _, code := range []int{301, 302, 303, 307, 308} {
		c, s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+"/?"+secret, code)
		})
		reply, err := c.Write(t.Context(), request(http.MethodPost))
		must(t, err)
		equal(t, "status", reply.Status, code)
		refused(t, errOf(c.Read(t.Context(), request(http.MethodGet))), providers.ProviderUnavailable, "redirect")
		equal(t, "requests", s.requests.Load(), 2)
	}
	equal(t, "requests elsewhere", elsewhere.requests.Load(), 0)
}

func TestAWriteGivenUpWhileItHangsMayHaveApplied(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	maybeApplied(t, errOf(c.Write(ctx, request(http.MethodPost))))
	equal(t, "writes", s.requests.Load(), 1)
}

// Not parallel, so that no other test's server takes the closed port.
func TestAWriteToAClosedPortIsNotSent(t *testing.T) {
	c, s := serve(t, silent)
	s.Close()
	notSent(t, errOf(c.Write(t.Context(), request(http.MethodPost))), providers.ProviderUnavailable, "dial tcp")
}

func TestAWriteThatGetsNoConnectionIsNotSent(t *testing.T) {
	t.Parallel()
	check := func(ctx context.Context, t *testing.T, transport http.RoundTripper, cause string) {
		t.Helper()
		s := unstarted(t, silent)
		s.StartTLS()
		c := newClient(t, Config{BaseURL: s.URL, Transport: transport})
		notSent(t, errOf(c.Write(ctx, request(http.MethodPost))), providers.ProviderUnavailable, cause)
		equal(t, "writes", s.requests.Load(), 0)
	}

	t.Run("untrusted certificate", func(t *testing.T) { check(t.Context(), t, nil, "certificate") })
	t.Run("no such host", func(t *testing.T) {
		check(t.Context(), t, &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host"}}
		}}, "no such host")
	})
	t.Run("call already over", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		check(ctx, t, nil, "canceled")
	})
	t.Run("call ends during the dial", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		check(ctx, t, &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			cancel()
			<-t.Context().Done()
			return nil, net.ErrClosed
		}}, "canceled")
	})
	t.Run("proxy refuses the tunnel", func(t *testing.T) {
		_, proxy := serve(t, raw("HTTP/1.1 403 "+secret+"\r\n\r\n"))
		address, err := url.Parse(proxy.URL)
		must(t, err)
		check(t.Context(), t, &http.Transport{Proxy: http.ProxyURL(address)}, "proxy")
		equal(t, "tunnels asked for", proxy.requests.Load(), 1)
	})
}
