package oauth

import (
	"context"
	"net/http"

	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// revoke serves RFC 7009. Either kind of token ends the whole grant. One that
// is not known gets the same answer, since the client's aim is met.
func (s *Server) revoke(r *http.Request) (any, error) {
	form, err := readForm(r)
	if err != nil {
		return nil, err
	}
	client, err := s.presentedClient(r, form)
	if err != nil {
		return nil, err
	}
	if form.Get("token") == "" {
		return nil, fail(invalidRequest, "token is required.")
	}
	var done struct{}
	id, ours := s.grantOf(form.Get("token"))
	if !ours {
		return done, nil
	}
	var g accounts.Grant
	err = s.db.Read(r.Context(), func(tx *store.Tx) (err error) {
		g, err = accounts.GrantIn(tx, id)
		return err
	})
	switch {
	case isNotFound(err):
		return done, nil
	case err != nil:
		return nil, err
	case client != "" && client != g.Client:
		return nil, fail(invalidGrant, "The token was issued to another client.")
	}
	return done, s.end(r.Context(), g.ID, g.Client, "its client gave it up")
}

// grantOf accepts an expired or replaced token too: a client that signs out may hold no other.
func (s *Server) grantOf(token string) (id string, ok bool) {
	if t, ok := s.openRefresh(token); ok {
		return t.grant, true
	}
	claims, ok := s.openAccess(token)
	return claims.Grant, ok
}

// end revokes a grant. It goes on if the client hangs up, which must not be a way to keep one.
func (s *Server) end(ctx context.Context, grant, client, why string) error {
	_, err := s.accounts.Revoke(context.WithoutCancel(ctx), accounts.By(client), grant, why)
	return err
}

func isNotFound(err error) bool { return providers.CodeOf(err) == providers.NotFound }
