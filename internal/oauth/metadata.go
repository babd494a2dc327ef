package oauth

import (
	"fmt"
	"net/http"
	"strings"
)

// Challenge returns the WWW-Authenticate value of a 401 from the resource.
// invalidToken says that the request had a token, and that it was refused.
func (s *Server) Challenge(invalidToken bool) string {
	challenge := fmt.Sprintf(`Bearer resource_metadata="%s", scope="%s"`,
		s.issuer+resourceMetadataPath+resourcePath, strings.Join(s.offeredScopes(), " "))
	if invalidToken {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

// resourceMetadata is the document of RFC 9728.
func (s *Server) resourceMetadata(*http.Request) (any, error) {
	return map[string]any{
		"resource":                 s.resource,
		"resource_name":            "bookgate",
		"authorization_servers":    []string{s.issuer},
		"scopes_supported":         s.offeredScopes(),
		"bearer_methods_supported": []string{"header"},
	}, nil
}

// serverMetadata is the document of RFC 8414.
func (s *Server) serverMetadata(*http.Request) (any, error) {
	return map[string]any{
		"issuer":                 s.issuer,
		"authorization_endpoint": s.issuer + authorizePath,
		"token_endpoint":         s.issuer + tokenPath,
		"registration_endpoint":  s.issuer + registerPath,
		"revocation_endpoint":    s.issuer + revokePath,

		"scopes_supported":                 append(s.offeredScopes(), offlineAccess),
		"response_types_supported":         []string{codeResponse},
		"response_modes_supported":         []string{"query"},
		"grant_types_supported":            []string{codeGrant, refreshGrant},
		"code_challenge_methods_supported": []string{challengeMethod},

		// Claude uses its metadata document only if it finds both of the first
		// two. Any further method would make ChatGPT sign its requests.
		"client_id_metadata_document_supported":          len(s.documents.hosts) > 0,
		"token_endpoint_auth_methods_supported":          []string{noAuthentication},
		"revocation_endpoint_auth_methods_supported":     []string{noAuthentication},
		"authorization_response_iss_parameter_supported": true,
	}, nil
}
