package oauth_test

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/bookgate/bookgate/internal/accounts"
	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/oauth"
	"github.com/bookgate/bookgate/policy"
)

func TestNoRedirectBeforeTheURIIsValidated(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.client = f.register(callback, "http://localhost/cb", "http://127.0.0.1:8080/cb")
	twice := f.query()
	twice.Add("redirect_uri", "https://other.example.com/")
	queries := []url.Values{
		twice, f.query("client_id", ""), f.query("client_id", "nobody"), f.query("client_id", f.client+"A"),
		f.query("client_id", setup(t).client), f.query("state", strings.Repeat("s", 5000)),
	}
	for _, uri := range []string{
		"", callback + "/", callback + "/../x", callback + "?x=1", callback + "#x", strings.ToUpper(callback),
		"https://app.example.com:8443/callback", "http://app.example.com/callback", "https://app.example.com.other.example/callback",
		"https://app.example.com@other.example/callback", `https://other.example\@app.example.com/callback`,
		"http://localhost:1/other", "https://localhost/cb", "http://localhost.other.example/cb", "http://localhost:1@other.example/cb", "http://[::1]/cb",
	} {
		queries = append(queries, f.query("redirect_uri", uri))
	}
	for _, query := range queries {
		// A second fault, which would otherwise be reported by a redirect.
		gt.Equal(t, "the redirect for "+query.Encode(), f.refusal(with(query, "response_type", "token")).Redirect, "")
	}
}

func TestWhatThePageIsToldOfARedirect(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for _, c := range []struct {
		listed, asked, host, origin string
		loopback                    bool
	}{
		{callback + "?a=b%20c", callback + "?a=b%20c", "app.example.com", "https://app.example.com", false},
		{callback, "", "app.example.com", "https://app.example.com", false},
		{"http://localhost/cb", "http://localhost:4000/cb", "localhost:4000", "http://localhost:4000", true},
		{"http://127.0.0.1:1/cb", "http://127.0.0.1:2/cb", "127.0.0.1:2", "http://127.0.0.1:2", true},
		{"http://[::1]/cb", "http://[::1]:2/cb", "[::1]:2", "http:", true},
		{"editor://claude.ai/cb", "editor://claude.ai/cb", "editor://claude.ai", "editor:", true},
		{"com.example.app:/cb", "com.example.app:/cb", "com.example.app://", "com.example.app:", true},
	} {
		query := f.query("client_id", f.register(c.listed), "redirect_uri", c.asked)
		r := f.authorize(query)
		gt.Equal(t, "the host", r.RedirectHost, c.host)
		gt.Equal(t, "the origin", r.RedirectOrigin, c.origin)
		gt.Equal(t, "loopback for "+c.listed, r.Loopback, c.loopback)
		f.ok(f.token(f.consent(query, policy.Read, false)))
	}
}

func TestOtherFaultsGoBackToTheClient(t *testing.T) {
	t.Parallel()
	f := setup(t)
	twice := f.query()
	twice.Add("code_challenge", twice.Get("code_challenge"))
	for code, queries := range map[string][]url.Values{
		"unsupported_response_type": {f.query("response_type", "token")},
		"invalid_request": {
			twice, f.query("response_type", ""), f.query("code_challenge", ""), f.query("code_challenge", "short"),
			f.query("code_challenge_method", ""), f.query("code_challenge_method", "plain"),
		},
	} {
		for _, query := range queries {
			gt.Equal(t, "the error for "+query.Encode(), f.response(f.refusal(query).Redirect, callback).Get("error"), code)
		}
	}
	gt.Equal(t, "the error for a no", f.response(f.Deny(f.authorize(f.query())), callback).Get("error"), "access_denied")
	gt.Equal(t, "codes stored", f.rows("oauth_codes"), 0)
}

func TestTheResourceIsCheckedAtBothEndpoints(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for _, spelling := range []string{"", resource, resource + "/", issuer, issuer + "/", "HTTPS://Book.Example.com:443/mcp"} {
		tokens := f.ok(f.token(f.consent(f.query("resource", spelling), policy.Read, false)))
		gt.Equal(t, "the user for "+spelling, f.caller(f.ok(f.refresh(tokens, "resource", spelling))).User, f.user.ID)
	}
	code, tokens := f.code(), f.connect()
	for _, other := range []string{
		"https://other.example.com/mcp", "http://book.example.com/mcp", issuer + ":8443/mcp", issuer + "/MCP", resource + "/x", resource + "#x", resource + "?x", "mcp",
	} {
		gt.Equal(t, "the error for "+other, f.response(f.refusal(f.query("resource", other)).Redirect, callback).Get("error"), "invalid_target")
		f.fails(f.token(with(code, "resource", other)), http.StatusBadRequest, "invalid_target")
		f.fails(f.refresh(tokens, "resource", other), http.StatusBadRequest, "invalid_target")
	}
}

func TestThePersonPicksTheTierUpToTheirLimit(t *testing.T) {
	t.Parallel()
	f := setup(t)
	setCeiling := func(tier policy.Tier) {
		_, err := f.Accounts.SetUser(t.Context(), accounts.CLI, "ada", func(u *accounts.User) { u.Ceiling = tier })
		gt.Must(t, err)
	}
	tokens := f.ok(f.token(f.consent(f.query("scope", "bookings:delete made:up"), policy.Full, true)))
	gt.Equal(t, "the scope", tokens.Get("scope"), readScopes+" bookings:write bookings:manage profile:read profile:write offline_access")
	gt.Equal(t, "the profile", f.caller(tokens).Profile, true)
	f.Accounts.Cap = policy.Full
	gt.Equal(t, "the tier after the cap has risen", f.caller(tokens).Tier, policy.Edit)

	setCeiling(policy.Read)
	gt.Equal(t, "the scope under a ceiling", f.ok(f.refresh(tokens)).Get("scope"), readScopes+" profile:read profile:write offline_access")
	capped := f.connect()
	setCeiling("")
	gt.Equal(t, "the tier after the ceiling has gone", f.caller(capped).Tier, policy.Read)
	gt.Equal(t, "the profile, unticked", f.caller(capped).Profile, false)
}

func TestApproveRefusesWhatItCannotGrant(t *testing.T) {
	t.Parallel()
	f := setup(t)
	good := f.authorize(f.query())
	if _, err := f.Approve(t.Context(), good, f.user.ID, "owner", false); err == nil {
		t.Error("a made-up tier was approved")
	}
	if _, err := f.Approve(t.Context(), oauth.Request{ClientID: f.client}, f.user.ID, policy.Read, false); err == nil {
		t.Error("a request that was never validated was approved")
	}
	gt.Must(t, f.Accounts.Disable(t.Context(), accounts.CLI, "ada"))
	if _, err := f.Approve(t.Context(), good, f.user.ID, policy.Read, false); !errors.Is(err, accounts.ErrNoAccess) {
		t.Errorf("a disabled user's consent gave %v", err)
	}
	gt.Equal(t, "codes stored", f.rows("oauth_codes"), 0)
}
