package console

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/charmbracelet/colorprofile"

	"conduit/internal/scroll"
	"conduit/tui/grid"
	"conduit/vterm"
)

const noWrap = "\x1b[?7l"

// scene is two boxes side by side under a title, whose rows change and scroll at random.
type scene struct {
	*grid.Grid
	random *rand.Rand
	words  []string
	boxes  []image.Rectangle
	rows   [2][]string
}

func newScene(seed uint64, words ...string) *scene {
	return &scene{
		Grid: grid.New(image.Pt(60, 14)), random: rand.New(rand.NewPCG(seed, 0)), words: words,
		boxes: []image.Rectangle{image.Rect(1, 1, 45, 13), image.Rect(46, 1, 60, 13)},
		rows:  [2][]string{make([]string, 12), make([]string, 12)},
	}
}

func (s *scene) step() {
	which := s.random.IntN(2)
	box, rows := s.boxes[which], s.rows[which]
	scroll.Apply(scroll.Shift{Top: s.random.IntN(3), Bottom: 12 - s.random.IntN(3), By: s.random.IntN(5) - 2}, rows)
	changed := s.random.IntN(len(rows))
	for y := range rows {
		if rows[y] == "" || y == changed {
			rows[y] = ""
			for range s.random.IntN(14) {
				rows[y] += s.words[s.random.IntN(len(s.words))]
			}
		}
		s.Write(image.Rect(box.Min.X-1, 1+y, box.Max.X, 2+y), "│"+rows[y])
	}
}

func TestRenderLeavesEveryCellAsDrawn(t *testing.T) {
	for seed := range uint64(10) {
		s := newScene(seed, "one", "two ", " ", strings.Repeat(" ", 12), "漢字", "é", "⚠️", "परीक्षण", "\x1b[m", "\x1b[1;31m", "\x1b[7m",
			"\x1b[4:3m", "\x1b[4m", "\x1b[39m", "\x1b[48;2;1;2;3m", "\x1b]8;;http://a\x1b\\", "\x1b]8;;\x1b\\")
		r := renderer{palette: palette{profile: colorprofile.TrueColor}, out: []byte(noWrap)}
		terminal, got := vterm.New(60, 14), grid.New(image.Pt(60, 14))
		for step := range 150 {
			s.step()
			r.render(s.Grid, s.boxes)
			r.moveTo(s.random.IntN(60), s.random.IntN(14))
			_, _ = terminal.Write(r.out)
			for y := range 14 {
				got.Write(image.Rect(0, y, 60, y+1), terminal.Row(y))
				if cursor := terminal.Cursor(); !slices.Equal(got.Row(y), s.Row(y)) || image.Pt(cursor.X, cursor.Y) != r.at {
					t.Fatalf("seed %d, step %d, row %d: %q gave\n%s\nfor\n%s", seed, step, y, r.out, got, s.Grid)
				}
			}
			r.out = r.out[:0]
		}
	}
}

func TestRenderScrollsBetweenMarginsInLibvterm(t *testing.T) {
	if _, err := exec.LookPath("unterm"); err != nil && os.Getenv("CI") == "" {
		t.Skip("libvterm's unterm is not installed")
	}
	s := newScene(1, "one", "two ", " ", "three", "four", "5")
	r := renderer{margins: true, out: []byte(noWrap + "\x1b[?1049h\x1b[?69h")}
	for step := range 200 {
		s.step()
		r.render(s.Grid, s.boxes)
		if step%20 < 19 {
			continue
		}
		file := filepath.Join(t.TempDir(), "output")
		if err := os.WriteFile(file, r.out, 0o600); err != nil {
			t.Fatal(err)
		}
		shown, err := exec.Command("unterm", "-c", "60", "-l", "14", file).Output()
		// It prints the lines that have scrolled off too, and nothing for a blank that was never written.
		squeeze := strings.NewReplacer(" ", "", "\x00", "").Replace
		if err != nil || !strings.HasSuffix(squeeze(string(shown)), squeeze(s.String())+"\n") {
			t.Fatalf("step %d: %v; it shows\n%s\nfor\n%s", step, err, shown, s.Grid)
		}
	}
	if !bytes.Contains(r.out, []byte("\x1b[2;45s")) {
		t.Error("the margins were never set")
	}
}

func TestRenderSendsOneLineForAScroll(t *testing.T) {
	for _, by := range []int{1, -1} {
		picture, box := grid.New(image.Pt(80, 24)), image.Rect(1, 1, 79, 23)
		var r renderer
		for _, first := range []int{100, 100 + by} {
			r.out = nil
			for y := 1; y < 23; y++ {
				picture.Write(image.Rect(0, y, 80, y+1), fmt.Sprintf("│%-78s│", strings.Repeat(fmt.Sprint(first+y, " "), 10)))
			}
			r.render(picture, []image.Rectangle{box})
		}
		if len(r.out) > 70 {
			t.Errorf("a scroll by %d sent %q", by, r.out)
		}
	}
}

func TestRenderForAnOldTerminalIsASCII(t *testing.T) {
	picture := grid.New(image.Pt(12, 1))
	picture.Write(picture.Bounds(), "╭─ ▸ 漢 │✓")
	r := renderer{ascii: true}
	r.render(picture, nil)
	if !bytes.HasSuffix(r.out, []byte("+- > ?  |v")) {
		t.Errorf("it sent %q", r.out)
	}
	for settings, want := range map[[2]string]bool{
		{"C", "xterm"}: true, {"de_DE.ISO-8859-1", "xterm"}: true, {"en_US.UTF-8", "vt100"}: true,
		{"C.utf8", "xterm"}: false, {"", "vte-256color"}: false,
	} {
		t.Setenv("LC_ALL", "")
		t.Setenv("LC_CTYPE", "")
		t.Setenv("LANG", settings[0])
		t.Setenv("TERM", settings[1])
		if takesOnlyASCII() != want {
			t.Errorf("%v: want %v", settings, want)
		}
	}
}

func TestPacerWaitsOnlyForATerminalThatAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Console
		if c.pacer.send(maxInFlight) || c.BusyFor() > 0 {
			t.Fatal("a terminal that has never answered is asked, or busy")
		}
		c.pacer.receive()
		if !c.pacer.send(maxInFlight) || c.BusyFor() != answerTimeout {
			t.Fatal("a large picture does not make it busy")
		}
		if !c.pacer.receive() || c.BusyFor() > 0 {
			t.Fatal("the answer does not end the wait")
		}
		c.pacer.send(maxInFlight)
		c.pacer.awaitAnswers()
		c.pacer.send(probeEvery)
		if c.BusyFor() > 0 {
			t.Error("a lost answer keeps it busy")
		}
	})
}
