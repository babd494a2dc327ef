package outbound

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// writeMany makes n tries, each allowed the time given, whatever comes of them.
func writeMany(t *testing.T, c *Client, n int, allowed time.Duration) {
	t.Helper()
	for range n {
		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		_, _ = c.Write(ctx, request(http.MethodPost))
		cancel()
	}
}

func TestOnlyOutagesOpenTheBreaker(t *testing.T) {
	for name, tc := range map[string]struct {
		step    step
		allowed time.Duration
		opens   bool
	}{
		"5xx":               {status(502), time.Hour, true},
		"dropped":           {drop, time.Hour, true},
		"hang":              {hang, time.Hour, true},
		"challenge page":    {answer(200, "<html>"), time.Hour, true},
		"refusal":           {status(412), time.Hour, false},
		"401":               {status(401), time.Hour, false},
		"419":               {status(419), time.Hour, false},
		"429":               {status(429), time.Hour, false},
		"the caller leaves": {hang, time.Second, false},
	} {
		inBubble(t, name, func(t *testing.T) {
			c, f := scripted(t, 0, tc.step)
			writeMany(t, c, tripAfter+1, tc.allowed)
			equal(t, "the last write was withheld", f.calls.Load() == tripAfter, tc.opens)
		})
	}
}

func TestAnAnswerEndsARunOfOutages(t *testing.T) {
	c, f := scripted(t, 0)
	for range 2 {
		f.play(status(500))
		writeMany(t, c, tripAfter-1, time.Hour)
		f.play(status(404))
		must(t, errOf(c.Read(t.Context(), request(http.MethodGet))))
	}
}

func TestAnOpenBreakerSaysWhenAndProbesOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := scripted(t, 0, status(500))
		r := request(http.MethodPost)
		writeMany(t, c, tripAfter, time.Hour)

		time.Sleep(10 * time.Second)
		refused(t, errOf(c.Read(t.Context(), r)), providers.ProviderUnavailable, "20 seconds")
		notSent(t, errOf(c.Write(t.Context(), r)), providers.ProviderUnavailable, "20 seconds")

		// A probe that fails opens it again.
		time.Sleep(coolOff)
		refused(t, errOf(c.Read(t.Context(), r)), providers.ProviderUnavailable, "HTTP 500")
		refused(t, errOf(c.Read(t.Context(), r)), providers.ProviderUnavailable, "30 seconds")
		equal(t, "tries", f.calls.Load(), tripAfter+1)

		// A probe keeps others out, and if abandoned it leaves its place to the next.
		time.Sleep(coolOff)
		f.play(hang, status(200))
		go writeMany(t, c, 1, time.Second)
		synctest.Wait()
		notSent(t, errOf(c.Write(t.Context(), r)), providers.ProviderUnavailable)
		time.Sleep(2 * time.Second)
		for range 2 {
			must(t, errOf(c.Read(t.Context(), r)))
		}
	})
}
