package hosting

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/internal/accounts"
	"github.com/bookgate/bookgate/internal/tools"
	"github.com/bookgate/bookgate/policy"
)

// serveMCP authenticates before it looks at the method: a client whose token
// has expired must hear 401 on a GET too, or it never refreshes.
func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	if !s.checkOrigin(w, r) {
		return
	}
	caller, ok := s.authenticate(w, r)
	if !ok {
		return
	}
	release, ok := s.running.Take(r.Context(), caller.User, turnTimeout)
	if !ok {
		refuseCrowd(w, r)
		return
	}
	defer release()
	body, ok := readBody(w, r, tools.MaxMessage)
	if !ok {
		return
	}
	message := s.tools.Read(body)
	if !message.CallsTool && !s.chatter.Spend(caller.User, s.gate.Now()) {
		refuseForNow(w, r, http.StatusTooManyRequests, s.chatter.Refill(), "This user has sent too many requests. Wait a moment.")
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds back a form until its call has timed out
	s.tools.Serve(w, r, caller, message)
}

// checkOrigin refuses a browser on a foreign page, and answers the preflight of
// one on an allowed page. It reports whether the request goes on.
func (s *Server) checkOrigin(w http.ResponseWriter, r *http.Request) bool {
	header, origin := w.Header(), r.Header.Get("Origin")
	header.Add("Vary", "Origin")
	if origin == "" {
		return true
	}
	if !s.allowsOrigin(origin, r.Host) {
		s.turnAway(w, r, http.StatusForbidden, "Pages of this origin may not call this server. The setting http.allowed_origins lists those that may.")
		return false
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate, Retry-After")
	switch {
	case r.Method != http.MethodOptions:
		return true
	case s.admitStranger(r):
		header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Last-Event-ID, Mcp-Method, Mcp-Name, Mcp-Protocol-Version, Mcp-Session-Id")
		header.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	default:
		s.refuseFlood(w, r)
	}
	return false
}

// allowsOrigin also takes a server on loopback for itself under its other names. host has passed [knownHost].
func (s *Server) allowsOrigin(origin, host string) bool {
	return origin == s.public.String() || slices.Contains(s.gate.Settings.HTTP.AllowedOrigins, origin) ||
		config.IsLoopback(s.public.Hostname()) && origin == "http://"+host
}

// authenticate returns who makes a request. If ok is false it has refused it.
func (s *Server) authenticate(w http.ResponseWriter, r *http.Request) (caller policy.Caller, ok bool) {
	token := bearerToken(r)
	caller, err := s.callerOf(r.Context(), token)
	switch {
	case errors.Is(err, accounts.ErrNoAccess):
		w.Header().Set("WWW-Authenticate", s.site.oauth.Challenge(token != ""))
		message := "The credential is unknown, expired or revoked. Sign in again, or ask for a new API key."
		if token == "" {
			message = "Sign in, or send an API key as a bearer token."
		}
		// Never 429: only a 401 makes a client refresh or sign in, and many clients share an address.
		refuse(w, r, http.StatusUnauthorized, message)
	case err != nil:
		s.refuseWithoutDatabase(w, r, err)
	}
	return caller, err == nil
}

func (s *Server) callerOf(ctx context.Context, token string) (policy.Caller, error) {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	switch {
	case token == "":
		return policy.Caller{}, accounts.ErrNoAccess
	case strings.HasPrefix(token, accounts.KeyPrefix):
		return s.gate.Accounts.CallerOfKey(ctx, token)
	}
	return s.site.oauth.Authenticate(ctx, token)
}

// bearerToken looks only at the header: a token in a URL ends up in logs.
func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
