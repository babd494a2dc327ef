package tools

import (
	"regexp"

	"github.com/bookgate/bookgate/internal/view"
	"github.com/bookgate/bookgate/providers"
)

// The pipeline and the providers advise a person who has a terminal. A hosted
// user has the account page instead, so their advice is reworded here.
var (
	// The command, with whatever says where or how to run it.
	loginAdvice  = regexp.MustCompile("[Rr]un `bookgate login [^`]*`(?: in a terminal| with the key[^.]*\\.md[^.]*)?")
	settleAdvice = regexp.MustCompile("run `bookgate operations settle [^`]*`")
)

func (s *Server) accountPage() string { return s.publicURL + "/account" }

// advice returns one of our own sentences as it applies to the caller.
func (r *request) advice(text string) string {
	if r.publicURL == "" {
		return text
	}
	text = loginAdvice.ReplaceAllStringFunc(text, func(command string) string {
		signIn := "sign in at " + r.accountPage() + " (never in chat)"
		if command[0] == 'R' {
			return "The person can " + signIn
		}
		return signIn
	})
	return settleAdvice.ReplaceAllLiteralString(text, "settle it at "+r.accountPage())
}

// warnings returns a list that is never nil, with its advice reworded.
func (r *request) warnings(list []providers.Warning) []providers.Warning {
	return view.Each(list, func(w providers.Warning) providers.Warning {
		w.Message = r.advice(w.Message)
		return w
	})
}
