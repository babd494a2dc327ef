// Package resy books on Resy, with each user's own sign-in, through the
// unofficial API behind resy.com. That API has no hold, no idempotency key and
// no published contract, so this package believes only what a reply states.
//
// Invariants:
//   - A write is sent once. Its failure is marked as not sent or rejected only
//     on evidence; any reply that could hide a booking is maybe applied.
//   - A reply that cannot be read is an error or an unknown amount: never a zero
//     fee, an empty list, a full restaurant or a success.
//   - Slots, terms and reservations are read afresh for a quote and for a write.
//   - No token of Resy's reaches a result, a log or a cache key, and none of
//     Resy's own text reaches a refusal.
//   - A challenge or a block is reported, never worked around.
package resy

import (
	"context"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/rs/zerolog"

	"github.com/bookgate/bookgate/internal/outbound"
	"github.com/bookgate/bookgate/providers"
)

const (
	name = "resy"

	site = "https://resy.com"

	cacheSize = 512
	// browseTTL absorbs a model that asks the same thing again and again.
	browseTTL = 30 * time.Second
	// profileTTL and venueTTL keep a preview and its commit near ten requests.
	profileTTL = 5 * time.Minute
	venueTTL   = time.Hour
)

// Credentials are one user's sign-in.
type Credentials struct {
	APIKey string `json:"api_key"` // the key of Resy's web site
	Token  string `json:"token"`
}

// Aliases remembers the bookings to which Resy has given a new id.
type Aliases interface {
	// Aliases returns our id by the provider's present one.
	Aliases(ctx context.Context, provider, account string) (map[string]string, error)
	// SetAlias records the id that the provider now has for one of our bookings.
	SetAlias(ctx context.Context, provider, account, bookingID, ref string) error
}

// Config is what [New] needs. Signing in and [Resy.Verify] use neither
// Credentials nor Aliases.
type Config struct {
	BaseURL           string // has no default, so that no test reaches the real service by omission
	UserAgent         string
	RequestsPerMinute int              // for each account; zero is no limit
	Now               func() time.Time // the system's clock if nil
	Log               zerolog.Logger

	// Credentials is read on every call, so that a new sign-in works without a
	// restart. An empty Token means that the user has not signed in.
	Credentials func(ctx context.Context, user string) (Credentials, error)
	Aliases     Aliases
}

// Resy is the provider. It is safe for concurrent use.
type Resy struct {
	client      *outbound.Client
	now         func() time.Time
	log         zerolog.Logger
	credentials func(ctx context.Context, user string) (Credentials, error)
	aliases     Aliases

	profiles *outbound.Cache[profile]
	venues   *outbound.Cache[venue]
	searches *outbound.Cache[[]wireHit]
	days     *outbound.Cache[[]offer]
	// links holds venues' public pages by venue id. It never expires and serves
	// every account, since a link is wanted just when Resy cannot be asked.
	links *lru.Cache[string, string]
}

var _ interface {
	providers.Provider
	providers.Updater
	providers.Vetter
	providers.Renamer
	providers.Outside
} = (*Resy)(nil)

// New returns the provider. It does no I/O.
func New(cfg Config) (*Resy, error) {
	now := cfg.Now
	if now == nil {
		now = time.Now
	}
	client, err := outbound.New(outbound.Config{
		Name: "Resy", BaseURL: cfg.BaseURL, UserAgent: cfg.UserAgent,
		PerMinute: cfg.RequestsPerMinute, Now: now, Log: cfg.Log,
		Healthy: func(resp outbound.Response) bool { return !resp.IsHTML() },
	})
	if err != nil {
		return nil, fmt.Errorf("set up Resy: %w", err)
	}
	links, err := lru.New[string, string](cacheSize)
	if err != nil {
		return nil, fmt.Errorf("set up Resy: %w", err)
	}
	return &Resy{
		client: client, now: now, log: cfg.Log, credentials: cfg.Credentials, aliases: cfg.Aliases, links: links,
		profiles: outbound.NewCache[profile](cacheSize, profileTTL, now),
		venues:   outbound.NewCache[venue](cacheSize, venueTTL, now),
		searches: outbound.NewCache[[]wireHit](cacheSize, browseTTL, now),
		days:     outbound.NewCache[[]offer](cacheSize, browseTTL, now),
	}, nil
}

// Name implements [providers.Provider].
func (*Resy) Name() string { return name }

// On implements [providers.Outside].
func (r *Resy) On(ctx context.Context, actor providers.Actor) (bool, error) {
	c, err := r.credentials(ctx, actor.User)
	return err == nil && c.Token != "", err
}
