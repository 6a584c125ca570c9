package vterm

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// colouredLog returns lines of 100 columns, each in six styles.
func colouredLog(lines int) []byte {
	var b []byte
	for i := range lines {
		b = fmt.Appendf(b, "\x1b[2m12:00:%02d\x1b[m \x1b[1;3%dmINFO\x1b[m\x1b[K \x1b[38;5;%dm%-20d\x1b[m ✓ %-63.63s\r\n",
			i%60, 1+i%6, i%256, i, strings.Repeat("compiling a package ", 4))
	}
	return b
}

// BenchmarkFlood reads the lines after each write, as a server does.
func BenchmarkFlood(b *testing.B) {
	log := colouredLog(140_000)
	for _, c := range []struct{ cols, write int }{{120, 4 << 10}, {120, 1 << 20}, {60, 1 << 20}} {
		b.Run(fmt.Sprintf("cols=%d/write=%d", c.cols, c.write), func(b *testing.B) {
			term := New(c.cols, 40)
			term.SetHandler(Handler{Scrolled: func([]byte) {}})
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				for p := range slices.Chunk(log, c.write) {
					_, _ = term.Write(p)
					term.Lines()
				}
			}
		})
	}
}

// BenchmarkRedraw changes every row of the screen, then reads them all.
func BenchmarkRedraw(b *testing.B) {
	for name, erase := range map[string]string{"overwrite": "", "erase first": "\x1b[2K"} {
		b.Run(name, func(b *testing.B) {
			var frames [2][]byte
			for i := range 80 {
				frames[i%2] = fmt.Appendf(frames[i%2], "\x1b[%dH%s\x1b[38;2;9;%d;0m%s\x1b[m%s",
					1+i/2, erase, i, strings.Repeat("─", 20), strings.Repeat(fmt.Sprint(i%10), 100))
			}
			term := New(120, 40)
			b.SetBytes(int64(len(frames[0])))
			for i := 0; b.Loop(); i++ {
				_, _ = term.Write(frames[i%2])
				for y := range 40 {
					term.Row(y)
				}
			}
		})
	}
}

func BenchmarkEchoedKey(b *testing.B) {
	term := New(200, 50)
	keys := [][]byte{[]byte("x"), []byte("\b \b")}
	_, _ = term.Write(append(colouredLog(100), "$ git commit -m "...))
	for i := 0; b.Loop(); i++ {
		_, _ = term.Write(keys[i%2])
		term.Lines()
		for y := range 50 {
			term.Row(y)
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for name, output := range map[string][]byte{
		"idle":             []byte("$ "),
		"full history":     colouredLog(2 * historyLines),
		"every row edited": []byte(strings.Repeat("\r\nabc\rx", 50)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				var panes [10]*Terminal
				before := heap()
				for i := range panes {
					panes[i] = New(200, 50)
					_, _ = panes[i].Write(output)
					panes[i].Lines()
					panes[i].CompressHistory()
				}
				b.ReportMetric((heap()-before)/float64(len(panes))/1000, "kB/pane")
				runtime.KeepAlive(panes)
			}
		})
	}
}
