package main

import (
	"fmt"
	"slices"
	"time"
)

// measure is one experiment, which yields a figure for each of its rows, or none
// if it does not apply to the subject.
type measure struct {
	run  func(trial) ([]float64, error)
	rows []row
}

var (
	nearTmux   = target{timesTmux: 1.5}
	idleTarget = target{limit: 5}
)

var measures = map[string]measure{
	"echo": {echoAlone, []row{
		{"Key to echo, median (ms)", nearTmux},
		{label: "Key to echo, p95 (ms)"},
	}},
	"flood": {echoBesideFlood, []row{
		{label: "Key to echo beside a flood, median (ms)"},
		{"Key to echo beside a flood, p95 (ms)", nearTmux},
	}},
	"slow": {echoOnSlowLink, []row{
		{label: "The same at 256 kbit/s, median (ms)"},
		{"The same at 256 kbit/s, p95 (ms)", target{limit: 300}},
	}},
	"scroll":       {bytesPerStep(scrollScript, "\r"), []row{{"A scrolled line (bytes)", nearTmux}}},
	"pager":        {bytesPerStep(pagerScript, "k"), []row{{"A pager going back a line (bytes)", nearTmux}}},
	"answer":       {bytesPerStep(answerScript, "\r"), []row{{"A line streamed above a prompt box (bytes)", nearTmux}}},
	"spin":         {tenAgents(spinning, true), []row{{"10 spinners, shown (% CPU)", nearTmux}}},
	"spin-hidden":  {tenAgents(spinning, false), []row{{"10 spinners, hidden (% CPU)", nearTmux}}},
	"paint":        {tenAgents(repainting, true), []row{{"10 panes repainting, shown (% CPU)", nearTmux}}},
	"paint-hidden": {tenAgents(repainting, false), []row{{"10 panes repainting, hidden (% CPU)", nearTmux}}},
	"log": {printLog, []row{
		{"20 MB log to its last line (ms)", target{timesTmux: 0.5}},
		{label: "CPU in the 2 seconds after it (ms)"},
		{"CPU in the 5 idle seconds after those (ms)", idleTarget},
	}},
	"10":  manyPanes(10, target{timesTmux: 0.7}),
	"100": manyPanes(100, target{}),
	"redraw": {redraw, []row{
		{"Full-screen redraw, key to last cell (ms)", nearTmux},
		{label: "Full-screen redraw, CPU (ms)"},
	}},
	"freeze": {freeze, []row{
		{"Risky line to frozen tree, median (ms)", target{limit: 10}},
		{label: "Risky line to frozen tree, worst (ms)"},
	}},
	"start": {firstFrame, []row{
		{label: "First frame, with no server (ms)"},
		{"First frame, on attach (ms)", target{timesTmux: 4}},
	}},
}

func manyPanes(n int, memory target) measure {
	label := func(what string) string { return fmt.Sprintf("%d panes of 10,000 lines: %s", n, what) }
	return measure{func(t trial) ([]float64, error) { return fullPanes(t, n) }, []row{
		{label("PSS (MB)"), memory},
		{label("CPU in 5 idle seconds (ms)"), idleTarget},
		{label: label("bytes sent in them")},
		{label("key to echo, median (ms)"), nearTmux},
	}}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return milliseconds(slices.Sorted(slices.Values(times))[min(len(times)*percent/100, len(times)-1)])
}

func median(times []time.Duration) float64 { return percentile(times, 50) }
