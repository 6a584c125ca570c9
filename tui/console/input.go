package console

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

const (
	// maxSequenceLen is more than any key, mouse report or reply takes.
	maxSequenceLen = 256
	// sequenceTimeout covers a packet that has to be sent again.
	sequenceTimeout = time.Second
	// replyTimeout is how long an Esc is held while it could be the start of a reply.
	replyTimeout = 300 * time.Millisecond
	// burstLen is the fewest bytes of text in one read that are taken for a paste.
	burstLen = 8
	// escapeKey is Esc in a form that cannot join the next key.
	escapeKey = "\x1b[27u"
)

var (
	// openSequence matches an unfinished CSI, OSC or DCS that is too long to be a key with Alt.
	openSequence = regexp.MustCompile(`\x1b(\[[0-?]+[ -/]*|(\][0-9]|P[0-9>!])[^\a\x1b]*\x1b?)$`)
	// bareEscape could be a key, except straight after a mouse report or in a paste.
	bareEscape = regexp.MustCompile(`(\x1b\[<[0-9;]+[Mm])?\x1b[\[\]P]?$`)
)

// Input reads a terminal, and ends no read in the middle of a character or a sequence
// whose rest is on its way. Bubble Tea gives up on the rest after 50 ms, and takes it
// for typing when it comes; if it was to end a paste, the paste never ends.
type Input struct {
	*os.File
	// expectsReply, if set, reports whether the terminal has a question to answer.
	expectsReply func() bool
	// report, if set, is given each Burst and BurstOver before the read returns.
	report   func(uv.Event)
	bursting bool
	pasting  bool
}

func (in *Input) Read(p []byte) (int, error) {
	n, err := in.File.Read(p[:max(len(p)-maxSequenceLen, min(len(p), 1))])
	in.followBurst(p[:n])
	in.followPaste(p[:n])
	for limit := min(n+maxSequenceLen, len(p)-len(escapeKey)); err == nil && n < limit; {
		wait := in.waitForRest(p[:n])
		if wait == 0 {
			break
		}
		began := time.Now()
		var more int
		more, err = in.readRest(p[n:n+1], wait)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return n, nil
		}
		late := time.Since(began) > uv.DefaultEscTimeout
		if next := p[n]; late && !in.pasting && p[n-1] == ansi.ESC && strings.IndexByte(`[]P\`, next) < 0 {
			// It was the Esc key after all, and not Alt with this one.
			n += copy(p[n-1:], escapeKey) - 1
			p[n] = next
		}
		n += more
		in.followPaste(p[max(n-maxSequenceLen, 0):n])
	}
	return n, err
}

func (in *Input) followPaste(read []byte) {
	start, end := bytes.LastIndex(read, []byte(ansi.BracketedPasteStart)), bytes.LastIndex(read, []byte(ansi.BracketedPasteEnd))
	if start != end {
		in.pasting = start > end
	}
}

// waitForRest is how long to wait for more, which is 0 if the read ends with a whole event.
func (in *Input) waitForRest(read []byte) time.Duration {
	tail := read[max(len(read)-maxSequenceLen, 0):]
	last := len(tail) - 1
	for last > 0 && !utf8.RuneStart(tail[last]) {
		last--
	}
	switch {
	case last >= 0 && !utf8.FullRune(tail[last:]):
		return sequenceTimeout
	case bytes.IndexByte(tail, ansi.ESC) < 0:
		return 0
	case openSequence.Match(tail):
		return sequenceTimeout
	}
	switch escape := bareEscape.FindSubmatch(tail); {
	case escape == nil:
	case in.pasting || escape[1] != nil:
		return sequenceTimeout
	case in.expectsReply != nil && in.expectsReply():
		return replyTimeout
	}
	return 0
}

// readRest is a read that gives up after the wait, or when the file is closed.
func (in *Input) readRest(p []byte, wait time.Duration) (int, error) {
	err := in.SetReadDeadline(time.Now().Add(wait))
	if errors.Is(err, os.ErrNoDeadline) && !in.ready(wait) {
		return 0, os.ErrDeadlineExceeded
	}
	// If the file is closed, the read says so.
	defer func() { _ = in.SetReadDeadline(time.Time{}) }()
	return in.File.Read(p)
}

// ready waits for more on standard input, which takes no deadline and is never closed.
// On macOS, poll does not work on a terminal.
func (in *Input) ready(wait time.Duration) bool {
	fd := int(in.Fd())
	for deadline := time.Now().Add(wait); ; {
		var readable unix.FdSet
		readable.Set(fd)
		n, err := unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(max(time.Until(deadline), 0).Nanoseconds())))
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}

// followBurst notices a read with more keys than a person types at once.
func (in *Input) followBurst(read []byte) {
	text, _, _ := bytes.Cut(read, []byte{ansi.ESC})
	was := in.bursting
	in.bursting = len(text) >= burstLen && !in.pasting
	switch {
	case in.report == nil:
	case in.bursting:
		in.report(Burst{})
	case was:
		in.report(BurstOver{})
	}
}
