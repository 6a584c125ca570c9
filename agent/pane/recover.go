package pane

import (
	"log/slog"
	"runtime/debug"

	"conduit/vterm"
)

// recoverEmulator is deferred around the emulator's work, so that its panic ends in this pane.
func (p *Pane) recoverEmulator() {
	if cause := recover(); cause != nil {
		slog.Error("the emulator panicked", "cause", cause, "stack", string(debug.Stack()))
		p.rebuild()
	}
}

// rebuild replaces an emulator that has panicked, with what can be saved of it,
// and has the program draw again.
func (p *Pane) rebuild() {
	broken := p.term
	p.term = vterm.New(broken.Size())
	func() {
		defer func() { _ = recover() }()
		if saved, err := vterm.Restore(broken.Snapshot()); err == nil {
			p.term = saved
		}
	}()
	p.term.SetHistoryLimit(broken.HistoryLimit())
	p.term.SetHandler(p.observer.Terminal)
	if !p.released {
		p.process.Redraw()
	}
}
