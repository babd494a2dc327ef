package outbound

import (
	"errors"
	"net/netip"
	"net/url"
	"strings"
)

// parseBase checks a service's base URL. Its errors finish a sentence about
// that URL and do not quote it, since a mistyped one may hold a password.
func parseBase(raw string) (*url.URL, error) {
	base, err := url.Parse(raw)
	switch {
	case err != nil || base.Hostname() == "":
		return nil, errors.New("must look like https://api.example.com")
	case base.User != nil || strings.ContainsAny(raw, "?#"):
		return nil, errors.New("must have no user name, query or fragment")
	case base.Scheme == "https", base.Scheme == "http" && isLoopback(base.Hostname()):
		return base, nil
	default:
		return nil, errors.New("must use https, or http on a loopback address")
	}
}

// isLoopback accepts only hosts for which net/http also skips the proxy, so
// that plain HTTP never leaves the machine.
func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback() && addr.Zone() == ""
}

// resolve returns the URL of an escaped path below base. The path is never
// parsed as a URL, so nothing in it can become a host.
func resolve(base *url.URL, path string, query url.Values) (*url.URL, error) {
	plain, err := url.PathUnescape(path)
	if err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsAny(path, "?#") {
		return nil, errors.New("the path must be escaped, start with one slash, and have no query or fragment")
	}
	// Some servers take a backslash for a slash.
	for segment := range strings.FieldsFuncSeq(plain, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == "." || segment == ".." {
			return nil, errors.New("the path must stay below the base URL")
		}
	}
	return &url.URL{
		Scheme:   base.Scheme,
		Host:     base.Host,
		Path:     strings.TrimSuffix(base.Path, "/") + plain,
		RawPath:  strings.TrimSuffix(base.EscapedPath(), "/") + path,
		RawQuery: query.Encode(),
	}, nil
}
