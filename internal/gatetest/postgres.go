package gatetest

import (
	"os"
	"testing"

	"github.com/bookgate/bookgate/internal/pgtest"
)

// MasterKey is the master_key of every test on PostgreSQL, where none is made.
const MasterKey = "the master key of a test, and of nothing else"

// Database provides one test's database, and returns its database_url.
type Database func(testing.TB) string

// SQLite is the [Database] in the data folder.
func SQLite(testing.TB) string { return "" }

// Postgres is a new [Database] in a scratch cluster.
func Postgres(t testing.TB) string {
	t.Helper()
	return pgtest.Database(t)
}

// Chosen returns the database of [Open] and [NewFolder]: PostgreSQL if
// GATETEST_DATABASE is "postgres", so that one suite serves both.
func Chosen(t testing.TB) Database {
	t.Helper()
	switch name := os.Getenv("GATETEST_DATABASE"); name {
	case "postgres":
		return Postgres
	case "", "sqlite":
	default:
		t.Fatalf("GATETEST_DATABASE is %q, which is neither sqlite nor postgres", name)
	}
	return SQLite
}
