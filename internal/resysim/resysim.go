// Package resysim simulates the private API behind resy.com, for tests.
//
// Resy publishes no specification. The simulator follows what open-source
// clients report, and was never compared with the live service. Where those
// reports disagree, [Switches] produces each variant; where they are silent,
// a comment calls the behaviour invented. A [Fault] breaks a single route.
//
// It shares no code with the Resy provider, so that a mistake there is not
// repeated here, and it is not linked into the binary.
package resysim

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// The web key, and how the first account, Ada Example's, signs in.
const (
	APIKey   = "example-web-key"
	Email    = "ada@example.com"
	Password = "correct horse & battery+staple"
	Phone    = "+12125550100"
	Code     = "246810" // the one sent by SMS
)

// The ids of the first account's cards.
const (
	DefaultCard = 4400001 // a Visa ending in 4242
	SecondCard  = 4400002 // a Mastercard ending in 1881
)

// The venues. Each is open every day, up to a year ahead.
const (
	// JuniperHall, in New York, seats 1 to 4 in its "Dining Room" at 18:00,
	// 18:30, 19:00, 19:30, 20:00 and 21:00, with five tables at each time.
	// Cancelling in the last 24 hours costs 25 a guest.
	JuniperHall = 70001
	// LittleFern, in New York, has no fee and needs no card. It has one table
	// each on the "Patio" at 19:00 and 20:00, and in "Indoor Dining" at 19:15 and 20:00.
	LittleFern = 70002
	// NightHeron, in Los Angeles, takes a deposit of 50 a guest. Its "Counter"
	// seats at 19:00, 22:00 and, after midnight, 00:30.
	NightHeron = 70003
	// JupiterRoom, in New York, books only after a human check. A search for
	// "juniper" finds it too.
	JupiterRoom = 70004
)

// Sim is a running simulator. It is safe for concurrent use.
type Sim struct {
	URL string // stands in for https://api.resy.com

	t    testing.TB
	now  func() time.Time
	done chan struct{} // closed when the test ends

	mu       sync.Mutex
	switches Switches
	hook     func(path string, applied bool)
	next     map[string][]Fault // by path, as are the three below
	always   map[string]Fault
	calls    map[string]int
	applied  map[string]int

	ada, other  *account
	sessions    map[string]session // by user token
	revocations int
	venues      []*venue
	rivals      map[slot]int      // tables that strangers took
	quotes      map[string]*quote // by book token
	bookings    []*booking        // oldest first, ended ones included
	resyTokens  map[string]int    // to the reservation's id
	serial      int               // makes each token and id unique
	listReads   int
}

// Start serves a simulator on loopback until the test ends. now is its clock,
// and is called from the server's goroutines.
func Start(t testing.TB, now func() time.Time) *Sim {
	t.Helper()
	venues, err := newVenues()
	if err != nil {
		t.Fatalf("resysim: %v", err)
	}
	s := &Sim{
		t: t, now: now, done: make(chan struct{}),
		next: map[string][]Fault{}, always: map[string]Fault{},
		calls: map[string]int{}, applied: map[string]int{},
		sessions: map[string]session{}, venues: venues, rivals: map[slot]int{},
		quotes: map[string]*quote{}, resyTokens: map[string]int{},
	}
	s.ada, s.other = newAccounts()
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL
	t.Cleanup(func() {
		close(s.done)
		server.CloseClientConnections() // frees a reply that nobody is reading
		server.Close()
	})
	return s
}

func (s *Sim) nextSerial() int {
	s.serial++
	return s.serial
}
