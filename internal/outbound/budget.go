package outbound

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

const (
	// maxAccounts bounds the memory. The account that has been idle longest is
	// forgotten first, and starts afresh if it returns.
	maxAccounts = 4096
	// maxPause keeps one wild Retry-After from locking an account out for good.
	maxPause = 15 * time.Minute
)

// budgets keeps each account to its share of requests, and to the pauses that
// the service asks for. Services suspend accounts that ignore either.
type budgets struct {
	service   service
	perMinute int
	now       func() time.Time

	mu       sync.Mutex
	accounts *simplelru.LRU[string, *budget]
}

// budget is one account's standing.
type budget struct {
	tokens      *rate.Limiter // holds a minute's worth, and refills evenly
	pausedUntil time.Time
}

func newBudgets(s service, perMinute int, now func() time.Time) *budgets {
	accounts, _ := simplelru.NewLRU[string, *budget](maxAccounts, nil) // fails only for a size below 1
	return &budgets{service: s, perMinute: perMinute, now: now, accounts: accounts}
}

// share is a percentage of a budget that a request leaves for others.
type share int

const (
	forNothing  share = 0
	forReadBack share = 10 // a write that could not be confirmed would end as unknown
	forBooking  share = 50 // what browsing leaves
)

// spend takes one request from the account's budget, or refuses and says how
// long to wait. It must leave a share of the budget untouched.
func (b *budgets) spend(account string, leave share) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	now, own := b.now(), b.of(account)
	if wait := own.pausedUntil.Sub(now); wait > 0 {
		return b.service.paused(wait)
	}
	if b.perMinute == 0 {
		return nil
	}
	needed := 1 + b.perMinute*int(leave)/100
	short := float64(needed) - own.tokens.TokensAt(now)
	// Cut to whole nanoseconds, a rounding error in the tokens is no wait.
	if wait := time.Duration(short / float64(b.perMinute) * float64(time.Minute)); wait > 0 {
		return b.service.overBudget(b.perMinute, leave == forBooking, wait)
	}
	own.tokens.ReserveN(now, 1)
	return nil
}

// pause refuses the account's requests for a while. It never shortens a pause.
func (b *budgets) pause(account string, wait time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if own, until := b.of(account), b.now().Add(wait); until.After(own.pausedUntil) {
		own.pausedUntil = until
	}
}

// of returns the account's budget. The caller holds b.mu.
func (b *budgets) of(account string) *budget {
	own, ok := b.accounts.Get(account)
	if !ok {
		own = &budget{tokens: rate.NewLimiter(rate.Limit(b.perMinute)/60, b.perMinute)}
		b.accounts.Add(account, own)
	}
	return own
}
