//go:build integration

package interop

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

func TestMain(m *testing.M) { gt.Main(m) }

// ran is what a finished process left.
type ran struct {
	stdout, stderr string
	status         int
}

// node runs Node.js with a home folder of its own, and none of the developer's settings.
func node(t *testing.T, args ...string) ran {
	t.Helper()
	if version, err := exec.Command("node", "--version").Output(); err != nil || !bytes.HasPrefix(version, []byte("v22.")) {
		t.Fatalf("these tests need Node.js 22 on the path; node --version gave %q, error %v", bytes.TrimSpace(version), err)
	}
	if _, err := os.Stat("node_modules"); err != nil {
		t.Fatalf("%v; run `make test-integration`, which installs the packages", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "BOOKGATE_") || strings.HasPrefix(v, "MCP_")
	})
	home := t.TempDir()
	// The Inspector would otherwise open the system's keychain.
	cmd.Env = append(cmd.Env, "HOME="+home, "USERPROFILE="+home, "MCP_INSPECTOR_SECRET_STORE=memory")
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return ran{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// report returns the JSON that a process printed, which must have succeeded.
func (r ran) report(t *testing.T) (report gt.JSON) {
	t.Helper()
	if r.status != 0 || json.Unmarshal([]byte(r.stdout), &report) != nil {
		t.Fatalf("exit status %d\n%s%s", r.status, r.stdout, r.stderr)
	}
	return report
}

// serveCommand returns the words that start the release binary on a new data folder.
func serveCommand(t *testing.T) []string {
	t.Helper()
	return []string{gt.ReleaseBinary(t), "serve", "--demo", "--access", "full", "--data-dir", filepath.Join(t.TempDir(), "data")}
}

func TestTheOfficialClientsBook(t *testing.T) {
	t.Parallel()
	for library, revisions := range map[string][]string{"client": gt.Revisions, "sdk": {"2025-11-25"}} {
		for _, revision := range revisions {
			for _, c := range []struct {
				way, approval string
				forms         int
			}{{"forms", "client", 3}, {"chat", "chat", 0}} {
				t.Run(library+" "+revision+" "+c.way, func(t *testing.T) {
					t.Parallel()
					saw := node(t, append([]string{"book.mjs", library, revision, c.way}, serveCommand(t)...)...).report(t)
					gt.Equal(t, "the revision", saw.Get("negotiated"), revision)
					checkStory(t, saw, c.approval)
					checkForms(t, saw, c.forms)
				})
			}
		}
	}
}

// checkStory checks a booking, a change and a cancellation, each committed twice.
func checkStory(t *testing.T, saw gt.JSON, approval string) {
	t.Helper()
	receipts := saw.List("receipts")
	gt.Equal(t, "replayed", gt.Column(receipts, "replayed"), "false, true, false, true, false, true")
	gt.Equal(t, "party sizes", gt.Column(receipts, "booking.party_size"), "2, 2, 3, 3, 3, 3")
	gt.Equal(t, "statuses", gt.Column(receipts, "booking.status"), "confirmed, confirmed, confirmed, confirmed, cancelled, cancelled")
	gt.Equal(t, "the fee for cancelling", saw.Get("receipts.4.fee.amount"), "0.00")

	history := saw.List("history")
	gt.Equal(t, "writes recorded", gt.Column(history, "kind"), "create_booking, update_booking, cancel_booking")
	for _, write := range slices.Concat(receipts, history) {
		gt.Equal(t, "approval", write.Get("approval"), approval)
	}
	gt.Equal(t, "a refusal's isError", saw.Get("refusal.isError"), "true")
	gt.Contains(t, saw.Get("refusal.content.0.text"), `"code":"token_invalid"`)
}

func checkForms(t *testing.T, saw gt.JSON, want int) {
	t.Helper()
	gt.Equal(t, "forms shown", len(saw.List("forms")), want)
	for i := range want {
		gt.Contains(t, saw.Get(fmt.Sprint("forms.", i)), saw.Get(fmt.Sprint("summaries.", i)))
	}
}

// inspect runs the Inspector's strict check on the tools of a server. It exits
// with 6 for an error, but with 0 for a warning, which shows only on standard error.
func inspect(t *testing.T, era string, server ...string) ran {
	t.Helper()
	const inspector = "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js"
	return node(t, slices.Concat([]string{inspector, "--cli"}, server, []string{"--", "--protocol-era", era, "--method", "tools/list", "--strict"})...)
}

func TestTheInspectorAcceptsEverySchema(t *testing.T) {
	t.Parallel()
	for _, era := range []string{"legacy", "modern"} {
		t.Run(era, func(t *testing.T) {
			t.Parallel()
			r := inspect(t, era, append(serveCommand(t), "--log-level", "error")...)
			gt.Contains(t, gt.Column(r.report(t).List("tools"), "name"), "search_venues", "delete_booking")
			gt.Equal(t, "what it found", r.stderr, "")
		})
	}
}

func TestTheInspectorFindsABadSchema(t *testing.T) {
	t.Parallel()
	for schema, status := range map[string]int{
		`{"type":"object","properties":{"any":true}}`: 6,
		`{"type":["string","null"]}`:                  0,
	} {
		r := inspect(t, "legacy", "node", "testdata/unportable.mjs", schema)
		gt.Equal(t, "the exit status for "+schema, r.status, status)
		gt.Contains(t, r.stderr, "inputSchema.properties.value")
	}
}
