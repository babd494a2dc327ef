package outbound

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
)

// Causes, for the server's log.
var (
	errTimedOut = errors.New("no whole reply within the time limit")
	errTooLarge = errors.New("the reply is over the size limit")
	errCutShort = errors.New("the connection closed before the reply was whole")
	errGarbled  = errors.New("the connection, its proxy or the reply broke the protocol")
)

// redact returns as much of a transport's error as is safe to log. net/http
// quotes URLs and the lines that it cannot parse, and those may hold a token,
// so only errors that are known to hold none are kept.
func redact(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op // addresses, and the words of the resolver or the system
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return certificate
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return http.ErrSchemeMismatch
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return errTimedOut
	}
	switch {
	case errors.Is(err, errTooLarge):
		return errTooLarge
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	default:
		return errGarbled
	}
}
