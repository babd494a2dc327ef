package connect

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func needUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix file modes and symbolic links")
	}
}

func mustWrite(t *testing.T, path string) Result {
	t.Helper()
	result, err := find(t, "codex").Write(path, server)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := info.Mode().Perm(); got != want {
		t.Errorf("%s has mode %v, want %v", path, got, want)
	}
}

func TestWriteCreatesTheFileAndItsFolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "config")
	if got, want := mustWrite(t, path), (Result{Path: path, Changed: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wantFolder(t, path, map[string]string{"config": freshTOML})
	needUnix(t)
	wantMode(t, path, 0o600)
}

func TestWriteKeepsEveryBackup(t *testing.T) {
	path := fileWith(t, "")
	for _, content := range []string{"# first", "# second", ""} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		mustWrite(t, path)
	}
	wantFolder(t, path, map[string]string{
		"config": freshTOML, "config.bak": "# first", "config.bak.2": "# second", "config.bak.3": "",
	})
}

func TestWriteKeepsTheMode(t *testing.T) {
	needUnix(t)
	path := fileWith(t, "")
	if err := os.Chmod(path, 0o664); err != nil {
		t.Fatal(err)
	}
	wantMode(t, mustWrite(t, path).Backup, 0o600)
	wantMode(t, path, 0o664)
}

func TestWriteFollowsALink(t *testing.T) {
	needUnix(t)
	for name, target := range map[string]string{
		"to a file":         fileWith(t, ""),
		"to a missing file": filepath.Join(t.TempDir(), "config"),
	} {
		link := filepath.Join(t.TempDir(), "link")
		relative, err := filepath.Rel(filepath.Dir(link), target)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(relative, link); err != nil {
			t.Fatal(err)
		}
		mustWrite(t, link)
		wantFolder(t, target, map[string]string{"config": freshTOML})
		if got, err := os.Readlink(link); err != nil || got != relative {
			t.Errorf("the link %s now leads to %q, %v", name, got, err)
		}
	}
}

func TestWriteRefusesWhatItShouldNotReplace(t *testing.T) {
	codex, path := find(t, "codex"), fileWith(t, "# mine")
	if err := os.Chmod(path, 0o400); err != nil {
		t.Fatal(err)
	}
	for target, want := range map[string]string{
		path:                          "it is read-only",
		filepath.Dir(path):            "not a regular file",
		filepath.Join(path, "inside"): "check the folder",
	} {
		_, err := codex.Write(target, server)
		wantError(t, err, want)
	}
	wantFolder(t, path, map[string]string{"config": "# mine"})
}

func TestReplaceYieldsToAnotherWriter(t *testing.T) {
	path := fileWith(t, "old")
	f, err := readFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("theirs"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = f.replace([]byte("ours"))
	wantError(t, err, "another program wrote to it")
	wantFolder(t, path, map[string]string{"config": "theirs", "config.bak": "old"})
}
