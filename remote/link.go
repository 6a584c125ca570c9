package remote

import (
	"bufio"
	"io"
	"slices"
	"sync"
	"time"
)

// Each end sends a beat when it has sent nothing for beatGap. The relay's patience
// is the shorter by more than that, so it has gone before a client shows the link
// as lost: keys that were stuck on the way then have nowhere to arrive.
const (
	beatGap        = 4 * time.Second
	relayPatience  = 15 * time.Second
	clientPatience = 20 * time.Second
)

// beat can fall anywhere in the stream, since JSON never holds this byte.
const beat = 0

// link is a stream that closes itself when the other end falls silent.
type link struct {
	*bufio.Reader
	// closed is closed with the link, whose owner then ends what lies under it.
	closed chan struct{}
	close  func()

	writing sync.Mutex
	out     io.Writer
	idle    *time.Timer
}

func newLink(in io.Reader, out io.Writer, patience time.Duration) *link {
	l := &link{out: out, closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	l.Reader = bufio.NewReaderSize(listener{in, patience, l.close}, 32<<10)
	l.writing.Lock()
	defer l.writing.Unlock()
	l.idle = time.AfterFunc(beatGap, func() { _, _ = l.Write([]byte{beat}) }) // the reader meets any fault too
	return l
}

func (l *link) Write(p []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	select {
	case <-l.closed:
		return 0, io.ErrClosedPipe
	default:
	}
	defer l.idle.Reset(beatGap)
	return l.out.Write(p)
}

func (l *link) Close() error {
	l.close()
	return nil
}

// listener drops beats. Only time spent waiting for a byte counts as silence, so
// neither a slow link nor a slow reader is taken for a dead one.
type listener struct {
	in       io.Reader
	patience time.Duration
	giveUp   func()
}

func (l listener) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil {
		silence := time.AfterFunc(l.patience, l.giveUp)
		n, err = l.in.Read(p)
		if !silence.Stop() {
			return 0, io.ErrClosedPipe // too late: the other end has given up as well
		}
		n = len(slices.DeleteFunc(p[:n], func(b byte) bool { return b == beat }))
	}
	return n, err
}
