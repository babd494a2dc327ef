// Package discovery follows a hosted server's OAuth discovery from outside, as
// claude.ai does when it is given only the URL, and says where that would stop.
//
// Invariant: it sends no credential, and requests nothing but the public URL's own host.
package discovery

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/bookgate/bookgate/internal/outbound"
	"github.com/bookgate/bookgate/providers"
)

var resourceMetadata = regexp.MustCompile(`resource_metadata="([^"]*)"`)

type checker struct {
	*outbound.Client
	publicURL string
}

// Check returns the first fault that would keep a connector from signing in.
// cfg.BaseURL is the public URL.
func Check(ctx context.Context, cfg outbound.Config) error {
	client, err := outbound.New(cfg)
	if err != nil {
		return err
	}
	c := checker{Client: client, publicURL: cfg.BaseURL}
	path, err := c.challenge(ctx)
	if err != nil {
		return err
	}
	var resource struct {
		Resource string   `json:"resource"`
		Servers  []string `json:"authorization_servers"`
	}
	if err := c.document(ctx, path, &resource); err != nil {
		return err
	}
	if resource.Resource != c.publicURL+"/mcp" || len(resource.Servers) == 0 || resource.Servers[0] != c.publicURL {
		return c.otherAddress(resource.Resource)
	}
	return c.authorizationServer(ctx)
}

// challenge returns the path of the metadata that an unauthenticated call is pointed to.
func (c checker) challenge(ctx context.Context) (string, error) {
	resp, err := c.Read(ctx, outbound.Request{
		Method: http.MethodPost, Path: "/mcp", ContentType: "application/json", Body: []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`),
	})
	if err != nil {
		return "", c.unreachable(err)
	}
	match := resourceMetadata.FindStringSubmatch(resp.Header.Get("WWW-Authenticate"))
	if resp.Status != http.StatusUnauthorized || match == nil {
		return "", fmt.Errorf("%s/mcp answered with status %d, and not with bookgate's 401 that asks for a sign-in. "+
			"Check that the server was started with this very public_url, and that no proxy in front asks for its own sign-in or drops headers",
			c.publicURL, resp.Status)
	}
	u, err := url.Parse(match[1])
	if err != nil || !strings.HasPrefix(match[1], c.publicURL+"/") {
		return "", c.otherAddress(match[1])
	}
	return u.EscapedPath(), nil
}

func (c checker) authorizationServer(ctx context.Context) error {
	var server struct {
		Issuer      string   `json:"issuer"`
		Challenges  []string `json:"code_challenge_methods_supported"`
		AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	}
	const path = "/.well-known/oauth-authorization-server"
	switch err := c.document(ctx, path, &server); {
	case err != nil:
		return err
	case server.Issuer != c.publicURL:
		return c.otherAddress(server.Issuer)
	case !slices.Contains(server.Challenges, "S256") || !slices.Contains(server.AuthMethods, "none"):
		return c.notOurs(path)
	}
	return nil
}

func (c checker) document(ctx context.Context, path string, into any) error {
	resp, err := c.Read(ctx, outbound.Request{Method: http.MethodGet, Path: path})
	if err != nil {
		return c.unreachable(err)
	}
	if resp.Status != http.StatusOK || json.Unmarshal(resp.Body, into) != nil {
		return c.notOurs(path)
	}
	return nil
}

func (c checker) notOurs(path string) error {
	return fmt.Errorf("%s%s is not bookgate's document. Have the proxy pass every path on to bookgate, /.well-known/ included", c.publicURL, path)
}

func (c checker) otherAddress(stated string) error {
	return fmt.Errorf("the server at %s calls itself %s. Start it with public_url set to %[1]s", c.publicURL, providers.Quoted(stated))
}

func (c checker) unreachable(err error) error {
	why := providers.AsError(err)
	if why.Cause != nil {
		why.Message += " (" + why.Cause.Error() + ")"
	}
	return fmt.Errorf("%s cannot be reached. %s Start `bookgate serve --http` and its proxy or tunnel, then run this again", c.publicURL, why.Message)
}
