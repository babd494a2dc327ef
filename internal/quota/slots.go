package quota

import (
	"context"
	"sync"
	"time"
)

// Slots bounds how much is under way at once, for each key and in all.
type Slots struct {
	perKey int
	all    chan struct{}

	mu   sync.Mutex
	keys map[string]*share // only those that hold a slot or wait for one
}

type share struct {
	held  chan struct{}
	users int // holders and waiters
}

// NewSlots returns total slots, of which one key can hold perKey.
func NewSlots(perKey, total int) *Slots {
	return &Slots{perKey: perKey, all: make(chan struct{}, total), keys: map[string]*share{}}
}

// Take waits for a slot for at most patience. If it gets one, release must be called once.
func (s *Slots) Take(ctx context.Context, key string, patience time.Duration) (release func(), ok bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// The key's own share comes first, so that its waiters keep nothing from others.
	own := s.join(key)
	if !occupy(ctx, own.held) {
		s.leave(key, own)
		return nil, false
	}
	if !occupy(ctx, s.all) {
		<-own.held
		s.leave(key, own)
		return nil, false
	}
	return func() {
		<-s.all
		<-own.held
		s.leave(key, own)
	}, true
}

func occupy(ctx context.Context, slots chan<- struct{}) bool {
	select {
	case slots <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Slots) join(key string) *share {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.keys[key]
	if own == nil {
		own = &share{held: make(chan struct{}, s.perKey)}
		s.keys[key] = own
	}
	own.users++
	return own
}

func (s *Slots) leave(key string, own *share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if own.users--; own.users == 0 {
		delete(s.keys, key)
	}
}
