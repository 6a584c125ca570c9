//go:build soak

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"conduit/e2e/harness"
	"conduit/internal/api"
	"conduit/internal/rpc"
)

// gauge is something that must end flat: the median of the last third of its
// readings may pass that of the first third by no more than slack.
type gauge struct {
	owner, name string
	slack       int
	read        func() int
	readings    []int
}

// gauges gives counts no slack. Resident memory gets the most, since it includes
// garbage. The live heap is the fine measure, though it wanders within 2 MB from round to
// round, so a slow leak needs a long soak. A journal swings by the 2 MB after which it is
// compacted.
func (s *soak) gauges() []*gauge {
	const mb = 1 << 10
	server := harness.Process(s.control.Server.PID)
	holder := harness.Process(s.control.Server.HolderPID)
	files := func(p harness.Process) func() int { return func() int { return len(p.Descriptors()) } }
	resident := func(p harness.Process) func() int { return func() int { return p.Resident() >> 10 } }
	return []*gauge{
		{owner: "server", name: "goroutines", read: func() int { return s.stats().Goroutines }},
		{owner: "server", name: "heap KB", slack: 2 * mb, read: func() int { return int(s.stats().Heap >> 10) }},
		{owner: "server", name: "RSS KB", slack: 16 * mb, read: resident(server)},
		{owner: "server", name: "files", read: files(server)},
		{owner: "holder", name: "RSS KB", slack: 3 * mb, read: resident(holder)},
		{owner: "holder", name: "files", read: files(holder)},
		{owner: "client", name: "RSS KB", slack: 8 * mb, read: resident(s.desktop.Client)},
		{owner: "client", name: "files", read: files(s.desktop.Client)},
		{owner: "journals", name: "count", read: func() int { return len(journals(holder)) }},
		{owner: "journals", name: "largest KB", slack: 2 * mb, read: func() int { return slices.Max(journals(holder)) >> 10 }},
		{owner: "all", name: "processes", read: func() int { return len(s.Processes()) }},
	}
}

func (s *soak) stats() api.Stats { return call(s, s.control, api.ReadStats, rpc.None{}) }

// journals returns the sizes of those that the holder keeps. They have no name on the disk.
func journals(holder harness.Process) (sizes []int) {
	for _, path := range holder.Descriptors() {
		target, _ := os.Readlink(path)
		if info, err := os.Stat(path); err == nil && strings.Contains(target, "/.journal") {
			sizes = append(sizes, int(info.Size()))
		}
	}
	return sizes
}

// settle waits until every pane is idle, and no goroutine has come or gone for a while.
func (s *soak) settle() {
	var goroutines int
	var since time.Time
	s.Until("the server is at rest", func() bool {
		busy := slices.ContainsFunc(call(s, s.control, api.ListAgents, rpc.None{}), func(a api.Agent) bool { return a.State != api.Idle })
		if now := s.stats().Goroutines; busy || now != goroutines {
			goroutines = now
			since = time.Now()
		}
		return time.Since(since) > 500*time.Millisecond
	})
}

func heading(gauges []*gauge) string {
	var owners, names strings.Builder
	for _, g := range gauges {
		fmt.Fprintf(&owners, "%11s", g.owner)
		fmt.Fprintf(&names, "%11s", g.name)
	}
	return "     " + owners.String() + "\nround" + names.String()
}

// measure reads every gauge, and returns the row of the table.
func (s *soak) measure(gauges []*gauge) string {
	row := fmt.Appendf(nil, "%5d", s.round)
	for _, g := range gauges {
		g.readings = append(g.readings, g.read())
		row = fmt.Appendf(row, "%11d", g.readings[s.round])
	}
	return string(row)
}

func (g *gauge) judge(t *testing.T) {
	t.Helper()
	readings := g.readings[warmUpRounds:]
	third := (len(readings) + 2) / 3
	first, last := median(readings[:third]), median(readings[len(readings)-third:])
	verdict := fmt.Sprintf("%s %s: %d, then %d; it may grow by %d", g.owner, g.name, first, last, g.slack)
	switch {
	case first == 0:
		t.Error("NOT MEASURED", verdict)
	case last > first+g.slack:
		t.Error("GROWS", verdict)
	default:
		fmt.Fprintln(t.Output(), "flat", verdict)
	}
}

func median(readings []int) int { return slices.Sorted(slices.Values(readings))[(len(readings)-1)/2] }
