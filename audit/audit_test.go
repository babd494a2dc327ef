package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"
)

var noon = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testKey(t *testing.T, seed byte) *Key {
	t.Helper()
	key, err := NewKey(bytes.Repeat([]byte{seed}, 32))
	must(t, err)
	return key
}

// memoryLog is what a store keeps.
type memoryLog struct {
	key  *Key
	head Head
	rows []Row
}

// newLog returns a log of n entries. Those with an even seq have personal data.
func newLog(t *testing.T, n int) *memoryLog {
	t.Helper()
	l := &memoryLog{key: testKey(t, 1)}
	for range n {
		l.append(t, "as written")
	}
	return l
}

// append adds one entry in a transaction of its own.
func (l *memoryLog) append(t *testing.T, detail string) {
	t.Helper()
	tree, err := l.resume()
	must(t, err)
	r := Record{Entry: Entry{Time: noon, Event: Previewed, Outcome: OK, Detail: detail}}
	if len(l.rows)%2 == 1 {
		r.Personal = &Personal{Summary: "A table for Ada"}
	}
	row, err := tree.Append(r)
	must(t, err)
	l.rows = append(l.rows, row)
	l.head, err = tree.Sign()
	must(t, err)
}

func (l *memoryLog) resume() (*Tree, error) {
	if len(l.rows) == 0 {
		return l.key.Start(), nil
	}
	return l.key.Resume(l.head, l.rows[len(l.rows)-1].Entry)
}

func (l *memoryLog) verify(kept string) (Report, error) {
	return Verify(l.key.Public(), l.head, func(yield func(Row, error) bool) {
		for _, row := range l.rows {
			if !yield(row, nil) {
				return
			}
		}
	}, kept)
}

// rehash redoes the stored hashes of the first n rows, as anyone can without the key.
func (l *memoryLog) rehash(n int) {
	var e edge
	for i := range n {
		l.rows[i].Hashes = e.push(l.rows[i].leaf())
	}
}

func wantFault(t *testing.T, err error, seq int64, words string) {
	t.Helper()
	fault, ok := errors.AsType[*Fault](err)
	if !ok || fault.Seq != seq || !strings.Contains(fault.Problem, words) {
		t.Errorf("got %#v, want a fault at entry %d that says %q", err, seq, words)
	}
}

func TestTheTreeIsThatOfTlog(t *testing.T) {
	t.Parallel()
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, i := range indexes {
			hashes = append(hashes, stored[i])
		}
		return hashes, nil
	})
	l := newLog(t, 0)
	for n := range int64(260) {
		l.append(t, fmt.Sprint("entry ", n))
		hashes, err := tlog.StoredHashesForRecordHash(n, l.rows[n].leaf(), reader)
		must(t, err)
		stored = append(stored, hashes...)
		if got, want := l.rows[n].Hashes, (&edge{roots: hashes}).bytes(); !bytes.Equal(got, want) {
			t.Fatalf("the hashes of entry %d = %x, want %x", n+1, got, want)
		}
		root, err := tlog.TreeHash(n+1, reader)
		must(t, err)
		report, err := l.verify("")
		must(t, err)
		if want := (Report{Entries: n + 1, Root: root.String()}); report != want {
			t.Fatalf("report = %+v, want %+v", report, want)
		}
	}
}

// If this fails, every log that was ever written has stopped verifying.
func TestTheLeafNeverChanges(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		entry      Entry
		text, hash string
	}{
		{
			Entry{Seq: 1, Time: noon, Event: LogStarted, Outcome: OK},
			"bookgate entry 1\nseq 1 1\ntime 13 1803902400000\nevent 11 log_started\noutcome 2 ok\n",
			"5472268bc4220f4fa69fd50bd5304d90364108df8e3e6abf99b658e879099a50",
		},
		{
			Entry{
				Seq: 42, Time: noon.Add(1500 * time.Microsecond).In(time.FixedZone("", 3600)), Event: Committed,
				User: "u_1", Client: "café", Tier: "edit", Operation: "op_1", Kind: "create_booking", Provider: "house",
				Booking: "bk_1", Approval: "chat", Outcome: OK, TermsDigest: "t", Detail: "two\nlines", PersonalHash: "p",
			},
			"bookgate entry 1\nseq 2 42\ntime 13 1803902400001\nevent 9 committed\nuser_id 3 u_1\nclient 5 café\ntier 4 edit\n" +
				"operation_id 4 op_1\nkind 14 create_booking\nprovider 5 house\nbooking_id 4 bk_1\napproval 4 chat\noutcome 2 ok\n" +
				"terms_digest 1 t\ndetail 9 two\nlines\npersonal_hash 1 p\n",
			"ed67e5c1f7b6fa5659b9e94f4420ccea562b9fa62049b6cac24cdd8327671265",
		},
	} {
		leaf := c.entry.leaf()
		if got := hex.EncodeToString(leaf[:]); got != c.hash {
			t.Errorf("the leaf of entry %d = %s, want %s", c.entry.Seq, got, c.hash)
		}
		if leaf != sha256.Sum256([]byte("\x00"+c.text)) {
			t.Errorf("the leaf of entry %d is not the hash of %q", c.entry.Seq, c.text)
		}
	}
}

// Each field gets the same value in turn, so this also shows that a value cannot move to another field.
func TestEveryFieldIsInTheLeaf(t *testing.T) {
	t.Parallel()
	seen := map[tlog.Hash]string{Entry{}.leaf(): "nothing"}
	for field := range reflect.TypeFor[Entry]().Fields() {
		var e Entry
		switch v := reflect.ValueOf(&e).Elem().FieldByIndex(field.Index); {
		case v.Kind() == reflect.String:
			v.SetString("7")
		case v.CanInt():
			v.SetInt(7)
		case field.Type == reflect.TypeFor[time.Time]():
			v.Set(reflect.ValueOf(time.UnixMilli(7)))
		default:
			t.Fatalf("this test cannot set %s, of type %s", field.Name, field.Type)
		}
		if other, same := seen[e.leaf()]; same {
			t.Errorf("setting %s gives the same leaf as setting %s", field.Name, other)
		}
		seen[e.leaf()] = field.Name
	}
}

func TestAValueCannotPoseAsTwoFields(t *testing.T) {
	t.Parallel()
	if (Entry{Client: "a\ntier 4 full"}).leaf() == (Entry{Client: "a", Tier: "full"}).leaf() {
		t.Error("two different entries have one leaf")
	}
}

func TestTheSamePersonalDataHashesDifferently(t *testing.T) {
	t.Parallel()
	rows := newLog(t, 4).rows
	if a, b := rows[1], rows[3]; !bytes.Equal(a.Data, b.Data) || a.PersonalHash == b.PersonalHash {
		t.Errorf("%s and %s have the hashes %s and %s", a.Data, b.Data, a.PersonalHash, b.PersonalHash)
	}
}

func TestResumeRefusesAnEndThatWasNotSigned(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		alter func(*memoryLog)
		seq   int64
		words string
	}{
		"last entry edited":  {func(l *memoryLog) { l.rows[5].Detail = "x" }, 6, "not what was signed"},
		"last entry removed": {func(l *memoryLog) { l.rows = l.rows[:5] }, 6, "ends at entry 5"},
		"entry added":        {func(l *memoryLog) { l.rows = append(l.rows, Row{Entry: Entry{Seq: 7}}) }, 7, "ends at entry 7"},
		"edge edited":        {func(l *memoryLog) { l.head.Edge[0] ^= 1 }, 6, "not what was signed"},
		"edge cut":           {func(l *memoryLog) { l.head.Edge = l.head.Edge[1:] }, 6, "not what was signed"},
		"head removed":       {func(l *memoryLog) { l.head = Head{} }, 0, "damaged"},
		"head edited":        {func(l *memoryLog) { l.head.Checkpoint = strings.Replace(l.head.Checkpoint, "\n6\n", "\n5\n", 1) }, 0, "changed"},
		"another key":        {func(l *memoryLog) { l.key = testKey(t, 2) }, 0, "another key"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t, 6)
			c.alter(l)
			_, err := l.resume()
			wantFault(t, err, c.seq, c.words)
			// The refusal sends the operator to verify, which must agree.
			if _, err := l.verify(""); err == nil {
				t.Error("the log verifies")
			}
		})
	}
}

func TestVerifyPlacesAFault(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		alter func(*memoryLog)
		seq   int64
		words string
	}{
		"edited":        {func(l *memoryLog) { l.rows[2].Detail, l.rows[4].Detail = "x", "x" }, 3, "entry 3 was edited"},
		"removed":       {func(l *memoryLog) { l.rows = slices.Delete(l.rows, 2, 3) }, 3, "entry 3 is missing"},
		"first removed": {func(l *memoryLog) { l.rows = l.rows[1:] }, 1, "entry 1 is missing"},
		"all removed":   {func(l *memoryLog) { l.rows = nil }, 1, "entry 1 is missing"},
		"tail cut":      {func(l *memoryLog) { l.rows = l.rows[:4] }, 5, "entry 5 is missing"},
		"repeated":      {func(l *memoryLog) { l.rows = slices.Insert(l.rows, 3, l.rows[2]) }, 3, "entry 3 does not belong"},
		"reordered": {func(l *memoryLog) {
			l.rows[2], l.rows[4] = l.rows[4], l.rows[2]
			l.rows[2].Seq, l.rows[4].Seq = 3, 5
		}, 3, "moved here"},
		"added with its hashes": {func(l *memoryLog) {
			l.rows = append(l.rows, Row{Entry: Entry{Seq: 7}})
			l.rehash(7)
		}, 7, "entry 7 was never signed"},
		"edited with its hash": {func(l *memoryLog) { l.rows[2].Detail = "x"; l.rehash(3) }, 3, "another up to 4"},
		"tree rebuilt":         {func(l *memoryLog) { l.rows[2].Detail = "x"; l.rehash(6) }, 0, "rebuilt without the key"},
		"hashes lengthened":    {func(l *memoryLog) { l.rows[2].Hashes = append(l.rows[2].Hashes, 0) }, 3, "more hashes"},
		"personal edited":      {func(l *memoryLog) { l.rows[3].Data = []byte("{}") }, 4, "personal data beside it"},
		"personal removed":     {func(l *memoryLog) { l.rows[3].Data = nil }, 4, "lost the personal data"},
		"personal added":       {func(l *memoryLog) { l.rows[2].Data = []byte("{}") }, 3, "personal data beside it"},
		"salt edited":          {func(l *memoryLog) { l.rows[3].Salt = NewSalt() }, 4, "personal data beside it"},
		"edge edited":          {func(l *memoryLog) { l.head.Edge[0] ^= 1 }, 0, "edge"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLog(t, 6)
			c.alter(l)
			_, err := l.verify("")
			wantFault(t, err, c.seq, c.words)
		})
	}
}

func TestVerifyAgainstAKeptCheckpoint(t *testing.T) {
	t.Parallel()
	l := newLog(t, 3)
	rolledBack := &memoryLog{key: l.key, head: l.head, rows: slices.Clone(l.rows)}
	l.append(t, "as written")
	kept := l.head.Checkpoint
	l.append(t, "later")

	report, err := l.verify(kept)
	if err != nil || report.Entries != 5 || report.Vouched != 4 {
		t.Errorf("got %+v and %v, want 5 entries of which 4 are vouched for", report, err)
	}
	_, err = rolledBack.verify(kept)
	wantFault(t, err, 4, "rolled back")
	rolledBack.append(t, "instead")
	_, err = rolledBack.verify(kept)
	wantFault(t, err, 0, "written on")

	other := &memoryLog{key: testKey(t, 2)}
	other.append(t, "elsewhere")
	_, err = other.verify(kept)
	wantFault(t, err, 0, "another key")

	if _, err = l.verify(strings.Replace(kept, "\n4\n", "\n3\n", 1)); !errors.Is(err, ErrCheckpoint) {
		t.Errorf("with an edited checkpoint: got %v, want ErrCheckpoint", err)
	}
}

func TestAFailedReadIsNoFault(t *testing.T) {
	t.Parallel()
	l, failure := newLog(t, 1), errors.New("the disk failed")
	_, err := Verify(l.key.Public(), l.head, func(yield func(Row, error) bool) { yield(Row{}, failure) }, "")
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want %v", err, failure)
	}
}
