package outbound

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/bookgate/bookgate/providers"
)

func TestNewChecksItsConfig(t *testing.T) {
	for base, valid := range map[string]bool{
		"https://resy.test": true, "https://resy.test:8443/api/": true,
		"http://127.0.0.1:8080": true, "http://[::1]:8080": true, "http://localhost": true,

		"": false, "resy.test": false, "https://": false, "https://:443": false, "ftp://localhost": false,
		"http://resy.test": false, "http://localhost.resy.test": false, "http://192.0.2.1": false,
		"https://ada:" + secret + "@resy.test": false, "https://resy.test?key=" + secret: false,
		"https://resy.test#top": false, "https://resy.test:" + secret: false,
	} {
		_, err := New(Config{Name: "Resy", BaseURL: base})
		equal(t, base+" is accepted", err == nil, valid)
		equal(t, base+" is quoted", err != nil && strings.Contains(err.Error(), secret), false)
	}
	for _, cfg := range []Config{{BaseURL: "https://resy.test"}, {Name: "Resy", BaseURL: "https://resy.test", PerMinute: -1}} {
		if _, err := New(cfg); err == nil {
			t.Errorf("%+v is accepted", cfg)
		}
	}
}

func TestARequestIsSentAsGiven(t *testing.T) {
	var got *http.Request
	c := newClient(t, Config{BaseURL: "https://resy.test/api/", UserAgent: "bookgate/1.0", Transport: &fake{steps: []step{
		func(r *http.Request) (*http.Response, error) {
			got = r
			return status(200)(r)
		},
	}}})
	r := request(http.MethodPut)
	r.Path = "/venues/" + url.PathEscape("a/b c")
	must(t, errOf(c.Write(t.Context(), r)))

	equal(t, "method", got.Method, http.MethodPut)
	equal(t, "URL", got.URL.String(), "https://resy.test/api/venues/a%2Fb%20c?token="+secret)
	equal(t, "credential", got.Header.Get("Authorization"), secret)
	equal(t, "user agent", got.UserAgent(), "bookgate/1.0")
	equal(t, "content type", got.Header.Get("Content-Type"), "text/plain")
	equal(t, "length", got.ContentLength, int64(len(secret)))
	equal(t, "can be rewound", got.GetBody != nil, false)
	equal(t, "the caller's headers", len(r.Header), 1)
}

func TestAMalformedRequestStaysHere(t *testing.T) {
	c, f := scripted(t, 1, status(200))
	for _, r := range []Request{
		{Path: ""}, {Path: "https://other.test/"}, {Path: "//other.test/"}, {Path: "@other.test/"}, {Path: ".other.test/"},
		{Path: "/../admin"}, {Path: "/%2e%2e/admin"}, {Path: `/a\..\b`}, {Path: "/%zz"}, {Path: "/a?token=" + secret}, {Path: "/a#b"},
		{Path: "/", Method: "GET " + secret},
		{Path: "/", Header: http.Header{"Authorization": {secret + "\n"}}},
		{Path: "/", Header: http.Header{"Token: " + secret: {""}}},
	} {
		refused(t, errOf(c.Read(t.Context(), r)), providers.Internal)
		notSent(t, errOf(c.Write(t.Context(), r)), providers.Internal)
	}
	equal(t, "tries", f.calls.Load(), 0)
	must(t, errOf(c.Read(t.Context(), Request{Path: "/"}))) // the budget is whole
}

func FuzzAPathCannotChangeTheHost(f *testing.F) {
	for _, path := range []string{"/3/book", "/@other.test", `/\other.test`, "/%2Fother.test", "/a b\r\nHost: other.test", "/é"} {
		f.Add(path)
	}
	base := &url.URL{Scheme: "https", Host: "resy.test", Path: "/api"}
	f.Fuzz(func(t *testing.T, path string) {
		if target, err := resolve(base, path, nil); err == nil {
			again, err := url.Parse(target.String())
			must(t, err)
			equal(t, "host", again.Host, base.Host)
			equal(t, "query", again.RawQuery, "")
			equal(t, "below the base", strings.HasPrefix(again.Path, "/api/"), true)
		}
	})
}
