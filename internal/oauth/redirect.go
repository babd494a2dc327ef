package oauth

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const maxRedirectURI = 512

var (
	// uriCharacters are those of RFC 3986 without "#". On others, such as a
	// backslash, a browser and net/url can disagree about the host.
	uriCharacters = regexp.MustCompile(`^[A-Za-z0-9\-._~:/?\[\]@!$&'()*+,;=%]+$`)
	// plainHost is safe to show to a person and to put in a Content-Security-Policy.
	plainHost = regexp.MustCompile(`^([A-Za-z0-9\-._]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$`)

	// reservedSchemes mean something to a browser or the system, so are no app's
	// own. RFC 8252 would have a dot in every app's scheme, but editors use "cursor" and "vscode".
	reservedSchemes = []string{
		"about", "blob", "chrome", "chrome-extension", "content", "data", "file", "filesystem", "ftp", "intent", "jar",
		"javascript", "mailto", "sms", "smb", "tel", "urn", "vbscript", "view-source", "ws", "wss",
	}
)

// redirectURI is an address that is fit to receive a code.
type redirectURI struct {
	text string
	url  *url.URL
}

// parseRedirect's errors finish a sentence about the URI.
func parseRedirect(text string) (redirectURI, error) {
	if len(text) > maxRedirectURI {
		return redirectURI{}, errors.New("is too long")
	}
	u, err := url.Parse(text)
	r := redirectURI{text: text, url: u}
	switch {
	case err != nil || !uriCharacters.MatchString(text) || u.Scheme == "" || u.Opaque != "" || u.User != nil:
		return redirectURI{}, errors.New("must be an absolute URI with no user name or fragment")
	case (r.onWeb() || u.Host != "") && !plainHost.MatchString(u.Host):
		return redirectURI{}, errors.New("must have a plain ASCII host")
	case u.Scheme == "http" && !r.onLoopback(), slices.Contains(reservedSchemes, u.Scheme):
		return redirectURI{}, errors.New("must use https, http on loopback, or the scheme of an app")
	}
	return r, nil
}

func (r redirectURI) onWeb() bool { return r.url.Scheme == "https" || r.url.Scheme == "http" }

func (r redirectURI) onLoopback() bool {
	return r.onWeb() && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, r.url.Hostname())
}

// matches compares exactly, except for the port on loopback, which a program picks when it runs.
func (r redirectURI) matches(listed string) bool {
	other, err := parseRedirect(listed)
	return err == nil && r.comparable() == other.comparable()
}

func (r redirectURI) comparable() string {
	if !r.onLoopback() {
		return r.text
	}
	return strings.Replace(r.text, r.url.Host, strings.TrimSuffix(r.url.Host, ":"+r.url.Port()), 1)
}

// host is what a person is shown. An app's scheme is part of it, since
// "app://claude.ai" goes to whichever program claimed "app".
func (r redirectURI) host() string {
	if r.onWeb() {
		return strings.ToLower(r.url.Host)
	}
	return r.url.Scheme + "://" + r.url.Host
}

// source allows the URI in a Content-Security-Policy, whose hosts cannot be IPv6 addresses.
func (r redirectURI) source() string {
	if !r.onWeb() || strings.HasPrefix(r.url.Host, "[") {
		return r.url.Scheme + ":"
	}
	return r.url.Scheme + "://" + r.host()
}

// with adds parameters, and leaves the client's own query as it was written.
func (r redirectURI) with(params url.Values) string {
	separator := "?"
	if strings.Contains(r.text, "?") {
		separator = "&"
	}
	// A client that does not decode forms would take "+" literally.
	return r.text + separator + strings.ReplaceAll(params.Encode(), "+", "%20")
}
