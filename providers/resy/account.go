package resy

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// expiryNotice is how long before its end a sign-in draws a warning.
const expiryNotice = 7 * 24 * time.Hour

type wireProfile struct {
	ID        int64      `json:"id"`
	FirstName string     `json:"first_name"`
	LastName  string     `json:"last_name"`
	Email     string     `json:"em_address"`
	Phone     string     `json:"mobile_number"`
	Cards     []wireCard `json:"payment_methods"`
	CardID    int64      `json:"payment_method_id"` // the default
}

// profile is whose account a sign-in opens.
type profile struct {
	id          string
	firstName   string
	holder      providers.Guest
	cards       []wireCard
	defaultCard int64
}

// Account implements [providers.Provider].
func (r *Resy) Account(ctx context.Context, actor providers.Actor) (providers.Account, error) {
	s, err := r.open(ctx, actor)
	if err != nil {
		return providers.Account{}, err
	}
	return s.account(ctx)
}

// Check implements [providers.Provider]. It reads the profile afresh.
func (r *Resy) Check(ctx context.Context, actor providers.Actor) error {
	c, err := r.credentials(ctx, actor.User)
	if err == nil {
		_, err = r.Verify(ctx, c)
	}
	return err
}

// Verify asks Resy whose sign-in this is. It reads the profile afresh, and nothing else.
func (r *Resy) Verify(ctx context.Context, c Credentials) (providers.Account, error) {
	s, err := r.openWith(c, "")
	if err != nil {
		return providers.Account{}, err
	}
	r.profiles.Forget(s.key)
	return s.account(ctx)
}

func (s *session) account(ctx context.Context) (providers.Account, error) {
	p, err := s.profile(ctx)
	if err != nil {
		return providers.Account{}, err
	}
	account := providers.Account{ID: p.id, Holder: p.holder, FirstName: p.firstName, Expires: expiryOf(s.signIn.Token)}
	for _, card := range usable(p.cards) {
		account.CardLast4 = append(account.CardLast4, card.last4())
	}
	// Only Resy ends a sign-in: one that it still accepts is good, whatever the token says.
	if !account.Expires.IsZero() && account.Expires.Sub(s.now()) <= expiryNotice {
		account.Warnings = append(account.Warnings, providers.Warning{
			Code:    "sign_in_expiring",
			Message: fmt.Sprintf("The Resy sign-in is due to end on %s. Run `bookgate login resy` to renew it.", providers.DateOf(account.Expires).Long()),
		})
	}
	return account, nil
}

func (s *session) profile(ctx context.Context) (profile, error) {
	return s.profiles.Get(ctx, s.key, "profile", func(ctx context.Context) (profile, error) {
		var reply wireProfile
		if err := s.get(ctx, "/2/user", nil, &reply); err != nil {
			return profile{}, err
		}
		fullName := providers.CleanName(reply.FirstName + " " + reply.LastName)
		if reply.ID <= 0 || fullName == "" {
			return profile{}, unreadable("the profile has no id or no name")
		}
		return profile{
			id: strconv.FormatInt(reply.ID, 10), firstName: cmp.Or(providers.CleanName(reply.FirstName), fullName),
			holder: providers.Guest{Name: fullName, Phone: providers.CleanName(reply.Phone), Email: providers.CleanLine(reply.Email)},
			cards:  reply.Cards, defaultCard: reply.CardID,
		}, nil
	})
}

// expiryOf returns a token's exp claim, or the zero time. The signature is
// Resy's to check: the claim only times a reminder.
func expiryOf(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	var claims struct {
		Expires float64 `json:"exp"`
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	const year3000 = 32503680000
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Expires <= 0 || claims.Expires > year3000 {
		return time.Time{}
	}
	return time.Unix(int64(claims.Expires), 0).UTC()
}
