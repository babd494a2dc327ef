package connect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// private is the mode of new files and backups: other servers' entries hold API keys.
const private fs.FileMode = 0o600

// file is a configuration file as it was when read.
type file struct {
	path   string // as named; backups go beside it, not into a linked dotfiles repository
	target string // path with its symbolic links followed
	exists bool
	mode   fs.FileMode
	data   []byte
}

func readFile(path string) (file, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{path: path, target: linkEnd(path), mode: private}, nil
	case err != nil:
		return file{}, diskError(err)
	case !info.Mode().IsRegular():
		return file{}, errors.New("it is not a regular file: move it away, then try again")
	}
	f := file{path: path, exists: true, mode: info.Mode().Perm()}
	if f.target, err = filepath.EvalSymlinks(path); err != nil {
		return file{}, diskError(err)
	}
	if f.data, err = os.ReadFile(f.target); err != nil {
		return file{}, diskError(err)
	}
	return f, nil
}

// linkEnd follows the links from path to a file that does not exist yet, which
// [filepath.EvalSymlinks] refuses to do.
func linkEnd(path string) string {
	const maxLinks = 40
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(next) {
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path
}

// replace puts data in the file's place by one rename, so a crash leaves the old
// content or the new. It returns the backup's path if there was a file to keep.
func (f file) replace(data []byte) (backup string, err error) {
	if f.mode&0o200 == 0 { // a rename would get past this, against the owner's wish
		return "", errors.New("it is read-only: make it writable, or add the entry yourself")
	}
	dir := filepath.Dir(f.target)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", diskError(err)
	}
	draft, err := os.CreateTemp(dir, ".bookgate-*")
	if err != nil {
		return "", diskError(err)
	}
	defer func() { _ = os.Remove(draft.Name()) }() // already gone after the rename
	if err := errors.Join(fill(draft, data), os.Chmod(draft.Name(), f.mode)); err != nil {
		return "", diskError(err)
	}
	if f.exists {
		if backup, err = f.backUp(); err != nil {
			return "", diskError(err)
		}
	}
	// A running client rewrites its file at any time, and shares no lock with
	// us. Looking again this late leaves the least room to lose its change.
	if now, _ := os.ReadFile(f.target); !bytes.Equal(now, f.data) {
		return "", errors.New("another program wrote to it meanwhile: quit the client, then try again")
	}
	if err := os.Rename(draft.Name(), f.target); err != nil {
		return "", diskError(err)
	}
	return backup, nil
}

// backUp saves the old content under the first free name of NAME.bak, NAME.bak.2 and so on.
func (f file) backUp() (string, error) {
	name := f.path + ".bak"
	for n := 2; ; n++ {
		out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
		switch {
		case errors.Is(err, fs.ErrExist):
			name = fmt.Sprintf("%s.bak.%d", f.path, n)
			continue
		case err != nil:
			return "", err
		}
		if err := fill(out, f.data); err != nil {
			return "", errors.Join(err, os.Remove(name)) // half a backup would mislead
		}
		return name, nil
	}
}

// fill writes data durably and closes the file.
func fill(out *os.File, data []byte) error {
	_, err := out.Write(data)
	return errors.Join(err, out.Sync(), out.Close())
}

func diskError(err error) error {
	return fmt.Errorf("%w: check the folder, its permissions and the free space, then try again", err)
}
