package outbound

import (
	"net/http"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bookgate/bookgate/providers"
)

func TestBrowsingLeavesHalfOfTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := scripted(t, 20, status(200))
		book, search := request(http.MethodPost), request(http.MethodGet)
		search.Browsing = true

		var flood sync.WaitGroup
		for range 100 {
			flood.Go(func() { _, _ = c.Read(t.Context(), search) })
		}
		flood.Wait()
		equal(t, "searches", f.calls.Load(), 10)
		refused(t, errOf(c.Read(t.Context(), search)), providers.RateLimited, "searches", "3 seconds")

		for range 4 {
			must(t, errOf(c.Read(t.Context(), book)))
			must(t, errOf(c.Write(t.Context(), book)))
		}
		notSent(t, errOf(c.Write(t.Context(), book)), providers.RateLimited, "20 a minute", "3 seconds")
		for range 2 { // what a write leaves is for reading it back
			must(t, errOf(c.Read(t.Context(), book)))
		}
		refused(t, errOf(c.Read(t.Context(), search)), providers.RateLimited, "33 seconds")
		must(t, errOf(c.Read(t.Context(), Request{Account: "another", Path: "/", Browsing: true})))

		time.Sleep(33 * time.Second)
		must(t, errOf(c.Read(t.Context(), search)))
	})
}

func TestEachTrySpendsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, f := scripted(t, 2, status(500))
		refused(t, errOf(c.Read(t.Context(), request(http.MethodGet))), providers.ProviderUnavailable, "HTTP 500")
		refused(t, errOf(c.Read(t.Context(), request(http.MethodGet))), providers.RateLimited)
		equal(t, "tries", f.calls.Load(), 2)
	})
}

func TestTheSmallestBudgetAllowsBrowsingAndFollowsItsClock(t *testing.T) {
	now := time.Date(2027, 3, 5, 19, 0, 0, 0, time.UTC)
	b := newBudgets("Resy", 1, func() time.Time { return now })
	for range 3 {
		must(t, b.spend("ada", forBooking))
		refused(t, b.spend("ada", forBooking), providers.RateLimited, "60 seconds")
		now = now.Add(time.Minute)
	}
}

func TestAPauseIsNeverShortened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudgets("Resy", 0, time.Now)
		b.pause("ada", time.Minute)
		b.pause("ada", time.Second)
		refused(t, b.spend("ada", forNothing), providers.RateLimited, "60 seconds")
	})
}

func TestAccountsAreBounded(t *testing.T) {
	b := newBudgets("Resy", 1, time.Now)
	for i := range 2 * maxAccounts {
		must(t, b.spend(strconv.Itoa(i), forNothing))
	}
	equal(t, "accounts", b.accounts.Len(), maxAccounts)
}
