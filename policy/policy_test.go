package policy_test

import (
	"fmt"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/policy"
	"github.com/bookgate/bookgate/providers"
)

func TestScopesOfEachTier(t *testing.T) {
	scopes := []policy.Scope{
		policy.VenuesRead, policy.AvailabilityRead, policy.BookingsRead,
		policy.BookingsWrite, policy.BookingsManage, policy.BookingsDelete, "unheard:of",
	}
	for tier, has := range map[policy.Tier]int{"": 0, "root": 0, policy.Read: 3, policy.Book: 4, policy.Edit: 5, policy.Full: 6} {
		for i, scope := range scopes {
			gt.Equal(t, fmt.Sprintf("%q has %s", tier, scope), policy.Caller{Tier: tier}.Allow(scope) == nil, i < has)
		}
	}
}

func TestNeeds(t *testing.T) {
	for _, c := range []struct {
		caller       policy.Caller
		free, costly policy.Approval
	}{
		{policy.Caller{Mode: policy.ModeAskUser}, policy.Chat, policy.Chat},
		{policy.Caller{Mode: policy.ModeAuto}, policy.Auto, policy.Chat},
		{policy.Caller{Mode: policy.ModeRefuse}, policy.Client, policy.Client},
		{policy.Caller{Mode: policy.ModeAuto, Forms: true}, policy.Client, policy.Client},
		{policy.Caller{}, policy.Client, policy.Client},
	} {
		gt.Equal(t, fmt.Sprintf("%+v, free", c.caller), c.caller.Needs(false), c.free)
		gt.Equal(t, fmt.Sprintf("%+v, costly", c.caller), c.caller.Needs(true), c.costly)
	}
	gt.Equal(t, "no approval meets auto", policy.Approval("").Meets(policy.Auto), false)
	gt.Equal(t, "client meets a later version's need", policy.Client.Meets("stronger"), false)
}

func usd(amount int64) *providers.Money {
	return &providers.Money{Minor: amount * 100, Currency: "USD"}
}

func TestWhatCostsMoney(t *testing.T) {
	past, future := gt.Start.Add(-time.Hour), gt.Start.Add(time.Hour)
	terms := func(total, fee *providers.Money, until *time.Time) providers.Terms {
		return providers.Terms{Total: total, DueNow: usd(0), CancellationFee: fee, FreeUntil: until}
	}
	free := terms(usd(0), usd(50), &future)
	for name, c := range map[string]struct {
		before, after providers.Terms
		want          bool
	}{
		"a larger fee that is still waived": {free, terms(usd(0), usd(100), &future), false},
		"a move into the fee's window":      {free, terms(usd(0), usd(50), &past), true},
		"the same fee, already due":         {terms(usd(0), usd(50), &past), terms(usd(0), usd(50), &past), false},
		"a higher total":                    {free, terms(usd(10), usd(50), &future), true},
		"an unknown total":                  {free, terms(nil, usd(50), &future), true},
	} {
		gt.Equal(t, name, policy.CostlyChange(c.before, c.after, gt.Start), c.want)
	}
	prepaid := terms(usd(80), usd(0), nil)
	gt.Equal(t, "a free cancellation", policy.CostlyCharge(free, providers.Charge{Fee: usd(0), Refund: usd(0)}), false)
	gt.Equal(t, "an unknown fee", policy.CostlyCharge(free, providers.Charge{Refund: usd(0)}), true)
	gt.Equal(t, "a full refund", policy.CostlyCharge(prepaid, providers.Charge{Fee: usd(0), Refund: usd(80)}), false)
	gt.Equal(t, "a deposit that is kept", policy.CostlyCharge(prepaid, providers.Charge{Fee: usd(0), Refund: usd(0)}), true)
}

func TestThrottleCountsAUserAcrossClients(t *testing.T) {
	throttle := policy.NewThrottle(policy.Limits{CallsPerMinute: 2})
	call := func(user, client string, after time.Duration) providers.Code {
		return providers.CodeOf(throttle.Allow(policy.Caller{User: user, Client: client}, gt.Start.Add(after)))
	}
	gt.Equal(t, "first", call("a", "x", 0), "")
	gt.Equal(t, "second", call("a", "y", 0), "")
	gt.Equal(t, "third, under a new name", call("a", "z", 0), providers.RateLimited)
	gt.Equal(t, "another user", call("b", "x", 0), "")
	gt.Equal(t, "half a minute later", call("a", "x", 30*time.Second), "")
	gt.Equal(t, "and again", call("a", "x", 30*time.Second), providers.RateLimited)
}
