//go:build !unix

package doctor

import (
	"io/fs"
	"os"
)

// writable sees only a file's read-only attribute, which means nothing on a folder.
func writable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode().Perm()&0o200 != 0)
}

// exposed is never true: access lists decide here, and a mode does not show them.
func exposed(fs.FileInfo) bool { return false }
