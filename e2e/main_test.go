// Package e2e holds Conduit's user stories, one a file, which drive the real
// binary. Those that need a real agent CLI are in the agents directory.
package e2e

import (
	"testing"

	"conduit/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
