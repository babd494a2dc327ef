package oauth_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/store"
)

func TestRegistrationRefusesUnfitRedirects(t *testing.T) {
	t.Parallel()
	f := setup(t)
	lists := [][]string{nil, slices.Repeat([]string{callback}, 11)}
	for _, uri := range []string{
		"", "/callback", "//app.example.com/", "https:///callback", "https:app.example.com", "http://app.example.com/", "http://localhost.example.com/",
		"javascript:alert(1)", "JavaScript://x/%0aalert(1)", "data:text/html,x", "data:/x", "file:///tmp/x", "blob://x", "vbscript://x",
		callback + "#", "https://ada@app.example.com/", "https://аpp.example.com/", "https://%D0%B0pp.example.com/", "https://a.example;sandbox/",
		callback + "\n" + callback, callback + " ", callback + strings.Repeat("x", 500),
	} {
		lists = append(lists, []string{callback, uri})
	}
	for _, uris := range lists {
		gt.Equal(t, "the error for "+strings.Join(uris, " "), f.tryRegister(gt.Args{"redirect_uris": uris}).Get("error"), "invalid_redirect_uri")
	}
}

func TestRegistrationRefusesBadBodies(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for _, body := range []string{"", "[]", "{", `{"redirect_uris": "` + callback + `"}`, `{"client_name": 1}`} {
		f.fails(f.do(request("/oauth/register", "application/json", body)), http.StatusBadRequest, "invalid_client_metadata")
	}
	long := slices.Repeat([]string{callback + strings.Repeat("x", 400)}, 4)
	f.fails(f.tryRegister(gt.Args{"redirect_uris": long}), http.StatusBadRequest, "invalid_client_metadata")
}

func TestARegisteredNameIsCleanedAndAddsNoRedirect(t *testing.T) {
	t.Parallel()
	f := setup(t)
	for given, shown := range map[string]string{
		"":                                "Unnamed app",
		"Cla\u202eude\nhttps://x.example": "Claude https://x.example",
		strings.Repeat("é", 500):          strings.Repeat("é", 99) + "…",
	} {
		id := f.want(f.tryRegister(gt.Args{"client_name": given, "redirect_uris": []string{callback}}), http.StatusCreated).Get("client_id")
		gt.Equal(t, "the name", f.authorize(f.query("client_id", id)).ClientName, shown)
		gt.Equal(t, "the redirect", f.refusal(f.query("client_id", id, "redirect_uri", "https://x.example")).Redirect, "")
	}
}

func TestAFloodOfRegistrationsNeedsNoStorage(t *testing.T) {
	t.Parallel()
	f := setup(t)
	entries, closed := len(f.Entries(store.LogFilter{})), f.replica()
	closed.Stop()
	for range 2000 {
		f.client = closed.register(callback)
	}
	gt.Equal(t, "entries in the log", len(f.Entries(store.LogFilter{})), entries)
	gt.Equal(t, "the length of the client's name in the log", len(f.caller(f.connect()).Client), len("registered:")+22)
}
