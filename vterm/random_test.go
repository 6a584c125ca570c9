package vterm

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"conduit/internal/glyph"
)

var seeds = flag.Int("seeds", 30, "how many random streams each comparison tries")

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// everything is the vocabulary of random streams. Each % becomes a small number.
var everything = []string{
	"a", "word ", "a longer run of plain text", "   ", "\r\n", "\r\n", "line\r\n", "\r", "\n", "\b", "\t",
	"日本", "é", "\u0301", "👩", "\u200d", "💻", "⚠", "\ufe0f", "\ufe0e", "🇩", "ｶﾞ", "\u0600", "क्ष", "ᄀ", "가", "1\ufe0f\u20e3",
	"\xff", "\xe2\x94", "\u009b", "\x1b", "\x1b[", "\x18", "\x1b(0", "\x1b(B",
	"\x1b[m", "\x1b[3%m", "\x1b[4%m", "\x1b[%m", "\x1b[38;2;%;%;%m", "\x1b[4:%m",
	"\x1b]8;;http://x/%\x1b\\", "\x1b]8;;\a", "\x1b]0;✳ %\a", "\x1b]7501;state=s%\a", "\x1bP$qm\x1b\\",
	"\x1b[%A", "\x1b[%B", "\x1b[%C", "\x1b[%D", "\x1b[%G", "\x1b[%;%H", "\x1b[K", "\x1b[%K", "\x1b[%J", "\x1b[%X",
	"\x1b[%@", "\x1b[%P", "\x1b[%L", "\x1b[%M", "\x1b[%S", "\x1b[%T", "\x1b[%b", "\x1b[%;%r", "\x1b[r", "\x1bM",
	"\x1b7", "\x1b8", "\x1bH", "\x1b[%Z", "\x1b[4h", "\x1b[4l", "\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h",
	"\x1b[?1049h", "\x1b[?1049l", "\x1b[?47l", "\x1b[>%u", "\x1b[<u", "\x1b[?u", "\x1b[6n", "\x1b[22t", "\x1b[23t", "\x1b[% q",
}

func randomStream(rng *rand.Rand, vocabulary []string, words int) string {
	var b strings.Builder
	for range words {
		for _, c := range []byte(vocabulary[rng.IntN(len(vocabulary))]) {
			if c == '%' {
				b.WriteString(strconv.Itoa(rng.IntN(8)))
			} else {
				b.WriteByte(c)
			}
		}
	}
	return b.String()
}

// view is all that can be seen of a terminal.
type view struct {
	Rows                  []Row
	Text, Lines, Scrolled []string
	Line                  int
	Cursor                Cursor
	Modes                 Modes
	Status                Status
	Title, Replies        string
}

func (o *observed) view() view {
	lines, line := o.Lines()
	return view{o.Scrollback(), o.Text(true), lines, o.scrolled, line, o.Cursor(), o.Modes(), o.Status(), o.Title(), o.replies.String()}
}

var styling = regexp.MustCompile(`\x1b\[[0-9;:]*m|\x1b\]8;[!-~]+\x1b\\`)

func widthOf(row string) (total int) {
	for _, text := range styling.Split(row, -1) {
		for text != "" {
			size, width := glyph.First(text)
			total += width
			text = text[size:]
		}
	}
	return total
}

// checkRows holds each row to what a client relies on: safe text, to which
// the client gives the width that the terminal gave it.
func checkRows(t *testing.T, term *Terminal) {
	t.Helper()
	for y, r := range term.screen.rows {
		row := term.Row(y)
		if text := styling.ReplaceAllString(row, ""); !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("row %d is not safe: %q", y, row)
		}
		trimmed := len(r.text) - len(ansi.Strip(row))
		if width := widthOf(row); width > term.cols || r.width <= term.cols && width+trimmed != r.width {
			t.Fatalf("row %d has width %d and %d blanks, not %d of %d: %q", y, width, trimmed, r.width, term.cols, row)
		}
	}
	if c := term.Cursor(); c.X < 0 || c.X >= term.cols || c.Y < 0 || c.Y >= term.rows {
		t.Fatalf("the cursor is off the screen: %+v", c)
	}
}

// compareOnRandomStreams feeds one terminal whole streams and another through
// feed, with resizes between, and wants to see no difference.
func compareOnRandomStreams(t *testing.T, feed func(*rand.Rand, *observed, string)) {
	t.Helper()
	for seed := range *seeds {
		rng := seeded(seed)
		whole := run(12, 6, "")
		other := run(12, 6, "")
		for range 4 {
			stream := randomStream(rng, everything, 100)
			whole.feed(stream)
			feed(rng, other, stream)
			checkRows(t, whole.Terminal)
			equal(t, fmt.Sprint("seed ", seed), other.view(), whole.view())
			cols, rows := 1+rng.IntN(30), 1+rng.IntN(10)
			whole.Resize(cols, rows)
			other.Resize(cols, rows)
			checkRows(t, whole.Terminal)
		}
	}
}

func TestPackedRowsAgreeWithTheGrid(t *testing.T) {
	compareOnRandomStreams(t, func(_ *rand.Rand, term *observed, stream string) {
		for i := range len(stream) {
			for y, r := range term.screen.rows {
				term.Row(y) // a cache that outlives a change would show
				if r.width <= term.cols {
					term.grid.load(r)
				}
			}
			term.feed(stream[i : i+1])
		}
	})
}

func TestSnapshotAtAnyPoint(t *testing.T) {
	compareOnRandomStreams(t, func(rng *rand.Rand, term *observed, stream string) {
		for piece := range slices.Chunk([]byte(stream), 1+rng.IntN(60)) {
			term.feed(string(piece))
			handler := term.handler
			term.Terminal = must(Restore(term.Snapshot()))
			term.SetHandler(handler)
		}
	})
}

func TestHistoryReadsTheSameWhenCompressed(t *testing.T) {
	rng := seeded(1)
	plain, compressed := run(80, 5, ""), run(80, 5, "")
	mostChunks := 0
	for round := range 24 {
		output := string(colouredLog(rng.IntN(900)))
		limit, rows := 600+rng.IntN(900), 1+rng.IntN(700) // a taller screen takes lines back
		for _, term := range []*observed{plain, compressed} {
			term.SetHistoryLimit(limit)
			term.Resize(80, 5)
			term.feed(output)
			if term == compressed {
				term.CompressHistory()
				mostChunks = max(mostChunks, len(term.history.chunks))
			}
			term.Resize(80, rows)
		}
		if !bytes.Equal(compressed.Snapshot(), plain.Snapshot()) {
			t.Fatalf("they differ after round %d", round)
		}
	}
	compressed.Resize(80, 5)
	held := func() (total int) {
		for _, c := range compressed.history.chunks {
			total += cap(c.data)
		}
		return total
	}
	compressed.feed(string(colouredLog(1500)))
	before := held()
	compressed.CompressHistory()
	if mostChunks < 5 || held() > before*3/4 {
		t.Errorf("with up to %d chunks, %d bytes became %d", mostChunks, before, held())
	}
}

func TestDamagedSnapshotsAreRefused(t *testing.T) {
	snapshot := run(10, 3, "\x1b[31ma\r\nb\r\nc\r\nd\x1b]0;").Snapshot()
	for i := range snapshot {
		flipped := bytes.Clone(snapshot)
		flipped[i] ^= 0x10
		for _, bad := range [][]byte{flipped, snapshot[:i]} {
			if _, err := Restore(bad); err == nil {
				t.Fatalf("%q was restored", bad)
			}
		}
	}
}

// FuzzWrite takes the two bytes after each NUL as a new size.
func FuzzWrite(f *testing.F) {
	for seed := range 20 {
		rng := seeded(seed)
		f.Add([]byte(randomStream(rng, everything, 20) + "\x00" + string(rune(seed)) + randomStream(rng, everything, 20)))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole := run(12, 6, "")
		split := run(12, 6, "")
		for i, piece := range bytes.Split(stream, []byte{0}) {
			if i > 0 && len(piece) >= 2 {
				whole.Resize(int(piece[0]%40), int(piece[1]%12))
				split.Resize(whole.Size())
				piece = piece[2:]
			}
			whole.feed(string(piece))
			for b := range slices.Chunk(piece, 1) {
				split.feed(string(b))
			}
			checkRows(t, whole.Terminal)
		}
		equal(t, "fed bytewise", split.view(), whole.view())
		equal(t, "restored", must(Restore(whole.Snapshot())).Scrollback(), whole.Scrollback())
	})
}

// FuzzRestore gives its input a right checksum, so as to reach what lies behind it.
func FuzzRestore(f *testing.F) {
	for seed := range 10 {
		snapshot := run(8, 3, randomStream(seeded(seed), everything, 40)).Snapshot()
		f.Add(snapshot[:len(snapshot)-crc32.Size])
	}
	f.Fuzz(func(_ *testing.T, body []byte) {
		term, err := Restore(binary.BigEndian.AppendUint32(bytes.Clone(body), crc32.ChecksumIEEE(body)))
		if err != nil {
			return
		}
		observe(term).view()
		term.feed(randomStream(seeded(len(body)), everything, 40))
		term.Resize(5, 9)
		observe(term).view()
	})
}

func TestExtremeSizes(t *testing.T) {
	term := New(1, 1)
	rng := seeded(1)
	for _, size := range [][2]int{{1, 1}, {maxSize, maxSize}, {1, maxSize}, {maxSize, 1}, {2, 2}} {
		term.Resize(size[0], size[1])
		term.feed("\x1b[9999;9999H日x\x1b[9999@\x1b[9999T" + randomStream(rng, everything, 500))
		checkRows(t, term)
	}
}
