package hosting

import (
	"context"
	"net/http"

	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/internal/oauth"
	"github.com/bookgate/bookgate/internal/web"
)

// site is everything beside /mcp and the health checks.
type site struct {
	*http.ServeMux
	oauth *oauth.Server
	pages *web.Site
}

func newSite(gate *gateway.Gateway, publicURL string) (_ *site, err error) {
	s := &site{ServeMux: http.NewServeMux()}
	if s.oauth, err = oauth.New(oauth.Config{Gateway: gate, PublicURL: publicURL}); err != nil {
		return nil, err
	}
	if s.pages, err = web.New(web.Config{Gateway: gate, PublicURL: publicURL, OAuth: s.oauth}); err != nil {
		return nil, err
	}
	s.oauth.Mount(s.ServeMux)
	s.pages.Mount(s.ServeMux)
	return s, nil
}

// visitor returns the user who is signed in to the pages in a request's browser, if one is.
func (s *site) visitor(r *http.Request) (user string, signedIn bool) {
	ctx, cancel := context.WithTimeout(r.Context(), databaseTimeout)
	defer cancel()
	return s.pages.Visitor(ctx, r)
}

// sweep clears away expired codes, invitations and the like. They are refused by their time anyway.
func (s *site) sweep(ctx context.Context) {
	s.oauth.Sweep(ctx)
	s.pages.Sweep(ctx)
}
