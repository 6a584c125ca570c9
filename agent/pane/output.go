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
	// After a read under smallRead, no more is looked for: it may be a key's echo.
	smallRead = 1 << 10
	// maxQueued is how far reading may run ahead of parsing. Single reads are about
	// 4 KB, and the screen is matched afresh after each piece that is parsed.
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
}

// queues lends buffers, so that a flood makes no garbage and an idle pane keeps none.
var queues = sync.Pool{New: func() any { return new([]byte) }}

// read moves what the terminal has into the journal and the queue, without waiting.
// An empty queue starts in spare.
func (in *intake) read(fd int, spare []byte) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.stopped {
		return syscall.EAGAIN
	}
	for got := 0; got < maxQueued; {
		room := in.journal.landing.expect(in.journal.end)
		if room == nil {
			room = make([]byte, landingSize-landingRoom)
		}
		n, err := syscall.Read(fd, room)
		if n <= 0 && got == 0 {
			return cmp.Or(err, io.EOF)
		} else if n <= 0 {
			break // the next read meets any lasting error
		}
		if len(in.queued) == 0 {
			in.queued = spare[:0]
		}
		in.queued = append(in.queued, room[:n]...)
		in.journal.append(record{outputKind, room[:n]})
		in.journal.landing.sweep(n)
		if got += n; got < smallRead {
			break
		}
	}
	return nil
}

// stop ends reading for good.
func (in *intake) stop() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stopped = true
	in.journal.landing.unmap()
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
	for lastReads := 0; lastReads < maxLastReads; {
		select {
		case <-p.process.Exited():
			lastReads++
			allowLastWords() // afresh, since parsing may have used up the time
		default:
		}
		if err := p.readOnce(); err != nil && !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	<-p.process.Exited()
	defer p.output.stop()
	p.lock.Lock()
	defer p.lock.Unlock()
	if !p.released {
		p.observer.Ended(p.process.ExitCode())
	}
}

// readOnce waits for output, then reads and parses it. Both on one goroutine, so that
// a flood takes one core at most, and leaves the others to the person's keys.
func (p *Pane) readOnce() error {
	master, err := p.process.Master.SyscallConn()
	if err != nil {
		return err
	}
	var queue *[]byte
	waitErr := master.Read(func(fd uintptr) bool {
		queue = queues.Get().(*[]byte)
		if err = p.output.read(int(fd), *queue); err != nil {
			queues.Put(queue)
		}
		return !errors.Is(err, syscall.EAGAIN)
	})
	if err = cmp.Or(waitErr, err); err == nil {
		*queue = p.parse()
		queues.Put(queue)
	}
	return err
}

// Pause stops reading for good, and has the observer hear all that was read.
func (p *Pane) Pause() {
	p.output.stop()
	p.feed(p.output.flushBefore(record{}))
}

// markSeen journals that the observer is up to date, unless more output has come.
func (in *intake) markSeen(settled bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.queued) == 0 {
		in.journal.append(seenRecord(settled))
	}
}

// Settle notes for the next server that the observer has judged the whole screen,
// with the line that the cursor is on.
func (p *Pane) Settle() {
	p.settled = true
	if !p.released {
		p.output.markSeen(true)
	}
}

// Settled reports whether Settle has been called, by this server or the last, since
// the text last changed.
func (p *Pane) Settled() bool { return p.settled }

// parse empties the queue, and returns the buffer that it was in.
func (p *Pane) parse() []byte {
	p.lock.Lock()
	defer p.lock.Unlock()
	output := p.output.flushBefore(record{})
	p.feed(output)
	if !p.compacting && p.output.due() {
		p.compacting = true
		time.AfterFunc(compactDelay, p.compact)
	}
	return output
}

func (in *intake) due() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.journal.due()
}

// compact replaces a long journal with a snapshot and the output still queued.
func (p *Pane) compact() {
	p.lock.Lock()
	defer p.lock.Unlock()
	defer p.contain()
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	if p.compacting = false; p.released || p.output.stopped {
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
	return p.output.journal.restart(record{snapshotKind, p.term.Snapshot()}, seenRecord(p.settled), record{outputKind, p.output.queued})
}
