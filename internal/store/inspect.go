package store

import (
	"context"
	"errors"
	"fmt"
)

// ErrOlder is the error of [Inspect] for a database that the next start will upgrade.
var ErrOlder = errors.New("the database is from an older version of bookgate")

// Inspect is [OpenExisting] for a database that must stay as it is: it is not
// upgraded, and SQLite refuses every write to it.
func Inspect(ctx context.Context, dir string) (*DB, error) { return open(ctx, dir, mayRead) }

func (db *DB) requireCurrent(ctx context.Context) error {
	switch version, err := storedVersion(ctx, db.pool); {
	case err != nil:
		return err
	case version == 0:
		return unavailable("The file is empty.", "If it held data, put the data folder back from a backup; otherwise the next start fills it.")
	case version < schemaVersion():
		return fmt.Errorf("%w: its schema is %d, and this program's is %d", ErrOlder, version, schemaVersion())
	}
	return nil
}

// QuickCheck looks for damage in every page of the file, and returns the schema's version.
func (db *DB) QuickCheck(ctx context.Context) (version int, err error) {
	var verdict string
	if err := db.pool.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return 0, explain(err)
	}
	if verdict != "ok" {
		return 0, unavailable("The file bookgate.db is damaged ("+verdict+").", "Put the data folder back from a backup.")
	}
	return schemaVersion(), nil
}

// FindUser is [DB.UserID], except that it adds nobody: a new name has the id "".
func (db *DB) FindUser(ctx context.Context, name string) (id string, err error) {
	if err = db.Read(ctx, func(tx *Tx) error { return tx.Get(userQuery, Args{name}, &id) }); IsNoRow(err) {
		return "", nil
	}
	return id, err
}
