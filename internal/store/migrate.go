package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// The nth file by name takes the schema to version n.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

var migrations = sync.OnceValue(func() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // the pattern is well formed
	return names
})

func schemaVersion() int { return len(migrations()) }

const versionQuery = `SELECT version FROM schema_version`

func newerError(version int) error {
	return unavailable(
		fmt.Sprintf("The database is from a newer version of bookgate: its schema is %d, and this program knows up to %d.", version, schemaVersion()),
		"Upgrade bookgate and start it again; the database was left untouched.")
}

// migrate brings the schema up to date. All steps share one transaction, under
// the write lock, since two processes often make the first start together; that
// is also why no migration library does it.
func (db *DB) migrate(ctx context.Context, create bool) error {
	// Look before taking any lock: most starts have nothing to do, and a newer
	// database must stay untouched.
	var version int
	err := retryBusy(ctx, func() (err error) {
		version, err = storedVersion(ctx, db.pool)
		return err
	})
	if err != nil || version == schemaVersion() {
		return err
	}
	if version == 0 && !create {
		return fmt.Errorf("%w in this file, which is empty. If it held data, put the data folder back from a backup", ErrNoDatabase)
	}
	err = retryBusy(ctx, func() error {
		_, err := db.pool.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
		return err
	})
	if err != nil {
		return err
	}
	return db.transact(ctx, db.writer, false, func(t *Tx) error {
		if version, err = storedVersion(ctx, t.tx); err != nil {
			return err
		}
		script := []byte(`CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL); DELETE FROM schema_version;`)
		for _, name := range migrations()[version:] {
			step, err := migrationFiles.ReadFile(name)
			if err != nil {
				return err
			}
			script = append(script, step...)
		}
		_, err := t.tx.ExecContext(ctx, fmt.Sprintf(`%s INSERT INTO schema_version VALUES (%d);`, script, schemaVersion()))
		return err
	})
}

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// storedVersion returns 0 for an empty database, and refuses one that this program must not touch.
func storedVersion(ctx context.Context, q rowQuerier) (int, error) {
	var tables, ours, version int
	err := q.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = 'schema_version') FROM sqlite_schema`).Scan(&tables, &ours)
	if err != nil || tables == 0 {
		return 0, err
	}
	if ours == 1 {
		if err := q.QueryRowContext(ctx, versionQuery).Scan(&version); err != nil && !IsNoRow(err) {
			return 0, err
		}
	}
	switch {
	case version < 1:
		return 0, unavailable("The file bookgate.db is not bookgate's database.", "Move it away, or choose another folder with --data-dir.")
	case version > schemaVersion():
		return 0, newerError(version)
	}
	return version, nil
}

// retryBusy covers the switch to WAL, during which SQLite ignores its busy timeout.
func retryBusy(ctx context.Context, try func() error) error {
	for start := time.Now(); ; {
		err := try()
		if sqliteCode(err) != sqlite3.SQLITE_BUSY || time.Since(start) > busyTimeout {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}
