package outbound

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/rs/zerolog"

	"github.com/bookgate/bookgate/providers"
)

// secret is in every part of a test's request that must stay out of errors and logs.
const secret = "s3cret"

func request(method string) Request {
	return Request{
		Account: "account-" + secret, Method: method, Path: "/3/book",
		Query: url.Values{"token": {secret}}, Header: http.Header{"Authorization": {secret}},
		ContentType: "text/plain", Body: []byte(secret),
	}
}

// newClient fails the test at its end if the client has logged the secret.
func newClient(t *testing.T, cfg Config) *Client {
	t.Helper()
	var log bytes.Buffer
	cfg.Name, cfg.Log = "Resy", zerolog.New(zerolog.SyncWriter(&log))
	c, err := New(cfg)
	must(t, err)
	t.Cleanup(func() {
		if strings.Contains(log.String(), secret) {
			t.Errorf("the log holds the secret:\n%s", &log)
		}
	})
	return c
}

// step is how a fake service meets one request.
type step func(*http.Request) (*http.Response, error)

func answer(status int, body string, header ...string) step {
	return func(*http.Request) (*http.Response, error) {
		resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
		for i := 0; i < len(header); i += 2 {
			resp.Header.Set(header[i], header[i+1])
		}
		return resp, nil
	}
}

func status(code int) step { return answer(code, "{}") }

func retryAfter(code int, value string) step { return answer(code, "{}", "Retry-After", value) }

func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func drop(r *http.Request) (*http.Response, error) {
	return nil, &url.Error{Op: r.Method, URL: r.URL.String(), Err: io.ErrUnexpectedEOF}
}

// fake is a transport that follows a script, and then repeats its last step.
type fake struct {
	calls atomic.Int64

	mu    sync.Mutex
	steps []step
}

func (f *fake) play(steps ...step) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.steps = steps
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	f.calls.Add(1)
	f.mu.Lock()
	next := f.steps[0]
	if len(f.steps) > 1 {
		f.steps = f.steps[1:]
	}
	f.mu.Unlock()
	return next(r)
}

// scripted returns a client of a fake service, whose web pages are unhealthy.
func scripted(t *testing.T, perMinute int, steps ...step) (*Client, *fake) {
	t.Helper()
	f := &fake{steps: steps}
	return newClient(t, Config{
		BaseURL: "https://resy.test", PerMinute: perMinute, Transport: f,
		Healthy: func(r Response) bool { return !r.IsHTML() },
	}), f
}

// inBubble runs a subtest on fake time.
func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v (cause: %v)", err, errors.Unwrap(err))
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// errOf drops the reply of a call.
func errOf(_ Response, err error) error { return err }

// refused checks a refusal's code and words, and what every refusal promises.
func refused(t *testing.T, err error, code providers.Code, words ...string) {
	t.Helper()
	if got := providers.CodeOf(err); got != code {
		t.Fatalf("got code %q (%v), want %q", got, err, code)
	}
	refusal := providers.AsError(err)
	if !strings.Contains(refusal.Message, "Resy") || refusal.Next == "" {
		t.Errorf("%q lacks the service's name or a next step", refusal)
	}
	text := fmt.Sprintf("%v %+v", err, refusal.Cause)
	if strings.Contains(text, secret) {
		t.Errorf("%q holds the secret", text)
	}
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q lacks %q", text, word)
		}
	}
}

func notSent(t *testing.T, err error, code providers.Code, words ...string) {
	t.Helper()
	refused(t, err, code, words...)
	equal(t, "marked as not sent", errors.Is(err, providers.ErrNotSent), true)
}

func maybeApplied(t *testing.T, err error) {
	t.Helper()
	refused(t, err, providers.OutcomeUnknown)
	equal(t, "marked", errors.Is(err, providers.ErrNotSent) || errors.Is(err, providers.ErrRejected), false)
}
