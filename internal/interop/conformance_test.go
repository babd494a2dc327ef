//go:build integration

package interop

import (
	"bytes"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

const conformanceSuite = "node_modules/@modelcontextprotocol/conformance/dist/index.js"

// behindKeyProxy starts a server, and returns the URL of a proxy that adds an
// API key to each request. The suite cannot send one, and bookgate has no mode without.
func behindKeyProxy(t *testing.T) string {
	t.Helper()
	f, proxy := gt.NewFolder(t, gt.Juniper), httptest.NewUnstartedServer(nil)
	key := f.AddUser("ada")
	server, err := url.Parse(f.ServeHTTP("--public-url", "http://"+proxy.Listener.Addr().String()).URL)
	gt.Must(t, err)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		// Streamed, the body can still be in use when the answer begins, and net/http then drops the connection.
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.Out.Body) // a short one fails its scenario
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.Out.Host = r.In.Host // one scenario forges it
		r.Out.Header.Set("Authorization", "Bearer "+key.Secret)
	}}
	proxy.Start()
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// somePassed guards against a scenario that was skipped, which also exits with 0.
var somePassed = regexp.MustCompile(`Passed: [1-9]`)

func conforms(t *testing.T, args ...string) {
	t.Helper()
	r := node(t, append([]string{conformanceSuite}, args...)...)
	if r.status != 0 || !somePassed.MatchString(r.stdout) {
		t.Errorf("exit status %d\n%s%s", r.status, r.stdout, r.stderr)
	}
}

func TestTheConformanceSuitePasses(t *testing.T) {
	t.Parallel()
	base := behindKeyProxy(t)
	for revision, scenarios := range map[string][]string{
		"2025-11-25": {"server-initialize", "ping", "server-sse-multiple-streams", "server-session-lifecycle", "tools-list", "dns-rebinding-protection"},
		"2026-07-28": {
			"tools-list", "dns-rebinding-protection", "http-header-validation", "resources-list", "input-required-result-unsupported-methods",
			"sep-2164-resource-not-found", "server-stateless", "caching",
		},
	} {
		for _, scenario := range scenarios {
			t.Run(revision+" "+scenario, func(t *testing.T) {
				t.Parallel()
				args := []string{"server", "--url", base + "/mcp", "--scenario", scenario, "--spec-version", revision}
				if scenario == "server-stateless" {
					args = append(args, "--expected-failures", "conformance-expected.yaml")
				}
				conforms(t, args...)
			})
		}
	}
	t.Run("authorization server metadata", func(t *testing.T) {
		t.Parallel()
		conforms(t, "authorization", "--url", base, "--scenario", "authorization-server-metadata-endpoint")
	})
}
