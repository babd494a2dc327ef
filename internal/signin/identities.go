package signin

import (
	"strings"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/providers"
)

// identity is a person as the issuer knows them.
type identity struct {
	subject string
	email   string // empty unless the issuer has verified it
}

// userOf goes by the subject. The address only makes the first link, since addresses change hands.
func (s *Service) userOf(tx *store.Tx, who identity) (accounts.User, error) {
	var id string
	err := tx.Get(`SELECT user_id FROM identities WHERE issuer = $1 AND subject = $2`, store.Args{s.issuer.Issuer, who.subject}, &id)
	if err == nil {
		return accounts.UserIn(tx, id)
	}
	if !store.IsNoRow(err) {
		return accounts.User{}, err
	}
	u, err := s.userByEmail(tx, who.email)
	if err != nil {
		return u, err
	}
	// A link is replaced only after the operator has disabled the user and enabled them again.
	linked, err := tx.Exec(`INSERT INTO identities (issuer, subject, user_id, epoch) VALUES ($1, $2, $3, $4)
		ON CONFLICT (user_id, issuer) DO UPDATE SET subject = $2, epoch = $4 WHERE identities.epoch < $4`, s.issuer.Issuer, who.subject, u.ID, u.Epoch)
	if err != nil {
		return u, err
	}
	if linked == 0 {
		return u, providers.Refuse(providers.Forbidden, "Another account at %s already signs in as %s.", s.IssuerHost(), u.Name).
			Then("Use that account, or ask whoever runs this server for an invitation.")
	}
	return u, tx.Log(s.accounts.Entry(audit.UserChanged, u.ID, accounts.Page, "linked to an OpenID Connect identity"))
}

func (s *Service) userByEmail(tx *store.Tx, email string) (accounts.User, error) {
	// Without the @, an issuer could name a user such as local, who was never meant to sign in there.
	if !strings.Contains(email, "@") || providers.CleanLine(email) != email {
		return accounts.User{}, providers.Refuse(providers.Forbidden, "%s did not give a verified e-mail address for you.", s.IssuerHost()).
			Then("Verify your address there and try again, or ask whoever runs this server for an invitation.")
	}
	// In any case, or a disabled user could sign up afresh under another spelling.
	users, err := accounts.UsersCalledIn(tx, email)
	switch {
	case err != nil:
		return accounts.User{}, err
	case len(users) == 1:
		return users[0], nil
	case len(users) > 1:
		return accounts.User{}, providers.Refuse(providers.Forbidden, "This server has several users whose names differ from %s only in case.", email).
			Then("Ask whoever runs it for an invitation.")
	case s.issuer.SignUp:
		return s.accounts.AddUserIn(tx, accounts.Page, accounts.User{Name: email})
	}
	return accounts.User{}, providers.Refuse(providers.Forbidden, "This server has no user %s.", email).Then("Ask whoever runs it to add you under that name.")
}
