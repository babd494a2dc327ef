package oauth

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
)

// maxBody is several times the largest request that a real client sends.
const maxBody = 16 << 10

// retryAfter is the seconds that a client is asked to wait.
const retryAfter = "5"

// errorCode is an error's name in RFC 6749, 7591 or 8707.
type errorCode string

const (
	accessDenied            errorCode = "access_denied"
	invalidClient           errorCode = "invalid_client"
	invalidClientMetadata   errorCode = "invalid_client_metadata"
	invalidGrant            errorCode = "invalid_grant"
	invalidRedirectURI      errorCode = "invalid_redirect_uri"
	invalidRequest          errorCode = "invalid_request"
	invalidTarget           errorCode = "invalid_target"
	temporarilyUnavailable  errorCode = "temporarily_unavailable"
	unsupportedGrantType    errorCode = "unsupported_grant_type"
	unsupportedResponseType errorCode = "unsupported_response_type"
)

// failure is an error that a client is told. Its description repeats nothing
// from the request, and is ASCII without quotes, as RFC 6749 demands.
type failure struct {
	status      int
	Code        errorCode `json:"error"`
	Description string    `json:"error_description"`
}

func (f *failure) Error() string { return string(f.Code) + ": " + f.Description }

func fail(code errorCode, description string) *failure {
	return &failure{http.StatusBadRequest, code, description}
}

// endpoint is a path that programs call, and that answers in JSON.
type endpoint struct {
	method, path string
	success      int
	answer       func(*http.Request) (any, error)
}

// allowAnyOrigin lets in clients that run in a browser. It is safe because no endpoint reads a cookie.
func allowAnyOrigin(h http.Header) { h.Set("Access-Control-Allow-Origin", "*") }

func (e endpoint) preflight(w http.ResponseWriter, _ *http.Request) {
	h := w.Header()
	allowAnyOrigin(h)
	h.Set("Access-Control-Allow-Methods", e.method)
	h.Set("Access-Control-Allow-Headers", "Authorization, *") // the wildcard leaves that one out
	h.Set("Access-Control-Max-Age", "7200")
	w.WriteHeader(http.StatusNoContent)
}

func (s *Server) handler(e endpoint) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != e.method {
			w.Header().Set("Allow", e.method+", OPTIONS")
			writeJSON(w, http.StatusMethodNotAllowed, fail(invalidRequest, "Use "+e.method+"."))
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		body, err := e.answer(r)
		switch f, told := errors.AsType[*failure](err); {
		case err == nil:
			writeJSON(w, e.success, body)
		case told:
			if f.status == http.StatusUnauthorized {
				w.Header().Set("WWW-Authenticate", `Basic realm="bookgate"`)
			}
			if f.status == http.StatusTooManyRequests {
				w.Header().Set("Retry-After", retryAfter)
			}
			writeJSON(w, f.status, f)
		default:
			s.log.Error().Err(err).Str("path", e.path).Msg("an OAuth request failed")
			w.Header().Set("Retry-After", retryAfter)
			writeJSON(w, http.StatusServiceUnavailable, fail(temporarilyUnavailable, "The server cannot reach its database. Try again shortly."))
		}
	}
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	h := w.Header()
	allowAnyOrigin(h)
	h.Set("Content-Type", "application/json")
	h.Set("Cache-Control", "no-store")
	h.Set("Pragma", "no-cache")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has left
}

func readBody(r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(r.Body)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, &failure{http.StatusRequestEntityTooLarge, invalidRequest, "The body is too large."}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &failure{http.StatusRequestTimeout, invalidRequest, "The body did not arrive in time."}
	case err != nil:
		return nil, fail(invalidRequest, "The body could not be read.")
	}
	return body, nil
}

// readForm leaves out the URL's query, where a secret would end up in proxies' logs.
func readForm(r *http.Request) (url.Values, error) {
	body, err := readBody(r)
	if err != nil {
		return nil, err
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	form, err := url.ParseQuery(string(body))
	if err != nil || mediaType != "application/x-www-form-urlencoded" {
		return nil, fail(invalidRequest, "The body must be application/x-www-form-urlencoded.")
	}
	if repeats(form) {
		return nil, errRepeated
	}
	return form, nil
}

var errRepeated = fail(invalidRequest, "A parameter is given more than once.")

// repeats reports whether a parameter is given twice, which only resource may be.
func repeats(params url.Values) bool {
	for name, values := range params {
		if len(values) > 1 && name != "resource" {
			return true
		}
	}
	return false
}
