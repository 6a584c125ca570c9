package remote

import (
	"bufio"
	"cmp"
	"compress/flate"
	"io"
	"sync"
	"time"
)

// Each end sends an empty block as a keepalive after keepaliveInterval without a write.
// The relay's timeout is shorter than the client's by more than that, so the relay has
// exited before a client shows the link as lost, and delayed keys cannot arrive late.
const (
	keepaliveInterval = 4 * time.Second
	relayTimeout      = 15 * time.Second
	clientTimeout     = 20 * time.Second
)

// link is a stream that closes itself when the other end falls silent. It is
// deflated, since one key or frame differs from the last in a few bytes.
type link struct {
	*bufio.Reader
	// closed is closed with the link, whose owner then ends what lies under it.
	closed chan struct{}
	close  func()

	writing  sync.Mutex
	deflater *flate.Writer
	// out joins the deflater's small writes, each of which would cost ssh a packet.
	out  *bufio.Writer
	idle *time.Timer
}

func newLink(in io.Reader, out io.Writer, timeout time.Duration) *link {
	l := &link{out: bufio.NewWriter(out), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	l.Reader = bufio.NewReader(flate.NewReader(timeoutReader{in, timeout, l.close}))
	l.deflater, _ = flate.NewWriter(l.out, flate.DefaultCompression) // only a bad level fails
	l.writing.Lock()
	defer l.writing.Unlock()
	l.idle = time.AfterFunc(keepaliveInterval, func() { _, _ = l.Write(nil) }) // the reader meets any error too
	return l
}

// Write sends p at once.
func (l *link) Write(p []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	select {
	case <-l.closed:
		return 0, io.ErrClosedPipe
	default:
	}
	defer l.idle.Reset(keepaliveInterval)
	n, err := l.deflater.Write(p)
	return n, cmp.Or(err, l.deflater.Flush(), l.out.Flush())
}

func (l *link) Close() error {
	l.close()
	return nil
}

// timeoutReader calls giveUp if one Read blocks for timeout. Time between reads does not
// count, so neither a slow link nor a slow reader is taken for a dead one.
type timeoutReader struct {
	in      io.Reader
	timeout time.Duration
	giveUp  func()
}

func (l timeoutReader) Read(p []byte) (int, error) {
	silence := time.AfterFunc(l.timeout, l.giveUp)
	n, err := l.in.Read(p)
	if !silence.Stop() {
		return 0, io.ErrClosedPipe // too late: it has been given up
	}
	return n, err
}
