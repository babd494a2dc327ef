package hosting

import (
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// evictEvery is how often a full listener looks again for an idle connection.
const evictEvery = 50 * time.Millisecond

// cappedListener bounds the open connections of the server whose ConnState is
// its track. When it is full a newcomer takes the place of the connection that
// has been idle longest, or waits for one.
type cappedListener struct {
	net.Listener
	places     chan struct{}
	closed     chan struct{}
	markClosed func()

	mu   sync.Mutex
	idle *simplelru.LRU[net.Conn, struct{}]
}

func capConnections(l net.Listener, most int) *cappedListener {
	idle, _ := simplelru.NewLRU[net.Conn, struct{}](most, nil) // only a size below one fails
	closed := make(chan struct{})
	return &cappedListener{
		Listener: l, places: make(chan struct{}, most), idle: idle,
		closed: closed, markClosed: sync.OnceFunc(func() { close(closed) }),
	}
}

func (l *cappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	for {
		if len(l.places) == cap(l.places) {
			l.closeLongestIdle()
		}
		select {
		case l.places <- struct{}{}:
			return conn, nil
		case <-l.closed:
			conn.Close()
			return nil, net.ErrClosed
		case <-time.After(evictEvery):
		}
	}
}

func (l *cappedListener) Close() error {
	l.markClosed()
	return l.Listener.Close()
}

func (l *cappedListener) closeLongestIdle() {
	l.mu.Lock()
	conn, _, found := l.idle.RemoveOldest()
	l.mu.Unlock()
	if found {
		conn.Close()
	}
}

func (l *cappedListener) track(conn net.Conn, state http.ConnState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle.Remove(conn)
	if state == http.StateIdle {
		l.idle.Add(conn, struct{}{})
	}
	if state == http.StateClosed || state == http.StateHijacked {
		<-l.places
	}
}
