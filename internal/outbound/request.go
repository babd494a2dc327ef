package outbound

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Request is one call to the service. A [Client] does not change it.
type Request struct {
	Account     string // whose budget pays; opaque, and never logged
	Method      string // empty is GET
	Path        string // escaped, from "/", below the base URL; it is logged, so holds no secret
	Query       url.Values
	Header      http.Header
	ContentType string
	Body        []byte

	// Browsing marks a search or an availability read. Those may use only part
	// of the budget, so that a flood of them never starves a preview, a commit
	// or a read-back.
	Browsing bool
}

// prepared is a Request that has been checked and addressed.
type prepared struct {
	Request
	template *http.Request // without a body
}

// prepare checks r before it can cost budget or count against the service.
// Its errors quote nothing from r.
func (c *Client) prepare(r Request) (prepared, error) {
	target, err := resolve(c.base, r.Path, r.Query)
	if err != nil {
		return prepared{}, err
	}
	r.Method = cmp.Or(r.Method, http.MethodGet)
	if !isToken(r.Method) {
		return prepared{}, errors.New("the method is not valid")
	}

	header := make(http.Header, len(r.Header)+2)
	for name, values := range r.Header {
		for _, value := range values {
			header.Add(name, value)
		}
	}
	header.Set("User-Agent", c.userAgent)
	if r.ContentType != "" {
		header.Set("Content-Type", r.ContentType)
	}
	// net/http unpacks gzip only if it chose the encoding itself.
	header.Del("Accept-Encoding")
	for name, values := range header {
		if !isToken(name) || strings.ContainsFunc(strings.Join(values, ""), isControl) {
			return prepared{}, errors.New("a header holds a character that HTTP does not allow")
		}
	}
	return prepared{Request: r, template: &http.Request{Method: r.Method, URL: target, Header: header}}, nil
}

// open returns the request for one try. It has no GetBody, with which
// net/http could rewind the body and send it again.
func (p prepared) open(ctx context.Context) *http.Request {
	req := p.template.Clone(ctx)
	if len(p.Body) > 0 {
		req.Body = io.NopCloser(bytes.NewReader(p.Body))
		req.ContentLength = int64(len(p.Body))
	}
	return req
}

// isToken reports whether s can be a method or the name of a header (RFC 9110, section 5.6.2).
func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }
