package e2e

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/resysim"
)

const (
	webKeySetting = "BOOKGATE_PROVIDERS_RESY_API_KEY=" + resysim.APIKey
	tokenSetting  = "BOOKGATE_PROVIDERS_RESY_TOKEN="
)

func typed(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

// resyStatus returns what get_status says of Resy.
func resyStatus(s *gt.Session) gt.JSON {
	all := s.Call("get_status", nil).List("providers")
	if i := slices.IndexFunc(all, func(p gt.JSON) bool { return p.Get("name") == "resy" }); i >= 0 {
		return all[i]
	}
	return nil
}

func wantSignedOut(t *testing.T, s *gt.Session) {
	t.Helper()
	gt.Contains(t, s.Refused("sign_in_required", "get_venue", gt.Args{"venue_id": "resy:70001"}).Get("next"), "bookgate login resy")
}

func wantNoSecret(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(text, secret) || strings.Contains(text, url.QueryEscape(secret)) {
			t.Errorf("%s holds the secret %q", where, secret)
		}
	}
}

// filesOf returns the content of each file in the data folder, by name.
func filesOf(t *testing.T, f *gt.Folder) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(f.Dir)
	gt.Must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(f.Dir, entry.Name()))
		gt.Must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestLoginByEachMethod(t *testing.T) {
	t.Parallel()
	const header = `Authorization: ResyAPI api_key="` + resysim.APIKey + `"`
	for name, tt := range map[string]struct {
		flags, input string // TOKEN stands for a valid one
		challenge    bool
	}{
		"password":           {input: typed(header, resysim.Email, resysim.Password)},
		"password, on flags": {flags: "--api-key " + resysim.APIKey + " --email " + resysim.Email, input: resysim.Password},
		"password, CRLF":     {input: resysim.APIKey + "\r\n" + resysim.Email + "\r\n" + resysim.Password + "\r\n"},
		"sms":                {flags: "--phone " + resysim.Phone, input: typed(resysim.APIKey, resysim.Code)},
		"sms, challenged":    {flags: "--method sms", input: typed(resysim.APIKey, "+1 (212) 555-0100", resysim.Code, resysim.Email), challenge: true},
		"token":              {flags: "--method token", input: typed(resysim.APIKey, " X-Resy-Auth-Token: TOKEN ")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := gt.NewFolder(t)
			sim := f.StartResy()
			sim.Set(func(s *resysim.Switches) { s.EmailChallenge = tt.challenge })
			stdout, stderr, status := f.Answer(strings.Replace(tt.input, "TOKEN", sim.Token(), 1), strings.Fields("login resy "+tt.flags)...)
			if status != 0 {
				t.Fatal(stderr)
			}
			gt.Contains(t, stdout, "as Ada", "4242, 1881", "until Thu 15 Apr 2027")
			gt.Equal(t, "the notice comes first", strings.HasPrefix(stderr, "Resy has no public API"), true)
			gt.Contains(t, stderr, "unofficial", "forbid automated access", "suspend")
			gt.Equal(t, "the account", resyStatus(f.Serve()).Get("first_name"), "Ada")
		})
	}
}

func TestLoginAndLogoutReachARunningServerAndOneUser(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.StartResy()
	local, bo := f.Serve(), f.Serve("--user", "bo")
	wantSignedOut(t, local)

	f.SignIn(sim.Token())
	gt.Equal(t, "local's account", resyStatus(local).Get("first_name"), "Ada")
	wantSignedOut(t, bo)
	f.SignIn(sim.OtherToken(), "--user", "bo")

	gt.Contains(t, f.Run("logout", "resy"), "Forgot")
	gt.Contains(t, f.Run("logout", "resy"), "no Resy sign-in")
	wantSignedOut(t, local)
	gt.Equal(t, "bo's account", resyStatus(bo).Get("first_name"), "Bo")

	gt.Equal(t, "sign-ins", gt.Column(f.Lines("audit", "list", "--event", "signed_in"), "user"), "local, bo")
	gt.Equal(t, "sign-outs", gt.Column(f.Lines("audit", "list", "--event", "signed_out"), "provider"), "resy")
	f.Run("audit", "verify")
}

func TestAFailedLoginLeavesTheOldSignIn(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.StartResy()
	f.SignIn(sim.OtherToken())
	refused := func(flags, input string, want ...string) {
		t.Helper()
		stdout, stderr, status := f.Answer(input, strings.Fields("login resy "+flags)...)
		gt.Equal(t, "the exit status", status, 1)
		gt.Equal(t, "the output", stdout, "")
		gt.Contains(t, stderr, append(want, "earlier sign-in stands")...)
		wantNoSecret(t, "the error", stderr, "hunter2")
	}
	refused("", typed(resysim.Email, "hunter2"), "password", "--api-key")
	refused("", typed(resysim.Email), `no answer for "Password"`)
	refused("--phone "+resysim.Phone, typed("000000"), "code")
	refused("--phone 212-555-0100", "", "country code")
	refused("--method token", typed("hunter2"), "did not accept the token")
	refused("--method token", typed("hunter2 …"), "X-Resy-Auth-Token header again")
	refused("--method token", strings.Repeat("x", 20_000), "too long")
	refused("--api-key hunter2", typed(resysim.Email, resysim.Password))
	sim.FailAlways("/2/user", resysim.Fault{Reply: resysim.HTML(200)})
	refused("", typed(resysim.Email, resysim.Password))
	sim.Heal()

	gt.Equal(t, "the account", resyStatus(f.Serve()).Get("first_name"), "Bo")
	gt.Equal(t, "sign-ins", len(f.Lines("audit", "list", "--event", "signed_in")), 1)
}

func TestLoginMistakesMakeNoFolder(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	for words, want := range map[string]string{
		"login":                                "with the provider resy",
		"login house":                          "has no sign-in",
		"logout rezy":                          `no provider "rezy"`,
		"login resy hunter2":                   "takes one argument",
		"login resy --password=hunter2":        "unknown flag",
		"login resy --token hunter2":           "unknown flag",
		"login resy --method hunter2":          "Use password, sms or token",
		"login resy --method token --phone +1": "--phone goes with sms",
		"login resy --api-key hunter2;":        "Authorization header",
	} {
		stderr := f.Fail(strings.Fields(words)...)
		gt.Contains(t, stderr, want)
		wantNoSecret(t, words, stderr, "hunter2")
	}
	gt.Contains(t, f.Run("logout", "resy"), "no Resy sign-in")
	_, err := os.Stat(f.Dir)
	gt.Equal(t, "the data folder is absent", os.IsNotExist(err), true)
}

func TestSettingsBeatALogin(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.StartResy()
	bosToken := tokenSetting + sim.OtherToken()
	gt.Equal(t, "with no login", resyStatus(f.Serve(webKeySetting, bosToken)).Get("first_name"), "Bo")
	gt.Contains(t, f.Serve(bosToken).Refused("sign_in_required", "get_venue", gt.Args{"venue_id": "resy:70001"}).Get("next"), "providers.resy.api_key")

	_, stderr, _ := f.Answer(typed(resysim.Email, resysim.Password), webKeySetting, bosToken, "login", "resy")
	gt.Contains(t, stderr, "providers.resy.token is used instead")
	gt.Equal(t, "with both", resyStatus(f.Serve(bosToken)).Get("first_name"), "Bo")
	gt.Equal(t, "with the login alone", resyStatus(f.Serve()).Get("first_name"), "Ada")

	_, stderr, _ = f.Answer(sim.Token(), webKeySetting+"-old", "login", "resy", "--method", "token", "--api-key", resysim.APIKey)
	gt.Contains(t, stderr, "providers.resy.api_key is used instead")
	_, stderr, _ = f.Answer("", webKeySetting, bosToken, "logout", "resy")
	gt.Contains(t, stderr, "providers.resy.token still signs you in")
}

func TestAConfiguredTokenServesOnlyTheStdioUser(t *testing.T) {
	t.Parallel()
	g, sim := gt.OpenWithResy(t)
	g.Settings.Resy.APIKey, g.Settings.Resy.Token = resysim.APIKey, sim.OtherToken()
	g = g.Twin(nil)
	stdio, err := g.StdioCaller(t.Context())
	gt.Must(t, err)

	account, err := g.Resy.Account(t.Context(), stdio.Actor())
	gt.Must(t, err)
	gt.Equal(t, "the stdio user's account", account.FirstName, "Bo")
	account, err = g.Resy.Account(t.Context(), gt.Guest("ada").Actor())
	gt.Must(t, err)
	gt.Equal(t, "the account of a user who logged in", account.FirstName, "Ada")
	_, err = g.Resy.Account(t.Context(), gt.Guest("eve").Actor())
	gt.Refused(t, err, "sign_in_required")
}

func TestADamagedSignInIsMendedByALogin(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	sim := f.WithResy()
	alterDatabase(t, f, `UPDATE credentials SET sealed = x'00'`)
	s := f.Serve()
	wantSignedOut(t, s)
	_, stderr, status := f.Answer(typed(resysim.APIKey, sim.Token()), "login", "resy", "--method", "token")
	gt.Equal(t, stderr+"the exit status", status, 0)
	gt.Equal(t, "the account", resyStatus(s).Get("first_name"), "Ada")
}

func TestStatusWarnsBeforeASignInExpires(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	f.WithResy()
	s := f.Serve()
	gt.Equal(t, "warnings at first", resyStatus(s).Get("warnings"), "<absent>")
	f.Advance(40 * 24 * time.Hour)
	gt.Equal(t, "five days before", resyStatus(s).Get("warnings.0.code"), "sign_in_expiring")
	f.Advance(6 * 24 * time.Hour)
	gt.Equal(t, "a day after", resyStatus(s).Get("health"), "sign_in_required")
}

func TestNoSecretIsShownOrKeptInTheClear(t *testing.T) {
	t.Parallel()
	const debug = "BOOKGATE_LOG_LEVEL=debug"
	f := gt.NewFolder(t)
	sim := f.StartResy()
	token := sim.Token()
	seen := map[string]string{}
	run := func(input string, words ...string) {
		t.Helper()
		stdout, stderr, status := f.Answer(input, append([]string{debug}, words...)...)
		gt.Equal(t, stderr+"the exit status", status, 0)
		seen[strings.Join(words, " ")] = stdout + stderr
	}
	run(typed(resysim.APIKey, resysim.Email, resysim.Password), "login", "resy")
	run(typed(token), "login", "resy", "--method", "token")
	run("", "doctor")

	serverLog, err := os.Create(filepath.Join(f.Home, "stderr"))
	gt.Must(t, err)
	defer serverLog.Close()
	server := f.Command(debug, "serve", "--access", "full")
	server.Stderr = serverLog
	in, err := server.StdinPipe()
	gt.Must(t, err)
	out, err := server.StdoutPipe()
	gt.Must(t, err)
	gt.Must(t, server.Start())
	r := gt.NewRaw(t, in, out, gt.Revisions[0], "{}")
	call := func(code, tool string, args gt.Args) gt.JSON {
		t.Helper()
		reply := r.Outcome(r.Start(tool, args), code)
		seen[tool+" "+code] = gt.JSON{"reply": reply}.Get("reply")
		return reply
	}
	call("", "get_status", nil)
	call("", "search_venues", gt.Args{"query": "juniper"})
	table := gt.Args{"venue_id": "resy:70001", "date": gt.Friday, "time": "19:00", "party_size": 2}
	call("", "create_booking", call("", "preview_create_booking", table).Commit())
	call("", "list_bookings", nil)
	// A service that repeats a request in its error must not get it passed on.
	sim.FailAlways("/3/venue", resysim.Fault{Reply: resysim.Body(419, `{"message": "`+token+" "+resysim.APIKey+`"}`)})
	call("sign_in_required", "get_venue", gt.Args{"venue_id": "resy:70002"})
	maps.Copy(seen, filesOf(t, f)) // while the write-ahead log still exists
	r.Leave()
	gt.Must(t, server.Wait())
	logged, err := os.ReadFile(serverLog.Name())
	gt.Must(t, err)
	seen["the server's log"] = string(logged)
	gt.Contains(t, string(logged), `"level":"debug"`)
	run("", "audit", "list", "--json")

	// Every token starts alike, so this also finds the one that the password gave.
	anyToken, _, _ := strings.Cut(token, ".")
	for where, text := range seen {
		wantNoSecret(t, where, text, resysim.Password, resysim.APIKey, anyToken)
	}
}

func TestTheRequestBudgetFollowsItsSetting(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	f.WithResy()
	for perMinute, want := range map[string]string{"0": "ok", "60": "rate_limited"} {
		s := f.Serve("BOOKGATE_PROVIDERS_RESY_REQUESTS_PER_MINUTE=" + perMinute)
		for range 60 {
			resyStatus(s)
		}
		gt.Equal(t, "the 61st call with the setting at "+perMinute, resyStatus(s).Get("health"), want)
	}
}
