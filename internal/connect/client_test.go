package connect

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
)

var server = Server{Command: "/bin/bookgate", Args: []string{"serve", "--demo"}}

func find(t *testing.T, name string) Client {
	t.Helper()
	c, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v\nwant it to contain %s", err, want)
	}
}

func TestFindListsTheKnownClients(t *testing.T) {
	_, err := Find("claude")
	wantError(t, err, `"claude" is not a known client: use one of claude-desktop, claude-code, codex`)
}

func TestPath(t *testing.T) {
	const desktop = "/Claude/claude_desktop_config.json"
	tests := []struct {
		client, goos string
		variable     string // set to the folder "set"
		folder       string // exists beforehand
		want         string
	}{
		{"claude-desktop", "darwin", "", "", "Library/Application Support" + desktop},
		{"claude-desktop", "linux", "", "", ".config" + desktop},
		{"claude-desktop", "linux", "XDG_CONFIG_HOME", "", "set" + desktop},
		{"claude-desktop", "windows", "APPDATA", "AppData/Local/Packages/Other_1", "set" + desktop},
		{"claude-desktop", "windows", "LOCALAPPDATA", "set/Packages/Claude_1", "set/Packages/Claude_1/LocalCache/Roaming" + desktop},
		{"claude-code", "linux", "", "", ".claude.json"},
		{"claude-code", "linux", "CLAUDE_CONFIG_DIR", "", "set/.claude.json"},
		{"codex", "linux", "", "", ".codex/config.toml"},
		{"codex", "linux", "CODEX_HOME", "", "set/config.toml"},
	}
	for _, tt := range tests {
		t.Run(tt.client+" "+tt.goos+" "+tt.variable, func(t *testing.T) {
			home := t.TempDir()
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			for _, name := range []string{"XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
				t.Setenv(name, "")
			}
			if tt.variable != "" {
				t.Setenv(tt.variable, filepath.Join(home, "set"))
			}
			if err := os.MkdirAll(filepath.Join(home, tt.folder), 0o700); err != nil {
				t.Fatal(err)
			}
			if got, err := find(t, tt.client).locate(tt.goos); err != nil || got != filepath.Join(home, tt.want) {
				t.Errorf("got %q, %v; want %s in %s", got, err, tt.want, home)
			}
		})
	}
}

func TestPathWithoutAHomeFolder(t *testing.T) {
	for _, name := range []string{"HOME", "USERPROFILE", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	_, err := find(t, "codex").Path()
	wantError(t, err, "cannot find the configuration of codex")
}

func TestSnippetKeepsAwkwardPaths(t *testing.T) {
	s := Server{Command: `C:\Users\Zoë O'Neil\new "apps" & more\bookgate.exe`, Args: []string{"", "a\tb\n\x7f", "🍽"}}
	for name, decode := range map[string]func([]byte, any) error{
		"claude-desktop": json.Unmarshal, "claude-code": json.Unmarshal, "codex": toml.Unmarshal,
	} {
		var got struct {
			Servers map[string]Server `json:"mcpServers" toml:"mcp_servers"`
		}
		if err := decode([]byte(find(t, name).Snippet(s)), &got); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(map[string]Server{"bookgate": s}, got.Servers); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestHint(t *testing.T) {
	for name, want := range map[string]string{
		"claude-desktop": "Quit Claude Desktop",
		"claude-code":    "  claude mcp add --scope user bookgate -- /bin/bookgate serve --demo\n",
		"codex":          "  codex mcp add bookgate -- /bin/bookgate serve --demo\n",
	} {
		if got := find(t, name).Hint(server); !strings.Contains(got, want) || !strings.Contains(got, `Never choose "always allow"`) {
			t.Errorf("%s lacks %q or the warning:\n%s", name, want, got)
		}
	}
}

func TestCommandLine(t *testing.T) {
	tests := []struct{ goos, command, want string }{
		{"linux", "/my apps/$x/bookgate", `'/my apps/$x/bookgate' serve ''`},
		{"darwin", "/o'neil/bookgate", `'/o'\''neil/bookgate' serve ''`},
		{"windows", `C:\Program Files\bookgate.exe`, `"C:\Program Files\bookgate.exe" serve ""`},
	}
	for _, tt := range tests {
		if got := commandLine(Server{Command: tt.command, Args: []string{"serve", ""}}, tt.goos); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.goos, got, tt.want)
		}
	}
}
