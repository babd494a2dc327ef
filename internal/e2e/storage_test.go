package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// filesIn returns the content of each file in a folder, by name.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	gt.Must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		gt.Must(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

// refusedUntouched runs each command that needs the keys, which must fail with
// these words and leave every byte of the folder as it was.
func refusedUntouched(t *testing.T, f *gt.Folder, env string, words ...string) {
	t.Helper()
	before := filesIn(t, f.Dir)
	f.File("juniper.yaml", gt.Juniper)
	for _, command := range []string{"serve", "venue apply juniper.yaml", "audit verify", "audit checkpoint"} {
		gt.Contains(t, f.Fail(strings.Fields(env+" "+command)...), words...)
		gt.Equal(t, "the folder is untouched by "+command, maps.Equal(filesIn(t, f.Dir), before), true)
	}
}

func TestOnlyItsOwnerCanReadTheFolder(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	f := gt.NewFolder(t)
	f.Serve() // the journal's files exist only while it runs
	for name, want := range map[string]os.FileMode{
		".": 0o700, "master.key": 0o600, "bookgate.db": 0o600, "bookgate.db-wal": 0o600, "bookgate.db-shm": 0o600,
	} {
		info, err := os.Stat(filepath.Join(f.Dir, name))
		gt.Must(t, err)
		gt.Equal(t, "the mode of "+name, info.Mode().Perm(), want)
	}
}

func TestAFirstStartOfSeveralProcessesAtOnce(t *testing.T) {
	t.Parallel()
	const rounds, processes = 15, 6
	for range rounds {
		f := gt.NewFolder(t)
		for i := range processes {
			f.File(fmt.Sprint(i), strings.Replace(gt.Solo, "id: solo", fmt.Sprint("id: solo", i), 1))
		}
		// Each signs an entry with the key that it found, so a second key could not verify.
		together(t, processes, func(i int) (gt.JSON, error) {
			if output, err := f.Command("venue", "apply", fmt.Sprint(i)).CombinedOutput(); err != nil {
				return nil, fmt.Errorf("%w: %s", err, output)
			}
			return nil, nil
		})
		gt.Contains(t, f.Run("audit", "verify"), fmt.Sprintf("verifies: %d entries", 1+processes))
		gt.Equal(t, "files beside the database and its key", len(filesIn(t, f.Dir))-2, 0)
	}
}

func TestTwoServersStartedTogetherShareTheirTokens(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	servers := make([]*gt.Session, 2)
	together(t, len(servers), func(i int) (_ gt.JSON, err error) {
		servers[i], err = f.TryConnect(gt.Client{}, "--demo")
		return nil, err
	})
	preview := servers[0].Call("preview_create_booking", gt.Table("demo-marigold", "19:00"))
	gt.Equal(t, "state", servers[1].Call("create_booking", preview.Commit()).Get("state"), "committed")
}

func TestABadMasterKeyIsNeverReplaced(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	path, key := filepath.Join(f.Dir, "master.key"), filesIn(t, f.Dir)["master.key"]
	another := strings.Repeat("k", 44)

	refusedUntouched(t, f, "BOOKGATE_MASTER_KEY="+another, "the setting master_key is the wrong key", "created with")
	gt.Equal(t, "the error repeats the key", strings.Contains(f.Fail("BOOKGATE_MASTER_KEY="+another, "serve"), another), false)
	for content, want := range map[string]string{"": "is damaged", key[:20]: "is damaged", key[:40]: "wrong key", another: "wrong key"} {
		gt.Must(t, os.WriteFile(path, []byte(content), 0o600))
		refusedUntouched(t, f, "", path, want)
	}
	gt.Must(t, os.Remove(path))
	refusedUntouched(t, f, "", "master key is missing", path, "backup")

	gt.Must(t, os.WriteFile(path, []byte(strings.TrimSpace(key)+"\r\n"), 0o600))
	gt.Contains(t, f.Run("audit", "verify"), "verifies: 2 entries")
}

func TestTheKeyFilesTextWorksAsASetting(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	preview := f.Serve().Call("preview_create_booking", gt.Table("solo", "19:00"))
	path := filepath.Join(f.Dir, "master.key")
	key, err := os.ReadFile(path)
	gt.Must(t, err)
	gt.Must(t, os.Remove(path))

	f.Serve("BOOKGATE_MASTER_KEY="+string(key)).Call("create_booking", preview.Commit())
	f.File("data/bookgate.yaml", "master_key: "+string(key))
	gt.Contains(t, f.Run("audit", "verify"), "verifies: 6 entries")

	fresh := gt.NewFolder(t)
	fresh.Run("BOOKGATE_MASTER_KEY="+string(key), "serve")
	_, made := filesIn(t, fresh.Dir)["master.key"]
	gt.Equal(t, "a first start with the setting made a key file", made, false)
}

func TestADatabaseFromANewerVersion(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	alterDatabase(t, f, `UPDATE schema_version SET version = version + 1`)
	refusedUntouched(t, f, "", "newer version of bookgate", "Upgrade bookgate")
	gt.Contains(t, f.Fail("bookings", "list"), "newer version of bookgate")
}

func TestADatabaseUpgradedUnderARunningServer(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	s := f.Serve()
	preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	alterDatabase(t, f, `UPDATE schema_version SET version = version + 1`)
	size := func() int64 {
		info, err := os.Stat(filepath.Join(f.Dir, "bookgate.db-wal"))
		gt.Must(t, err)
		return info.Size()
	}
	before := size()

	for tool, args := range map[string]gt.Args{"create_booking": preview.Commit(), "preview_create_booking": gt.Table("solo", "12:00")} {
		refusal := s.Refused("storage_unavailable", tool, args)
		gt.Contains(t, refusal.Get("message"), "newer version of bookgate")
		gt.Contains(t, refusal.Get("next"), "Upgrade bookgate")
	}
	gt.Equal(t, "bookings", s.Call("list_bookings", nil).Get("bookings"), "[]")
	gt.Equal(t, "the size of the journal, which every write extends", size(), before)
}

func TestAFileThatIsNotOurDatabase(t *testing.T) {
	t.Parallel()
	newFolder := func() *gt.Folder {
		f := gt.NewFolder(t)
		gt.Must(t, os.Mkdir(f.Dir, 0o700))
		return f
	}
	text := newFolder()
	text.File("data/bookgate.db", strings.Repeat("Not a database.\n", 100))
	refusedUntouched(t, text, "", text.Dir, "is not a database", "backup")

	foreign := newFolder()
	alterDatabase(t, foreign, `CREATE TABLE recipes (name TEXT)`)
	refusedUntouched(t, foreign, "", foreign.Dir, "not bookgate's database", "--data-dir")

	cut := gt.NewFolder(t, gt.Solo)
	gt.Must(t, os.Truncate(filepath.Join(cut.Dir, "bookgate.db"), 10_000))
	refusedUntouched(t, cut, "", cut.Dir, "is damaged", "backup")
}

func TestADataFolderThatCannotBeMade(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	file := f.File("a-file", "")
	for _, dir := range []string{file, filepath.Join(file, "data")} {
		gt.Contains(t, f.Fail("serve", "--data-dir", dir), file, "--data-dir")
	}
}

func TestReadingCreatesNoDataFolder(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t)
	gt.Equal(t, "lists", f.Run("audit", "list")+f.Run("bookings", "list"), "")
	for _, command := range []string{"audit verify", "audit checkpoint", "audit public-key", "audit show op_1", "audit list --follow"} {
		gt.Contains(t, f.Fail(strings.Fields(command)...), "no database in "+f.Dir, "--data-dir")
	}
	_, err := os.Stat(f.Dir)
	gt.Equal(t, "the folder is still missing", os.IsNotExist(err), true)
}

func TestADataFolderWhosePathLooksLikeAURL(t *testing.T) {
	t.Parallel()
	name := "Zoë's data #1 100%20 ?mode=memory&x"
	if runtime.GOOS == "windows" {
		name = strings.ReplaceAll(name, "?", "")
	}
	f := gt.NewFolder(t)
	parent := t.TempDir()
	f.Dir = filepath.Join(parent, name)
	f.Run("venue", "apply", f.File("solo.yaml", gt.Solo))
	bookAndLeave(t, f, "19:00")

	gt.Contains(t, f.Run("audit", "verify"), "verifies: 6 entries")
	gt.Contains(t, filesIn(t, f.Dir)["bookgate.db"], "Ada Lovelace")
	made, err := os.ReadDir(parent)
	gt.Must(t, err)
	gt.Equal(t, "what was made beside the folder", len(made)-1, 0)
}
