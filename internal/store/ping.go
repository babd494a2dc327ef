package store

import "context"

// Ping reports why the database cannot serve a request now, if it cannot: it is
// away, or its schema is no longer this program's.
func (db *DB) Ping(ctx context.Context) error { return db.Read(ctx, (*Tx).checkVersion) }

func (t *Tx) checkVersion() error {
	var version int
	if err := t.Get(versionQuery, nil, &version); err != nil {
		return err
	}
	if version != schemaVersion() {
		return newerError(version)
	}
	return nil
}
