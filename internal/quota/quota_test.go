package quota

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestRatesAreEachKeysOwnAndRefill(t *testing.T) {
	rates, now := NewRates[string](2), time.Now()
	for i, step := range []struct {
		key   string
		after time.Duration
		want  bool
	}{{"a", 0, true}, {"a", 0, true}, {"a", 0, false}, {"b", 0, true}, {"a", rates.Refill(), true}, {"a", 0, false}} {
		now = now.Add(step.after)
		if got := rates.Spend(step.key, now); got != step.want {
			t.Errorf("step %d: Spend(%s) = %t, want %t", i, step.key, got, step.want)
		}
	}
}

func TestRatesRememberABoundedNumberOfKeys(t *testing.T) {
	rates, now := NewRates[int](1), time.Now()
	for key := range 2 * mostKeys {
		rates.Spend(key, now)
		if rates.Spend(0, now) {
			t.Fatalf("after %d other keys, one that never paused was forgotten", key)
		}
	}
	if got := rates.keys.Len(); got != mostKeys {
		t.Errorf("%d keys are remembered, want %d", got, mostKeys)
	}
}

func TestSlotsBoundEachKeyAndAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := NewSlots(1, 2)
		take := func(key string, want bool) (release func()) {
			t.Helper()
			release, ok := slots.Take(t.Context(), key, time.Minute)
			if ok != want {
				t.Fatalf("Take(%s) = %t, want %t", key, ok, want)
			}
			return release
		}
		releaseA := take("a", true)
		take("a", false)
		releaseB := take("b", true)
		take("c", false)

		time.AfterFunc(time.Second, releaseA)
		take("c", true)()
		releaseB()
		if len(slots.keys) != 0 || len(slots.all) != 0 {
			t.Errorf("%d keys and %d slots are left after every release", len(slots.keys), len(slots.all))
		}
	})
}
