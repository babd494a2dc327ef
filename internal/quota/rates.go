// Package quota shares out a server's capacity by key, such as a user or an
// address: so many requests a minute, or so many at once.
//
// Invariants:
//   - One key's use is never charged to another.
//   - Memory is bounded, however many keys there are.
package quota

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"
)

// mostKeys bounds what [Rates] remembers. The key that was quiet longest is
// forgotten first, and starts again with a full allowance.
const mostKeys = 50_000

// Rates lets each key spend a minute's requests at once, and earn them back evenly.
type Rates[K comparable] struct {
	perMinute int

	mu   sync.Mutex
	keys *simplelru.LRU[K, *rate.Limiter]
}

// NewRates returns an allowance of perMinute for each key. Zero is no limit.
func NewRates[K comparable](perMinute int) *Rates[K] {
	keys, _ := simplelru.NewLRU[K, *rate.Limiter](mostKeys, nil) // only a size below one fails
	return &Rates[K]{perMinute: perMinute, keys: keys}
}

// Spend takes one request from a key's allowance, and reports whether there was one.
func (r *Rates[K]) Spend(key K, now time.Time) bool {
	if r.perMinute == 0 {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	limiter, known := r.keys.Get(key)
	if !known {
		limiter = rate.NewLimiter(rate.Limit(float64(r.perMinute)/60), r.perMinute)
		r.keys.Add(key, limiter)
	}
	return limiter.AllowN(now, 1)
}

// Refill returns how long it takes to earn one request back.
func (r *Rates[K]) Refill() time.Duration { return time.Minute / time.Duration(max(r.perMinute, 1)) }
