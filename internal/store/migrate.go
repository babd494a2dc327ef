package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"sync"
)

// The nth file by name takes the schema to version n. It is written once, for
// both databases, in the words that [postgresTypes] lists. What they cannot
// share, such as a trigger, is in a file of the same name in each one's subfolder.
//
//go:embed migrations
var migrationFiles embed.FS

var migrations = sync.OnceValue(func() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // the pattern is well formed
	return names
})

func schemaVersion() int { return len(migrations()) }

// readMigration returns a migration's shared text, and the addition in one subfolder, if any.
func readMigration(name, subfolder string) (shared, own string, err error) {
	text, err := migrationFiles.ReadFile(name)
	if err != nil {
		return "", "", err
	}
	addition, err := migrationFiles.ReadFile(path.Join(path.Dir(name), subfolder, path.Base(name)))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(text), string(addition), err
}

const versionQuery = `SELECT version FROM schema_version`

func (t *Tx) checkVersion() error {
	var version int
	if err := t.Get(versionQuery, nil, &version); err != nil || version == schemaVersion() {
		return err
	}
	return versionError(version)
}

// versionError says why this program cannot use a database with another version.
func versionError(version int) error {
	switch {
	case version < 0:
		return movedError(version)
	case version < schemaVersion():
		return unavailable("The database was replaced by one with an older schema.", "Start bookgate again, which upgrades it.")
	}
	return unavailable(
		fmt.Sprintf("The database is from a newer version of bookgate: its schema is %d, and this program knows up to %d.", version, schemaVersion()),
		"Upgrade bookgate and start it again; the database was left untouched.")
}

// migrate brings the schema up to date. All steps share one transaction, under
// the write lock, since two processes often make the first start together; that
// is also why no migration library does it.
func (db *DB) migrate(ctx context.Context, m mode) error {
	// Look before taking any lock: most starts have nothing to do, and a newer
	// database must stay untouched.
	version, err := db.storedVersion(ctx)
	if err != nil || version == schemaVersion() {
		return err
	}
	if version == 0 && m != mayCreate {
		return db.engine.emptyError(m)
	}
	if err := db.engine.prepare(ctx); err != nil {
		return err
	}
	return db.transact(ctx, db.writer, func(t *Tx) error {
		if version, err = t.storedVersion(); err != nil || version == schemaVersion() {
			return err
		}
		if err := t.session.liftTimeLimits(); err != nil {
			return err
		}
		for _, name := range migrations()[version:] {
			step, err := db.engine.migration(name)
			if err != nil {
				return err
			}
			if err := t.session.script(step); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return t.session.script(fmt.Sprintf(`CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL);
			DELETE FROM schema_version; INSERT INTO schema_version VALUES (%d);`, schemaVersion()))
	})
}

// storedVersion returns 0 for an empty database, and refuses one that this program must not touch.
func (db *DB) storedVersion(ctx context.Context) (version int, err error) {
	err = retryBusy(ctx, func() error {
		return db.transact(ctx, db.readers, func(t *Tx) error {
			version, err = t.storedVersion()
			return err
		})
	})
	return version, err
}

func (t *Tx) storedVersion() (version int, err error) {
	tables, err := t.db.engine.tables(t)
	if err != nil || len(tables) == 0 {
		return 0, err
	}
	if slices.Contains(tables, "schema_version") {
		if err := t.Get(versionQuery, nil, &version); err != nil && !IsNoRow(err) {
			return 0, err
		}
	}
	switch {
	case version == 0:
		return 0, t.db.engine.foreignError()
	case version < 0, version > schemaVersion():
		return 0, versionError(version)
	}
	return version, nil
}

func scanName(row Scanner) (name string, err error) {
	err = row.Scan(&name)
	return name, err
}
