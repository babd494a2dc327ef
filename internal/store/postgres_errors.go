package store

import (
	"crypto/tls"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// sqlState returns the code of the server's error inside err, or "".
func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// lostConflict reports a serialization failure or a deadlock, after which the
// transaction is certainly undone. bookgate's own writers take turns, so the
// rival is another program, or an administrator.
func lostConflict(err error) bool {
	code := sqlState(err)
	return code == "40001" || code == "40P01"
}

// lostConnection reports that a connection which had been made is gone.
func lostConnection(err error) bool {
	if _, neverMade := errors.AsType[*pgconn.ConnectError](err); neverMade {
		return false
	}
	_, network := errors.AsType[*net.OpError](err)
	code := sqlState(err)
	return network || strings.HasPrefix(code, "08") || strings.HasPrefix(code, "57P") || code == "25P03" ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed)
}

const whenItIsBack = "Try again shortly. If it lasts, the operator should check PostgreSQL and database_url."

func (postgresEngine) explain(err error) error {
	if _, neverMade := errors.AsType[*pgconn.ConnectError](err); neverMade {
		// The cause is left out: it quotes parts of the URL, and in a mistyped one any part may be the password.
		return unavailable("bookgate cannot connect to its PostgreSQL database: "+whyNotConnected(err)+".", whenItIsBack)
	}
	var what, next string
	switch code := sqlState(err); {
	case lostConnection(err):
		what, next = "The connection to the database was lost.", whenItIsBack
	case errors.Is(err, errSilent):
		what, next = "The database does not answer.", whenItIsBack
	case code == "55P03", code == "57014", lostConflict(err):
		what, next = "The database is too busy, or another program has kept it locked.", whenItIsBack
	case strings.HasPrefix(code, "53"), strings.HasPrefix(code, "58"):
		what, next = "The database's server is out of disk space or memory, or its disk is failing.", "The operator should read PostgreSQL's log."
	case code == "25006":
		what, next = "The database is read-only.", "The operator should point database_url at the primary server."
	case code == "42501", code == "3F000":
		what, next = "bookgate's role in PostgreSQL lacks a privilege, or has no schema to use.", "The operator should make that role the database's owner."
	default:
		return err
	}
	return unavailable(what, next).Because(err)
}

func whyNotConnected(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch code := sqlState(err); {
	case errors.Is(err, pgconn.ErrReadOnlyConnection):
		return "the server is a standby, or the database is read-only"
	case strings.HasPrefix(code, "28"):
		return "the user or the password is refused"
	case code == "3D000":
		return "the server has no database of that name"
	case code == "53300":
		return "the server has too many connections"
	case code == "57P03":
		return "the server is starting or stopping"
	case code != "":
		return "the server refuses with SQLSTATE " + code
	case unresolved:
		return "the host's name is not known"
	case untrusted:
		return "the server's certificate is not trusted"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "nothing listens at its address"
	}
	return "the server does not answer, or not with the TLS that sslmode asks for"
}
