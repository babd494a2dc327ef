//go:build gatetest

package main

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/bookgate/bookgate/audit"
	"github.com/bookgate/bookgate/preview"
)

// now reads the time from the file that GATETEST_CLOCK names, so that one test
// can move the clock of all its processes at once.
func now() time.Time {
	path := os.Getenv("GATETEST_CLOCK")
	if path == "" {
		return time.Now()
	}
	text, err := os.ReadFile(path)
	if err != nil {
		panic(err)
	}
	t, err := time.Parse(time.RFC3339Nano, strings.TrimSpace(string(text)))
	if err != nil {
		panic(err)
	}
	return t.Local()
}

// adjust arms GATETEST_CRASH: "before:EVENT" or "after:EVENT" kills the process
// just before or after the transaction that logs that event becomes durable.
// Since every step of a write is logged, that reaches each gap between steps.
func adjust(cfg *preview.Config) {
	if when, event, ok := strings.Cut(os.Getenv("GATETEST_CRASH"), ":"); ok {
		cfg.Store = crashingStore{Store: cfg.Store, before: when == "before", event: audit.Event(event)}
	}
}

type crashingStore struct {
	preview.Store
	before bool
	event  audit.Event
}

func (s crashingStore) Update(ctx context.Context, write func(preview.Tx) error) error {
	watched := &watchedTx{event: s.event}
	err := s.Store.Update(ctx, func(tx preview.Tx) error {
		watched.Tx = tx
		err := write(watched)
		if err == nil && watched.seen && s.before {
			crash()
		}
		return err
	})
	if err == nil && watched.seen {
		crash()
	}
	return err
}

type watchedTx struct {
	preview.Tx
	event audit.Event
	seen  bool
}

func (w *watchedTx) Log(entries ...audit.Record) error {
	for _, entry := range entries {
		w.seen = w.seen || entry.Event == w.event
	}
	return w.Tx.Log(entries...)
}

func crash() {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Kill()
	}
	select {}
}
