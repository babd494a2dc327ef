// Package e2e tests the built binary, as its users meet it: through a real MCP
// client, over raw standard input, and on the command line.
package e2e

import (
	"testing"

	"github.com/bookgate/bookgate/internal/gatetest"
)

func TestMain(m *testing.M) { gatetest.Main(m) }
