package controller

import (
	"slices"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
)

// onEachScreen times work for which the agent's lock is held, so that its pane's output waits.
func onEachScreen(b *testing.B, work func(r *run)) {
	b.Helper()
	const row = "compiled the package and would like to go on, "
	for name, lines := range map[string][]string{
		"ordinary":      slices.Repeat([]string{row + row}, 50),
		"one long line": {strings.Repeat(row, 900)},
	} {
		b.Run(name, func(b *testing.B) {
			r := newRun(b, unhooked)
			r.print(lines...)
			r.wait(time.Minute)
			for b.Loop() {
				work(r)
			}
		})
	}
}

func BenchmarkStep(b *testing.B) {
	onEachScreen(b, func(r *run) { r.Step(r.now, true) })
}

func BenchmarkEnter(b *testing.B) {
	onEachScreen(b, func(r *run) {
		r.Typed("go on")
		r.Pressed(uv.Key{Code: uv.KeyEnter})
	})
}

func BenchmarkKeyInALongDraft(b *testing.B) {
	onEachScreen(b, func(r *run) { r.Pressed(uv.Key{Code: 'x', Text: "x"}) })
}
