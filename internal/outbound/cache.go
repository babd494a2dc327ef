package outbound

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/bookgate/bookgate/providers"
)

// loadLimit bounds a load, which no caller's deadline does.
const loadLimit = 2 * readLimit

// Cache keeps each account's recent answers for a short while. It is for
// searches and availability; a preview or a commit must read afresh.
//
// It is safe for concurrent use. Callers share the values, so must not change them.
type Cache[V any] struct {
	ttl     time.Duration
	now     func() time.Time
	flights singleflight.Group

	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, *entry[V]]
	loading map[cacheKey]*entry[V] // what each load in flight will fill; one that is missing here is not stored
}

type cacheKey struct{ account, key string }

// String is quoted so that no two accounts can share a flight.
func (k cacheKey) String() string { return fmt.Sprintf("%q%q", k.account, k.key) }

type entry[V any] struct {
	value   V
	expires time.Time
}

// NewCache returns a cache of size values, and at least one. Each lasts for ttl
// from when its load began. A nil now is the real clock.
func NewCache[V any](size int, ttl time.Duration, now func() time.Time) *Cache[V] {
	if now == nil {
		now = time.Now
	}
	entries, _ := simplelru.NewLRU[cacheKey, *entry[V]](max(size, 1), nil) // fails only for a size below 1
	return &Cache[V]{ttl: ttl, now: now, entries: entries, loading: map[cacheKey]*entry[V]{}}
}

// Get returns the account's value for key, and loads it if need be. Callers
// that ask together share one load, which goes on even if they all leave.
// Errors are not kept.
func (c *Cache[V]) Get(ctx context.Context, account, key string, load func(context.Context) (V, error)) (V, error) {
	k := cacheKey{account, key}
	if value, ok := c.lookup(k); ok {
		return value, nil
	}
	if ctx.Err() == nil {
		flight := c.flights.DoChan(k.String(), func() (any, error) { return c.fill(ctx, k, load) })
		select {
		case result := <-flight:
			value, _ := result.Val.(V) // fails only for a nil interface, which is the zero value
			return value, result.Err
		case <-ctx.Done():
		}
	}
	var none V
	return none, providers.Refuse(providers.ProviderUnavailable, "The call ended before the provider had answered.").
		Then(tryLater).Because(ctx.Err())
}

// Forget drops all that is known for an account, as after a write. A load in
// flight still answers those who wait for it, but is neither joined nor stored.
func (c *Cache[V]) Forget(account string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, k := range c.entries.Keys() {
		if k.account == account {
			c.entries.Remove(k)
		}
	}
	for k := range c.loading {
		if k.account == account {
			delete(c.loading, k)
			c.flights.Forget(k.String())
		}
	}
}

func (c *Cache[V]) lookup(k cacheKey) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, found := c.entries.Get(k); found && c.now().Before(e.expires) {
		return e.value, true
	}
	return value, false
}

// fill is one flight: it loads a value and stores it, unless Forget came between.
func (c *Cache[V]) fill(ctx context.Context, k cacheKey, load func(context.Context) (V, error)) (V, error) {
	if value, ok := c.lookup(k); ok {
		return value, nil // another flight landed since the caller looked
	}
	pending := &entry[V]{expires: c.now().Add(c.ttl)}
	c.mu.Lock()
	c.loading[k] = pending
	c.mu.Unlock()

	value, err := loadDetached(ctx, load)

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loading[k] == pending {
		delete(c.loading, k)
		if err == nil {
			pending.value = value
			c.entries.Add(k, pending)
		}
	}
	return value, err
}

// loadDetached runs load free of the first caller's cancellation, which would
// fail the others too. It turns a panic into an error: on singleflight's
// goroutine no caller could recover it, and it would end the process.
func loadDetached[V any](ctx context.Context, load func(context.Context) (V, error)) (value V, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadLimit)
	defer cancel()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic while loading: %v\n%s", p, debug.Stack())
		}
	}()
	return load(ctx)
}
