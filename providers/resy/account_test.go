package resy_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/bookgate/bookgate/internal/resysim"
	"github.com/bookgate/bookgate/providers"
	"github.com/bookgate/bookgate/providers/resy"
)

func TestAccount(t *testing.T) {
	t.Parallel()
	each(t, map[string]resysim.CardFields{
		"display": resysim.DisplayAndType, "last_4": resysim.Last4AndCardType, "last_four": resysim.LastFourAndBrand,
	}, func(t *testing.T, fields resysim.CardFields) {
		f := setup(t)
		f.sim.Set(func(s *resysim.Switches) { s.CardFields = fields })
		account := must(f.Account(f.ctx, ada))(f)
		wantEqual(t, "holder", account.Holder.Name, "Ada Example")
		wantEqual(t, "cards", strings.Join(account.CardLast4, " "), "4242 1881")
		wantEqual(t, "expiry", account.Expires, monday.AddDate(0, 0, 45))
		wantEqual(t, "warnings", codes(account.Warnings), "")
	})
}

func TestOnlyResyEndsASignIn(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.sim.Set(func(s *resysim.Switches) { s.TokenLife = 48 * time.Hour })
	f.signIn(ada, f.sim.Token())
	wantEqual(t, "warnings", codes(must(f.Account(f.ctx, ada))(f).Warnings), "sign_in_expiring")
	must(f.Account(f.ctx, ada))(f)
	f.wantCalls(profilePath, 1)

	f.sim.ExpireToken()
	_, err := f.List(f.ctx, ada, providers.BookingQuery{})
	wantRefusal(t, err, providers.SignInRequired)
	_, err = f.Account(f.ctx, ada) // the remembered profile went with the 419
	wantRefusal(t, err, providers.SignInRequired)

	f.signIn(ada, f.sim.Token())
	wantEqual(t, "check after a new sign-in", f.Check(f.ctx, ada), nil)
	f.sim.ExpireToken()
	wantRefusal(t, f.Check(f.ctx, ada), providers.SignInRequired)
}

func TestNotSignedIn(t *testing.T) {
	t.Parallel()
	f := setup(t)
	stranger := providers.Actor{User: "cy", Staff: true}
	wantEqual(t, "on", must(f.On(f.ctx, ada))(f), true)
	wantEqual(t, "on", must(f.On(f.ctx, stranger))(f), false)
	_, err := f.Account(f.ctx, stranger)
	wantRefusal(t, err, providers.SignInRequired)
	for _, c := range []resy.Credentials{{Token: "t"}, {APIKey: `a"b`, Token: "t"}, {APIKey: "k", Token: "t\r\nX: y"}} {
		_, err := f.Verify(f.ctx, c)
		wantRefusal(t, err, providers.SignInRequired)
	}
	f.wantCalls(profilePath, 0)
}

func TestSignInWithPassword(t *testing.T) {
	t.Parallel()
	f := setup(t)
	token, err := f.SignInWithPassword(f.ctx, resysim.APIKey, resysim.Email, resysim.Password)
	wantEqual(t, "error", err, nil)
	wantEqual(t, "name", must(f.Verify(f.ctx, resy.Credentials{APIKey: resysim.APIKey, Token: token}))(f).FirstName, "Ada")

	_, err = f.SignInWithPassword(f.ctx, resysim.APIKey, resysim.Email, "wrong")
	wantRefusal(t, err, providers.SignInRequired)
	_, err = f.SignInWithPassword(f.ctx, "wrong", resysim.Email, resysim.Password)
	wantRefusal(t, err, providers.SignInRequired)
}

func TestSignInWithCode(t *testing.T) {
	t.Parallel()
	each(t, map[string]resysim.Switches{
		"plain": {}, "nested token": {NestedToken: true}, "challenge": {EmailChallenge: true}, "claim only": {ClaimOnly: true},
	}, func(t *testing.T, switches resysim.Switches) {
		f := setup(t)
		f.sim.Set(func(s *resysim.Switches) { *s = switches })
		wantEqual(t, "error", f.SendCode(f.ctx, resysim.APIKey, resysim.Phone), nil)
		asked := false
		token, err := f.SignInWithCode(f.ctx, resysim.APIKey, resysim.Phone, resysim.Code, func() (string, error) {
			asked = true
			return resysim.Email, nil
		})
		wantEqual(t, "asked for the address", asked, switches.EmailChallenge)
		if switches.ClaimOnly {
			wantRefusal(t, err, providers.ProviderUnavailable)
			return
		}
		wantEqual(t, "error", err, nil)
		must(f.Verify(f.ctx, resy.Credentials{APIKey: resysim.APIKey, Token: token}))(f)
	})
}

func TestSignInIsTriedOnce(t *testing.T) {
	t.Parallel()
	each(t, badReplies, func(t *testing.T, bad badReply) {
		f := setup(t)
		f.sim.FailAlways("/3/auth/password", resysim.Fault{Reply: bad.reply})
		f.sim.FailAlways("/3/auth/mobile", resysim.Fault{Reply: bad.reply})
		_, err := f.SignInWithPassword(f.within(bad, "/3/auth/password"), resysim.APIKey, resysim.Email, resysim.Password)
		wantRefusal(t, err, bad.code)
		wantRefusal(t, f.SendCode(f.within(bad, "/3/auth/mobile"), resysim.APIKey, resysim.Phone), bad.code)
		f.wantCalls("/3/auth/password", 1)
		if f.sim.Calls("/3/auth/mobile") > 1 {
			t.Error("a second text was asked for")
		}
	})
}

func TestSignInStopsWithoutTheAddress(t *testing.T) {
	t.Parallel()
	f, gaveUp := setup(t), errors.New("no terminal")
	f.sim.Set(func(s *resysim.Switches) { s.EmailChallenge = true })
	wantEqual(t, "error", f.SendCode(f.ctx, resysim.APIKey, resysim.Phone), nil)
	_, err := f.SignInWithCode(f.ctx, resysim.APIKey, resysim.Phone, resysim.Code, func() (string, error) { return "", gaveUp })
	wantEqual(t, "error", errors.Is(err, gaveUp), true)
	f.wantCalls("/3/auth/challenge", 0)
}
