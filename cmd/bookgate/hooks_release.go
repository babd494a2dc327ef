//go:build !gatetest

package main

import (
	"time"

	"github.com/bookgate/bookgate/preview"
)

// The release binary has the real clock and no crash points. hooks_gatetest.go has the others.

func now() time.Time { return time.Now() }

func adjust(*preview.Config) {}
