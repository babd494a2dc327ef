package oauth

import (
	"context"
	"errors"
	"net/http"
	"net/url"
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

// exchangeTimeout lets a client that waits ten seconds hear that it should try again.
const exchangeTimeout = 8 * time.Second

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
		return inTime(r.Context(), s.redeem, client, form)
	case refreshGrant:
		return inTime(r.Context(), s.refresh, client, form)
	case "":
		return nil, fail(invalidRequest, "grant_type is required.")
	}
	return nil, fail(unsupportedGrantType, "The grant types are authorization_code and refresh_token.")
}

// inTime stops waiting for an exchange after [exchangeTimeout]. A context alone
// would not do, since the store does not interrupt its wait for the database's lock.
func inTime(ctx context.Context, exchange func(context.Context, string, url.Values) (tokens, error), client string, form url.Values) (tokens, error) {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	var issued tokens
	done := make(chan error, 1)
	go func() {
		var err error
		issued, err = exchange(ctx, client, form)
		done <- err
	}()
	select {
	case err := <-done:
		return issued, err
	case <-ctx.Done():
		return tokens{}, ctx.Err()
	}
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
		if issued, err = exchange(tx); err != nil {
			return err
		}
		return ctx.Err() // nothing is spent for a client that no longer waits
	})
	return issued, s.endIfReused(ctx, err)
}

// endIfReused revokes the grant if err is a [reuse], and returns the error for the client.
func (s *Server) endIfReused(ctx context.Context, err error) error {
	if r, reused := errors.AsType[*reuse](err); reused {
		// Should this fail, the client is told to try again, and the reuse is found again.
		if err = s.end(ctx, r.grant, r.client, r.why); err == nil {
			err = r.answer
		}
	}
	return err
}

func (s *Server) tokensFor(u accounts.User, g accounts.Grant, refresh refreshToken) (tokens, error) {
	tier := policy.Lowest(g.Tier, s.accounts.Limit(u))
	scope := strings.Join(append(scopesOf(tier, g.Profile), offlineAccess), " ")
	access, err := s.signAccess(g, scope)
	return tokens{Access: access, Type: "Bearer", ExpiresIn: int(accessLifetime / time.Second), Refresh: s.signRefresh(refresh), Scope: scope}, err
}
