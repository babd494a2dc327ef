package oauth

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/policy"
)

// The grant types.
const (
	codeGrant    = "authorization_code"
	refreshGrant = "refresh_token"
)

// tokens is the token endpoint's answer.
type tokens struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

func (s *Server) token(r *http.Request) (any, error) {
	form, err := readForm(r)
	if err != nil {
		return nil, err
	}
	client, err := s.presentedClient(r, form)
	if err != nil {
		return nil, err
	}
	if f := s.checkResource(form); f != nil {
		return nil, f
	}
	switch form.Get("grant_type") {
	case codeGrant:
		return s.redeem(r.Context(), client, form)
	case refreshGrant:
		return s.refresh(r.Context(), client, form)
	case "":
		return nil, fail(invalidRequest, "grant_type is required.")
	}
	return nil, fail(unsupportedGrantType, "The grant types are authorization_code and refresh_token.")
}

// reuse is the error for a spent code or refresh token. Two parties hold it,
// and nothing tells the thief from the client, so the grant must end.
type reuse struct {
	grant, client string
	why           string // for the log
	answer        *failure
}

func (r *reuse) Error() string { return r.why }

// issue runs exchange in a transaction, and revokes the grant if that finds a [reuse].
func (s *Server) issue(ctx context.Context, exchange func(*store.Tx) (tokens, error)) (issued tokens, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
		issued, err = exchange(tx)
		return err
	})
	if r, reused := errors.AsType[*reuse](err); reused {
		// Should this fail, the client is told to try again, and the reuse is found again.
		if err = s.end(ctx, r.grant, r.client, r.why); err == nil {
			err = r.answer
		}
	}
	return issued, err
}

func (s *Server) tokensFor(u accounts.User, g accounts.Grant, refresh refreshToken) (tokens, error) {
	tier := policy.Lowest(g.Tier, s.accounts.Limit(u))
	scope := strings.Join(append(scopesOf(tier, g.Profile), offlineAccess), " ")
	access, err := s.signAccess(g, scope)
	return tokens{Access: access, Type: "Bearer", ExpiresIn: int(accessLifetime / time.Second), Refresh: s.signRefresh(refresh), Scope: scope}, err
}
