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
	echoTarget = target{timesTmux: 3}
	idleTarget = target{limit: 5}
)

var measures = map[string]measure{
	"echo": {echoAlone, []row{
		{"Key to echo, median (ms)", echoTarget},
		{label: "Key to echo, p95 (ms)"},
	}},
	"flood": {echoBesideFlood, []row{
		{"Key to echo beside a flood, median (ms)", echoTarget},
		{label: "Key to echo beside a flood, p95 (ms)"},
	}},
	"log": {printLog, []row{
		{"20 MB log to its last line (ms)", target{timesTmux: 1}},
		{label: "CPU in the 2 seconds after it (ms)"},
		{"CPU in the 5 idle seconds after those (ms)", idleTarget},
	}},
	"10":  manyPanes(10, target{timesTmux: 1}),
	"100": manyPanes(100, target{}),
	"redraw": {redraw, []row{
		{label: "Full-screen redraw, key to last cell (ms)"},
		{label: "Full-screen redraw, CPU (ms)"},
	}},
	"freeze": {freeze, []row{
		{"Risky line to frozen tree, median (ms)", target{limit: 10}},
		{label: "Risky line to frozen tree, worst (ms)"},
	}},
	"start": {firstFrame, []row{
		{label: "First frame, with no server (ms)"},
		{label: "First frame, on attach (ms)"},
	}},
}

func manyPanes(n int, memory target) measure {
	label := func(what string) string { return fmt.Sprintf("%d panes of 10,000 lines: %s", n, what) }
	return measure{func(t trial) ([]float64, error) { return fullPanes(t, n) }, []row{
		{label("PSS (MB)"), memory},
		{label("CPU in 5 idle seconds (ms)"), idleTarget},
		{label: label("bytes sent in them")},
		{label("key to echo, median (ms)"), echoTarget},
	}}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return milliseconds(slices.Sorted(slices.Values(times))[min(len(times)*percent/100, len(times)-1)])
}

func median(times []time.Duration) float64 { return percentile(times, 50) }
