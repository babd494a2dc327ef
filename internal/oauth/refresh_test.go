package oauth_test

import (
	"net/http"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/preview"
)

const reuseLogged = "a replaced refresh token was used"

func TestRacingRefreshesGetOneSuccessor(t *testing.T) {
	t.Parallel()
	f := setup(t)
	tokens := f.connect()
	for range 3 {
		replies := f.race(8, func(f fixture) reply { return f.refresh(tokens) })
		for _, r := range replies {
			gt.Equal(t, "the successor", f.ok(r).Get("refresh_token"), replies[0].Get("refresh_token"))
			gt.Equal(t, "the user", f.caller(r).User, f.user.ID)
		}
		gt.Equal(t, "the token is the old one", replies[0].Get("refresh_token") == tokens.Get("refresh_token"), false)
		tokens = replies[0]
		f.Advance(time.Hour)
	}
	gt.Equal(t, "tokens stored", f.rows("oauth_refresh_tokens"), 4)
}

func TestTheGraceEndsAMinuteAfterTheFirstUse(t *testing.T) {
	t.Parallel()
	f := setup(t)
	first := f.connect()
	f.Advance(10 * time.Minute)
	second := f.ok(f.refresh(first))
	f.Advance(time.Minute - time.Second)
	third := f.ok(f.refresh(second))
	gt.Equal(t, "what a straggler gets", f.ok(f.refresh(first)).Get("refresh_token"), third.Get("refresh_token"))
	f.Advance(time.Second)
	f.invalidGrant(f.refresh(first))
	f.wantEnded(third)
}

func TestAThiefWithinTheGraceIsNoticedLater(t *testing.T) {
	t.Parallel()
	f := setup(t)
	stolen := f.connect()
	owner, thief := f.ok(f.refresh(stolen)), f.ok(f.refresh(stolen))
	thief = f.ok(f.refresh(thief))
	caller := f.caller(thief)
	caller.Mode = policy.ModeAskUser
	open := f.Preview(caller, "create", gt.Table("solo", "19:00"))

	f.Advance(2 * time.Minute)
	f.invalidGrant(f.replica().refresh(owner))
	f.wantEnded(thief)
	gt.Equal(t, "the thief's preview is open", f.State(open.ID) == preview.Previewed, false)
	gt.Equal(t, "revocations logged", f.logged(reuseLogged), 1)
	f.Verify()
}

func TestRowsAreBoundedYetAnyOldTokenIsNoticed(t *testing.T) {
	t.Parallel()
	f := setup(t)
	first := f.connect()
	latest := first
	for range 20 {
		latest = f.ok(f.refresh(latest))
	}
	gt.Equal(t, "tokens stored", f.rows("oauth_refresh_tokens"), 8)
	f.invalidGrant(f.refresh(first))
	f.wantEnded(latest)
}

func TestARefreshTokenIsItsClientsAlone(t *testing.T) {
	t.Parallel()
	f := setup(t)
	tokens := f.connect()
	f.invalidGrant(f.refresh(tokens, "client_id", f.register(callback)))
	for _, other := range []string{"made-up", tokens.Get("access_token"), f.code().Get("code"), f.client, setup(t).connect().Get("refresh_token")} {
		f.invalidGrant(f.refresh(tokens, "refresh_token", other))
	}
	f.Advance(time.Hour)
	f.ok(f.refresh(tokens, "client_id", ""))
}

func TestAnIdleConnectionEnds(t *testing.T) {
	t.Parallel()
	f := setup(t)
	idle, used := f.connect(), f.connect()
	f.Advance(89 * 24 * time.Hour)
	used = f.ok(f.refresh(used))
	f.Advance(24 * time.Hour)
	f.invalidGrant(f.refresh(idle))

	f.race(4, func(f fixture) reply { f.Sweep(t.Context()); return reply{} })
	gt.Equal(t, "revocations logged", f.logged("idle"), 1)
	gt.Equal(t, "tokens stored", f.rows("oauth_refresh_tokens"), 2)
	f.invalidGrant(f.refresh(idle))
	f.ok(f.refresh(used))
}

func TestRevokingEitherTokenEndsTheGrant(t *testing.T) {
	t.Parallel()
	f := setup(t)
	replica := f.replica()
	revoke := func(client, token string) reply {
		return f.do(formRequest("/oauth/revoke", with(nil, "client_id", client, "token", token, "token_type_hint", "refresh_token")))
	}
	for _, kind := range []string{"access_token", "refresh_token"} {
		tokens := f.connect()
		f.invalidGrant(revoke(f.register(callback), tokens.Get(kind)))
		gt.Equal(t, "the user", replica.caller(tokens).User, f.user.ID)
		f.ok(revoke(f.client, tokens.Get(kind)))
		replica.wantEnded(tokens)
		f.ok(revoke(f.client, tokens.Get(kind)))
	}
	expired := f.connect()
	f.Advance(2 * time.Hour)
	f.ok(revoke("", expired.Get("access_token")))
	f.wantEnded(expired)

	f.ok(revoke(f.client, "made-up"))
	f.fails(revoke(f.client, ""), http.StatusBadRequest, "invalid_request")
	gt.Equal(t, "revocations logged", f.logged("its client gave it up"), 3)
}

func TestRefreshesAreLimitedByGrantYetReuseIsNoticed(t *testing.T) {
	t.Parallel()
	f := setup(t)
	first, other := f.connect(), f.connect()
	latest := first
	for range 30 {
		latest = f.ok(f.refresh(latest))
	}
	refused := f.refresh(latest)
	f.fails(refused, http.StatusTooManyRequests, "temporarily_unavailable")
	gt.Equal(t, "Retry-After", refused.header.Get("Retry-After"), "5")
	f.ok(f.refresh(other))
	f.Advance(2 * time.Second)
	latest = f.ok(f.refresh(latest))
	f.invalidGrant(f.refresh(first))
	f.wantEnded(latest)
}

func TestWhileAnotherWritesADeadTokenIsRefusedAndAGoodCodeIsKept(t *testing.T) {
	t.Parallel()
	f := setup(t)
	revoked, code, other := f.connect(), f.code(), f.replica()
	f.ok(f.do(formRequest("/oauth/revoke", with(nil, "token", revoked.Get("refresh_token")))))
	gt.Must(t, other.DB.Write(t.Context(), func(*store.Tx) error {
		f.invalidGrant(f.refresh(revoked))
		start := time.Now()
		f.fails(f.token(code), http.StatusServiceUnavailable, "temporarily_unavailable")
		gt.Equal(t, "the answer came within ten seconds", time.Since(start) < 10*time.Second, true)
		return nil
	}))
	f.ok(f.token(code))
}
