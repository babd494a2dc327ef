package store_test

import (
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/bookgate/bookgate/audit"
	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/gateway"
	"github.com/bookgate/bookgate/internal/masterkey"
	"github.com/bookgate/bookgate/internal/store"
)

// These tests state what both databases do alike, and run on each.

// oddTexts are those that PostgreSQL cannot store as they are, and their look-alikes.
var oddTexts = []string{"a\x00b", "a\xffb", "\xe2\x82", "a\x1a00b", "\x1a", "\x1a\x1a1a", "a\ufffdb", `a\x00b`}

func exec(t *testing.T, db *store.DB, statement string, args ...any) error {
	return db.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}

func TestTextHoldsAnyBytes(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	for _, text := range oddTexts {
		id, err := g.DB.FindUser(t.Context(), text)
		gt.Must(t, err)
		gt.Equal(t, "the id before it is added", id, "")
		id, err = g.DB.UserID(t.Context(), text)
		gt.Must(t, err)
		name, err := g.DB.UserName(t.Context(), id)
		gt.Must(t, err)
		gt.Equal(t, "the name", name, text)

		var raw []byte
		gt.Must(t, g.DB.Read(t.Context(), func(tx *store.Tx) error { return tx.Get(`SELECT name FROM users WHERE id = $1`, store.Args{id}, &raw) }))
		gt.Equal(t, "the name as bytes", string(raw), text)
		gt.Must(t, g.DB.Write(t.Context(), func(tx *store.Tx) error { return logEntry(tx, text) }))
	}
	g.Verify()
}

func TestTextSortsByBytesAndIntegersHave64Bits(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	for _, name := range []string{"é", "b", "_", "Z", "a b", "ab"} {
		gt.Must(t, exec(t, g.DB, `INSERT INTO users (id, name, epoch, disabled) VALUES ($1, $1, $2, $3)`, name, int64(math.MaxInt64), true))
	}
	gt.Must(t, g.DB.Read(t.Context(), func(tx *store.Tx) error {
		names, err := store.All(tx, func(row store.Scanner) (name string, err error) {
			err = row.Scan(&name)
			return name, err
		}, `SELECT name FROM users WHERE name > $1 AND epoch = $2 AND disabled = 1 ORDER BY name`, "A", int64(math.MaxInt64))
		gt.Equal(t, "the order", strings.Join(names, ","), "Z,_,a b,ab,b,é")
		return err
	}))
}

func TestAClientIsFoundWhateverItsCase(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	gt.Must(t, g.DB.Write(t.Context(), func(tx *store.Tx) error {
		return tx.Log(audit.Record{Entry: audit.Entry{Time: gt.Start, Event: audit.Refused, Client: "Éditeur"}})
	}))
	gt.Equal(t, "entries", len(g.Entries(store.LogFilter{Client: "ÉDITEUR"})), 1)
}

func TestTheLogIsAppendOnly(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	for _, statement := range []string{`UPDATE audit_log SET detail = 'x'`, `DELETE FROM audit_log`} {
		if err := exec(t, g.DB, statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: got %v, want a refusal", statement, err)
		}
	}
	g.Verify()
}

func TestAReadSeesOneState(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	gt.Must(t, g.DB.Read(t.Context(), func(tx *store.Tx) error {
		before, err := tx.Mark()
		gt.Must(t, err)
		gt.Must(t, g.DB.Write(t.Context(), func(tx *store.Tx) error { return logEntry(tx, "meanwhile") }))
		after, err := tx.Mark()
		gt.Equal(t, "the log's length", after, before)
		return err
	}))
}

func TestFirstStartsTogetherMakeOneSetOfKeys(t *testing.T) {
	t.Parallel()
	place := store.Place{Dir: t.TempDir(), URL: gt.Chosen(t)(t)}
	keys := make([]store.Keys, 6)
	var wg sync.WaitGroup
	for i := range keys {
		wg.Go(func() {
			db, err := store.Open(t.Context(), place)
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			keys[i], err = db.Unlock(t.Context(), masterkey.Source{Setting: gt.MasterKey, Dir: place.Dir}, gt.Start)
			gt.Equal(t, "unlocking", err, nil)
			size, err := db.LogSize(t.Context())
			gt.Equal(t, "reading the log", err, nil)
			gt.Equal(t, "its entries", size, 1)
		})
	}
	wg.Wait()
	for _, k := range keys {
		gt.Equal(t, "the vault's key", string(k.Vault), string(keys[0].Vault))
	}
}

func TestANewerDatabaseIsNeitherReadyNorWritten(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	gt.Must(t, g.DB.Ping(t.Context()))
	gt.Must(t, exec(t, g.DB, `UPDATE schema_version SET version = version + 1`))
	_, opening := store.Open(t.Context(), gateway.Place(g.Settings))
	for _, err := range []error{opening, g.DB.Ping(t.Context()), exec(t, g.DB, `DELETE FROM keys`)} {
		gt.Contains(t, gt.Refused(t, err, "storage_unavailable").Message, "newer version")
	}
}

func TestAnInspectedDatabaseTakesNoWrites(t *testing.T) {
	t.Parallel()
	db, err := store.Inspect(t.Context(), gateway.Place(gt.Open(t).Settings))
	gt.Must(t, err)
	defer db.Close()
	gt.Contains(t, gt.Refused(t, exec(t, db, `DELETE FROM keys`), "storage_unavailable").Message, "read-only")
}
