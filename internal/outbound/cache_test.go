package outbound

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bookgate/bookgate/providers"
)

// counter is a cache of two values, whose loads are numbered and take a second.
type counter struct {
	*Cache[int64]
	loads atomic.Int64
}

func newCounter() *counter { return &counter{Cache: NewCache[int64](2, time.Minute, nil)} }

func (c *counter) load(ctx context.Context) (int64, error) {
	n := c.loads.Add(1)
	time.Sleep(time.Second)
	return n, ctx.Err()
}

// want checks which load answers.
func (c *counter) want(t *testing.T, account, key string, load int64) {
	t.Helper()
	got, err := c.Get(t.Context(), account, key, c.load)
	equal(t, "error", err, nil)
	equal(t, "load for "+account+" "+key, got, load)
}

func TestAValueLastsFromTheStartOfItsLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		c.want(t, "ada", "k", 1)
		time.Sleep(58 * time.Second)
		c.want(t, "ada", "k", 1)
		time.Sleep(time.Second)
		c.want(t, "ada", "k", 2)
	})
}

func TestTheLeastRecentValueMakesRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		c.want(t, "ada", "a", 1)
		c.want(t, "ada", "b", 2)
		c.want(t, "ada", "a", 1)
		c.want(t, "ada", "c", 3)
		c.want(t, "ada", "a", 1)
		c.want(t, "ada", "b", 4)
	})
}

func TestAccountsShareNoLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		go c.want(t, "a", "da", 1)
		synctest.Wait()
		c.want(t, "ad", "a", 2)
		c.want(t, "bo", "a", 3)
	})
}

func TestCallersShareALoadThatOutlivesTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		for _, key := range []string{"k", "asked too late to be loaded"} {
			_, err := c.Get(ctx, "ada", key, c.load)
			equal(t, "code", providers.CodeOf(err), providers.ProviderUnavailable)
			equal(t, "ran out of time", errors.Is(err, context.DeadlineExceeded), true)
		}

		var others sync.WaitGroup
		for range 10 {
			others.Go(func() { c.want(t, "ada", "k", 1) })
		}
		others.Wait()
		equal(t, "loads", c.loads.Load(), 1)
	})
}

func TestAFailedLoadIsNotKept(t *testing.T) {
	for name, load := range map[string]func(context.Context) (int64, error){
		"error": func(context.Context) (int64, error) { return 0, errors.New("down") },
		"panic": func(context.Context) (int64, error) { panic("a bug") },
		"hang":  func(ctx context.Context) (int64, error) { <-ctx.Done(); return 0, ctx.Err() },
	} {
		inBubble(t, name, func(t *testing.T) {
			c := newCounter()
			_, err := c.Get(t.Context(), "ada", "k", load)
			equal(t, "failed", err != nil, true)
			equal(t, "loads in flight", len(c.loading), 0)
			c.want(t, "ada", "k", 1)
		})
	}
}

func TestForgetDropsOneAccount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		c.want(t, "ada", "k", 1)
		c.want(t, "bo", "k", 2)
		c.Forget("ada")
		c.want(t, "bo", "k", 2)
		c.want(t, "ada", "k", 3)
	})
}

func TestALoadFromBeforeForgetIsNeitherJoinedNorStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		var slow sync.WaitGroup
		slow.Go(func() {
			stale, _ := c.Get(t.Context(), "ada", "k", func(context.Context) (int64, error) {
				time.Sleep(10 * time.Second)
				return -1, nil
			})
			equal(t, "the waiting caller's value", stale, -1)
		})
		synctest.Wait()
		c.Forget("ada")
		c.want(t, "ada", "k", 1)
		slow.Wait()
		c.want(t, "ada", "k", 1)
	})
}
