package config

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDefaultDataDir(t *testing.T) {
	tests := []struct {
		goos string
		env  map[string]string // folders in the home folder
		want string
	}{
		{"linux", nil, ".local/share/bookgate"},
		{"linux", map[string]string{"XDG_DATA_HOME": "xdg"}, "xdg/bookgate"},
		{"darwin", map[string]string{"XDG_DATA_HOME": "xdg"}, "Library/Application Support/bookgate"},
		{"windows", map[string]string{"LOCALAPPDATA": "local", "APPDATA": "roaming"}, "local/bookgate"},
		{"windows", map[string]string{"APPDATA": "roaming"}, "roaming/bookgate"},
	}
	for _, tt := range tests {
		t.Run(tt.want, func(t *testing.T) {
			home := isolate(t)
			for name, dir := range tt.env {
				t.Setenv(name, filepath.Join(home, dir))
			}
			if got, err := defaultDataDir(tt.goos); err != nil || got != filepath.Join(home, tt.want) {
				t.Errorf("got %q, %v; want %s in %s", got, err, tt.want, home)
			}
		})
	}
}

func TestDataDirIsMadeAbsolute(t *testing.T) {
	home, work := isolate(t), t.TempDir()
	t.Chdir(work)
	for given, want := range map[string]string{
		"~":         home,
		"~/my data": filepath.Join(home, "my data"),
		"data/":     filepath.Join(work, "data"),
	} {
		t.Setenv("BOOKGATE_DATA_DIR", given)
		if got, err := Load(nil); err != nil || got.DataDir != want {
			t.Errorf("%s gives %q, %v; want %q", given, got.DataDir, err, want)
		}
	}
}

func TestNoHomeFolder(t *testing.T) {
	isolate(t)
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	t.Setenv("XDG_DATA_HOME", "relative")
	if _, err := Load(nil); err == nil || !strings.Contains(err.Error(), "--data-dir") {
		t.Errorf("error = %v, want one that points to --data-dir", err)
	}
	t.Setenv("BOOKGATE_DATA_DIR", t.TempDir())
	if _, err := Load(nil); err != nil {
		t.Errorf("with a data folder named: %v", err)
	}
}
