// Package store is bookgate's SQLite database: the ledger of operations, the
// audit log, keys and users, and the transactions in which house and the vault
// keep their own tables.
//
// Invariants:
//   - Writers are ordered by one lock, across processes, and each checks the
//     schema version before it changes anything.
//   - A write that returned nil is on disk.
//   - A transaction that appends to the log checks the signed head first and
//     replaces it last.
//   - Queries use $n parameters and no SQLite-only syntax.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/bookgate/bookgate/audit"
)

const (
	fileName = "bookgate.db"
	// busyTimeout is how long a writer waits for one in another process.
	busyTimeout = 15 * time.Second
	maxReaders  = 8
)

// ErrNoDatabase is the error of [OpenExisting] for a folder that has none.
var ErrNoDatabase = errors.New("there is no database")

// DB is an open database. It is safe for concurrent use.
type DB struct {
	pool *sql.DB
	path string

	// Waiting in line here is fairer and quicker than SQLite's polling for its lock.
	writer  chan struct{}
	readers chan struct{}

	statements sync.Map   // query text to *sql.Stmt
	auditKey   *audit.Key // set by Unlock
}

// Open opens the database in a folder, creating both if need be.
func Open(ctx context.Context, dir string) (*DB, error) {
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		// SQLite would let everyone read the file, and gives its journal the same mode.
		var f *os.File
		if f, err = os.OpenFile(filepath.Join(dir, fileName), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
			err = f.Close()
		} else if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to the data folder: %w. Make it writable, or choose another with --data-dir", err)
	}
	return open(ctx, dir, mayCreate)
}

// OpenExisting opens the database in a folder, or returns [ErrNoDatabase]. It
// never makes one, not even of an empty file, which may be a log that was wiped.
func OpenExisting(ctx context.Context, dir string) (*DB, error) {
	return open(ctx, dir, mayMigrate)
}

// mode is the most that opening a database may do to it.
type mode int

const (
	mayRead mode = iota
	mayMigrate
	mayCreate
)

func open(ctx context.Context, dir string, m mode) (*DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, fileName))
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s. A server or `bookgate venue apply` makes one; if yours is elsewhere, name its folder with --data-dir", ErrNoDatabase, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the data folder: %w. Check its owner and permissions", err)
	}
	options := url.Values{
		"_txlock": {"immediate"},
		"_pragma": {
			fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()),
			"synchronous(FULL)", "secure_delete(ON)", "foreign_keys(ON)",
		},
	}
	if m == mayRead {
		// Unlike mode=ro, this lets SQLite remove its side files on closing.
		options.Add("_pragma", "query_only(ON)")
	}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	pool, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	pool.SetMaxIdleConns(maxReaders + 2)
	db := &DB{pool: pool, path: path, writer: make(chan struct{}, 1), readers: make(chan struct{}, maxReaders)}
	if m == mayRead {
		err = db.requireCurrent(ctx)
	} else {
		err = db.migrate(ctx, m == mayCreate)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, explain(err)), pool.Close())
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return db.pool.Close() }

// Read runs read over one consistent state.
func (db *DB) Read(ctx context.Context, read func(*Tx) error) error {
	return db.transact(ctx, db.readers, true, read)
}

// Write runs write in a transaction, which it commits unless write fails.
func (db *DB) Write(ctx context.Context, write func(*Tx) error) error {
	return db.transact(ctx, db.writer, false, func(tx *Tx) error {
		var version int
		if err := tx.Get(versionQuery, nil, &version); err != nil {
			return err
		}
		if version != schemaVersion() {
			return newerError(version)
		}
		if err := write(tx); err != nil {
			return err
		}
		return tx.signHead()
	})
}

// Scrub empties the write-ahead log, which still holds what was deleted from
// the database itself. If a long read elsewhere is in the way, it leaves that to
// the last process that closes the database.
func (db *DB) Scrub(ctx context.Context) error {
	_, err := db.pool.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return explain(err)
}

func (db *DB) transact(ctx context.Context, line chan struct{}, readOnly bool, run func(*Tx) error) error {
	select {
	case line <- struct{}{}:
		defer func() { <-line }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// A transaction is short, and one that was interrupted has no certain outcome.
	ctx = context.WithoutCancel(ctx)
	tx, err := db.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := run(&Tx{ctx: ctx, db: db, tx: tx}); err != nil {
		return explain(err)
	}
	return explain(tx.Commit())
}
