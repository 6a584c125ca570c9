package supervisor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestFeedBatchHoldsOnlyNewLines(t *testing.T) {
	for name, c := range map[string]struct {
		screens []string
		want    []string
	}{
		"appended":    {[]string{"one", "one\ntwo"}, []string{"one", "two"}},
		"redrawn":     {[]string{"one\ntwo", "", "│ one │\n  two"}, []string{"one", "two"}},
		"streamed":    {[]string{"I wi", "I will te", "I will test it"}, []string{"I will test it"}},
		"counter":     {[]string{"got 10%", "got 55%", "got 100%"}, []string{"got 100%"}},
		"numbered":    {[]string{"test 1 ok", "test 1 ok\ntest 2 ok"}, []string{"test 1 ok", "test 2 ok"}},
		"braille":     {[]string{"⠋ Thinking", "⠙ Pondering", "done"}, []string{"done"}},
		"verbs":       {[]string{"✻ Musing… (3s · 40 tokens)", "• Working (9s • esc to interrupt)"}, nil},
		"ascii clock": {[]string{"| build 1s", "/ build 2.5s", `\ build 1m3s`}, []string{"| build 1s"}},
		"frames":      {[]string{"╭────╮\n│ >  │\n╰────╯"}, nil},
		"any script":  {[]string{"完了しました"}, []string{"完了しました"}},
	} {
		t.Run(name, func(t *testing.T) {
			var f feed
			for _, screen := range c.screens {
				f.update(strings.Split(screen, "\n"))
			}
			if batch, _ := f.take(); !slices.Equal(texts(batch), c.want) {
				t.Errorf("the batch is %q, want %q", texts(batch), c.want)
			}
		})
	}
}

func TestFeedIgnoresLineThatScrollsOff(t *testing.T) {
	var f feed
	f.update([]string{"one", "two"})
	f.take()
	f.scroll([]byte("one"))
	c := f.update([]string{"two", "three"})
	if batch, _ := f.take(); !slices.Equal(texts(batch), []string{"three"}) || len(c.repeats) > 0 {
		t.Errorf("the batch is %q, with repeats %v", texts(batch), c.repeats)
	}
}

func TestFeedKeepsEndOfFloodInFixedMemory(t *testing.T) {
	var f feed
	for i := range 50_000 {
		f.scroll(fmt.Appendf(nil, "line %d", i))
		if i%5000 == 4999 {
			f.update(nil)
		}
	}
	raw := cap(f.scrolled)
	seen := len(f.seen.newer) + len(f.seen.older)
	batch, dropped := f.take()
	text := strings.Join(texts(batch), "\n")
	if len(text) > maxBatch || raw > 4*maxBatch || seen > 2*maxSeen || !dropped || !strings.HasSuffix(text, "line 49998\nline 49999") {
		t.Errorf("batch %d, raw %d, seen %d, dropped %t, last %v", len(text), raw, seen, dropped, batch[len(batch)-1])
	}
}

func BenchmarkScrolled(b *testing.B) {
	var s Supervisor
	s.watches.Store(&map[string]*watch{"a": {}})
	line := []byte(strings.Repeat("compiling ", 8))
	b.ReportAllocs()
	for b.Loop() {
		s.Scrolled("a", line)
	}
}

// BenchmarkLook is the most that a flood costs between two screens.
func BenchmarkLook(b *testing.B) {
	var f feed
	for n := 0; b.Loop(); f.update(nil) {
		for len(f.scrolled) < 2*maxBatch {
			n++
			f.scroll(fmt.Appendf(nil, "compiling module %d of the shop, with every warning on", n))
		}
	}
}
