//go:build integration

package interop

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/browsertest"
	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/policy"
)

// oauthClient is a running oauth.mjs, with the listener to which the browser brings its code.
type oauthClient struct {
	t         *testing.T
	requests  *json.Encoder
	answers   *json.Decoder
	callbacks chan string // the query of each
}

func startOAuthClient(t *testing.T, mcpURL, revision string) *oauthClient {
	t.Helper()
	node(t, "--version") // for its checks of the installation
	c := &oauthClient{t: t, callbacks: make(chan string, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /callback", func(w http.ResponseWriter, r *http.Request) {
		c.callbacks <- r.URL.RawQuery
		_, _ = io.WriteString(w, "You may close this tab.")
	})
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	cmd := exec.CommandContext(ctx, "node", "oauth.mjs", mcpURL, revision, listener.URL+"/callback")
	cmd.Stderr = t.Output()
	stdin, err := cmd.StdinPipe()
	gt.Must(t, err)
	stdout, err := cmd.StdoutPipe()
	gt.Must(t, err)
	gt.Must(t, cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it was killed
	})
	c.requests, c.answers = json.NewEncoder(stdin), json.NewDecoder(stdout)
	return c
}

// step has the client take a step, during which it must make just these exchanges at the token endpoint.
func (c *oauthClient) step(request gt.Args, exchanges string) (answer gt.JSON) {
	c.t.Helper()
	gt.Must(c.t, c.requests.Encode(request))
	gt.Must(c.t, c.answers.Decode(&answer))
	gt.Equal(c.t, "exchanges for tokens", answer.Get("exchanges"), exchanges)
	return answer
}

func (c *oauthClient) call(tool string, args gt.Args, exchanges string) gt.JSON {
	c.t.Helper()
	return c.step(gt.Args{"step": "call", "name": tool, "args": args}, exchanges)
}

// finish hands the client what the browser brought back, and returns the scope that it got.
func (c *oauthClient) finish() (scope string) {
	c.t.Helper()
	if len(c.callbacks) == 0 {
		c.t.Fatal("the browser did not come to the redirect URI")
	}
	return c.step(gt.Args{"step": "finish", "query": <-c.callbacks}, "authorization_code ok").Get("scope")
}

func TestTheOfficialClientSignsInBooksRefreshesAndIsRevoked(t *testing.T) {
	t.Parallel()
	const readScopes = "venues:read availability:read bookings:read"
	connect := gt.Args{"step": "connect"}
	for _, revision := range gt.Revisions {
		t.Run(revision, func(t *testing.T) { // one after another, since each has a browser
			f := gt.NewFolder(t, gt.Solo)
			server := f.ServeHTTP("--access", "book")
			f.Run("users", "add", "ada", "--access", "full")
			browser := browsertest.Start(t)
			browser.AcceptInvitation(f.Lines("users", "invite", "ada")[0].Get("url"))
			browser.SignOut(server.PublicURL) // so that connecting takes the new passkey

			client := startOAuthClient(t, server.PublicURL+"/mcp", revision)
			authorize := client.step(connect, "").Get("authorize")
			browser.Open(authorize)
			browser.Follow("#sign-in")
			gt.Contains(t, browser.Text(), "TypeScript client", "127.0.0.1")
			gt.Equal(t, "a tier above the cap is offered", browser.Has("input[value=edit], input[value=full]"), false)
			browser.Consent(authorize, policy.Book, false)
			gt.Equal(t, "the scope", client.finish(), readScopes+" bookings:write offline_access")

			connected := client.step(connect, "")
			tools := gt.Column(connected.List("tools"), "name")
			gt.Equal(t, "the revision", connected.Get("revision"), revision)
			gt.Contains(t, tools, "preview_create_booking")
			gt.Equal(t, "a tool above the cap is listed", strings.Contains(tools, "cancel_booking"), false)

			// The access token expires between the preview and its commit, which belong to the connection.
			f.Advance(58 * time.Minute)
			preview := client.call("preview_create_booking", gt.Table("solo", "19:00"), "")
			f.Advance(2 * time.Minute)
			booked := client.call("create_booking", preview.Commit(), "refresh_token ok")
			gt.Equal(t, "the booking", booked.Get("booking.status"), "confirmed")
			gt.Equal(t, "the tier", client.call("get_status", gt.Args{}, "").Get("tier"), "book")

			browser.Revoke(server.PublicURL, "TypeScript client")
			authorize = client.call("list_bookings", gt.Args{}, "refresh_token invalid_grant").Get("authorize")
			gt.Contains(t, authorize, server.PublicURL+"/oauth/authorize?")

			// It asks for booking again, and makes do with what the person gives.
			gt.Contains(t, authorize, "bookings%3Awrite")
			browser.Consent(authorize, policy.Read, false)
			gt.Equal(t, "the narrower scope", client.finish(), readScopes+" offline_access")
			client.step(connect, "")
			gt.Equal(t, "the lower tier", client.call("get_status", gt.Args{}, "").Get("tier"), "read")
			gt.Equal(t, "the bookings", gt.Column(client.call("list_bookings", gt.Args{}, "").List("bookings"), "booking_id"), booked.Get("booking.booking_id"))

			for _, prefix := range []string{"bga_", "bgr_", "eyJhbGci"} {
				gt.Equal(t, "the server's log has a secret beginning "+prefix, strings.Contains(server.Log(), prefix), false)
			}
			f.Run("audit", "verify")
		})
	}
}
