package oauth

import (
	"net/url"
	"strings"

	"github.com/bookgate/bookgate/policy"
)

// offlineAccess stands for a refresh token, which every client gets. Some expect
// one only if they could ask, and ChatGPT warns of any scope that is not granted back.
const offlineAccess = "offline_access"

// scopesOf spells out a person's choice for a client.
func scopesOf(tier policy.Tier, profile bool) (scopes []string) {
	for _, scope := range []policy.Scope{
		policy.VenuesRead, policy.AvailabilityRead, policy.BookingsRead, policy.BookingsWrite, policy.BookingsManage, policy.BookingsDelete,
	} {
		if tier.Has(scope) {
			scopes = append(scopes, string(scope))
		}
	}
	if profile {
		scopes = append(scopes, "profile:read", "profile:write")
	}
	return scopes
}

// offeredScopes is all that a person could choose. Clients ask for what is
// offered, so no choice gives one a tier that it did not ask for.
func (s *Server) offeredScopes() []string { return scopesOf(s.accounts.Cap, true) }

// checkResource refuses a request for tokens to anything but this server. Some
// clients send no resource, and others send the URL as a person typed it.
func (s *Server) checkResource(params url.Values) *failure {
	for _, resource := range params["resource"] {
		if resource != "" && !s.isResource(resource) {
			return fail(invalidTarget, "The only resource here is "+s.resource+".")
		}
	}
	return nil
}

func (s *Server) isResource(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.User != nil || strings.ContainsAny(text, "?#") {
		return false
	}
	usualPort := map[string]string{"https": ":443", "http": ":80"}[u.Scheme]
	origin := u.Scheme + "://" + strings.TrimSuffix(u.Host, usualPort)
	path := strings.TrimSuffix(u.EscapedPath(), "/")
	return strings.EqualFold(origin, s.issuer) && (path == "" || path == resourcePath)
}
