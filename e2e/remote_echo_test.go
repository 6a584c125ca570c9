package e2e

import (
	"compress/flate"
	"fmt"
	"io"
	"strings"
	"testing"

	"conduit/e2e/harness"
)

// BenchmarkRemoteEcho types a command at bash's prompt in a 200x50 terminal, a key
// at a time, and counts all that crosses in both directions.
func BenchmarkRemoteEcho(b *testing.B) {
	const target, command = 200, "git_log_--oneline_--graph_origin/main..HEAD_--_services/checkout"
	s := harness.New(b)
	s.Needs("bash")
	box := s.SSH("box")
	tapped := box.Root + "/tapped"
	tap := box.Root + "/tap"
	box.Write(tapped, fmt.Sprintf("#!/bin/sh\ntee %[1]s.up | conduit relay | tee %[1]s.down\n", tap))
	s.Write(s.Paths().ConfigFile(), box.Entry()+fmt.Sprintf("binary = %q\n", tapped))
	box.Write("rc", `seq 100; PS1='\[\e[1;32m\]deploy@box\[\e[0m\]:\[\e[1;34m\]~/src/shop\[\e[0m\] (main) > '`)
	box.Must("new", "shell", "--", "-c", "exec bash --rcfile rc")
	term := s.Attach(200, 50, "--host", "box")
	term.WaitFor("(main) >")

	// The messages themselves, the link that --via carries, and ssh's TCP payload.
	units := [...]string{"protocol-B/key", "link-B/key", "ssh-B/key"}
	crossed := func() [len(units)]int {
		_, down, _ := strings.Cut(s.Read(tap+".down"), "}\n") // the relay's announcement
		up := s.Read(tap + ".up")
		return [...]int{inflatedSize(up) + inflatedSize(down), len(up) + len(down), int(box.Carried())}
	}
	var keys float64
	var bytes [len(units)]float64
	for b.Loop() {
		before := crossed()
		for i := range command {
			term.Type(command[i : i+1])
			term.WaitFor("> " + command[:i+1])
			keys++
		}
		for i, after := range crossed() {
			bytes[i] += float64(after - before[i])
		}
		term.Keys("C-u")
		term.WaitGone("> g")
	}
	b.ReportMetric(0, "ns/op")
	for i, unit := range units {
		b.ReportMetric(bytes[i]/keys, unit)
	}
	if onTheWire := max(bytes[1], bytes[2]) / keys; onTheWire >= target {
		b.Errorf("an echo costs %.0f bytes, and the target is under %d", onTheWire, target)
	}
}

func inflatedSize(stream string) int {
	n, _ := io.Copy(io.Discard, flate.NewReader(strings.NewReader(stream))) // it has not ended
	return int(n)
}
