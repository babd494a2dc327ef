package connect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	freshJSON = `{
  "mcpServers": {
    "bookgate": {
      "command": "/bin/bookgate",
      "args": ["serve", "--demo"]
    }
  }
}
`
	freshTOML = `[mcp_servers.bookgate]
command = "/bin/bookgate"
args = ["serve", "--demo"]
`
)

// fileWith makes a file in a folder of its own.
func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// wantFolder checks the name and content of every file beside path.
func wantFolder(t *testing.T, path string, want map[string]string) {
	t.Helper()
	dir := filepath.Dir(path)
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		got[entry.Name()] = string(data)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestWriteMerges(t *testing.T) {
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	tests := map[string]struct{ client, before, after string }{
		"JSON, empty":        {"claude-code", " \n", freshJSON},
		"JSON, null servers": {"claude-code", "{\n  \"mcpServers\": null\n}\n", freshJSON},
		"JSON, from Windows": {"claude-desktop", windows("{ }\n"), windows(freshJSON)},
		"JSON, other servers and keys": {"claude-code", `{
	"z": [12345678901234567890123, 1.0, 1e999, "\u00e9<"],
	"projects": {"/p": {"mcpServers": {"bookgate": {"command": "old"}}}},
	"mcpServers": {
		"other" : {"command": "}"}
	},
	"a": 1
}`, `{
	"z": [12345678901234567890123, 1.0, 1e999, "\u00e9<"],
	"projects": {"/p": {"mcpServers": {"bookgate": {"command": "old"}}}},
	"mcpServers": {
		"other" : {"command": "}"},
		"bookgate": {
			"command": "/bin/bookgate",
			"args": ["serve", "--demo"]
		}
	},
	"a": 1
}`},
		"JSON, own additions": {
			"claude-desktop",
			`{"mcpServers":{"bookgate":{"args":[ "old" ] , "env":{"command":"x"}}}}`,
			`{"mcpServers":{"bookgate":{"args":["serve", "--demo"] , "env":{"command":"x"}, "command": "/bin/bookgate"}}}`,
		},
		"TOML, empty":            {"codex", "", freshTOML},
		"TOML, from Windows":     {"codex", windows("a = 1\n"), windows("a = 1\n\n" + freshTOML)},
		"TOML, no final newline": {"codex", "a = nan # odd", "a = nan # odd\n\n" + freshTOML},
		"TOML, only a header":    {"codex", "[mcp_servers.bookgate]", strings.TrimSuffix(freshTOML, "\n")},
		"TOML, only a sub-table": {"codex", "[mcp_servers.bookgate.env]\nA = '1'\n\n", "[mcp_servers.bookgate.env]\nA = '1'\n\n" + freshTOML},
		"TOML, a header inside a string": {
			"codex",
			"notes = '''\n[mcp_servers.bookgate]\ncommand = 'x'\n'''\n",
			"notes = '''\n[mcp_servers.bookgate]\ncommand = 'x'\n'''\n\n" + freshTOML,
		},
		"TOML, comments and own additions": {"codex", `# mine
since = 2026-01-02T03:04:05+01:00
[ mcp_servers . "bookgate" ] # tables
  tool_timeout_sec = 1_000
  args    = [
    "old]",
  ] # why
[[profiles]]
command = 'x'
`, `# mine
since = 2026-01-02T03:04:05+01:00
[ mcp_servers . "bookgate" ] # tables
command = "/bin/bookgate"
  tool_timeout_sec = 1_000
  args    = ["serve", "--demo"] # why
[[profiles]]
command = 'x'
`},
		"TOML, inline entry": {
			"codex",
			"[mcp_servers]\nbookgate = { command = 'old', args = [], env = { args = 'x' } }\n",
			"[mcp_servers]\nbookgate = { command = \"/bin/bookgate\", args = [\"serve\", \"--demo\"], env = { args = 'x' } }\n",
		},
		"TOML, dotted entry": {
			"codex",
			"mcp_servers.bookgate.command='old'\nmcp_servers.bookgate.args=['serve','--demo']\n",
			"mcp_servers.bookgate.command=\"/bin/bookgate\"\nmcp_servers.bookgate.args=['serve','--demo']\n",
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := fileWith(t, tt.before)
			// The second write finds nothing to do.
			for _, want := range []Result{{Path: path, Backup: path + ".bak", Changed: true}, {Path: path}} {
				if got, err := find(t, tt.client).Write(path, server); err != nil || got != want {
					t.Fatalf("got %+v, %v; want %+v", got, err, want)
				}
				wantFolder(t, path, map[string]string{"config": tt.after, "config.bak": tt.before})
			}
		})
	}
}

func TestWriteRefuses(t *testing.T) {
	tests := map[string]struct{ client, content, want string }{
		"JSON, trailing comma": {"claude-code", "{\n\"a\": 1,\n}", "was not changed: line 3: not valid JSON"},
		"JSON, cut short":      {"claude-code", "{\n\"a\": {\n", "line 2: not valid JSON"},
		"JSON, two documents":  {"claude-code", "{}\n{}", "line 2: not valid JSON"},
		"JSON, a list":         {"claude-code", "\n[]", "line 2: the file must be an object"},
		"JSON, server list":    {"claude-code", "{\n\"mcpServers\": []}", "line 2: mcpServers must be an object"},
		"JSON, key twice":      {"claude-code", "{\"mcpServers\": {},\n\"mcpServers\": {}}", "line 2: mcpServers occurs twice"},
		"JSON, remote":         {"claude-code", `{"mcpServers": {"bookgate": {"url": "https://example.com"}}}`, "is a remote server"},
		"JSON, UTF-16":         {"claude-code", "\xff\xfe{\x00}\x00", "save it as UTF-8"},
		"TOML, broken":         {"codex", "a = 1\nb = \n", "line 2: not valid TOML"},
		"TOML, key twice":      {"codex", "a = 1\na = 2\n", "line 2: not valid TOML"},
		"TOML, inline servers": {"codex", "mcp_servers = { other = { command = 'x' } }", "cannot be extended safely"},
		"TOML, inline, short":  {"codex", "[mcp_servers]\nbookgate = { command = 'x' }", "cannot be extended safely"},
		"TOML, server list":    {"codex", "[[mcp_servers]]\nname = 'x'", "cannot be extended safely"},
		"TOML, remote":         {"codex", "[mcp_servers.bookgate]\nurl = 'https://example.com'", "is a remote server"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := fileWith(t, tt.content)
			_, err := find(t, tt.client).Write(path, server)
			wantError(t, err, tt.want)
			wantFolder(t, path, map[string]string{"config": tt.content})
		})
	}
}

func TestWriteRefusesAPathThatTheFileCannotHold(t *testing.T) {
	_, err := find(t, "claude-code").Write(fileWith(t, ""), Server{Command: "/caf\xe9/bookgate"})
	wantError(t, err, "not UTF-8")
}
