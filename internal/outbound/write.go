package outbound

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// writeLimit is generous, because giving up on a write makes its outcome
// unknown. It leaves time to read back before a claim's 45 seconds are over.
const writeLimit = 25 * time.Second

// Write sends a request at most once. It returns any reply that arrives whole,
// 3xx and 5xx included, for the caller to classify.
//
// Its error wraps [providers.ErrNotSent] only if no byte of the request left.
// Any other has the code outcome_unknown: the write may have been applied.
func (c *Client) Write(ctx context.Context, r Request) (Response, error) {
	req, err := c.prepare(r)
	if err != nil {
		return Response{}, providers.NotSent(c.service.malformed(err))
	}
	if err := ctx.Err(); err != nil {
		return Response{}, providers.NotSent(c.service.unreached(err))
	}

	// The line is drawn at GotConn, which net/http calls before it writes and
	// before RoundTrip returns. The hooks that report writing can run after a
	// cancelled RoundTrip has returned, so their silence would prove nothing.
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	_, traced := c.writes.(*http.Transport)

	switch o := c.try(ctx, c.writes, req, writeLimit, forReadBack); {
	case o.verdict == withheld:
		return Response{}, providers.NotSent(o.err)
	case o.err != nil && traced && !connected.Load():
		return Response{}, providers.NotSent(c.service.unreached(o.err))
	case o.err != nil:
		return Response{}, c.service.unconfirmed(o.err)
	default:
		// Retry-After on a 5xx starts no pause, which would hold up the read-back.
		if o.reply.throttled() {
			c.budgets.pause(r.Account, o.reply.retryAfter(c.now()))
		}
		return o.reply, nil
	}
}
