// Package oauth is the OAuth 2.1 authorization server through which a person
// connects an assistant: the code flow with PKCE, for public clients that
// publish a metadata document or register themselves. It has no pages. The
// consent page calls [Server.Authorize], then [Server.Approve] or [Server.Deny].
//
// Invariants:
//   - No browser is sent to a redirect URI that its client did not list.
//   - The person picks the tier. What a client asks for changes nothing.
//   - A grant is made in the transaction that spends its code, and is read on
//     every request, so revoking it ends all of its tokens at once.
//   - A grant has one line of refresh tokens, which never forks.
//   - All state is in the database or signed, so any replica serves any step.
//   - Nothing is stored until a person consents, and then only hashes of secrets.
//   - A storage failure is never reported as a bad credential, which a client would discard.
package oauth

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/rs/zerolog"

	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/internal/quota"
	"github.com/bookgate/bookgate/internal/store"
)

const (
	resourcePath         = "/mcp"
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	authorizePath        = "/oauth/authorize"
	tokenPath            = "/oauth/token"
	registerPath         = "/oauth/register"
	revokePath           = "/oauth/revoke"
)

// Config says what to serve.
type Config struct {
	Gateway *gateway.Gateway
	// PublicURL is an origin. It is the issuer, and the resource is PublicURL+"/mcp".
	PublicURL string
	// Transport is for tests. It replaces the one that fetches metadata
	// documents, which connects only to public addresses.
	Transport http.RoundTripper
}

// Server is safe for concurrent use.
type Server struct {
	issuer, resource string

	db        *store.DB
	accounts  *accounts.Accounts
	documents *documents
	refreshes *quota.Rates[string] // by grant
	now       func() time.Time
	log       zerolog.Logger

	accessKey    []byte
	accessSigner jose.Signer

	clientIDs, codes, refreshTokens seal
}

// New returns a server. It makes no connection.
func New(c Config) (*Server, error) {
	if u, err := url.Parse(c.PublicURL); err != nil || u.Host == "" || c.PublicURL != u.Scheme+"://"+u.Host {
		return nil, fmt.Errorf("the public URL %q is not an origin like https://book.example.com", c.PublicURL)
	}
	g := c.Gateway
	s := &Server{
		issuer: c.PublicURL, resource: c.PublicURL + resourcePath,
		db: g.DB, accounts: g.Accounts, now: g.Now, log: g.Log,
		refreshes:     quota.NewRates[string](refreshesPerMinute),
		accessKey:     mac(g.Keys.OAuth, "access tokens"),
		clientIDs:     newSeal(g.Keys.OAuth, registeredPrefix),
		codes:         newSeal(g.Keys.OAuth, codePrefix),
		refreshTokens: newSeal(g.Keys.OAuth, refreshPrefix),
	}
	var err error
	if s.accessSigner, err = newAccessSigner(s.accessKey); err != nil {
		return nil, err
	}
	if s.documents, err = newDocuments(g.Settings.ClientHosts, c.Transport, g.Now); err != nil {
		return nil, err
	}
	return s, nil
}

// Mount adds every endpoint but /oauth/authorize, which is a page.
func (s *Server) Mount(mux *http.ServeMux) {
	for _, e := range []endpoint{
		{http.MethodGet, resourceMetadataPath, http.StatusOK, s.resourceMetadata},
		{http.MethodGet, resourceMetadataPath + resourcePath, http.StatusOK, s.resourceMetadata},
		{http.MethodGet, serverMetadataPath, http.StatusOK, s.serverMetadata},
		{http.MethodPost, registerPath, http.StatusCreated, s.register},
		{http.MethodPost, tokenPath, http.StatusOK, s.token},
		{http.MethodPost, revokePath, http.StatusOK, s.revoke},
	} {
		// Both methods are claimed, so that the wrong one gets 405 even beside a catch-all page.
		mux.Handle("GET "+e.path, s.handler(e))
		mux.Handle("POST "+e.path, s.handler(e))
		mux.HandleFunc("OPTIONS "+e.path, e.preflight)
	}
}
