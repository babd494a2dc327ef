package outbound

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bookgate/bookgate/providers"
)

func TestAWriteReturnsAnyWholeReply(t *testing.T) {
	for _, code := range []int{200, 201, 307, 402, 408, 419, 429, 500, 503} {
		c, f := scripted(t, 0, answer(code, "<html>"))
		reply, err := c.Write(t.Context(), request(http.MethodPost))
		must(t, err)
		equal(t, "status", reply.Status, code)
		equal(t, "body", string(reply.Body), "<html>")
		equal(t, "tries", f.calls.Load(), 1)
	}
}

func TestAWriteThatHangsEndsInTimeAndMayHaveApplied(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := scripted(t, 0, hang)
		start := time.Now()
		maybeApplied(t, errOf(c.Write(t.Context(), request(http.MethodPost))))
		equal(t, "time taken", time.Since(start), writeLimit)
		equal(t, "tries", f.calls.Load(), 1)
	})
}

func TestAThrottledWritePausesButAFailedOneLeavesTheReadBackFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := scripted(t, 0, retryAfter(503, "60"), status(200), retryAfter(429, "60"))
		r := request(http.MethodPost)
		must(t, errOf(c.Write(t.Context(), r)))
		must(t, errOf(c.Read(t.Context(), r)))

		must(t, errOf(c.Write(t.Context(), r)))
		notSent(t, errOf(c.Write(t.Context(), r)), providers.RateLimited, "60 seconds")
	})
}
