package hosting

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"time"
)

const mcpPath = "/mcp"

// route is a group of paths. It is a label of the metrics, so a client must not be able to invent one.
type route string

const (
	routeMCP       route = "mcp"
	routeHealth    route = "health"
	routeDiscovery route = "discovery"
	routeToken     route = "token"
	routeRegister  route = "register"
	routePages     route = "pages"
)

func routeOf(path string) route {
	switch {
	case path == mcpPath:
		return routeMCP
	case path == "/healthz", path == "/readyz":
		return routeHealth
	case strings.HasPrefix(path, "/.well-known/"):
		return routeDiscovery
	case path == "/oauth/token", path == "/oauth/revoke":
		return routeToken
	case path == "/oauth/register":
		return routeRegister
	}
	return routePages
}

// belowMCP recognises a mistyped endpoint, such as one with a final slash.
func belowMCP(path string) bool { return strings.HasPrefix(path, mcpPath+"/") }

func (s *Server) routes() http.Handler {
	health := http.NewServeMux()
	health.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { sayOK(w) })
	health.HandleFunc("GET /readyz", s.serveReadiness)

	return s.metrics.count(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if s.public.Scheme == "https" {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		route := routeOf(r.URL.Path)
		if route == routeHealth {
			health.ServeHTTP(w, r) // under any Host, since a probe knows only an address
			return
		}
		if !knownHost(r.Host, s.public) {
			s.turnAway(w, r, http.StatusForbidden, "The Host header does not name this server. A proxy in front must pass on the host of public_url.")
			return
		}
		if !s.work.begin() {
			refuseWhileStopping(w, r)
			return
		}
		defer s.work.end()
		switch {
		case route == routeMCP:
			s.serveMCP(w, r)
		case belowMCP(r.URL.Path):
			refuse(w, r, http.StatusNotFound, "Nothing is served here. The MCP endpoint is "+s.public.String()+mcpPath+", with nothing after it.")
		default:
			s.serveSite(w, r, route)
		}
	})
}

// serveSite serves the pages and the OAuth endpoints, which check their own credentials.
func (s *Server) serveSite(w http.ResponseWriter, r *http.Request, route route) {
	switch {
	case route == routeToken:
		// Only the answer tells whether the code or token was valid.
		w = &chargeIfRefused{ResponseWriter: w, server: s, request: r}
	case !s.admitStranger(r) && (route != routePages || !s.admitVisitor(r)):
		s.refuseFlood(w, r)
		return
	}
	if body, ok := s.readSiteBody(w, r, route); ok {
		read := *r // net/http looks at the original's body again afterwards
		read.Body = io.NopCloser(bytes.NewReader(body))
		s.site.ServeHTTP(w, &read)
	}
}

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if s.work.stopping() {
		refuseWhileStopping(w, r)
		return
	}
	// Probes have no rate limit, so however many come at once share one query.
	_, err, _ := s.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), databaseTimeout)
		defer cancel()
		return nil, s.gate.DB.Ping(ctx)
	})
	if err != nil {
		s.refuseWithoutDatabase(w, r, err)
		return
	}
	sayOK(w)
}

func sayOK(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, "ok\n") // the probe may have left
}

func (s *Server) refuseWithoutDatabase(w http.ResponseWriter, r *http.Request, cause error) {
	if r.Context().Err() == nil {
		s.outageLog.Do(func() { s.gate.Log.Error().Err(cause).Msg("the database does not answer") })
	}
	refuseForNow(w, r, http.StatusServiceUnavailable, 5*time.Second, "The server cannot reach its database, and nothing was done. Try again shortly.")
}
