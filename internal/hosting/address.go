package hosting

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/bookgate/bookgate/config"
	"github.com/bookgate/bookgate/providers"
)

// CheckAddress refuses an address to listen on that is malformed, or that others can reach while no public URL is set.
func CheckAddress(addr, publicURL string) error {
	host, port, err := net.SplitHostPort(addr)
	switch {
	case err != nil || port == "":
		return fmt.Errorf("--http: %s is not an address to listen on: write it like 127.0.0.1:8080", providers.Quoted(addr))
	case publicURL == "" && !config.IsLoopback(host):
		return fmt.Errorf("other machines can reach %s, so public_url must be set: give --public-url https://HOST, or listen on 127.0.0.1:%s", addr, port)
	}
	return nil
}

// publicURL falls back on a name and not on 127.0.0.1, since a passkey cannot belong to an address.
func publicURL(setting string, listening net.Addr) (*url.URL, error) {
	if setting != "" {
		return url.Parse(setting)
	}
	_, port, err := net.SplitHostPort(listening.String())
	return &url.URL{Scheme: "http", Host: strings.TrimSuffix("localhost:"+port, ":80")}, err
}

// knownHost reports whether a Host header names this server, which it does not
// after DNS rebinding. A proxy passes on the public name, perhaps with another
// port, or puts in the loopback address that it forwards to.
func knownHost(header string, public *url.URL) bool {
	name := (&url.URL{Host: header}).Hostname()
	return strings.EqualFold(name, public.Hostname()) || config.IsLoopback(name)
}

// networkOf returns where a request comes from: an IPv4 address, or the /64 that
// one IPv6 customer has. Each trusted proxy has appended its own peer to
// X-Forwarded-For, and whatever stands before those entries the client made up.
func networkOf(r *http.Request, trustedProxies int) netip.Prefix {
	ip := parseHop(r.RemoteAddr)
	if hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ","); trustedProxies > 0 && trustedProxies <= len(hops) {
		if forwarded := parseHop(hops[len(hops)-trustedProxies]); forwarded.IsValid() {
			ip = forwarded
		}
	}
	network, _ := ip.Prefix(min(ip.BitLen(), 64)) // that length is always in range
	return network
}

// parseHop reads an address with or without a port, or returns the zero value.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	ip, _ := netip.ParseAddr(text)
	return ip.Unmap()
}
