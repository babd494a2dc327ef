package outbound

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bookgate/bookgate/providers"
)

func TestWhatAReadRetries(t *testing.T) {
	for name, tc := range map[string]struct {
		steps  []step
		tries  int64
		status int
		code   providers.Code
	}{
		"success":          {steps: []step{status(200)}, tries: 1, status: 200},
		"not found":        {steps: []step{status(404)}, tries: 1, status: 404},
		"expired sign-in":  {steps: []step{status(419)}, tries: 1, status: 419},
		"403 page":         {steps: []step{answer(403, "<html>")}, tries: 1, status: 403},
		"passing trouble":  {steps: []step{status(502), drop, status(408), status(200)}, tries: 4, status: 200},
		"passing throttle": {steps: []step{status(429), status(200)}, tries: 2, status: 200},
		"one hang":         {steps: []step{hang, status(200)}, tries: 2, status: 200},
		"lasting 500":      {steps: []step{status(500)}, tries: 4, code: providers.ProviderUnavailable},
		"lasting 408":      {steps: []step{status(408)}, tries: 4, code: providers.ProviderUnavailable},
		"lasting drop":     {steps: []step{drop}, tries: 4, code: providers.ProviderUnavailable},
		"lasting hang":     {steps: []step{hang}, tries: 3, code: providers.ProviderUnavailable},
		"lasting throttle": {steps: []step{status(429)}, tries: 4, code: providers.RateLimited},
		"challenge page":   {steps: []step{answer(200, "<html>"+secret)}, tries: 1, code: providers.ProviderUnavailable},
	} {
		inBubble(t, name, func(t *testing.T) {
			c, f := scripted(t, 0, tc.steps...)
			reply, err := c.Read(t.Context(), request(http.MethodPost))
			equal(t, "tries", f.calls.Load(), tc.tries)
			equal(t, "status", reply.Status, tc.status)
			if tc.code == "" {
				must(t, err)
			} else {
				refused(t, err, tc.code)
			}
		})
	}
}

func TestRetriesBackOffWithJitterAndRepeatTheBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		firstWaits := map[time.Duration]bool{}
		for range 20 {
			var times []time.Time
			c, _ := scripted(t, 0, func(r *http.Request) (*http.Response, error) {
				body, _ := io.ReadAll(r.Body)
				equal(t, "body", string(body), secret)
				times = append(times, time.Now())
				return status(500)(r)
			})
			refused(t, errOf(c.Read(t.Context(), request(http.MethodPost))), providers.ProviderUnavailable, "HTTP 500")
			for i := range maxRetries {
				if wait, middle := times[i+1].Sub(times[i]), firstBackoff<<i; (wait - middle).Abs() > middle*jitterPercent/100 {
					t.Errorf("retry %d came after %v, want about %v", i+1, wait, middle)
				}
			}
			firstWaits[times[1].Sub(times[0])] = true
		}
		equal(t, "the waits vary", len(firstWaits) > 1, true)
	})
}

func TestAShortRetryAfterIsWaitedOut(t *testing.T) {
	// A bubble's clock starts at midnight on 1 January 2000.
	for name, first := range map[string]step{
		"seconds": retryAfter(429, "7"),
		"date":    retryAfter(503, "Sat, 01 Jan 2000 00:00:07 GMT"),
	} {
		inBubble(t, name, func(t *testing.T) {
			c, _ := scripted(t, 0, first, status(200))
			start := time.Now()
			must(t, errOf(c.Read(t.Context(), request(http.MethodGet))))
			equal(t, "wait", time.Since(start), 7*time.Second)
		})
	}
}

func TestALongRetryAfterPausesThatAccount(t *testing.T) {
	for name, tc := range map[string]struct {
		first step
		pause time.Duration
		words string
	}{
		"throttled": {retryAfter(429, "90"), 90 * time.Second, "90 seconds"},
		"outage":    {retryAfter(503, "121"), 121 * time.Second, "3 minutes"},
		"a year":    {retryAfter(429, "31536000"), maxPause, "15 minutes"},
	} {
		inBubble(t, name, func(t *testing.T) {
			c, f := scripted(t, 0, tc.first, status(200))
			r, start := request(http.MethodGet), time.Now()
			refused(t, errOf(c.Read(t.Context(), r)), providers.RateLimited, tc.words)
			equal(t, "wait", time.Since(start), 0)

			time.Sleep(tc.pause - time.Second)
			refused(t, errOf(c.Read(t.Context(), r)), providers.RateLimited, "1 second.")
			notSent(t, errOf(c.Write(t.Context(), r)), providers.RateLimited)
			equal(t, "tries", f.calls.Load(), 1)
			must(t, errOf(c.Read(t.Context(), Request{Account: "another", Path: "/"})))

			time.Sleep(time.Second)
			must(t, errOf(c.Read(t.Context(), r)))
		})
	}
}

func TestTheLastTrysRetryAfterIsKeptToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := scripted(t, 0, retryAfter(429, "2"))
		for range 2 {
			refused(t, errOf(c.Read(t.Context(), request(http.MethodGet))), providers.RateLimited, "2 seconds")
		}
		equal(t, "tries", f.calls.Load(), 4)
	})
}

func TestAReadEndsInTime(t *testing.T) {
	for name, tc := range map[string]struct {
		step          step
		allowed, took time.Duration
		code          providers.Code
	}{
		"its own limit":         {hang, time.Hour, readLimit, providers.ProviderUnavailable},
		"the caller's limit":    {hang, time.Second, time.Second, providers.ProviderUnavailable},
		"no time at all":        {status(200), 0, 0, providers.ProviderUnavailable},
		"no time to back off":   {status(500), time.Millisecond, 0, providers.ProviderUnavailable},
		"no time to be patient": {retryAfter(429, "3"), time.Second, 0, providers.RateLimited},
	} {
		inBubble(t, name, func(t *testing.T) {
			c, _ := scripted(t, 0, tc.step)
			ctx, cancel := context.WithTimeout(t.Context(), tc.allowed)
			defer cancel()
			start := time.Now()
			refused(t, errOf(c.Read(ctx, request(http.MethodGet))), tc.code)
			equal(t, "time taken", time.Since(start), tc.took)
		})
	}
}

func TestCancellingEndsTheWaitBetweenTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := scripted(t, 0, retryAfter(503, "10"))
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		refused(t, errOf(c.Read(ctx, request(http.MethodGet))), providers.ProviderUnavailable, "canceled")
		equal(t, "time taken", time.Since(start), time.Second)
		equal(t, "tries", f.calls.Load(), 1)
	})
}
