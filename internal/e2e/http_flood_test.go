package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestHTTPChallengesEvenAfterAFlood(t *testing.T) {
	t.Parallel()
	_, server, _ := hosted(t, "BOOKGATE_HTTP_REQUESTS_PER_MINUTE=1")
	p := peerOf(t, server)
	foreign := p.with("Origin", "https://other.example")
	foreign.ping().is("a foreign page's call", http.StatusForbidden)
	foreign.ping().is("its second", http.StatusTooManyRequests)
	for range 3 {
		gt.Contains(t, p.ping().is("no token", http.StatusUnauthorized).header.Get("WWW-Authenticate"), "resource_metadata=")
		gt.Contains(t, p.as(gt.Key{Secret: "expired"}).ping().is("a bad token", http.StatusUnauthorized).header.Get("WWW-Authenticate"), "invalid_token")
	}
}

func TestHTTPReadsOnlySoManyBodiesAtOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ networks, each, elsewhere int }{
		"from a network": {1, 32, http.StatusBadRequest},
		"in all":         {8, 32, http.StatusTooManyRequests},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, server, key := hosted(t, "BOOKGATE_HTTP_TRUSTED_PROXIES=1")
			for i := range c.networks * c.each {
				// The server says to continue once it has begun to read.
				headers := fmt.Sprintf("X-Forwarded-For: 192.0.2.%d\r\nExpect: 100-continue\r\nContent-Length: 100", i%c.networks)
				gt.Equal(t, "a body within the limit", stalled(t, server, "/oauth/token", headers, "")(), http.StatusContinue)
			}
			p := peerOf(t, server).with("X-Forwarded-For", "192.0.2.0")
			gt.Equal(t, "Retry-After", p.do(http.MethodPost, "/oauth/token", "{}").is("one more", http.StatusTooManyRequests).header.Get("Retry-After"), "1")
			p.with("X-Forwarded-For", "198.51.100.1").do(http.MethodPost, "/oauth/token", "{}").is("another network's", c.elsewhere)
			p.get("/signin").is("a request with no body", http.StatusOK)
			p.as(key).ping().is("a valid caller", http.StatusOK)
		})
	}
}

func TestHTTPTakesOnlySmallOAuthBodies(t *testing.T) {
	t.Parallel()
	_, server, _ := hosted(t)
	for _, path := range []string{"/oauth/register", "/oauth/token", "/oauth/revoke"} {
		peerOf(t, server).do(http.MethodPost, path, strings.Repeat(" ", 16<<10)).is("16 KiB to "+path, http.StatusBadRequest)
		gt.Equal(t, "a byte more to "+path, stalled(t, server, path, "Content-Length: 16385", "")(), http.StatusRequestEntityTooLarge)
	}
}

func TestHTTPNamesTheEndpointToAClientThatAddsASlash(t *testing.T) {
	t.Parallel()
	_, server, _ := hosted(t)
	refusal := peerOf(t, server).do(http.MethodPost, "/mcp/", "{}").is("a final slash", http.StatusNotFound)
	gt.Contains(t, refusal.message().Get("error.message"), server.PublicURL+"/mcp,")
}
