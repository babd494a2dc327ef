package resysim

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	friday   = "2027-03-12"
	formType = "application/x-www-form-urlencoded"
	visa     = `{"id":4400001}`
)

// client is the least that can talk to a simulator, with a clock of its own.
type client struct {
	*Sim
	t       *testing.T
	header  http.Header
	elapsed atomic.Int64
}

func newClient(t *testing.T) *client {
	t.Helper()
	return newClientReportingTo(t, t)
}

func newClientReportingTo(t *testing.T, report testing.TB) *client {
	t.Helper()
	c := &client{t: t, header: http.Header{}}
	c.Sim = Start(report, func() time.Time {
		return time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
	})
	c.header.Set("Authorization", `ResyAPI api_key="`+APIKey+`"`)
	c.header.Set("X-Resy-Auth-Token", c.Token())
	return c
}

func (c *client) advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// reply has status 0 if none came.
type reply struct {
	status int
	body   string
	err    error
}

// get returns the value at a path such as "slots.0.date", and "<nil>" if there is none.
func (r reply) get(path string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(r.body))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return "<not JSON>"
	}
	for key := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		parent, _ := value.(object)
		value = parent[key]
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		}
	}
	return fmt.Sprint(value)
}

const mostRead = 1 << 20

func (c *client) do(method, path, contentType, body string) reply {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return reply{err: err}
	}
	request.Header, request.Close = c.header.Clone(), true
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	read, err := io.ReadAll(io.LimitReader(response.Body, mostRead))
	return reply{response.StatusCode, string(read), err}
}

func (c *client) get(path string) reply { return c.do(http.MethodGet, path, "", "") }

func (c *client) post(path string, body object) reply {
	return c.do(http.MethodPost, path, jsonType, string(encode(body)))
}

// form posts names and values in turn.
func (c *client) form(path string, pairs ...string) reply {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return c.do(http.MethodPost, path, formType, values.Encode())
}

// slot returns a field of the nth slot that is open for two on [friday].
func (c *client) slot(venue, n int, field string) string {
	found := c.get(fmt.Sprintf("/4/find?venue_id=%d&day=%s&party_size=2&lat=0&long=0", venue, friday))
	return found.get(fmt.Sprintf("results.venues.0.slots.%d.%s", n, field))
}

func (c *client) terms(venue, n, commit int) reply {
	return c.post("/3/details", object{"commit": commit, "day": friday, "party_size": 2, "config_id": c.slot(venue, n, "config.token")})
}

func (c *client) bookToken(venue, n int) string { return c.terms(venue, n, 1).get("book_token.value") }

func (c *client) reserve(token string) reply {
	return c.form("/3/book", "book_token", token, "struct_payment_method", visa)
}

func (c *client) upcoming(query string) reply {
	return c.get("/3/user/reservations?type=upcoming" + query)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
