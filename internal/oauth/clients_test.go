package oauth_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/policy"
)

// These scenarios play what each product is documented to do. None of the products is run.

const (
	claudeCallback = "https://claude.ai/api/mcp/auth_callback"
	loopbacks      = `"redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"], "token_endpoint_auth_method": "none"`
)

// discover follows a 401 to the server's metadata, and returns the scope that a client then asks for.
func (f fixture) discover() (scope string) {
	f.t.Helper()
	challenge := regexp.MustCompile(`^Bearer resource_metadata="([^"]+)", scope="([^"]+)"$`).FindStringSubmatch(f.Challenge(false))
	if challenge == nil {
		f.t.Fatalf("the challenge is %s", f.Challenge(false))
	}
	protected := f.ok(f.get(challenge[1]))
	gt.Equal(f.t, "the resource", protected.Get("resource"), resource)
	gt.Equal(f.t, "the resource lists offline_access", strings.Contains(protected.Get("scopes_supported"), "offline_access"), false)

	server := f.ok(f.get(protected.Get("authorization_servers.0") + "/.well-known/oauth-authorization-server"))
	for path, want := range map[string]string{
		"issuer":                                         protected.Get("authorization_servers.0"),
		"authorization_endpoint":                         issuer + "/oauth/authorize",
		"token_endpoint":                                 issuer + "/oauth/token",
		"registration_endpoint":                          issuer + "/oauth/register",
		"revocation_endpoint":                            issuer + "/oauth/revoke",
		"code_challenge_methods_supported.0":             "S256",
		"client_id_metadata_document_supported":          "true",
		"authorization_response_iss_parameter_supported": "true",
	} {
		gt.Equal(f.t, path, server.Get(path), want)
	}
	gt.Equal(f.t, "the ways to authenticate", fmt.Sprint(server.JSON["token_endpoint_auth_methods_supported"]), "[none]")
	return challenge[2] + " offline_access"
}

func TestKnownClientsConnect(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		id, document string  // of a client that has a document
		registers    gt.Args // of one that has none
		redirect     string
		loopback     bool
	}{
		"claude.ai": {
			id: "https://claude.ai/oauth/mcp-oauth-client-metadata", redirect: claudeCallback,
			document: `"redirect_uris": ["` + claudeCallback + `"], "token_endpoint_auth_method": "none"`,
		},
		"claude.ai, registering": {
			registers: gt.Args{"token_endpoint_auth_method": "client_secret_post", "scope": "claudeai"}, redirect: claudeCallback,
		},
		"Claude Code": {
			id: "https://claude.ai/oauth/claude-code-client-metadata", document: loopbacks, redirect: "http://localhost:53117/callback", loopback: true,
		},
		"ChatGPT": {
			id: "https://chatgpt.com/oauth/client.json", redirect: "https://chatgpt.com/connector_platform_oauth_redirect",
			document: `"redirect_uris": ["https://chatgpt.com/connector_platform_oauth_redirect"], "jwks_uri": "https://chatgpt.com/oauth/jwks.json",
				"token_endpoint_auth_method": "private_key_jwt", "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"]`,
		},
		"ChatGPT, registering": {registers: gt.Args{"token_endpoint_auth_method": "none"}, redirect: "https://chatgpt.com/connector/oauth/x1"},
		"Codex": {
			id: "https://chatgpt.com/oauth/codex/client.json", document: loopbacks, redirect: "http://127.0.0.1:1455/callback", loopback: true,
		},
		"Codex, registering": {registers: gt.Args{"application_type": "native"}, redirect: "http://127.0.0.1:40123/callback/x1", loopback: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setup(t)
			asked := f.discover()
			if f.client = c.id; c.id != "" {
				f.publish(fmt.Sprintf(`{"client_id": %q, "client_name": %q, %s}`, c.id, name, c.document))
			} else {
				registered := f.want(f.tryRegister(c.registers.With("client_name", name, "redirect_uris", []string{c.redirect})), http.StatusCreated)
				gt.Equal(t, "the method given", registered.Get("token_endpoint_auth_method"), "none")
				f.client = registered.Get("client_id")
				f.Advance(400 * 24 * time.Hour) // ChatGPT never registers again
				f.Sweep(t.Context())
			}

			query := f.query("client_id", f.client, "redirect_uri", c.redirect, "scope", asked)
			shown := f.authorize(query)
			gt.Equal(t, "the name shown", shown.ClientName, name)
			gt.Equal(t, "the host shown", shown.RedirectHost, strings.Split(c.redirect, "/")[2])
			gt.Equal(t, "verified", shown.Verified, c.id != "")
			gt.Equal(t, "loopback", shown.Loopback, c.loopback)

			first := f.ok(f.token(f.consent(query, policy.Read, false)))
			gt.Equal(t, "the scope", first.Get("scope"), readScopes+" offline_access")
			gt.Equal(t, "the type and lifetime", first.Get("token_type")+" "+first.Get("expires_in"), "Bearer 3600")
			gt.Equal(t, "the scope of the most that can be given", f.ok(f.token(f.consent(query, policy.Edit, true))).Get("scope"), asked)

			// Claude refreshes five minutes early, with the scope that it asked for, while another back end has the old token.
			f.hosts.serve = http.NotFound
			f.Advance(55 * time.Minute)
			second := f.ok(f.refresh(first, "scope", asked, "resource", resource))
			gt.Equal(t, "the scope after a refresh", second.Get("scope"), readScopes+" offline_access")
			caller := f.caller(second)
			gt.Equal(t, "the old token's caller", f.caller(first), caller)
			gt.Equal(t, "the user", caller.User, f.user.ID)
			gt.Equal(t, "the tier", caller.Tier, policy.Read)
			gt.Equal(t, "the log names the client by its document", caller.Client == c.id, c.id != "")

			_, err := f.Accounts.Revoke(t.Context(), "page", caller.Grant, "by the test")
			gt.Must(t, err)
			f.wantEnded(second)
			f.Verify()
		})
	}
}
