//go:build !unix

package pgtest

import (
	"errors"
	"syscall"
)

type owner = *syscall.SysProcAttr

func handOver(string) (owner, error) {
	return nil, errors.New("the PostgreSQL tests need Linux or macOS")
}
