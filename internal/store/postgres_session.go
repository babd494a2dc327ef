package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

const (
	maxConnections = maxReaders + 1

	// The server's own limits do nothing when it is the server that has gone
	// silent. beginLimit covers connecting and BEGIN, which wait for no one;
	// answerLimit covers any other statement, and so exceeds statement_timeout.
	beginLimit  = 5 * time.Second
	answerLimit = 25 * time.Second

	// takeWriteLock needs no table, so it also orders the first migration. The number is "bookgate" in ASCII.
	takeWriteLock = `SELECT pg_advisory_xact_lock(x'626f6f6b67617465'::bigint)`
)

var errSilent = errors.New("PostgreSQL did not answer in time")

type postgresSession struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// watchdog cancels ctx when an answer is overdue.
	watchdog *time.Timer
	patient  bool // the time limits were lifted
	write    bool
	tx       *sql.Tx
}

func (e postgresEngine) begin(ctx context.Context, write bool) (session, error) {
	s := &postgresSession{write: write}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.watchdog = time.AfterFunc(beginLimit, func() { s.cancel(errSilent) })

	options := &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
	if write {
		// A writer's snapshot would date from before it got the lock, and miss the
		// last holder's work. With the lock, nothing changes between its statements.
		options = &sql.TxOptions{Isolation: sql.LevelReadCommitted}
	}
	var err error
	// A restart of the server leaves the pool full of dead connections, and each try drops one.
	for range maxConnections + 1 {
		if s.tx, err = e.pool.BeginTx(s.ctx, options); !lostConnection(err) {
			break
		}
	}
	if err = s.blame(err); err == nil && write {
		err = s.script(takeWriteLock)
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

// await gives the server its time for one more answer.
func (s *postgresSession) await() {
	if !s.patient {
		s.watchdog.Reset(answerLimit)
	}
}

// blame replaces the error of a statement that the watchdog cut short.
func (s *postgresSession) blame(err error) error {
	if err != nil && s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return err
}

func (s *postgresSession) exec(query string, args Args) (sql.Result, error) {
	args, err := postgresArgs(args)
	if err != nil {
		return nil, err
	}
	s.await()
	result, err := s.tx.ExecContext(s.ctx, query, args...)
	return result, s.blame(err)
}

func (s *postgresSession) query(query string, args Args) (cursor, error) {
	args, err := postgresArgs(args)
	if err != nil {
		return nil, err
	}
	s.await()
	rows, err := s.tx.QueryContext(s.ctx, query, args...) //nolint:rowserrcheck // Each does
	if err != nil {
		return nil, s.blame(err)
	}
	return postgresCursor{rows, s}, nil
}

func (s *postgresSession) script(text string) error {
	_, err := s.exec(text, nil)
	return err
}

func (s *postgresSession) liftTimeLimits() error {
	err := s.script(`SET LOCAL statement_timeout = 0`)
	s.patient = true
	s.watchdog.Stop()
	return err
}

func (s *postgresSession) commit() error {
	s.await()
	err := s.blame(s.tx.Commit())
	if s.write && (lostConnection(err) || errors.Is(err, errSilent)) {
		return unavailable("The database went away while it was storing a change, so whether it did is not known.",
			"When it is back, look at what stands before trying again. Repeating a commit with the same token is always safe.").Because(err)
	}
	return err
}

func (s *postgresSession) end() {
	if s.tx != nil {
		s.watchdog.Reset(beginLimit)
		_ = s.tx.Rollback() // if it fails, the connection is closed, to the same effect
	}
	s.watchdog.Stop()
	s.cancel(nil)
}

type postgresCursor struct {
	*sql.Rows
	session *postgresSession
}

func (c postgresCursor) Err() error { return c.session.blame(c.Rows.Err()) }

func (c postgresCursor) Scan(dest ...any) error {
	if err := c.Rows.Scan(dest...); err != nil {
		return c.session.blame(err)
	}
	return unescapeRow(c.Rows, dest)
}
