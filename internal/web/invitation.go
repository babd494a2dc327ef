package web

import "net/http"

type invitationView struct {
	frame
	Name     string
	Passkeys int    // how many the user has already
	Options  string // for the passkey prompt; empty where there are no passkeys
}

func (s *Site) invitationPage(w http.ResponseWriter, r *http.Request) error {
	return s.showInvitation(w, r, nil)
}

func (s *Site) showInvitation(w http.ResponseWriter, r *http.Request, p *problem) error {
	inv, err := s.signin.Invitation(r.Context(), r.PathValue("secret"))
	if err != nil {
		return err
	}
	return render(w, p.status(), "invitation", invitationView{
		frame: frame{CSRF: s.signin.FormToken(s.browser(w, r)), Problem: p},
		Name:  inv.User.Name, Passkeys: inv.Passkeys, Options: string(inv.Options),
	})
}

func (s *Site) acceptInvitation(w http.ResponseWriter, r *http.Request) error {
	session, err := s.signin.Accept(r.Context(), r.PathValue("secret"), newPasskey(r), r.PostForm.Has("replace"))
	if err != nil {
		return s.showInvitation(w, r, s.explain(r, err))
	}
	return s.enter(w, r, session, welcomed.path())
}
