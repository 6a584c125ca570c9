package console

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

const (
	// maxSequenceLen is more than any key or mouse report takes.
	maxSequenceLen = 32
	// sequenceTimeout covers a packet that has to be sent again.
	sequenceTimeout = time.Second
)

var (
	// openSequence matches an unfinished CSI sequence that is too long to be Esc or Alt+[.
	openSequence = regexp.MustCompile(`\x1b\[[0-?]+[ -/]*$`)
	// bareEscape could be a key, except straight after a mouse report or in a paste.
	bareEscape = regexp.MustCompile(`(\x1b\[<[0-9;]+[Mm])?\x1b\[?$`)
)

// Input reads a terminal, and ends no read in the middle of a character or a sequence
// whose rest is on its way. Bubble Tea gives up on the rest after 50 ms, and takes it
// for typing when it comes; if it was to end a paste, the paste never ends.
type Input struct {
	*os.File
	pasting bool
}

func (in *Input) Read(p []byte) (int, error) {
	n, err := in.File.Read(p[:max(len(p)-maxSequenceLen, min(len(p), 1))])
	in.followPaste(p[:n])
	for first := n; err == nil && n < min(first+maxSequenceLen, len(p)) && in.unfinished(p[:n]); {
		var more int
		more, err = in.readRest(p[n : n+1])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return n, nil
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

func (in *Input) unfinished(read []byte) bool {
	tail := read[max(len(read)-maxSequenceLen, 0):]
	if escape := bareEscape.FindSubmatch(tail); escape != nil {
		return in.pasting || escape[1] != nil
	}
	last := len(tail) - 1
	for last > 0 && !utf8.RuneStart(tail[last]) {
		last--
	}
	return last >= 0 && !utf8.FullRune(tail[last:]) || openSequence.Match(tail)
}

// readRest is a read that gives up after restWithin, or when the file is closed.
func (in *Input) readRest(p []byte) (int, error) {
	err := in.SetReadDeadline(time.Now().Add(sequenceTimeout))
	if errors.Is(err, os.ErrNoDeadline) && !in.ready() {
		return 0, os.ErrDeadlineExceeded
	}
	// If the file is closed, the read says so.
	defer func() { _ = in.SetReadDeadline(time.Time{}) }()
	return in.File.Read(p)
}

// ready waits for more on standard input, which takes no deadline and is never closed.
// On macOS, poll does not work on a terminal.
func (in *Input) ready() bool {
	fd := int(in.Fd())
	for deadline := time.Now().Add(sequenceTimeout); ; {
		var readable unix.FdSet
		readable.Set(fd)
		n, err := unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(max(time.Until(deadline), 0).Nanoseconds())))
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
