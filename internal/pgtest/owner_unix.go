//go:build unix

package pgtest

import (
	"os"
	"syscall"
)

// owner says as whom a cluster's programs run. nil is the tests' own user.
type owner = *syscall.SysProcAttr

// handOver gives a folder to the user nobody if the tests run as root, as PostgreSQL will not.
func handOver(dir string) (owner, error) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil, nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(dir, nobody, nobody)
}
