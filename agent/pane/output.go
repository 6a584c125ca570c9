package pane

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	// After a read under smallRead, no more is looked for: it may be a key's echo.
	smallRead = 1 << 10
	// Past floodRead, the output is more than a screen's worth.
	floodRead = 16 << 10
	// maxQueued is how far reading may run ahead of parsing. Single reads are about
	// 4 KB, and the screen is matched afresh after each piece that is parsed. With larger
	// pieces, a flood holds up the echo in other panes for longer.
	maxQueued = 32 << 10
	// Once the program has exited, its terminal is read until it is quiet for
	// finalOutputWithin, or maxLastReads times: something outside the tree may keep it open.
	finalOutputWithin = 500 * time.Millisecond
	maxLastReads      = 256
)

// outputQueue holds output that is in the journal and not parsed yet. Its lock is
// taken after the pane's.
type outputQueue struct {
	mu      sync.Mutex
	journal journal
	queued  []byte
	stopped bool
}

// queues lends buffers, so that a flood makes no garbage and an idle pane keeps none.
var queues = sync.Pool{New: func() any { return new([]byte) }}

// read moves what the terminal has into the journal and the queue, without waiting.
// An empty queue starts in spare.
func (q *outputQueue) read(fd int, spare []byte) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stopped {
		return syscall.EAGAIN
	}
	for got := 0; got < maxQueued; {
		room := q.journal.readBuffer.expect(q.journal.end)
		if room == nil {
			room = make([]byte, readBufferSize-readBufferRoom)
		}
		n, err := syscall.Read(fd, room)
		if n <= 0 && got == 0 {
			return cmp.Or(err, io.EOF)
		} else if n <= 0 {
			break // the next read meets any lasting error
		}
		if len(q.queued) == 0 {
			q.queued = spare[:0]
		}
		q.queued = append(q.queued, room[:n]...)
		q.journal.append(record{outputKind, room[:n]})
		q.journal.readBuffer.erase(n)
		if got < floodRead && got+n >= floodRead {
			// This thread was the one that waited for the sockets and the other panes. Go
			// has another take that over only after 10 ms, or when a goroutine yields.
			runtime.Gosched()
		}
		got += n
		if got < smallRead {
			break
		}
	}
	return nil
}

// stop ends reading for good.
func (q *outputQueue) stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopped = true
	q.journal.readBuffer.unmap()
}

// flushBefore journals r, and returns the output that must be parsed ahead of it.
func (q *outputQueue) flushBefore(r record) (output []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.journal.append(r)
	output = q.queued
	q.queued = nil
	return output
}

func (p *Pane) read() {
	awaitFinalOutput := func() { _ = p.process.Master.SetReadDeadline(time.Now().Add(finalOutputWithin)) }
	go func() {
		<-p.process.Exited()
		awaitFinalOutput()
	}()
	for lastReads := 0; lastReads < maxLastReads; {
		select {
		case <-p.process.Exited():
			lastReads++
			awaitFinalOutput() // afresh, since parsing may have used up the time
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
		err = p.output.read(int(fd), *queue)
		if err != nil {
			queues.Put(queue)
		}
		return !errors.Is(err, syscall.EAGAIN)
	})
	err = cmp.Or(waitErr, err)
	if err == nil {
		p.observer.BeforeOutput()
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
func (q *outputQueue) markSeen(settled bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.queued) == 0 {
		q.journal.append(seenRecord(settled))
	}
}

// Settle notes for the next server that the observer has judged the whole screen,
// with the line that the cursor is on. It also uses the pause to compress the history.
func (p *Pane) Settle() {
	p.settled = true
	p.markSeen()
	p.term.CompressHistory()
}

func (p *Pane) markSeen() {
	if !p.released && !p.replayFromHere {
		p.output.markSeen(p.settled)
	}
}

// ReplayFromHere has, while on, the next server show its observer the output from the
// current piece on, as if this one had not seen it.
func (p *Pane) ReplayFromHere(on bool) {
	p.replayFromHere = on
	p.markSeen()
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

func (q *outputQueue) due() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.journal.due()
}

// compact replaces a long journal with a snapshot and the output still queued.
func (p *Pane) compact() {
	p.lock.Lock()
	defer p.lock.Unlock()
	defer p.recoverEmulator()
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	p.compacting = false
	if p.released || p.output.stopped || p.replayFromHere {
		return
	}
	if err := p.snapshot(); err != nil {
		slog.Error("this screen would not outlive the server", "pane", p.process.Spec.ID, "err", err)
	}
}

// Flush stores a screen that the disk has refused. If it fails, the next server
// would show an older one.
func (p *Pane) Flush() error {
	defer p.recoverEmulator()
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	if p.released || !p.output.journal.gap || p.replayFromHere {
		return nil
	}
	return p.snapshot()
}

func (p *Pane) snapshot() error {
	return p.output.journal.restart(record{snapshotKind, p.term.Snapshot()}, historyRecord(p.term.HistoryLimit()),
		seenRecord(p.settled), record{outputKind, p.output.queued})
}
