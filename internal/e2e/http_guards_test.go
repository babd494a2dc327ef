package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestHTTPRefusesABadCredentialAndLogsNothing(t *testing.T) {
	t.Parallel()
	f, server, key := hosted(t)
	expiring := f.AddKey("ada", "read", "--expires", "1h")
	p := peerOf(t, server)
	p.as(expiring).ping().is("a key that is still good", http.StatusOK)
	f.Advance(time.Hour)
	entries := len(f.Lines("audit", "list"))

	for authorization, invalid := range map[string]bool{
		"": false, "Bearer": false, "Basic " + key.Secret: false,
		"Bearer " + expiring.Secret: true, "Bearer " + key.Secret + "x": true, "Bearer " + key.ID: true, "Bearer a.b.c": true,
	} {
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete, http.MethodHead, http.MethodOptions} {
			challenge := p.with("Authorization", authorization).do(method, "/mcp?access_token="+key.Secret, messageText(t, toolCall("create_booking", nil))).
				is(method+" with "+authorization, http.StatusUnauthorized).header.Get("WWW-Authenticate")
			gt.Contains(t, challenge, "Bearer ", `resource_metadata="`+server.PublicURL+"/.well-known/oauth-protected-resource", "scope=")
			gt.Equal(t, "invalid_token for "+authorization, strings.Contains(challenge, "invalid_token"), invalid)
		}
	}
	gt.Equal(t, "entries", len(f.Lines("audit", "list")), entries)
	p.with("Authorization", "bearer "+key.Secret).ping().is("the scheme in lower case", http.StatusOK)
	gt.Equal(t, "Allow", p.as(key).get("/mcp").is("a stream to listen on", http.StatusMethodNotAllowed).header.Get("Allow"), "POST")
}

func TestHTTPIs503WhileTheDatabaseFails(t *testing.T) {
	t.Parallel()
	f, server, key := hosted(t)
	p := peerOf(t, server).as(key)
	alterDatabase(t, f, `ALTER TABLE grants RENAME TO away`)
	refusal := p.ping().is("a good key", http.StatusServiceUnavailable)
	gt.Equal(t, "the challenge", refusal.header.Get("WWW-Authenticate"), "")
	gt.Contains(t, refusal.message().Get("error.message"), "database")
	p.get("/healthz").is("health", http.StatusOK)
	alterDatabase(t, f, `ALTER TABLE away RENAME TO grants`)
	p.ping().is("the same key afterwards", http.StatusOK)
}

func TestHTTPChecksHostAndOrigin(t *testing.T) {
	t.Parallel()
	const public, allowed = "https://book.example.com", "https://app.example.com"
	_, server, key := hosted(t, "BOOKGATE_HTTP_ALLOWED_ORIGINS="+allowed, "--public-url", public)
	p := peerOf(t, server).as(key)

	for host, status := range map[string]int{
		"book.example.com": 200, "Book.Example.com:443": 200, "localhost:8080": 200, "[::1]:8080": 200,
		"other.example": 403, "book.example.com.other.example": 403, "localhost.other.example": 403,
	} {
		behind := p.with("Host", host).with("X-Forwarded-Host", "book.example.com")
		gt.Contains(t, behind.ping().is("/mcp under "+host, status).header.Get("Strict-Transport-Security"), "max-age=")
		behind.get("/.well-known/oauth-authorization-server").is("discovery under "+host, status)
		behind.get("/healthz").is("health under "+host, http.StatusOK)
		behind.get("/readyz").is("readiness under "+host, http.StatusOK)
	}
	for _, origin := range []string{"https://other.example", "null", "http://book.example.com", public + ":8443", server.URL} {
		foreign := p.with("Origin", origin)
		gt.Equal(t, "CORS", foreign.ping().is("a call from "+origin, http.StatusForbidden).header.Get("Access-Control-Allow-Origin"), "")
		foreign.do(http.MethodOptions, "/mcp", "").is("a preflight from "+origin, http.StatusForbidden)
	}
	for _, origin := range []string{public, allowed} {
		gt.Equal(t, "CORS", p.with("Origin", origin).ping().is("a call from "+origin, http.StatusOK).header.Get("Access-Control-Allow-Origin"), origin)
		browser := peerOf(t, server).with("Origin", origin)
		gt.Contains(t, browser.do(http.MethodOptions, "/mcp", "").is("a preflight", http.StatusNoContent).header.Get("Access-Control-Allow-Headers"), "Authorization")
		gt.Contains(t, browser.ping().is("no credential", http.StatusUnauthorized).header.Get("Access-Control-Expose-Headers"), "WWW-Authenticate")
	}
}

func TestHTTPLimitsStrangersByAddressAndNeverValidCallers(t *testing.T) {
	t.Parallel()
	f, server, key := hosted(t, "BOOKGATE_HTTP_REQUESTS_PER_MINUTE=2", "BOOKGATE_HTTP_TRUSTED_PROXIES=1")
	from := func(hops string) peer { return peerOf(t, server).with("X-Forwarded-For", hops) }
	p := from("192.0.2.1")
	for _, path := range []string{"/oauth/register", "/oauth/token", "/signin"} {
		for range 2 {
			gt.Equal(t, path+" is limited early", p.do(http.MethodPost, path, "{}").status == http.StatusTooManyRequests, false)
		}
		gt.Equal(t, "Retry-After", p.do(http.MethodPost, path, "{}").is(path, http.StatusTooManyRequests).header.Get("Retry-After"), "30")
	}
	from("198.51.100.7, 192.0.2.1").get("/signin").is("a made-up first hop", http.StatusTooManyRequests)
	from("192.0.2.2").get("/signin").is("another address", http.StatusOK)
	p.get("/.well-known/oauth-authorization-server").is("discovery", http.StatusOK)
	for range 5 {
		p.as(key).ping().is("a valid caller at that address", http.StatusOK)
		p.get("/readyz").is("a probe", http.StatusOK)
	}
	f.Advance(time.Minute)
	p.get("/signin").is("a minute later", http.StatusOK)
}

func TestHTTPLimitsRequestsThatCallNoTool(t *testing.T) {
	t.Parallel()
	f, server, key := hosted(t, "BOOKGATE_LIMITS_CALLS_PER_MINUTE=1")
	p := peerOf(t, server).as(key)
	for range 600 {
		p.ping().is("a ping", http.StatusOK).text()
	}
	p.ping().is("one more", http.StatusTooManyRequests)
	p.post(toolCall("invented", nil)).is("a call of no tool", http.StatusTooManyRequests)
	p.as(f.AddUser("bo")).ping().is("another user's", http.StatusOK)
	gt.Equal(t, "a tool call", p.post(toolCall("get_status", nil)).outcome().Get("tier"), "full")
	gt.Equal(t, "a second", p.post(toolCall("get_status", nil)).outcome().Get("code"), "rate_limited")
}

// stalled sends a request's head and the start of its body, and no more. Its result waits for the status.
func stalled(t *testing.T, server *gt.Server, path, headers, body string) (status func() int) {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL, "http://"))
	gt.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%s\r\n\r\n%s", path, headers, body)
	gt.Must(t, err)
	return func() int {
		t.Helper()
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		gt.Must(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
}

func TestHTTPRefusesWhatIsTooLargeOrMalformed(t *testing.T) {
	t.Parallel()
	_, server, key := hosted(t)
	p, bearer := peerOf(t, server).as(key), "Authorization: Bearer "+key.Secret+"\r\n"
	padded := func(size int) string {
		ping := messageText(t, gt.Args{"id": 1, "method": "ping"})
		return ping + strings.Repeat(" ", size-len(ping))
	}
	p.do(http.MethodPost, "/mcp", padded(1<<20)).is("1 MiB", http.StatusOK)
	unannounced, err := p.try(http.MethodPost, "/mcp", io.MultiReader(strings.NewReader(padded(1<<20+1))))
	gt.Must(t, err)
	unannounced.is("a byte more, in chunks", http.StatusRequestEntityTooLarge)

	// Each is answered though its body never comes.
	gt.Equal(t, "a gigabyte", stalled(t, server, "/mcp", bearer+"Content-Length: 1000000000", "")(), http.StatusRequestEntityTooLarge)
	gt.Equal(t, "a stranger's", stalled(t, server, "/mcp", "Content-Length: 100", "")(), http.StatusUnauthorized)
	for _, path := range []string{"/oauth/register", "/oauth/token", "/signin"} {
		gt.Equal(t, "65 KiB to "+path, stalled(t, server, path, "Content-Length: 66560", "")(), http.StatusRequestEntityTooLarge)
	}
	p.with("X-Padding", strings.Repeat("x", 40<<10)).get("/healthz").is("40 KiB of headers", http.StatusRequestHeaderFieldsTooLarge)

	for _, body := range []string{"", "{", `[{"jsonrpc":"2.0","id":1,"method":"ping"}]`} {
		p.do(http.MethodPost, "/mcp", body).is("the body "+body, http.StatusBadRequest)
	}
	p.with("Mcp-Protocol-Version", "1999-01-01").ping().is("an unknown revision", http.StatusBadRequest)
	modern, call := p.modern(toolCall("create_booking", nil))
	gt.Equal(t, "code", modern.with("Mcp-Name", "get_status").post(call).is("a header that lies", http.StatusBadRequest).message().Get("error.code"), "-32020")
}

func TestHTTPCutsOffASlowBodyButNotAnOpenForm(t *testing.T) {
	t.Parallel()
	_, server, key := hosted(t)
	p := peerOf(t, server).as(key).inSession()
	stream, form := p.openForm("19:00")
	toMCP := stalled(t, server, "/mcp", "Authorization: Bearer "+key.Secret+"\r\nContent-Length: 100", "{")
	toSite := stalled(t, server, "/oauth/register", "Content-Length: 100", "{")
	gt.Equal(t, "to /mcp", toMCP(), http.StatusRequestTimeout)
	gt.Equal(t, "to a registration", toSite(), http.StatusRequestTimeout)

	p.post(yesTo(form)).is("the answer", http.StatusAccepted)
	gt.Equal(t, "the older call", stream.outcome().Get("state"), "committed")
}
