// Package pane joins a program's PTY to its emulator.
//
// Output is read straight into a journal, so that the next server can rebuild the
// screen and its history whenever this one is killed. A replay shows the observer
// only what the last one did not see. Input never blocks the caller. A panic in the
// emulator costs the pane a redraw and nothing more.
//
// A pane shares its owner's lock: methods are called with that lock held, and it
// is held while the Observer runs.
package pane

import (
	"bytes"
	"encoding/binary"
	"log/slog"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/ptyhost"
	"conduit/vterm"
)

// Observer hears what the program does.
type Observer struct {
	// Terminal gets the emulator's events, except Reply.
	Terminal vterm.Handler
	// BeforeOutput comes before each piece of new output. It alone is called with no lock held.
	BeforeOutput func()
	// Printed, if set, gets each piece of output, and may not keep it.
	Printed func(output []byte)
	// Output follows each piece of output, and reports whether that changed the text.
	Output func() (changed bool)
	// Ended follows the last output of a program that has exited.
	Ended func(exitCode int)
}

// Pane is a terminal and, unless it is blank, the process on it.
type Pane struct {
	lock     sync.Locker
	term     *vterm.Terminal
	process  *ptyhost.Process
	observer Observer
	released bool
	// compacting is set while a compaction is on its way.
	compacting bool

	// unseen is what the last server had journaled, and not shown to its observer.
	unseen []record
	// settled means that Settle has been called since the text last changed.
	settled bool
	// replayFromHere holds back the journal's marks of what has been seen, and its compaction.
	replayFromHere bool

	output outputQueue
	input  inputQueue

	// whole is the last picture that was not part of a synchronized update, and
	// wholeTime when there last was none under way.
	whole     api.Screen
	wholeTime time.Time
}

// Blank returns a pane with no process, which shows text.
func Blank(size api.Size, text string) *Pane {
	p := &Pane{term: vterm.New(size.Cols, size.Rows), released: true}
	_, _ = p.term.Write([]byte(text + "\x1b[?25l"))
	return p
}

// Open rebuilds process's screen from its journal; new journals are made in dir.
// Nothing is read from the program until Start.
func Open(process *ptyhost.Process, dir string, lock sync.Locker) *Pane {
	p := &Pane{lock: lock, process: process, term: vterm.New(process.Spec.Cols, process.Spec.Rows)}
	p.output.journal = journal{process: process, dir: dir}
	p.input.master = process.Master
	p.unseen, p.settled = p.output.journal.replay(p.apply)
	p.term.CompressHistory()
	return p
}

// SetHistoryLimit says how many lines of history to keep, in later servers too.
func (p *Pane) SetHistoryLimit(lines int) {
	change := historyRecord(lines)
	p.feed(p.output.flushBefore(change))
	p.apply(change)
}

// Start shows the observer what the last server's did not see, and then reads the
// program's output until it has exited.
func (p *Pane) Start(observer Observer) {
	p.observer = observer
	p.observer.Terminal.Reply = p.input.reply
	p.term.SetHandler(p.observer.Terminal)
	for _, r := range p.unseen {
		if r.kind == outputKind {
			p.show(r.data)
		} else {
			p.apply(r)
		}
	}
	p.unseen = nil
	p.markSeen()
	go p.read()
}

// Terminal is the emulator, for reading. Do not keep it: it may be replaced.
func (p *Pane) Terminal() *vterm.Terminal { return p.term }

// Process is nil for a blank pane.
func (p *Pane) Process() *ptyhost.Process { return p.process }

// Write sends input to the program, after any that it has not read yet.
func (p *Pane) Write(input []byte) error {
	if p.released {
		return errClosed
	}
	return p.input.write(input)
}

// Size is the terminal's size.
func (p *Pane) Size() api.Size {
	cols, rows := p.term.Size()
	return api.Size{Cols: cols, Rows: rows}
}

// Resize reflows the screen and tells the program. It reports whether the size
// is a new one.
func (p *Pane) Resize(size api.Size) bool {
	size = api.Size{Cols: min(max(size.Cols, 1), api.MaxSide), Rows: min(max(size.Rows, 1), api.MaxSide)}
	if size == p.Size() {
		return false
	}
	change := resizeRecord(size)
	if !p.released {
		// What was printed for the old size is drawn at the old size, as in a replay.
		p.feed(p.output.flushBefore(change))
		_ = p.process.Resize(size.Cols, size.Rows) // fails only once the program is gone
	}
	p.apply(change)
	p.wholeTime = time.Time{}
	return true
}

// Detach keeps the screen, and returns the process for the caller to release. It returns
// nil if there is none any more.
func (p *Pane) Detach() *ptyhost.Process {
	if p.released {
		return nil
	}
	p.released = true
	return p.process
}

var beginUpdate, endUpdate = []byte("\x1b[?2026h"), []byte("\x1b[?2026l")

// feed shows the observer output that has just been read.
func (p *Pane) feed(output []byte) {
	if len(output) == 0 || p.released {
		return
	}
	p.show(output)
	p.markSeen()
}

// show parses output, with the observer looking on.
func (p *Pane) show(output []byte) {
	if len(output) == 0 {
		return
	}
	if p.observer.Printed != nil {
		p.observer.Printed(output)
	}
	if !p.wholeTime.IsZero() && !p.term.Modes().Synchronizing {
		p.wholeTime = time.Now() // an update may begin here, with its start split over two reads
	}
	if bytes.Contains(output, beginUpdate) {
		if last := bytes.LastIndex(output, beginUpdate); !bytes.Contains(output[last:], endUpdate) {
			// The output stops inside an update: remember the picture before it.
			p.apply(record{outputKind, output[:last]})
			p.Picture()
			output = output[last:]
		}
	}
	p.apply(record{outputKind, output})
	if p.observer.Output() {
		p.settled = false
	}
}

// UpdateTimeout is how long an unfinished synchronized update stays hidden.
const UpdateTimeout = time.Second

// Picture returns the screen, never in the middle of a synchronized update. It is
// stale if such an update hides newer output.
func (p *Pane) Picture() (screen api.Screen, stale bool) {
	defer p.recoverEmulator()
	screen = p.whole
	stale = true // unless the emulator gives a better one
	modes := p.term.Modes()
	if modes.Synchronizing && time.Since(p.wholeTime) < UpdateTimeout {
		return screen, stale
	}
	cursor := p.term.Cursor()
	now := api.Screen{
		Shape:  api.Shape{Size: p.Size(), Alternate: modes.AltScreen, Mouse: modes.Mouse, Hover: modes.MouseMotion},
		Cursor: api.Cursor{X: cursor.X, Y: cursor.Y, Hidden: !cursor.Visible, Style: cursor.Shape},
	}
	now.Rows = p.term.Rows()
	if !modes.Synchronizing {
		p.whole = now
		p.wholeTime = time.Now()
	}
	return now, false
}

// apply plays one record into the emulator, live or in a replay.
func (p *Pane) apply(r record) {
	defer p.recoverEmulator()
	switch r.kind {
	case outputKind:
		_, _ = p.term.Write(r.data)
	case resizeKind:
		size := r.size()
		p.term.Resize(size.Cols, size.Rows)
	case historyKind:
		p.term.SetHistoryLimit(int(binary.BigEndian.Uint32(r.data)))
	case snapshotKind:
		if term, err := vterm.Restore(r.data); err == nil {
			p.term = term
		} else {
			slog.Error("restore a screen", "err", err)
		}
	}
}
