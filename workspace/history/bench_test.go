package history_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"conduit/workspace/history"
	"conduit/workspace/history/historytest"
)

// largeCheckout has committed files of about 2 KB, 50 to a folder. It returns their size.
func largeCheckout(b *testing.B, files int) (c *historytest.Checkout, bytes int) {
	b.Helper()
	c = historytest.NewCheckout(b, "git config gc.auto 0")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range files {
		var text strings.Builder
		for range 60 {
			fmt.Fprintf(&text, "const c%x = %d\n", random.Uint32(), random.Uint64())
		}
		bytes += text.Len()
		c.Check(os.MkdirAll(filepath.Dir(sourceFile(c.Dir, i)), 0o755))
		c.Check(os.WriteFile(sourceFile(c.Dir, i), []byte(text.String()), 0o644))
	}
	c.Run("git add .; git commit -qm Large; git gc -q")
	return c, bytes
}

func sourceFile(dir string, i int) string {
	return fmt.Sprintf("%s/src/%d/%d/%d.go", dir, i/1000, i/50, i)
}

// editTurn is a turn of three shell calls that each add a line to a file.
func editTurn(c *historytest.Checkout, agent string, number int) {
	c.Recorder(agent).Begin(history.Prompt{Text: "edit"})
	for call := range 3 {
		finish := c.Begin(agent, "./edit", history.Scope{})
		appendLine(c, sourceFile(c.Dir, (number*3+call)%5000))
		finish()
	}
	c.Recorder(agent).End("done", "")
	c.History.Flush(c.Context())
}

func appendLine(c *historytest.Checkout, path string) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	c.Check(err)
	_, err = fmt.Fprintln(file, "// edited in", c.Dir, rand.Int())
	c.Check(err)
	c.Check(file.Close())
}

// BenchmarkTurn reports the first snapshot and a turn's, beside a shadow git directory that
// takes one at the turn's start and one at its end.
func BenchmarkTurn(b *testing.B) {
	for _, files := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			c, _ := largeCheckout(b, files)
			c.Run("git init -q --bare ../shadow; git --git-dir=../shadow config gc.auto 0")
			const shadow = "export GIT_DIR=../shadow GIT_WORK_TREE=.; git add -A; git write-tree"
			timed := func(work func()) float64 {
				start := time.Now()
				work()
				return time.Since(start).Seconds() * 1000
			}
			first := timed(func() { c.Recorder("alice").AwaitSnapshot(b.Context()) })
			firstShadow := timed(func() { c.Run(shadow) })
			var turn, call, turnShadow float64
			for i := 0; b.Loop(); i++ {
				call += timed(func() { defer c.Begin("alice", "make", history.Scope{})() })
				turn += timed(func() { editTurn(c, "alice", i) })
				turnShadow += timed(func() { c.Run(shadow + "\n" + shadow) })
			}
			n := float64(b.N)
			for unit, value := range map[string]float64{
				"first-ms": first, "shadow-first-ms": firstShadow, "turn-ms": turn / n, "shadow-turn-ms": turnShadow / n, "call-ms": call / n, "ns/op": 0,
			} {
				b.ReportMetric(value, unit)
			}
		})
	}
}

// BenchmarkSize is what 100 turns, over ten worktrees, take, in checkouts of 5,000 files.
func BenchmarkSize(b *testing.B) {
	for b.Loop() {
		c, bytes := largeCheckout(b, 5000)
		for tree := range 10 {
			c.Run(fmt.Sprint("git worktree add -q ../tree", tree))
			c.Dir = fmt.Sprint(c.Home, "/tree", tree)
			for number := range 10 {
				editTurn(c, fmt.Sprint("agent", tree), number)
			}
		}
		b.ReportMetric(float64(c.History.Sizes(b.Context())[0].Bytes)/float64(bytes), "checkouts")
	}
}
