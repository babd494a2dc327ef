package oauth_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/bookgate/bookgate/internal/accounts"
	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/oauth"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/policy"
)

const (
	issuer   = "https://book.example.com"
	resource = issuer + "/mcp"
	callback = "https://app.example.com/callback"
	verifier = "a-verifier-that-is-long-enough-for-rfc-7636"
	state    = "a state & more"

	readScopes = "venues:read availability:read bookings:read"
)

// hosts stands in for every host that serves metadata documents.
type hosts struct {
	serve   http.HandlerFunc
	fetches atomic.Int64
}

func (h *hosts) RoundTrip(r *http.Request) (*http.Response, error) {
	h.fetches.Add(1)
	w := httptest.NewRecorder()
	h.serve(w, r)
	return w.Result(), r.Context().Err()
}

// fixture is a server whose cap is edit, with one user and one registered client.
type fixture struct {
	*gt.Gate
	*oauth.Server
	t      *testing.T
	mux    *http.ServeMux
	hosts  *hosts
	user   accounts.User
	client string
}

func setup(t *testing.T) fixture {
	t.Helper()
	f := fixture{t: t, hosts: &hosts{serve: http.NotFound}}.on(gt.Open(t, gt.Solo), issuer)
	var err error
	f.user, err = f.Accounts.AddUser(t.Context(), accounts.CLI, accounts.User{Name: "ada"})
	gt.Must(t, err)
	f.client = f.register(callback)
	return f
}

// on returns the fixture with a new server, on a gateway and at a public URL.
func (f fixture) on(g *gt.Gate, publicURL string) fixture {
	f.t.Helper()
	g.Accounts.Cap = policy.Edit
	server, err := oauth.New(oauth.Config{Gateway: g.Gateway, PublicURL: publicURL, Transport: f.hosts})
	gt.Must(f.t, err)
	f.Gate, f.Server, f.mux = g, server, http.NewServeMux()
	server.Mount(f.mux)
	return f
}

func (f fixture) replica() fixture { return f.on(f.Twin(nil), issuer) }

type reply struct {
	gt.JSON
	status int
	header http.Header
}

func (f fixture) do(r *http.Request) reply {
	w := httptest.NewRecorder()
	f.mux.ServeHTTP(w, r)
	got := reply{status: w.Code, header: w.Header()}
	if w.Code != http.StatusNoContent {
		if err := json.Unmarshal(w.Body.Bytes(), &got.JSON); err != nil || w.Header().Get("Cache-Control") != "no-store" {
			f.t.Errorf("%s answered %d with %v and %s, want JSON that is not to be stored", r.URL.Path, w.Code, w.Header(), w.Body)
		}
	}
	return got
}

func (f fixture) get(address string) reply {
	return f.do(httptest.NewRequest(http.MethodGet, address, nil))
}

func request(path, contentType, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	return r
}

func formRequest(path string, form url.Values) *http.Request {
	return request(path, "application/x-www-form-urlencoded;charset=UTF-8", form.Encode())
}

func (f fixture) token(form url.Values) reply { return f.do(formRequest("/oauth/token", form)) }

func (f fixture) tryRegister(metadata gt.Args) reply {
	body, err := json.Marshal(metadata)
	gt.Must(f.t, err)
	return f.do(request("/oauth/register", "application/json", string(body)))
}

func (f fixture) register(redirectURIs ...string) (clientID string) {
	f.t.Helper()
	return f.want(f.tryRegister(gt.Args{"client_name": "Test app", "redirect_uris": redirectURIs}), http.StatusCreated).Get("client_id")
}

func (f fixture) want(r reply, status int) reply {
	f.t.Helper()
	if r.status != status {
		f.t.Fatalf("got status %d with %v, want %d", r.status, r.JSON, status)
	}
	return r
}

func (f fixture) ok(r reply) reply {
	f.t.Helper()
	return f.want(r, http.StatusOK)
}

func (f fixture) fails(r reply, status int, code string) {
	f.t.Helper()
	gt.Equal(f.t, "the error", f.want(r, status).Get("error"), code)
}

func (f fixture) invalidGrant(r reply) {
	f.t.Helper()
	f.fails(r, http.StatusBadRequest, "invalid_grant")
}

// with returns a copy with pairs of names and values set. An empty value removes the name.
func with(params url.Values, pairs ...string) url.Values {
	changed := url.Values{}
	maps.Copy(changed, params)
	for i := 0; i < len(pairs); i += 2 {
		if changed.Set(pairs[i], pairs[i+1]); pairs[i+1] == "" {
			changed.Del(pairs[i])
		}
	}
	return changed
}

// query is a good authorization request, changed as by [with].
func (f fixture) query(pairs ...string) url.Values {
	sum := sha256.Sum256([]byte(verifier))
	return with(with(nil, "response_type", "code", "client_id", f.client, "redirect_uri", callback, "state", state, "resource", resource,
		"code_challenge", base64.RawURLEncoding.EncodeToString(sum[:]), "code_challenge_method", "S256"), pairs...)
}

func (f fixture) authorize(query url.Values) oauth.Request {
	f.t.Helper()
	r, err := f.Authorize(f.t.Context(), query)
	gt.Must(f.t, err)
	return r
}

func (f fixture) refusal(query url.Values) *oauth.Refusal {
	f.t.Helper()
	_, err := f.Authorize(f.t.Context(), query)
	refusal, ok := errors.AsType[*oauth.Refusal](err)
	if !ok || refusal.Message == "" {
		f.t.Fatalf("%v gave %v, want a refusal with a message", query, err)
	}
	return refusal
}

// response returns the parameters of an authorization response, having checked those that each must have.
func (f fixture) response(redirect, to string) url.Values {
	f.t.Helper()
	u, err := url.Parse(redirect)
	gt.Must(f.t, err)
	if !strings.HasPrefix(redirect, to) {
		f.t.Fatalf("the browser is sent to %s, want %s", redirect, to)
	}
	gt.Equal(f.t, "iss", u.Query().Get("iss"), issuer)
	gt.Equal(f.t, "state", u.Query().Get("state"), state)
	return u.Query()
}

// consent approves a request, and returns the form that redeems its code.
func (f fixture) consent(query url.Values, tier policy.Tier, profile bool) url.Values {
	f.t.Helper()
	redirect, err := f.Approve(f.t.Context(), f.authorize(query), f.user.ID, tier, profile)
	gt.Must(f.t, err)
	return with(nil, "grant_type", "authorization_code", "code", f.response(redirect, query.Get("redirect_uri")).Get("code"), "code_verifier", verifier,
		"client_id", query.Get("client_id"), "redirect_uri", query.Get("redirect_uri"), "resource", query.Get("resource"))
}

func (f fixture) code() url.Values {
	f.t.Helper()
	return f.consent(f.query(), policy.Book, false)
}

func (f fixture) connect() reply {
	f.t.Helper()
	return f.ok(f.token(f.code()))
}

func (f fixture) refresh(tokens reply, pairs ...string) reply {
	return f.token(with(with(nil, "grant_type", "refresh_token", "client_id", f.client, "refresh_token", tokens.Get("refresh_token")), pairs...))
}

func (f fixture) caller(tokens reply) policy.Caller {
	f.t.Helper()
	caller, err := f.Authenticate(f.t.Context(), tokens.Get("access_token"))
	gt.Must(f.t, err)
	return caller
}

func (f fixture) refuses(accessToken string) bool {
	_, err := f.Authenticate(f.t.Context(), accessToken)
	return errors.Is(err, accounts.ErrNoAccess)
}

// wantEnded checks that neither of the tokens works.
func (f fixture) wantEnded(tokens reply) {
	f.t.Helper()
	gt.Equal(f.t, "the access token is refused", f.refuses(tokens.Get("access_token")), true)
	f.invalidGrant(f.refresh(tokens))
}

func (f fixture) rows(table string) (n int) {
	f.t.Helper()
	gt.Must(f.t, f.DB.Read(f.t.Context(), func(tx *store.Tx) error { return tx.Get(`SELECT count(*) FROM `+table, nil, &n) }))
	return n
}

// logged returns how many of the log's entries have a text in their detail.
func (f fixture) logged(text string) (n int) {
	for _, e := range f.Entries(store.LogFilter{}) {
		if strings.Contains(e.Detail, text) {
			n++
		}
	}
	return n
}
