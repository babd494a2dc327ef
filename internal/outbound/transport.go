package outbound

import (
	"net"
	"net/http"
	"time"
)

const (
	// connectLimit bounds the dial, and then the TLS handshake.
	connectLimit = 5 * time.Second
	// idleLimit is shorter than most servers' own, so that few reads meet a
	// connection that the other side has dropped.
	idleLimit = 30 * time.Second
	// maxHeaders caps a reply's headers, for which net/http would allow 10 MiB.
	maxHeaders = 256 << 10
)

// transports returns the transports for reads and for writes, made from the
// one given or else from the real one.
func transports(given http.RoundTripper) (reads, writes http.RoundTripper) {
	if given == nil {
		given = &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            (&net.Dialer{Timeout: connectLimit}).DialContext,
			TLSHandshakeTimeout:    connectLimit,
			IdleConnTimeout:        idleLimit,
			MaxIdleConnsPerHost:    8,
			MaxResponseHeaderBytes: maxHeaders,
			ForceAttemptHTTP2:      true,
			// Without pings, every retry would join the same dead connection.
			HTTP2: &http.HTTP2Config{SendPingTimeout: tryLimit, PingTimeout: connectLimit},
		}
	}
	if pooled, ok := given.(*http.Transport); ok {
		return pooled, onceOnly(pooled)
	}
	return given, given
}

// onceOnly returns a copy of t that never sends a request twice.
//
// net/http repeats a request in two cases. Over HTTP/1 it does so when a reused
// connection breaks, if the method or an Idempotency-Key suggests that this is
// harmless. Over HTTP/2 it does so when the server resets a stream or goes
// away, even on a new connection. A new HTTP/1 connection for each request
// rules out both, whatever the request looks like.
func onceOnly(t *http.Transport) *http.Transport {
	t = t.Clone()
	t.DisableKeepAlives = true
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	// The copy inherits the original's offer of HTTP/2.
	t.TLSNextProto = nil
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = []string{"http/1.1"}
	}
	return t
}
