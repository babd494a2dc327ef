package hosting

import (
	"net/http"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// The rest of this package is tested on the binary, in the package e2e.

func TestNetworkOfTrustsOnlyTheProxiesOwnEntries(t *testing.T) {
	const peer = "203.0.113.9/32"
	for name, c := range map[string]struct {
		proxies   int
		forwarded []string
		want      string
	}{
		"no proxy":                   {0, []string{"192.0.2.1"}, peer},
		"one, after a made-up entry": {1, []string{"198.51.100.7, 192.0.2.1"}, "192.0.2.1/32"},
		"two, on separate lines":     {2, []string{"198.51.100.7, 192.0.2.1", "203.0.113.1"}, "192.0.2.1/32"},
		"fewer entries than proxies": {2, []string{"192.0.2.1"}, peer},
		"no header":                  {1, nil, peer},
		"not an address":             {1, []string{"unknown"}, peer},
		"with a port":                {1, []string{"192.0.2.1:4711"}, "192.0.2.1/32"},
		"IPv4 inside IPv6":           {1, []string{"::ffff:192.0.2.1"}, "192.0.2.1/32"},
		"IPv6":                       {1, []string{"[2001:db8:1:2:3:4:5:6]:443"}, "2001:db8:1:2::/64"},
	} {
		r := &http.Request{RemoteAddr: "203.0.113.9:50000", Header: http.Header{"X-Forwarded-For": c.forwarded}}
		gt.Equal(t, name, networkOf(r, c.proxies).String(), c.want)
	}
}

func TestOnlyLoopbackGoesWithoutAPublicURL(t *testing.T) {
	for addr, loopback := range map[string]bool{
		"127.0.0.1:0": true, "localhost:8080": true, "[::1]:8080": true, ":8080": false, "0.0.0.0:8080": false, "book.example.com:80": false,
	} {
		gt.Equal(t, addr+" alone", CheckAddress(addr, "") == nil, loopback)
		gt.Must(t, CheckAddress(addr, "https://book.example.com"))
	}
}
