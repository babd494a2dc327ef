package oauth_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/accounts"
	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// race sends a request n times at once, by turns to the server and to a replica.
func (f fixture) race(n int, send func(fixture) reply) []reply {
	servers, replies := []fixture{f, f.replica()}, make([]reply, n)
	var wg sync.WaitGroup
	for i := range replies {
		wg.Go(func() { replies[i] = send(servers[i%2]) })
	}
	wg.Wait()
	return replies
}

func TestACodeIsBoundToItsRequest(t *testing.T) {
	t.Parallel()
	f := setup(t)
	code := f.code()
	tryAsStrangers := func() {
		for _, change := range [][]string{
			{"client_id", f.register(callback)}, {"redirect_uri", callback + "2"}, {"code", "made-up"}, {"code", code.Get("code") + "\n"},
			{"code_verifier", strings.Repeat("x", 43)}, {"code_verifier", f.query().Get("code_challenge")},
		} {
			f.invalidGrant(f.token(with(code, change...)))
		}
		f.invalidGrant(f.on(f.Gate, "https://moved.example.com").token(with(code, "resource", "")))
	}
	tryAsStrangers()
	gt.Equal(t, "grants before the code is redeemed", f.rows("grants"), 0)
	tokens := f.ok(f.replica().token(code))
	tryAsStrangers()
	gt.Equal(t, "the user, whom strangers cannot cut off", f.caller(tokens).User, f.user.ID)
}

func TestAReusedCodeRevokesWhatItIssued(t *testing.T) {
	t.Parallel()
	f := setup(t)
	code, other := f.code(), f.connect()
	tokens := f.ok(f.token(code))
	f.Advance(30 * time.Minute)
	f.Sweep(t.Context())
	f.invalidGrant(f.token(code))
	f.wantEnded(tokens)
	gt.Equal(t, "revocations logged", f.logged("its code was used twice"), 1)
	f.ok(f.refresh(other))
}

func TestRacersRedeemACodeOnce(t *testing.T) {
	t.Parallel()
	f := setup(t)
	code, won := f.code(), 0
	for _, r := range f.race(8, func(f fixture) reply { return f.token(code) }) {
		if r.status == http.StatusOK {
			won++
		} else {
			f.invalidGrant(r)
		}
	}
	gt.Equal(t, "winners", won, 1)
	gt.Equal(t, "grants", f.rows("grants"), 1)
}

func TestCodesExpireAndAreSwept(t *testing.T) {
	t.Parallel()
	f := setup(t)
	inTime, late := f.code(), f.code()
	f.Advance(5*time.Minute - time.Second)
	f.ok(f.token(inTime))
	f.Advance(time.Second)
	f.invalidGrant(f.token(late))
	f.Sweep(t.Context())
	gt.Equal(t, "codes kept to notice reuse", f.rows("oauth_codes"), 1)
	f.Advance(24 * time.Hour)
	f.Sweep(t.Context())
	gt.Equal(t, "codes a day later", f.rows("oauth_codes"), 0)
}

func TestAUsersOpenCodesAreBounded(t *testing.T) {
	t.Parallel()
	f := setup(t)
	var codes []url.Values
	for range 21 {
		codes = append(codes, f.code())
		f.Advance(time.Second)
	}
	gt.Equal(t, "codes", f.rows("oauth_codes"), 20)
	f.invalidGrant(f.token(codes[0]))
	f.ok(f.token(codes[1]))
}

func TestDisablingAUserEndsCodesAndTokensForGood(t *testing.T) {
	t.Parallel()
	f := setup(t)
	code, tokens := f.code(), f.connect()
	gt.Must(t, f.Accounts.Disable(t.Context(), accounts.CLI, "ada"))
	f.invalidGrant(f.token(code))
	_, err := f.Accounts.SetUser(t.Context(), accounts.CLI, "ada", func(u *accounts.User) { u.Disabled = false })
	gt.Must(t, err)
	f.invalidGrant(f.token(code))
	f.wantEnded(tokens)
}
