package vault_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/store"
	"github.com/bookgate/bookgate/internal/vault"
)

func vaultOf(g *gt.Gate, provider string) *vault.Vault[string] {
	return vault.New[string](g.DB, g.Keys, provider, g.Now)
}

func get(t *testing.T, v *vault.Vault[string], user string) string {
	t.Helper()
	signIn, err := v.Get(t.Context(), user)
	gt.Must(t, err)
	return signIn
}

func alter(t *testing.T, g *gt.Gate, statement string) {
	t.Helper()
	gt.Must(t, g.DB.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(statement)
		return err
	}))
}

func TestASignInIsOneUsersAtOneProvider(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	v, elsewhere := vaultOf(g, "one"), vaultOf(g.Twin(nil), "one")
	gt.Must(t, v.Put(t.Context(), "ada", "first"))
	gt.Must(t, v.Put(t.Context(), "ada", "second"))
	gt.Equal(t, "in another process", get(t, elsewhere, "ada"), "second")
	gt.Equal(t, "another user's", get(t, v, "bo"), "")
	gt.Equal(t, "another provider's", get(t, vaultOf(g, "two"), "ada"), "")

	for _, want := range []bool{true, false} {
		forgot, err := v.Forget(t.Context(), "ada")
		gt.Must(t, err)
		gt.Equal(t, "forgot", forgot, want)
	}
	gt.Equal(t, "afterwards", get(t, elsewhere, "ada"), "")
	var story string
	for _, e := range g.Entries(store.LogFilter{User: "ada"}) {
		story += string(e.Event) + ":" + e.Provider + " "
	}
	gt.Equal(t, "the log", story, "signed_in:one signed_in:one signed_out:one ")
	g.Verify()
}

func TestARowOpensOnlyInItsPlace(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ set, user, provider string }{
		"another user":     {`user_id = 'bo'`, "bo", "one"},
		"another provider": {`provider = 'two'`, "ada", "two"},
		"cut short":        {`sealed = substr(sealed, 1, 1)`, "ada", "one"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := gt.Open(t)
			gt.Must(t, vaultOf(g, "one").Put(t.Context(), "ada", "secret"))
			alter(t, g, `UPDATE credentials SET `+tt.set)
			v := vaultOf(g, tt.provider)
			if got, err := v.Get(t.Context(), tt.user); got != "" || !errors.Is(err, vault.ErrUnreadable) {
				t.Fatalf("got %q, %v; want ErrUnreadable", got, err)
			}
			gt.Must(t, v.Put(t.Context(), tt.user, "new"))
			gt.Equal(t, "after a new login", get(t, v, tt.user), "new")
		})
	}
}

func TestNothingChangesWithoutItsLogEntry(t *testing.T) {
	t.Parallel()
	g := gt.Open(t)
	v := vaultOf(g, "one")
	gt.Must(t, v.Put(t.Context(), "ada", "old"))
	alter(t, g, `DELETE FROM audit_head`)
	_, err := v.Forget(t.Context(), "ada")
	gt.Refused(t, err, "storage_unavailable")
	gt.Refused(t, v.Put(t.Context(), "ada", "new"), "storage_unavailable")
	gt.Equal(t, "the sign-in", get(t, v, "ada"), "old")
}

func TestAForgottenRowLeavesTheDiskWhileServersRun(t *testing.T) {
	t.Parallel()
	g := gt.OpenOn(t, gt.SQLite)
	v := vaultOf(g, "one")
	gt.Must(t, v.Put(t.Context(), "ada", "secret"))
	var sealed []byte
	gt.Must(t, g.Twin(nil).DB.Read(t.Context(), func(tx *store.Tx) error { return tx.Get(`SELECT sealed FROM credentials`, nil, &sealed) }))
	onDisk := func() (found bool) {
		for _, name := range []string{"bookgate.db", "bookgate.db-wal"} {
			data, err := os.ReadFile(filepath.Join(g.Settings.DataDir, name))
			gt.Must(t, err)
			found = found || bytes.Contains(data, sealed)
		}
		return found
	}
	gt.Equal(t, "on disk before", onDisk(), true)
	_, err := v.Forget(t.Context(), "ada")
	gt.Must(t, err)
	gt.Equal(t, "on disk afterwards", onDisk(), false)
}
