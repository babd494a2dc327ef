package web

import (
	"errors"
	"net/http"

	"github.com/bookgate/bookgate/internal/signin"
)

func newPasskey(r *http.Request) signin.NewPasskey {
	return signin.NewPasskey{Response: []byte(r.PostForm.Get("credential")), Label: r.PostForm.Get("label")}
}

func (s *Site) newPasskeyPage(w http.ResponseWriter, r *http.Request, session signin.Session) error {
	return s.showNewPasskey(w, r, session, nil)
}

func (s *Site) showNewPasskey(w http.ResponseWriter, r *http.Request, session signin.Session, p *problem) error {
	options, err := s.signin.EnrolOptions(r.Context(), session)
	if err != nil {
		return err
	}
	return render(w, p.status(), "passkey", struct {
		frame
		Options string
	}{s.frameOf(session, p), string(options)})
}

func (s *Site) addPasskey(w http.ResponseWriter, r *http.Request, session signin.Session) error {
	err := s.signin.Enrol(r.Context(), session, newPasskey(r))
	switch {
	case errors.Is(err, signin.ErrNotFresh), errors.Is(err, signin.ErrNoSession):
		return err
	case err != nil:
		return s.showNewPasskey(w, r, session, s.explain(r, err))
	}
	return passkeyAdded.show(w)
}

func (s *Site) removePasskey(w http.ResponseWriter, r *http.Request, session signin.Session) error {
	if err := s.signin.RemovePasskey(r.Context(), session, r.PathValue("id")); err != nil {
		return err
	}
	return passkeyRemoved.show(w)
}
