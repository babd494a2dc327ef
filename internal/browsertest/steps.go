//go:build integration

package browsertest

import (
	"fmt"

	"github.com/bookgate/bookgate/policy"
)

// AcceptInvitation opens an invitation's link, makes a passkey, and ends on the account page.
func (b *Browser) AcceptInvitation(link string) {
	b.t.Helper()
	b.Open(link)
	b.Follow("#accept")
	b.require("#user")
}

// SignIn signs in with the browser's passkey, and ends on the account page.
func (b *Browser) SignIn(publicURL string) {
	b.t.Helper()
	b.Open(publicURL + "/signin")
	b.Follow("#sign-in")
	b.require("#user")
}

// SignOut signs out, and ends on the sign-in page.
func (b *Browser) SignOut(publicURL string) {
	b.t.Helper()
	b.Open(publicURL + "/account")
	b.Follow("#sign-out")
}

// Consent opens an authorization URL, signs in if it is asked to, and connects
// the client. It returns the address that the browser was then sent to, at
// which something must be listening.
func (b *Browser) Consent(authorizeURL string, tier policy.Tier, profile bool) (callback string) {
	b.t.Helper()
	b.Open(authorizeURL)
	if b.Has("#sign-in") {
		b.Follow("#sign-in")
	}
	b.Click("input[name=tier][value=" + string(tier) + "]")
	if profile {
		b.Click("input[name=profile]")
	}
	b.Follow("#allow")
	return b.URL()
}

// Revoke revokes, on the account page, the oldest connection or key with that name.
func (b *Browser) Revoke(publicURL, name string) {
	b.t.Helper()
	b.Open(publicURL + "/account")
	b.Follow(fmt.Sprintf("#assistants button[aria-label=%q]", "Revoke "+name))
	b.require("[role=status]")
}
