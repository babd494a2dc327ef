package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
	"github.com/bookgate/bookgate/internal/store"
)

func TestManagingUsers(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	listed := func() string {
		users := f.Lines("users", "list")
		return strings.Join([]string{gt.Column(users, "name"), gt.Column(users, "role"), gt.Column(users, "access"), gt.Column(users, "disabled")}, "; ")
	}
	f.Run("users", "add", "bo", "--role", "staff", "--access", "book")
	f.Run("users", "add", "ada")
	gt.Equal(t, "added", listed(), "ada, bo; guest, staff; <absent>, book; false, false")

	gt.Contains(t, f.Fail("users", "add", "ada"), "already", "users set")
	gt.Contains(t, f.Fail("users", "add", "cy", "--role", "admin"), "guest or staff")
	gt.Contains(t, f.Fail("users", "add", "c\x1by"), "control")
	gt.Contains(t, f.Fail("users", "set", "cy", "--role", "staff"), "no user", "users list")
	gt.Contains(t, f.Fail("users", "set", "ada"), "nothing to set")

	f.Run("users", "set", "bo", "--access", "unset")
	f.Run("users", "disable", "ada")
	gt.Equal(t, "changed", listed(), "ada, bo; guest, staff; <absent>, <absent>; true, false")
	gt.Contains(t, f.Fail("users", "invite", "ada", "--public-url", "https://book.example.com"), "disabled")
	f.Run("users", "set", "ada", "--enable")
	gt.Equal(t, "Ada's entries", gt.Column(f.Lines("audit", "list", "--user", "ada"), "event"), "user_added, user_disabled, user_changed")
}

func TestManagingKeys(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	f.Run("users", "add", "ada")
	gt.Contains(t, f.Fail("keys", "create", "--access", "book"), "--user")
	gt.Contains(t, f.Fail("keys", "create", "--user", "ada", "--expires", "90"), "--expires", "90d")
	gt.Contains(t, f.Fail("keys", "revoke", "key_none"), "keys list")

	create := []string{"keys", "create", "--user", "ada", "--access", "edit"}
	_, warning, _ := f.Answer("", create...)
	gt.Contains(t, warning, "will act with read")
	server := f.ServeHTTP() // whose cap is a setting that this shell does not have
	_, warning, _ = f.Answer("", create...)
	gt.Equal(t, "a warning under a higher cap", strings.Contains(warning, "Warning"), false)

	key := f.AddKey("ada", "book", "--expires", "2d", "--label", "Laptop")
	gt.Equal(t, "tier", server.Connect(gt.Client{}, key.Secret).Call("get_status", nil).Get("tier"), "book")
	status := func() string {
		for _, k := range f.Lines("keys", "list", "--user", "ada") {
			if k.Get("id") == key.ID {
				return strings.Join([]string{k.Get("label"), k.Get("status"), k.Get("last_used_at"), k.Get("key")}, " ")
			}
		}
		return "not listed"
	}
	gt.Equal(t, "in use", status(), "Laptop active 2027-03-01T12:00:00Z <absent>")
	f.Advance(48 * time.Hour)
	gt.Contains(t, status(), "expired")
	f.Run("keys", "revoke", key.ID)
	gt.Contains(t, status(), "revoked")

	files, err := filepath.Glob(filepath.Join(f.Dir, "bookgate.db*"))
	gt.Must(t, err)
	var stored []byte
	for _, path := range files {
		content, err := os.ReadFile(path)
		gt.Must(t, err)
		stored = append(stored, content...)
	}
	gt.Equal(t, "the id is on disk and the key is not", bytes.Contains(stored, []byte(key.ID)) && !bytes.Contains(stored, []byte(key.Secret)), true)
}

var invitationLink = regexp.MustCompile(`http://\S+/invite\S+`)

func TestConnectClaudeAI(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	gt.Contains(t, f.Fail("connect", "claude-ai"), "serve --http")
	server := f.ServeHTTP("--access", "read")

	steps, warnings, status := f.Answer("", "connect", "claude-ai")
	gt.Equal(t, "exit status", status, 0)
	gt.Contains(t, steps, server.PublicURL+"/mcp", "as local", "always allow")
	gt.Contains(t, warnings, "cap is read", "cannot reach this address")
	gt.Equal(t, "a warning of a changed host name", strings.Contains(warnings, "host name"), false)
	page, err := http.Get(invitationLink.FindString(steps))
	gt.Must(t, err)
	defer page.Body.Close()
	gt.Equal(t, "the invitation's page", page.StatusCode, http.StatusOK)

	db, err := store.OpenExisting(t.Context(), store.Place{Dir: f.Dir})
	gt.Must(t, err)
	defer db.Close()
	gt.Must(t, db.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(`INSERT INTO passkeys (id, credential_id, user_id, host, label, credential, created_at, used_at)
			SELECT 'p', 'c', id, 'old.example.com', '', '{}', 1, 0 FROM users`)
		return err
	}))
	_, warnings, _ = f.Answer("", "connect", "claude-ai")
	gt.Contains(t, warnings, "host name has changed", "1 user")

	gt.Contains(t, f.Fail("connect", "claude-ai", "--public-url", server.URL), "calls itself")
	gt.Contains(t, gt.NewFolder(t).Fail("connect", "claude-ai", "--public-url", server.PublicURL), "does not run on this data")
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	gt.Contains(t, f.Fail("connect", "claude-ai", "--public-url", other.URL), "status 404")
	server.Kill()
	gt.Contains(t, f.Fail("connect", "claude-ai"), "cannot be reached")
}
