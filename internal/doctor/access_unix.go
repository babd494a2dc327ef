//go:build unix

package doctor

import (
	"io/fs"
	"syscall"
)

// writable asks the kernel, which also knows of owners and read-only mounts.
func writable(path string) bool {
	const mayWrite = 0x2 // W_OK
	return syscall.Access(path, mayWrite) == nil
}

// exposed reports whether anyone but the owner has any access.
func exposed(info fs.FileInfo) bool { return info.Mode().Perm()&0o077 != 0 }
