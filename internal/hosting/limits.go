package hosting

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/bookgate/bookgate/internal/tools"
	"github.com/bookgate/bookgate/policy"
)

const (
	// maxConnections leaves room beside the requests that can run at once, for those that wait and for spare connections.
	maxConnections = 2048

	maxOAuthBody = 16 << 10
	maxHeaders   = 32 << 10
	maxPageBody  = 64 << 10 // a passkey's attestation is the largest thing that a page sends

	headerTimeout = 10 * time.Second
	bodyTimeout   = 10 * time.Second
	// idleTimeout outlasts that of the usual proxies, so that it is they who close a spare connection.
	idleTimeout = 2 * time.Minute
	// databaseTimeout bounds the check of a credential, and of readiness.
	databaseTimeout = 5 * time.Second

	// Over either number a request to /mcp waits its turn, with its body unread.
	runningPerUser, runningInAll = 64, 512
	turnTimeout                  = 10 * time.Second

	// Over either number a body for any other path waits briefly, unread. An honest one arrives at once.
	readingPerNetwork, readingInAll = 32, 256
	readingPatience                 = time.Second

	sweepEvery = time.Minute
)

// chatterPerMinute leaves room for a client that shakes hands and lists the tools before every call.
func chatterPerMinute(l policy.Limits) int {
	if l.CallsPerMinute == 0 {
		return 0
	}
	return max(600, 4*l.CallsPerMinute)
}

// longestRequest adds up every wait of a request, so that only a client that stops reading is cut off.
func (s *Server) longestRequest() time.Duration {
	const toWrite = 10 * time.Second
	return databaseTimeout + turnTimeout + bodyTimeout + s.tools.LongestCall() + toWrite
}

// readBody returns a body of at most limit bytes. If ok is false it has refused the request.
func readBody(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, ok bool) {
	if r.Body == http.NoBody {
		return nil, true
	}
	var err error
	if r.ContentLength <= limit {
		// net/http lifts the deadline at the body's end, so it does not cut short a slow answer.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout)) // the server's own limit stands otherwise
		body, err = io.ReadAll(io.LimitReader(r.Body, limit+1))
	}
	switch {
	case r.ContentLength > limit, int64(len(body)) > limit:
		refuse(w, r, http.StatusRequestEntityTooLarge, fmt.Sprintf("The body is over the limit of %d KiB, and nothing was done.", limit>>10))
	case errors.Is(err, os.ErrDeadlineExceeded):
		refuse(w, r, http.StatusRequestTimeout, "The body took too long to arrive, and nothing was done.")
	case err != nil:
		refuse(w, r, http.StatusBadRequest, "The body was cut short, and nothing was done.")
	default:
		return body, true
	}
	return nil, false
}

// readSiteBody is readBody for a sender who may be anyone, so it also bounds how many are read at once.
func (s *Server) readSiteBody(w http.ResponseWriter, r *http.Request, route route) (body []byte, ok bool) {
	if r.Body == http.NoBody {
		return nil, true
	}
	release, ok := s.reading.Take(r.Context(), networkOf(r, s.gate.Settings.HTTP.TrustedProxies).String(), readingPatience)
	if !ok {
		refuseCrowd(w, r)
		return nil, false
	}
	defer release()
	if route == routePages {
		return readBody(w, r, maxPageBody)
	}
	return readBody(w, r, maxOAuthBody)
}

func refuseCrowd(w http.ResponseWriter, r *http.Request) {
	refuseForNow(w, r, http.StatusTooManyRequests, time.Second, "Too many requests are under way at once, and this one did nothing. Repeat it shortly.")
}

// refuse answers in the form that the route's clients read.
func refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	if r.ContentLength != 0 {
		// To keep the connection, net/http would wait for the rest of the body before it answers.
		w.Header().Set("Connection", "close")
	}
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path == mcpPath || belowMCP(r.URL.Path) {
		tools.WriteError(w, status, message)
		return
	}
	http.Error(w, message, status)
}

// refuseForNow is refuse for a request that may succeed after a wait.
func refuseForNow(w http.ResponseWriter, r *http.Request, status int, wait time.Duration, message string) {
	w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	refuse(w, r, status, message)
}
