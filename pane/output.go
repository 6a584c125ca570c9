package pane

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"sync"
	"syscall"
	"time"
)

const (
	// A read under this size, with nothing queued, is parsed on the spot: handing
	// it to another goroutine would slow the echo of every key.
	inlineSize = 1 << 10
	// maxQueued is how far reading may run ahead of parsing. Single reads are
	// about 4 KB, and the emulator jumps over a flood only in larger pieces.
	maxQueued = 256 << 10
	// Once the program has exited, its terminal is read until it is quiet for
	// lastWords, or maxLastReads times: something outside the tree may keep it open.
	lastWords    = 500 * time.Millisecond
	maxLastReads = 256
)

// intake holds output that is in the journal and not parsed yet. Its lock is
// taken after the pane's.
type intake struct {
	mu      sync.Mutex
	journal journal
	queued  []byte
	stopped bool
	parsing bool // a goroutine has the job of emptying the queue
}

// read moves what the terminal has into the journal and the queue, without waiting.
// It returns how much is queued, and whether the caller must see to its parsing.
func (in *intake) read(fd int) (queued int, mustParse bool, err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.stopped {
		return 0, false, syscall.EAGAIN
	}
	room := in.journal.landing.expect(in.journal.end)
	if room == nil {
		room = make([]byte, landingSize-landingRoom)
	}
	n, err := syscall.Read(fd, room)
	if n <= 0 {
		return 0, false, cmp.Or(err, io.EOF)
	}
	in.queued = append(in.queued, room[:n]...)
	in.journal.append(record{outputKind, room[:n]})
	in.journal.landing.sweep(n)
	mustParse, in.parsing = !in.parsing, true
	return len(in.queued), mustParse, nil
}

// stop ends reading for good.
func (in *intake) stop() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stopped = true
	in.journal.landing.unmap()
}

// take swaps the queue for spare. When it is empty, the parser's job is over.
func (in *intake) take(spare []byte) []byte {
	in.mu.Lock()
	defer in.mu.Unlock()
	output := in.queued
	if in.queued = spare[:0]; len(output) == 0 {
		in.queued, in.parsing = nil, false // an idle pane keeps no buffer
	}
	return output
}

// flushBefore journals r, and returns the output that must be parsed ahead of it.
func (in *intake) flushBefore(r record) (output []byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.journal.append(r)
	output, in.queued = in.queued, nil
	return output
}

func (p *Pane) read() {
	allowLastWords := func() { _ = p.process.Master.SetReadDeadline(time.Now().Add(lastWords)) }
	go func() {
		<-p.process.Exited()
		allowLastWords()
	}()
	p.parse() // what the last server left unseen
	for lastReads := 0; lastReads < maxLastReads; {
		select {
		case <-p.process.Exited():
			lastReads++
			allowLastWords() // afresh, since parsing may have used up the time
		default:
		}
		queued, mustParse, err := p.readOnce()
		if err != nil {
			break
		}
		switch {
		case mustParse && queued < inlineSize:
			p.parse()
		case mustParse:
			go p.parse()
		case queued >= maxQueued:
			p.lock.Lock() // lend a hand, which also holds the program back
			p.feed(p.output.flushBefore(record{}))
			p.lock.Unlock()
		}
	}
	<-p.process.Exited()
	defer p.output.stop()
	p.lock.Lock()
	defer p.lock.Unlock()
	p.feed(p.output.take(nil))
	if !p.released {
		p.observer.Ended(p.process.ExitCode())
	}
}

// readOnce waits for output, and reads it.
func (p *Pane) readOnce() (queued int, mustParse bool, err error) {
	master, err := p.process.Master.SyscallConn()
	if err != nil {
		return 0, false, err
	}
	waitErr := master.Read(func(fd uintptr) bool {
		queued, mustParse, err = p.output.read(int(fd))
		return !errors.Is(err, syscall.EAGAIN)
	})
	if errors.Is(err, syscall.EINTR) {
		return p.readOnce()
	}
	return queued, mustParse, cmp.Or(waitErr, err)
}

// Pause stops reading for good, and has the observer hear all that was read.
func (p *Pane) Pause() {
	p.output.stop()
	p.feed(p.output.flushBefore(record{}))
}

// parse empties the queue, letting go of the lock between pieces.
func (p *Pane) parse() {
	var output []byte
	for {
		p.lock.Lock()
		output = p.output.take(output)
		p.feed(output)
		p.compact()
		p.lock.Unlock()
		if len(output) == 0 {
			return
		}
	}
}

// compact replaces a long journal with a snapshot and the output still queued.
func (p *Pane) compact() {
	defer p.contain()
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	if p.released || p.output.stopped || !p.output.journal.due(p.output.parsing) {
		return
	}
	if err := p.snapshot(); err != nil {
		slog.Error("this screen would not outlive the server", "pane", p.process.Spec.ID, "err", err)
	}
}

// Flush stores a screen that the disk has refused. If it fails, the next server
// would show an older one.
func (p *Pane) Flush() error {
	defer p.contain()
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	if p.released || !p.output.journal.gap {
		return nil
	}
	return p.snapshot()
}

func (p *Pane) snapshot() error {
	return p.output.journal.restart(record{snapshotKind, p.term.Snapshot()}, record{outputKind, p.output.queued})
}
