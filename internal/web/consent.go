package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/bookgate/bookgate/internal/oauth"
	"github.com/bookgate/bookgate/internal/signin"
	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/providers"
)

type consentView struct {
	frame
	oauth.Request
	Here   string // the page's own path and query, which the form sends back to be checked afresh
	Tiers  []tierWords
	Capped bool // there are higher tiers, which this user cannot give
	Staff  bool
}

// offered returns the tiers that a user may give, least first.
func (s *Site) offered(session signin.Session) []policy.Tier {
	all := policy.Tiers()
	return all[:slices.Index(all, s.gate.Accounts.Limit(session.User))+1]
}

func (s *Site) consentPage(w http.ResponseWriter, r *http.Request) error {
	// The request is checked first, so that nobody signs in only to learn that it was bad.
	request, err := s.oauth.Authorize(r.Context(), r.URL.Query())
	session, noSession := s.session(r)
	switch {
	case err != nil:
		return refuse(w, err, noSession == nil)
	case noSession != nil:
		return noSession
	}
	view := consentView{frame: s.frameOf(session, nil), Request: request, Here: r.URL.RequestURI(), Staff: session.User.Role == policy.Staff}
	for _, tier := range s.offered(session) {
		view.Tiers = append(view.Tiers, tiers[tier])
	}
	view.Capped = len(view.Tiers) < len(tiers)
	// Chrome holds the redirect after a form to form-action too.
	w.Header().Set("Content-Security-Policy", contentPolicy(policySource(request.RedirectOrigin)))
	return render(w, http.StatusOK, "consent", view)
}

// policySource returns an origin as a policy can name it. Its grammar has no
// IPv6 address and no way to quote, so an unusual host leaves only the scheme.
func policySource(origin string) string {
	scheme, host, _ := strings.Cut(origin, ":")
	if strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz0123456789.-:/") != "" {
		return scheme + ":"
	}
	return origin
}

func (s *Site) consent(w http.ResponseWriter, r *http.Request, session signin.Session) error {
	request, err := s.oauth.Authorize(r.Context(), r.URL.Query())
	if err != nil {
		return refuse(w, err, true)
	}
	if r.PostForm.Get("decision") != "allow" {
		seeOther(w, s.oauth.Deny(request))
		return nil
	}
	tier := policy.Tier(r.PostForm.Get("tier"))
	if !slices.Contains(s.offered(session), tier) {
		return providers.Refuse(providers.Forbidden, "You cannot give that level of access on this server, so nothing was connected.").
			Then("Go back, reload the page and choose again.")
	}
	target, err := s.oauth.Approve(r.Context(), request, session.User.ID, tier, r.PostForm.Has("profile"))
	if err != nil {
		return refuse(w, err, true)
	}
	seeOther(w, target)
	return nil
}

// refuse answers a bad authorization request. Anyone can register a redirect
// URI, so only someone who is signed in is sent there unasked, and only if it is
// trusted. Everyone else gets a link (RFC 9700, section 4.11.2).
func refuse(w http.ResponseWriter, err error, signedIn bool) error {
	refusal, ok := errors.AsType[*oauth.Refusal](err)
	switch {
	case !ok:
		return err
	case refusal.Trusted && signedIn:
		seeOther(w, refusal.Redirect)
		return nil
	}
	back := refusal.Redirect
	if scheme, _, _ := strings.Cut(strings.ToLower(back), ":"); scheme != "https" && scheme != "http" {
		back = "" // html/template would make a dead link of an app's scheme
	}
	return render(w, http.StatusBadRequest, "error", errorView{Back: back, problem: &problem{
		Title: "This assistant cannot connect", Message: refusal.Message,
		Next: "Nothing was shared. Start again from the assistant; if this comes back, show it to whoever runs this server.",
	}})
}
