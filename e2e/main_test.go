// Package e2e holds the end-to-end tests, one topic a file, which drive the real binary.
// Those that need a real agent CLI are in the agents directory.
package e2e

import (
	"testing"

	"conduit/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
