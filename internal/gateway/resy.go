package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/internal/vault"
	"github.com/bookgate/bookgate/providers"
	"github.com/bookgate/bookgate/providers/resy"
)

// NewResy returns the provider as the options describe it.
func (o Options) NewResy(credentials func(ctx context.Context, user string) (resy.Credentials, error), aliases resy.Aliases) (*resy.Resy, error) {
	return resy.New(resy.Config{

		RequestsPerMinute: o.Settings.Resy.RequestsPerMinute,
		BaseURL:           o.Settings.Resy.BaseURL,
		UserAgent:         "bookgate/" + cmp.Or(o.Version, "dev"), Now: o.Now, Log: o.Log,
		Credentials: credentials, Aliases: aliases,
	})
}

// ResyVault returns where `bookgate login resy` keeps its sign-ins.
func ResyVault(db *store.DB, keys store.Keys, now func() time.Time) *vault.Vault[resy.Credentials] {
	return vault.New[resy.Credentials](db, keys, "resy", now)
}

// ResyCredentials returns the credentials in force. A setting beats what a
// login stored: it was written down for this very process, while the vault is
// shared with every other.
func ResyCredentials(set config.Resy, stored func() (resy.Credentials, error)) (resy.Credentials, error) {
	if set.APIKey != "" && set.Token != "" {
		return resy.Credentials{APIKey: set.APIKey, Token: set.Token}, nil
	}
	kept, err := stored()
	c := resy.Credentials{APIKey: cmp.Or(set.APIKey, kept.APIKey), Token: cmp.Or(set.Token, kept.Token)}
	switch {
	case errors.Is(err, vault.ErrUnreadable):
		return resy.Credentials{}, providers.Refuse(providers.SignInRequired, "The stored sign-in to Resy is damaged.").
			Then("Run `bookgate login resy` in a terminal to replace it.").Because(err)
	case err != nil:
		return resy.Credentials{}, err
	case c.Token != "" && c.APIKey == "":
		return resy.Credentials{}, providers.Refuse(providers.SignInRequired, "The setting providers.resy.token is given without Resy's web key.").
			Then("Set providers.resy.api_key as well, or remove the token and run `bookgate login resy` in a terminal.")
	}
	return c, nil
}

// resyCredentials reads afresh on every call, so that a login or a logout needs no restart.
func (g *Gateway) resyCredentials(ctx context.Context, user string) (resy.Credentials, error) {
	set := g.Settings.Resy
	if set.Token != "" {
		// A server also acts for other users, as when it settles their operations.
		stdioUser, err := g.DB.FindUser(ctx, g.Settings.User)
		if err != nil {
			return resy.Credentials{}, err
		}
		if user == "" || user != stdioUser {
			set.Token = ""
		}
	}
	return ResyCredentials(set, func() (resy.Credentials, error) { return g.ResyVault.Get(ctx, user) })
}
