// Package masterkey holds the one secret that is kept outside the database,
// and wraps every other key with it.
//
// Invariant: a key file is only ever created, never replaced, and only when the
// caller knows that no stored key depends on one.
package masterkey

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const fileName = "master.key"

// Source says where the master key comes from.
type Source struct {
	Setting string // the value of master_key, if it is set
	Dir     string // otherwise, the folder of the key file
}

func (s Source) path() string { return filepath.Join(s.Dir, fileName) }

// Key wraps and unwraps other keys.
type Key struct {
	aead   cipher.AEAD
	origin string // for messages
}

// Load returns the key that stored keys were wrapped with.
func (s Source) Load() (*Key, error) {
	key, err := s.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the master key is missing: the data folder has a database but no %s, and master_key is not set. "+
			"Put the file back from your backup, or set master_key to its text; a new key could not open this data", s.path())
	}
	return key, err
}

// LoadOrCreate returns the key for a new database, and makes the key file if
// there is neither one nor a setting. The caller must hold the database's write
// lock, which is what keeps two first starts from making two keys.
func (s Source) LoadOrCreate() (*Key, error) {
	key, err := s.read()
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	if err := writeDurably(s.path(), base64.StdEncoding.EncodeToString(secret)+"\n"); err != nil {
		return nil, fmt.Errorf("cannot create the master key: %w. Make the data folder writable, or choose another with --data-dir", err)
	}
	return s.read()
}

func (s Source) read() (*Key, error) {
	if s.Setting != "" {
		return derive(s.Setting, "the setting master_key")
	}
	text, err := os.ReadFile(s.path())
	if err != nil {
		return nil, fmt.Errorf("cannot read the master key: %w. Check the file's owner and permissions", err)
	}
	return derive(string(text), s.path())
}

func derive(text, origin string) (*Key, error) {
	const shortest = 32
	if text = strings.TrimSpace(text); len(text) < shortest {
		return nil, fmt.Errorf("the master key in %s is damaged: it has fewer than %d characters. Put it back from your backup", origin, shortest)
	}
	secret, err := hkdf.Key(sha256.New, []byte(text), nil, "bookgate master key", 32)
	if err != nil {
		return nil, fmt.Errorf("derive the master key: %w", err)
	}
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, fmt.Errorf("derive the master key: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{aead: aead, origin: origin}, err
}

// Wrap encrypts a key. The label ties the result to its place in the database.
func (k *Key) Wrap(key []byte, label string) []byte {
	return k.aead.Seal(nil, nil, key, []byte(label))
}

// Unwrap undoes [Key.Wrap].
func (k *Key) Unwrap(wrapped []byte, label string) ([]byte, error) {
	key, err := k.aead.Open(nil, nil, wrapped, []byte(label))
	if err != nil {
		return nil, fmt.Errorf("the master key in %s is the wrong key for this database. "+
			"Use the key that the data folder was created with; nothing was changed", k.origin)
	}
	return key, nil
}

// writeDurably makes a file of mode 0600 appear whole or not at all, and on
// disk before the database comes to depend on it.
func writeDurably(path, text string) error {
	dir := filepath.Dir(path)
	f, err := os.CreateTemp(dir, fileName+".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync() // Windows cannot sync a folder, and need not
		return d.Close()
	}
	return nil
}
