package signin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// CallbackPath follows the public URL in the redirect URI to register with the issuer.
const CallbackPath = "/signin/oidc/callback"

// issuerTimeout bounds each call to the issuer, since a person is waiting.
const issuerTimeout = 10 * time.Second

// issuer is the operator's OpenID Connect issuer.
type issuer struct {
	config.OIDC
	redirect string
	client   *http.Client
	found    atomic.Pointer[oidc.Provider]
}

func newIssuer(settings config.OIDC, redirect string) *issuer {
	return &issuer{OIDC: settings, redirect: redirect, client: &http.Client{Timeout: issuerTimeout}}
}

// discover asks on first use and keeps only success, so an issuer that is down stops no start.
func (i *issuer) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider := i.found.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, i.client), i.Issuer); err != nil {
			return nil, nil, issuerFailed(err)
		}
		i.found.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: i.ClientID, ClientSecret: i.ClientSecret, Endpoint: provider.Endpoint(), RedirectURL: i.redirect,
		Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// IssuerHost returns the issuer's host, or "" if there is no issuer.
func (s *Service) IssuerHost() string {
	if s.issuer == nil {
		return ""
	}
	u, err := url.Parse(s.issuer.Issuer)
	if err != nil {
		return s.issuer.Issuer
	}
	return u.Host
}

// derive gives the nonce and the PKCE verifier of a state, so that neither has to be kept.
func (s *Service) derive(p purpose, state challenge) string {
	return base64url.EncodeToString(s.sign(p, "", state))
}

// IssuerURL returns where to send a browser to sign in. browser is as for [Service.SignInOptions].
func (s *Service) IssuerURL(ctx context.Context, browser string) (string, error) {
	if s.issuer == nil {
		return "", noIssuer()
	}
	_, client, err := s.issuer.discover(ctx)
	if err != nil {
		return "", err
	}
	state := s.newChallenge(forState, browser)
	return client.AuthCodeURL(state.String(), oidc.Nonce(s.derive(forNonce, state)), oauth2.S256ChallengeOption(s.derive(forVerifier, state))), nil
}

// ReturnFromIssuer signs in whomever the issuer vouches for. query is that of the redirect to [CallbackPath].
func (s *Service) ReturnFromIssuer(ctx context.Context, browser string, query url.Values) (session Session, err error) {
	if s.issuer == nil {
		return Session{}, noIssuer()
	}
	state, err := s.openChallenge(forState, browser, query.Get("state"))
	if err != nil {
		return Session{}, err
	}
	if query.Get("code") == "" {
		return Session{}, providers.Refuse(providers.Forbidden, "The sign-in at %s was cancelled or refused.", s.IssuerHost()).Then("Try again.")
	}
	who, err := s.redeem(ctx, state, query.Get("code"))
	if err != nil {
		return Session{}, err
	}
	err = s.accounts.DB.Write(ctx, func(tx *store.Tx) error {
		if err := state.spend(tx); err != nil {
			return err
		}
		u, err := s.userOf(tx, who)
		if err == nil {
			session, err = s.begin(tx, u, "", "OpenID Connect")
		}
		return err
	})
	return session, err
}

func (s *Service) redeem(ctx context.Context, state challenge, code string) (identity, error) {
	provider, client, err := s.issuer.discover(ctx)
	if err != nil {
		return identity{}, err
	}
	ctx = oidc.ClientContext(ctx, s.issuer.client)
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(s.derive(forVerifier, state)))
	if err != nil {
		return identity{}, issuerFailed(err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: client.ClientID, Now: s.accounts.Now}).Verify(ctx, raw)
	if err != nil {
		return identity{}, issuerFailed(err)
	}
	if token.Nonce != s.derive(forNonce, state) || token.Subject == "" {
		return identity{}, issuerFailed(errors.New("the ID token has the wrong nonce, or no subject"))
	}
	var claims emailClaims
	if err := token.Claims(&claims); err != nil {
		return identity{}, issuerFailed(err)
	}
	if claims.Email == "" {
		// Some issuers give the address only here. A linked identity needs none, so a failure is let go.
		if info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens)); err == nil && info.Subject == token.Subject {
			claims = emailClaims{Email: info.Email, Verified: info.EmailVerified}
		}
	}
	return identity{subject: token.Subject, email: claims.verified()}, nil
}

type emailClaims struct {
	Email    string `json:"email"`
	Verified any    `json:"email_verified"` // some issuers send a string
}

func (c emailClaims) verified() string {
	if c.Verified == true || c.Verified == "true" {
		return c.Email
	}
	return ""
}

func issuerFailed(cause error) error {
	return providers.Refuse(providers.ProviderUnavailable, "The sign-in service did not give an answer that could be verified.").
		Then("Try again. If it keeps happening, ask whoever runs this server to check its oidc settings.").Because(cause)
}

func noIssuer() error {
	return providers.Refuse(providers.NotFound, "This server has no single sign-on.").Then("Sign in with a passkey or an invitation.")
}
