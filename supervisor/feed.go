package supervisor

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"
)

const (
	// maxBatch is the most text that waits for one agent. The oldest gives way.
	maxBatch = 12 << 10
	// maxSeen is the size of each of recentSet's two generations.
	maxSeen = 2048
)

// feed turns what a terminal shows into the lines that are new, in fixed memory.
type feed struct {
	// scrolled is the raw lines that have left the screen since the last update.
	scrolled []byte
	screen   []line
	seen     recentSet

	batch   []line
	size    int
	dropped bool
}

// screenChange is what one update found.
type screenChange struct {
	// newText means that there is text worth reading. A counter that moved sets only progress.
	newText, progress bool
	// newFailure means that something has failed in a way that was not printed before.
	newFailure bool
	// repeats were printed before.
	repeats []line
}

// scroll is on the path of a flood, so it only copies.
func (f *feed) scroll(text []byte) {
	if len(f.scrolled) > 2*maxBatch {
		_, kept, _ := bytes.Cut(f.scrolled[len(f.scrolled)-maxBatch:], []byte{'\n'})
		f.scrolled = append(f.scrolled[:0], kept...)
		f.dropped = true
		f.screen = nil // it has scrolled off, and was not overwritten
	}
	f.scrolled = append(append(f.scrolled, text[:min(len(text), maxLine+1)]...), '\n')
}

// update takes in the screen, and what scrolled before it.
func (f *feed) update(shown []string) (c screenChange) {
	printed, gone := f.compare(shown)
	for i, l := range printed {
		if l.isFailure() {
			l = withDetails(printed[i:])
		}
		// A failure with different details is new, even if its first line was seen before.
		known := f.seen.add(l.normalized)
		detailsKnown := true
		if l.details != "" {
			detailsKnown = f.seen.add(l.normalized + l.details)
		}
		if !detailsKnown || !known && l.isFailure() {
			c.newFailure = true
		} else if known {
			c.repeats = append(c.repeats, l)
		}
		if known {
			continue
		}
		// A line that grew, or whose counter moved, takes the place of what it was.
		counter := false
		if i := slices.IndexFunc(gone, func(old line) bool {
			return strings.HasPrefix(l.normalized, old.normalized) || l.sameButForNumbers(old)
		}); i >= 0 {
			counter = l.sameButForNumbers(gone[i])
			f.retract(gone[i])
			gone = slices.Delete(gone, i, i+1)
		}
		c.progress = true
		c.newText = c.newText || !counter
		f.add(l)
	}
	return c
}

// compare returns the lines that were not on the last screen, and those of the
// last screen that have been overwritten.
func (f *feed) compare(shown []string) (printed, gone []line) {
	screen := parseLines(shown)
	all := append(parseLines(strings.Split(string(f.scrolled), "\n")), screen...)
	f.scrolled = f.scrolled[:0]
	if len(all) == 0 {
		return nil, nil // cleared, to be drawn again
	}
	before := make(map[string]int, len(f.screen))
	for _, l := range f.screen {
		before[l.normalized]++
	}
	for _, l := range all {
		if before[l.normalized] > 0 {
			before[l.normalized]--
		} else {
			printed = append(printed, l)
		}
	}
	gone = slices.DeleteFunc(f.screen, func(l line) bool { return before[l.normalized] == 0 })
	f.screen = screen
	return printed, gone
}

func parseLines(texts []string) []line {
	lines := make([]line, 0, len(texts))
	for _, text := range texts {
		if l := parseLine(text); l.normalized != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

func (f *feed) add(l line) {
	f.batch = append(f.batch, l)
	f.size = f.size + len(l.text) + 1
	for f.size > maxBatch {
		f.size -= len(f.batch[0].text) + 1
		f.batch = f.batch[1:]
		f.dropped = true
	}
}

func (f *feed) retract(l line) {
	if i := slices.IndexFunc(f.batch, func(other line) bool { return other.normalized == l.normalized }); i >= 0 {
		f.size -= len(f.batch[i].text) + 1
		f.batch = slices.Delete(f.batch, i, i+1)
	}
}

// take empties the batch, and says whether its start had to be dropped.
func (f *feed) take() (batch []line, dropped bool) {
	batch = f.batch
	dropped = f.dropped
	f.batch = nil
	f.size = 0
	f.dropped = false
	return batch, dropped
}

// putBack returns a batch that could not be read, ahead of what has come since.
func (f *feed) putBack(batch []line, dropped bool) {
	newer, droppedSince := f.take()
	f.dropped = dropped || droppedSince
	for _, l := range slices.Concat(batch, newer) {
		f.add(l)
	}
}

func texts(lines []line) []string {
	all := make([]string, len(lines))
	for i, l := range lines {
		all[i] = l.text
	}
	return all
}

// recentSet is a set that forgets its older half when it is full.
type recentSet struct{ newer, older map[uint64]bool }

var seed = maphash.MakeSeed()

func (r *recentSet) add(text string) (had bool) {
	if r.newer == nil || len(r.newer) >= maxSeen {
		r.older = r.newer
		r.newer = map[uint64]bool{}
	}
	key := maphash.String(seed, text)
	had = r.newer[key] || r.older[key]
	r.newer[key] = true
	return had
}
