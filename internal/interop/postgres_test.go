//go:build integration

package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/pgtest"
)

func TestAFolderMovesToPostgres(t *testing.T) {
	t.Parallel()
	f := gt.NewFolderOn(t, gt.SQLite, gt.Solo)
	f.WithResy()
	key := f.AddUser("ada")
	old := f.Serve()
	booked := old.Call("preview_create_booking", gt.Table("solo", "12:00")).Commit()
	old.Call("create_booking", booked)
	open := old.Call("preview_create_booking", gt.Table("solo", "19:00")).Commit()
	checkpoint := f.File("checkpoint", f.Run("audit", "checkpoint"))

	gt.Contains(t, f.Fail("database", "move"), "database_url is not set")
	there := "BOOKGATE_DATABASE_URL=" + pgtest.Database(t)
	gt.Contains(t, f.Fail(there, "serve"), "bookgate database move")
	_, stderr, status := f.Answer("n\n", there, "database", "move")
	gt.Contains(t, stderr, "Move it?", "nothing was moved")
	gt.Equal(t, "the exit status after a no", status, 1)
	gt.Equal(t, "a first move warns of an earlier one", strings.Contains(stderr, "earlier move"), false)
	gt.Contains(t, f.Run(there, "database", "move", "--yes"), "verify there", "master_key", "set database_url in every client")

	gt.Contains(t, old.Refused("storage_unavailable", "create_booking", open).Get("message"), "moved to PostgreSQL")
	old.Refused("storage_unavailable", "list_bookings", nil)
	gt.Contains(t, f.Fail("serve"), "moved to PostgreSQL", "database_url")

	// A replica has the settings, and none of the folder.
	master, err := os.ReadFile(filepath.Join(f.Dir, "master.key"))
	gt.Must(t, err)
	replica := func(words ...string) []string {
		return append([]string{there, "BOOKGATE_MASTER_KEY=" + strings.TrimSpace(string(master)), "BOOKGATE_DATA_DIR=" + filepath.Join(f.Home, "none")}, words...)
	}
	s := f.Serve(replica()...)
	gt.Equal(t, "the spent token is replayed", s.Call("create_booking", booked).Get("replayed"), "true")
	gt.Equal(t, "the open token is replayed", s.Call("create_booking", open).Get("replayed"), "false")
	f.ServeHTTP(replica()...).Connect(gt.Client{}, key.Secret).Call("list_bookings", nil)
	f.Run(replica("audit", "verify", "--checkpoint", checkpoint)...)
	gt.Equal(t, "moves in the log", len(f.Lines(replica("audit", "list", "--event", "moved")...)), 1)
	for _, finding := range f.Lines(replica("doctor")...) {
		switch check := finding.Get("check"); check {
		case "data_folder", "database", "master_key", "audit_log", "resy":
			gt.Equal(t, check+": "+finding.Get("message"), finding.Get("status"), "ok")
		}
	}
}

func TestAMoveRefusesADatabaseWithData(t *testing.T) {
	t.Parallel()
	f, used := gt.NewFolderOn(t, gt.SQLite, gt.Solo), gt.NewFolderOn(t, gt.Postgres, gt.Juniper)
	gt.Contains(t, f.Fail("BOOKGATE_DATABASE_URL="+used.DatabaseURL, "database", "move", "--yes"), "already has data")
	f.Serve().Do("create_booking", gt.Table("solo", "19:00"))
}

func TestAnInterruptedMoveWarnsOfItsEarlierTarget(t *testing.T) {
	t.Parallel()
	f, first := gt.NewFolderOn(t, gt.SQLite, gt.Solo), pgtest.Database(t)
	f.Answer("n\n", "BOOKGATE_DATABASE_URL="+first, "database", "move") // makes the tables
	pgtest.Exec(t, first, `CREATE CONSTRAINT TRIGGER fail_the_commit AFTER INSERT ON keys INITIALLY DEFERRED
		FOR EACH ROW EXECUTE FUNCTION audit_log_refuse()`)
	gt.Contains(t, f.Fail("BOOKGATE_DATABASE_URL="+first, "database", "move", "--yes"), "interrupted", "same database_url")
	_, stderr, status := f.Answer("", "BOOKGATE_DATABASE_URL="+pgtest.Database(t), "database", "move", "--yes")
	gt.Contains(t, stderr, "earlier move", "must be dropped")
	gt.Equal(t, "the exit status", status, 0)
}

func TestPostgresNeedsTheMasterKeySet(t *testing.T) {
	t.Parallel()
	f := gt.NewFolderOn(t, gt.SQLite)
	there := "BOOKGATE_DATABASE_URL=" + pgtest.Database(t)
	gt.Contains(t, f.Run(there, "doctor"), "its database is empty")
	gt.Contains(t, f.Fail(there, "serve"), "Set master_key")
	f.Run(there, "BOOKGATE_MASTER_KEY="+gt.MasterKey, "users", "add", "ada")
	gt.Contains(t, f.Fail(there, "serve"), "Set master_key")
	gt.Contains(t, f.Fail(there, "BOOKGATE_MASTER_KEY=not "+gt.MasterKey, "serve"), "wrong key")
	_, err := os.Stat(f.Dir)
	gt.Equal(t, "the data folder is still absent", os.IsNotExist(err), true)
}
