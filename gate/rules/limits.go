package rules

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// A command that exceeds any of these limits is held without being judged.
const (
	MaxSize  = 256 << 10 // bytes in a command, or in one word of it once expanded
	MaxDepth = 64        // levels of blocks, substitutions, functions and wrappers
	MaxSteps = 50_000    // statements and words, with loops and functions unrolled
)

var limitRules = []Rule{tooLarge, tooDeep, tooComplex}

var (
	tooLarge   = Rule{ID: "limit.size", Reason: "The command is over 256 KiB, too large to check."}
	tooDeep    = Rule{ID: "limit.nesting", Reason: "The command nests more than 64 levels deep, too deep to check."}
	tooComplex = Rule{ID: "limit.steps", Reason: "The command expands to more than 50,000 statements and words, too many to check."}
)

// exceed ends the walk because of a limit.
func (w *walker) exceed(limit *Rule) {
	if w.exceeded == nil {
		w.exceeded = limit
		w.err = errors.New(limit.Reason)
	}
}

// spend accounts for work, and reports whether the walk may go on.
func (w *walker) spend(steps int) bool {
	w.steps += steps
	if w.steps > MaxSteps {
		w.exceed(&tooComplex)
	}
	return w.exceeded == nil
}

// bytesPerStep makes a long text cost more than a short one, so that a loop
// cannot multiply it without bound.
const bytesPerStep = 64

// descend enters one level of nesting, and reports whether the walk may go on.
// Either way the caller must ascend.
func (w *walker) descend() bool {
	w.depth++
	if w.depth > MaxDepth {
		w.exceed(&tooDeep)
	}
	return w.spend(1)
}

func (w *walker) ascend() { w.depth-- }

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

var errTooDeep = errors.New("nested too deeply")

func parse(source string) (*syntax.File, error) {
	p := parsers.Get().(*syntax.Parser)
	defer parsers.Put(p)
	return p.Parse(&depthLimitReader{Reader: strings.NewReader(source)}, "")
}

// depthLimitReader fails once its caller has recursed far past MaxDepth. The
// parser has no limit of its own, and a long run of "(" would cost it hundreds
// of megabytes of stack; it reads a kilobyte at a time, so this stops it early.
type depthLimitReader struct {
	io.Reader
	reads int
}

func (r *depthLimitReader) Read(p []byte) (int, error) {
	const maxFrames = 64 * MaxDepth
	var pc [1]uintptr
	r.reads++
	if r.reads > 2 && runtime.Callers(maxFrames, pc[:]) > 0 {
		return 0, errTooDeep
	}
	return r.Reader.Read(p)
}
