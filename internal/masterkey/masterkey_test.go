package masterkey

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"
)

func newKey(t *testing.T, s Source) *Key {
	t.Helper()
	key, err := s.LoadOrCreate()
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestAWrappedKeyOpensOnlyInItsPlace(t *testing.T) {
	t.Parallel()
	source, secret := Source{Dir: t.TempDir()}, []byte("a key that signs tokens")
	wrapped := newKey(t, source).Wrap(secret, "token key 1")
	if bytes.Contains(wrapped, secret) {
		t.Error("the wrapped key is in the clear")
	}
	again := newKey(t, source)
	if got, err := again.Unwrap(wrapped, "token key 1"); err != nil || !bytes.Equal(got, secret) {
		t.Errorf("after a second start: got %q and %v, want %q", got, err, secret)
	}
	if _, err := again.Unwrap(wrapped, "audit key 1"); err == nil {
		t.Error("it opens under another label")
	}
	if _, err := newKey(t, Source{Dir: t.TempDir()}).Unwrap(wrapped, "token key 1"); err == nil {
		t.Error("it opens with another folder's key")
	}
}

// If this fails, no existing data folder opens any more.
func TestTheWrappingNeverChanges(t *testing.T) {
	t.Parallel()
	wrapped, err := hex.DecodeString("6fe5419da12806ffea4c218772b89fc63aed53bb447325ae5b112ba17370c5aa6059")
	if err != nil {
		t.Fatal(err)
	}
	got, err := newKey(t, Source{Setting: strings.Repeat("k", 32)}).Unwrap(wrapped, "token key 1")
	if err != nil || string(got) != "secret" {
		t.Errorf("got %q and %v, want the secret", got, err)
	}
}
