package oauth

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/store"
)

const (
	refreshPrefix = "bgr_"
	// refreshGrace is how long a replaced token still works. Two back ends of one
	// assistant may refresh together, and Claude waits 30 seconds for an answer that may be lost.
	refreshGrace = time.Minute
	// idleLifetime is how long a connection lasts without a refresh.
	idleLifetime = 90 * 24 * time.Hour
	// keptGenerations bounds a grant's rows. An older token has no grace.
	keptGenerations = 8
	// refreshesPerMinute is for each grant. A client needs one an hour.
	refreshesPerMinute = 30
)

var errBadRefresh = fail(invalidGrant, "The refresh token is unknown, expired, replaced or revoked. Connect again.")

var errRefreshedTooOften = &failure{http.StatusTooManyRequests, temporarilyUnavailable, "This connection was refreshed too often. Keep the token, and try again shortly."}

// refreshToken is what a refresh token says, under its seal.
//
// A grant's tokens differ only in generation. So a repeat within the grace can
// be handed the same newest token as its rival, though only hashes are stored:
// the line does not fork, and whichever holder later falls behind is noticed.
// And a token of any age is recognised as the grant's without a row of its own.
type refreshToken struct {
	grant      string
	generation int64
	seed       string // random, and stored nowhere
}

const refreshFormat = "%s %d %s"

func (s *Server) signRefresh(t refreshToken) string {
	return s.refreshTokens.sign(fmt.Sprintf(refreshFormat, t.grant, t.generation, t.seed))
}

func (s *Server) openRefresh(text string) (t refreshToken, ok bool) {
	content, ok := s.refreshTokens.open(text)
	if !ok {
		return t, false
	}
	_, err := fmt.Sscanf(content, refreshFormat, &t.grant, &t.generation, &t.seed)
	return t, err == nil
}

// refresh serves the refresh_token grant. client may be empty: a public
// client's id proves nothing, and some leave it out.
func (s *Server) refresh(ctx context.Context, client string, form url.Values) (tokens, error) {
	text := form.Get("refresh_token")
	if text == "" {
		return tokens{}, fail(invalidRequest, "refresh_token is required.")
	}
	presented, ours := s.openRefresh(text)
	if !ours {
		return tokens{}, errBadRefresh
	}
	// Writers take turns, so a token that will be refused must not join their line.
	// Reuse is found before the rate is spent, or a thief could hide it by using the rate up.
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		_, err := s.checkRefresh(tx, client, presented)
		return err
	})
	if err != nil {
		return tokens{}, s.endIfReused(ctx, err)
	}
	if !s.refreshes.Spend(presented.grant, s.now()) {
		return tokens{}, errRefreshedTooOften
	}
	return s.issue(ctx, func(tx *store.Tx) (tokens, error) {
		r, err := s.checkRefresh(tx, client, presented)
		if err == nil && r.isNew {
			err = s.storeRefresh(tx, r.next)
		}
		if err != nil {
			return tokens{}, err
		}
		return s.tokensFor(r.user, r.grant, r.next)
	})
}

// renewal is what a good refresh token earns.
type renewal struct {
	grant accounts.Grant
	user  accounts.User
	next  refreshToken
	isNew bool // next is yet to be stored
}

// checkRefresh writes nothing.
func (s *Server) checkRefresh(tx *store.Tx, client string, presented refreshToken) (r renewal, err error) {
	if r.grant, r.user, err = s.liveGrant(tx, presented.grant); err != nil {
		return r, err
	}
	if client != "" && client != r.grant.Client {
		return r, errBadRefresh
	}
	r.next, r.isNew, err = s.successor(tx, r.grant, presented)
	return r, err
}

func (s *Server) liveGrant(tx *store.Tx, id string) (g accounts.Grant, u accounts.User, err error) {
	if g, err = accounts.GrantIn(tx, id); err == nil {
		u, err = accounts.UserIn(tx, g.User)
	}
	if isNotFound(err) || err == nil && (u.Disabled || !g.LiveAt(s.now())) {
		err = errBadRefresh
	}
	return g, u, err
}

// storedRefresh is a row of oauth_refresh_tokens.
type storedRefresh struct {
	generation int64
	hash       string
	issuedAt   time.Time
}

// successor returns the token that the holder of presented is to use next.
// Writers take turns, so of several that race only the first makes a new one.
func (s *Server) successor(tx *store.Tx, g accounts.Grant, presented refreshToken) (_ refreshToken, isNew bool, _ error) {
	since, err := store.All(tx, func(row store.Scanner) (r storedRefresh, err error) {
		err = row.Scan(&r.generation, &r.hash, store.Instant(&r.issuedAt))
		return r, err
	}, `SELECT generation, hash, issued_at FROM oauth_refresh_tokens WHERE grant_id = $1 AND generation >= $2 ORDER BY generation`,
		g.ID, presented.generation)
	if err != nil {
		return refreshToken{}, false, err
	}
	if len(since) == 0 {
		return refreshToken{}, false, errBadRefresh
	}
	now, newest, next := s.now(), since[len(since)-1], presented
	kept := since[0].hash == digest(s.signRefresh(presented))
	switch {
	case now.Sub(newest.issuedAt) >= idleLifetime:
		return refreshToken{}, false, errBadRefresh
	case kept && len(since) == 1:
		next.generation++
		return next, true, nil
	case kept && now.Sub(since[1].issuedAt) < refreshGrace:
		next.generation = newest.generation
		return next, false, nil
	}
	return refreshToken{}, false, &reuse{grant: g.ID, client: g.Client, why: "a replaced refresh token was used", answer: errBadRefresh}
}

func (s *Server) storeRefresh(tx *store.Tx, t refreshToken) error {
	_, err := tx.Exec(`INSERT INTO oauth_refresh_tokens (grant_id, generation, hash, issued_at) VALUES ($1, $2, $3, $4)`,
		t.grant, t.generation, digest(s.signRefresh(t)), store.Millis(s.now()))
	if err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM oauth_refresh_tokens WHERE grant_id = $1 AND generation <= $2`, t.grant, t.generation-keptGenerations)
	return err
}
