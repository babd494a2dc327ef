package oauth

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/bookgate/bookgate/providers"
)

const (
	registeredPrefix = "bgc_"
	noAuthentication = "none"

	maxRedirectURIs = 10
	// maxClientID keeps an authorization URL within what proxies and the way through sign-in carry.
	maxClientID = 2000
)

// registration is the answer of RFC 7591, which lets a server replace what a
// client asked for. Every client is public and has the same two grants.
type registration struct {
	client
	ID            string   `json:"client_id"`
	IssuedAt      int64    `json:"client_id_issued_at"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

// register stores nothing: the id is the registration itself, signed. So a
// flood fills no table and crowds nobody out, and no client ever expires.
func (s *Server) register(r *http.Request) (any, error) {
	body, err := readBody(r)
	if err != nil {
		return nil, err
	}
	var c client
	if json.Unmarshal(body, &c) != nil {
		return nil, fail(invalidClientMetadata, "The body must be a JSON object, with a list of redirect_uris and a client_name.")
	}
	if len(c.RedirectURIs) == 0 || len(c.RedirectURIs) > maxRedirectURIs {
		return nil, fail(invalidRedirectURI, "There must be from 1 to 10 redirect_uris.")
	}
	for _, uri := range c.RedirectURIs {
		if _, err := parseRedirect(uri); err != nil {
			return nil, fail(invalidRedirectURI, "A redirect URI "+err.Error()+".")
		}
	}
	c.Name = cmp.Or(providers.CleanName(c.Name), "Unnamed app")

	// One field a line; neither a clean name nor a URI has a line break. The first tells two installations apart.
	id := s.clientIDs.sign(strings.Join(append([]string{rand.Text()[:16], c.Name}, c.RedirectURIs...), "\n"))
	if len(id) > maxClientID {
		return nil, fail(invalidClientMetadata, "The name and the redirect URIs are too long together.")
	}
	return registration{
		client: c, ID: id, IssuedAt: s.now().Unix(), AuthMethod: noAuthentication,
		GrantTypes: []string{codeGrant, refreshGrant}, ResponseTypes: []string{codeResponse},
	}, nil
}

// registered reads an id that register gave.
func (s *Server) registered(id string) (client, bool) {
	content, ok := s.clientIDs.open(id)
	if !ok {
		return client{}, false
	}
	fields := strings.Split(content, "\n")
	return client{Name: fields[1], RedirectURIs: fields[2:]}, true
}
