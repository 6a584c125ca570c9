package e2e

import (
	"fmt"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

func TestDoctorTriesEachListedHostAndStartsNoServerThere(t *testing.T) {
	s := harness.New(t)
	far := s.Another()
	s.Write(s.Paths().ConfigFile(), fmt.Sprintf("[[host]]\nname = 'box'\nvia = %q\n[[host]]\nname = 'pod'\nvia = 'env'\nbinary = '/no/conduit'\n", far.Via()))
	says := func(lines ...string) {
		t.Helper()
		report := s.Must("doctor")
		for _, line := range lines {
			if !strings.Contains(report, line) {
				t.Fatalf("no %q in:\n%s", line, report)
			}
		}
	}
	says("box answers, and has no server yet", "warn  hosts      pod has no /no/conduit")
	says("box answers, and has no server yet")
	s.Must("--host", "box", "ls")
	says("box answers, and its server runs")
}
