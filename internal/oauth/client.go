package oauth

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// maxLogName is the most characters by which a grant and the log name a client.
const maxLogName = 100

// client is what is known of a program that asks for access. The fields have their names in RFC 7591.
type client struct {
	Name         string   `json:"client_name"`
	RedirectURIs []string `json:"redirect_uris"`
}

// hasDocument tells the URL of a metadata document from an id that registration gave.
func hasDocument(clientID string) bool { return strings.Contains(clientID, "://") }

// findClient's errors are sentences for the person who is connecting.
func (s *Server) findClient(ctx context.Context, id string) (client, error) {
	if hasDocument(id) {
		return s.documents.client(ctx, id)
	}
	if c, ok := s.registered(id); ok {
		return c, nil
	}
	return client{}, &Refusal{Message: "This server does not know the app that sent you here. Remove the connector in that app, then add it again."}
}

// logName is how grants, codes and the log name a client. No two ids share one.
func logName(clientID string) string {
	sum := digest(clientID)[:22] // 132 bits
	switch {
	case !hasDocument(clientID):
		return "registered:" + sum
	case len(clientID) > maxLogName:
		return clientID[:maxLogName-len(sum)-1] + "#" + sum // no document's URL has a fragment
	}
	return clientID
}

var errUnknownClient = &failure{http.StatusUnauthorized, invalidClient, "The client is not known. Register again."}

// presentedClient returns the log name of the client that a request to the
// token or revocation endpoint names, or "" if it names none. No document is
// fetched, so its host being down does not end connections.
func (s *Server) presentedClient(r *http.Request, form url.Values) (string, error) {
	id := form.Get("client_id")
	if user, _, ok := r.BasicAuth(); ok && id == "" { // some libraries send even a public client's id so
		id, _ = url.QueryUnescape(user)
	}
	if id == "" {
		return "", nil
	}
	if _, ok := s.registered(id); !ok && s.documents.checkURL(id) != nil {
		return "", errUnknownClient
	}
	return logName(id), nil
}
