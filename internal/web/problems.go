package web

import (
	"errors"
	"net/http"

	"github.com/bookgate/bookgate/providers"
)

// problem is an error as a person reads it.
type problem struct {
	Title         string
	Message, Next string
	code          int
}

// status is 200 if there is no problem.
func (p *problem) status() int {
	if p == nil {
		return http.StatusOK
	}
	return p.code
}

// explain is the one place where an error becomes a status and words.
func (s *Site) explain(r *http.Request, err error) *problem {
	e := providers.AsError(err)
	p := &problem{Title: "That did not work", Message: e.Message, Next: e.Next}
	switch e.Code {
	case providers.NotFound:
		p.code, p.Title = http.StatusNotFound, "This link leads nowhere"
	case providers.Forbidden:
		p.code = http.StatusForbidden
	case providers.RateLimited:
		p.code = http.StatusTooManyRequests
	case providers.InProgress:
		p.code = http.StatusConflict
	case providers.ProviderUnavailable:
		p.code = http.StatusServiceUnavailable // a tunnel would put its own page in place of a 502
	case providers.StorageUnavailable:
		p.code, p.Message, p.Next = http.StatusServiceUnavailable, "The server cannot use its database just now.", tellOperator
	case providers.Internal:
		p.code, p.Message, p.Next = http.StatusInternalServerError, "The server could not finish the request.", tellOperator
	default:
		p.code = http.StatusBadRequest
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](e.Cause); tooLarge {
		p.code = http.StatusRequestEntityTooLarge
	}
	if p.code >= http.StatusInternalServerError && r.Context().Err() == nil {
		// The pattern and not the path, which may hold an invitation.
		s.gate.Log.Warn().Err(err).AnErr("cause", e.Cause).Str("page", r.Pattern).Msg("a page failed")
	}
	return p
}

const tellOperator = "Try again in a minute. If it keeps happening, tell whoever runs this server; the cause is in its log."

type errorView struct {
	frame
	*problem
	Back string // a validated redirect URI, if an assistant is waiting for an answer
}

func (s *Site) fail(w http.ResponseWriter, r *http.Request, err error) {
	if sendToSignIn(w, r, err) {
		return
	}
	p := s.explain(r, err)
	if render(w, p.code, "error", errorView{problem: p}) != nil {
		http.Error(w, p.Message, p.code)
	}
}

func notFound(http.ResponseWriter, *http.Request) error {
	return providers.Refuse(providers.NotFound, "There is no such page.").Then("Check that the whole address was copied.")
}
