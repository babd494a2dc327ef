package store

import (
	"context"
	"errors"
	"fmt"
)

// ErrOlder is the error of [Inspect] for a database that the next start will upgrade.
var ErrOlder = errors.New("the database is from an older version of bookgate")

// Inspect is [OpenExisting] for a database that must stay as it is: it is not
// upgraded, and it refuses every write.
func Inspect(ctx context.Context, p Place) (*DB, error) { return open(ctx, p, mayRead) }

func (db *DB) requireCurrent(ctx context.Context) error {
	switch version, err := db.storedVersion(ctx); {
	case err != nil:
		return err
	case version == 0:
		return db.engine.emptyError(mayRead)
	case version < schemaVersion():
		return fmt.Errorf("%w: its schema is %d, and this program's is %d", ErrOlder, version, schemaVersion())
	}
	return nil
}

// QuickCheck returns the schema's version. In SQLite it also looks for damage in every page of the file.
func (db *DB) QuickCheck(ctx context.Context) (version int, err error) {
	return schemaVersion(), db.Read(ctx, db.engine.checkIntegrity)
}

// FindUser is [DB.UserID], except that it adds nobody: a new name has the id "".
func (db *DB) FindUser(ctx context.Context, name string) (id string, err error) {
	if err = db.Read(ctx, func(tx *Tx) error { return tx.Get(userQuery, Args{name}, &id) }); IsNoRow(err) {
		return "", nil
	}
	return id, err
}
