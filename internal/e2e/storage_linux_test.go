package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	gt "github.com/bookgate/bookgate/internal/gatetest"
)

// limitFileSize makes a process's writes past a size fail, as they do on a full
// disk, and returns what lifts that again.
func limitFileSize(t *testing.T, p *os.Process, size int64) (lift func()) {
	t.Helper()
	var usual syscall.Rlimit
	gt.Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	set := func(limit syscall.Rlimit) {
		_, _, errno := syscall.Syscall6(syscall.SYS_PRLIMIT64, uintptr(p.Pid), syscall.RLIMIT_FSIZE, uintptr(unsafe.Pointer(&limit)), 0, 0, 0)
		if errno != 0 {
			t.Fatal("prlimit:", errno)
		}
	}
	set(syscall.Rlimit{Cur: uint64(size), Max: usual.Max})
	return func() { set(usual) }
}

func TestAFullDiskUnderARunningServer(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	s := f.Serve()
	done := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
	id := s.Call("create_booking", done.Commit()).Get("booking.booking_id")
	open := s.Call("preview_create_booking", gt.Table("solo", "12:00"))

	lift := limitFileSize(t, s.Process, 0)
	for tool, args := range map[string]gt.Args{
		"create_booking":         open.Commit(),
		"preview_create_booking": gt.Table("solo", "15:00"),
		"preview_cancel_booking": {"booking_id": id},
		"discard_preview":        {"operation_id": open.Get("operation_id")},
	} {
		refusal := s.Refused("storage_unavailable", tool, args)
		gt.Contains(t, refusal.Get("message"), "disk", "full")
		gt.Contains(t, refusal.Get("next"), "space", "try again")
	}
	gt.Equal(t, "bookings", gt.Column(s.Call("list_bookings", nil).List("bookings"), "booking_id"), id)
	gt.Equal(t, "replayed", s.Call("create_booking", done.Commit()).Get("replayed"), "true")
	gt.Contains(t, s.Call("check_availability", gt.Args{"venue_id": "house:solo", "date": gt.Friday, "party_size": 2}).Get("slots"), "15:00")

	lift()
	gt.Equal(t, "the refused commit, replayed", s.Call("create_booking", open.Commit()).Get("replayed"), "false")
	s.Do("create_booking", gt.Table("solo", "15:00"))
	gt.Equal(t, "bookings afterwards", gt.Column(f.Lines("bookings", "list"), "time"), "12:00, 15:00, 19:00")
	f.Run("audit", "verify")
}

// A commit is three transactions, and the room may run out in any of them.
func TestADiskThatFillsDuringACommit(t *testing.T) {
	t.Parallel()
	original := gt.NewFolder(t, gt.Solo)
	const step = 24 << 10 // less than any of the three writes
	for room := int64(0); ; room += step {
		f := copyOfFolder(t, original)
		s := f.Serve()
		preview := s.Call("preview_create_booking", gt.Table("solo", "19:00"))
		journal, err := os.Stat(filepath.Join(f.Dir, "bookgate.db-wal"))
		gt.Must(t, err)

		lift := limitFileSize(t, s.Process, journal.Size()+room)
		reply, err := s.Try("create_booking", preview.Commit())
		gt.Must(t, err)
		booked := len(f.Lines("bookings", "list")) == 1
		if reply.Get("state") == "committed" != booked {
			t.Errorf("with room for %d bytes, booked is %t but the answer is %v", room, booked, reply)
		}
		lift()

		gt.Equal(t, "the repeat is a replay", s.Call("create_booking", preview.Commit()).Get("replayed") == "true", booked)
		gt.Equal(t, "bookings", len(f.Lines("bookings", "list")), 1)
		gt.Equal(t, "commits in the log", len(f.Lines("audit", "list", "--event", "committed")), 1)
		f.Run("audit", "verify")
		gt.Must(t, s.Close())
		if reply.Get("warnings") == "[]" {
			return // there was room for everything
		}
		gt.Contains(t, reply.Get("message")+reply.Get("warnings"), "disk")
	}
}

func TestAReadOnlyDataFolder(t *testing.T) {
	t.Parallel()
	f := gt.NewFolder(t, gt.Solo)
	// Modes do not bind root, so root runs the binary as nobody, who cannot enter the test's own folders.
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: 65534, Gid: 65534}
	}
	home, err := os.MkdirTemp("", "bookgate-read-only-")
	gt.Must(t, err)
	t.Cleanup(func() { gt.Must(t, os.RemoveAll(home)) })
	gt.Must(t, os.Chmod(home, 0o755))
	binary := filepath.Join(home, "bookgate")
	gt.Must(t, os.Link(f.Binary, binary))
	f.Binary = binary
	venue := filepath.Join(home, "juniper.yaml")
	gt.Must(t, os.WriteFile(venue, []byte(gt.Juniper), 0o644))

	empty, used := filepath.Join(home, "empty"), filepath.Join(home, "used")
	gt.Must(t, os.Mkdir(empty, 0o700))
	gt.Must(t, os.CopyFS(used, os.DirFS(f.Dir)))
	for path, mode := range map[string]os.FileMode{
		empty: 0o555, used: 0o555, filepath.Join(used, "bookgate.db"): 0o444, filepath.Join(used, "master.key"): 0o444,
	} {
		gt.Must(t, os.Chmod(path, mode))
		t.Cleanup(func() { gt.Must(t, os.Chmod(path, 0o700)) })
	}

	for _, dir := range []string{filepath.Join(empty, "new"), empty, used} {
		for _, command := range [][]string{{"serve"}, {"venue", "apply", venue}} {
			cmd := f.Command(append([]string{"GATETEST_CLOCK=", "BOOKGATE_DATA_DIR=" + dir}, command...)...)
			cmd.Dir, cmd.SysProcAttr = home, &syscall.SysProcAttr{Credential: user}
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState.ExitCode() != 1 {
				t.Errorf("%s in %s: got %v, want exit status 1", strings.Join(command, " "), dir, err)
			}
			gt.Contains(t, string(output), dir, "data folder", "writable")
		}
	}
	gt.Equal(t, "files in the empty folder", len(filesIn(t, empty)), 0)
}
