package hosting

import (
	"net/http"
	"net/netip"
)

// stranger is what requests without a valid credential are counted by. Each
// route has its own count, because all the users of a hosted assistant share a
// few addresses, and a flood of registrations must not hide the discovery documents.
type stranger struct {
	network netip.Prefix
	route   route
}

// admitStranger counts a request against http.requests_per_minute, and reports whether it is within that.
func (s *Server) admitStranger(r *http.Request) bool {
	return s.strangers.Spend(stranger{networkOf(r, s.gate.Settings.HTTP.TrustedProxies), routeOf(r.URL.Path)}, s.gate.Now())
}

// admitVisitor lets someone who is signed in go on, at their own rate, when strangers have used up their address's.
func (s *Server) admitVisitor(r *http.Request) bool {
	user, signedIn := s.site.visitor(r)
	return signedIn && s.chatter.Spend(user, s.gate.Now())
}

// turnAway refuses a request that has shown no valid credential, and counts it.
func (s *Server) turnAway(w http.ResponseWriter, r *http.Request, status int, message string) {
	if !s.admitStranger(r) {
		s.refuseFlood(w, r)
		return
	}
	refuse(w, r, status, message)
}

func (s *Server) refuseFlood(w http.ResponseWriter, r *http.Request) {
	refuseForNow(w, r, http.StatusTooManyRequests, s.strangers.Refill(), "Too many requests have come from this address. Wait a moment.")
}

// chargeIfRefused counts a request as a stranger's only if its handler refuses
// it, and over the limit answers 429 in the handler's place.
type chargeIfRefused struct {
	http.ResponseWriter
	server   *Server
	request  *http.Request
	replaced bool
}

func (c *chargeIfRefused) WriteHeader(status int) {
	if status/100 == 4 && !c.server.admitStranger(c.request) {
		c.replaced = true
		c.server.refuseFlood(c.ResponseWriter, c.request)
		return
	}
	c.ResponseWriter.WriteHeader(status)
}

func (c *chargeIfRefused) Write(p []byte) (int, error) {
	if c.replaced {
		return len(p), nil
	}
	return c.ResponseWriter.Write(p)
}

func (c *chargeIfRefused) Unwrap() http.ResponseWriter { return c.ResponseWriter }
