package vterm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// tmux is a private server, to show the same bytes on another terminal.
type tmux struct {
	t     *testing.T
	dir   string
	shown int
}

func startTmux(t *testing.T) *tmux {
	t.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed, so there is nothing to compare with")
	}
	m := &tmux{t: t, dir: t.TempDir()}
	m.run("new-session", "-d", "cat", ";", "set", "-g", "status", "off")
	t.Cleanup(func() { m.run("kill-server") })
	return m
}

func (m *tmux) run(args ...string) string {
	m.t.Helper()
	// The socket's path is relative, since a long one does not fit in an address.
	cmd := exec.Command("tmux", append([]string{"-u", "-S", "socket", "-f", os.DevNull}, args...)...)
	cmd.Dir = m.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.dir, "SHELL=/bin/sh", "LC_ALL=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

// show returns tmux's screen after output, with SGR, and its cursor.
func (m *tmux) show(cols, rows int, output string) (screen string, x, y int) {
	m.t.Helper()
	m.shown++
	name := fmt.Sprint("s", m.shown)
	// The answer to the last query says that tmux has read all before it.
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(output+"\x1b[5n"), 0o600); err != nil {
		m.t.Fatal(err)
	}
	script := `stty raw -echo; cat ` + name + `; seen=
		until [ "${seen%0n}" != "$seen" ]; do seen=$seen$(dd bs=1 count=1 2>/dev/null); done
		tmux -S socket wait-for -S ` + name + `; exec cat`
	out := m.run("new-session", "-d", "-s", name, "-x", fmt.Sprint(cols), "-y", fmt.Sprint(rows), script,
		";", "wait-for", name, ";", "display", "-p", "-t", name, "#{cursor_x} #{cursor_y}",
		";", "capture-pane", "-p", "-e", "-t", name, ";", "kill-session", "-t", name)
	cursor, screen, _ := strings.Cut(out, "\n")
	if _, err := fmt.Sscan(cursor, &x, &y); err != nil {
		m.t.Fatalf("tmux's cursor %q: %v", cursor, err)
	}
	return strings.TrimSuffix(screen, "\n"), min(x, cols-1), y
}

// visibleCells describes each visible character and its style. tmux does not report
// all blanks, nor links in all versions.
func visibleCells(term *Terminal) (cells []string) {
	for y, r := range term.screen.rows {
		x := 0
		for c := range term.grid.pack(r).cells() {
			if string(c.text) != " " {
				cells = append(cells, fmt.Sprintf("%d,%d %s%s", x, y, c.text, c.style.AppendSGR(nil)))
			}
			x += c.width
		}
	}
	return cells
}

func (m *tmux) compare(cols, rows int, output string) {
	m.t.Helper()
	screen, x, y := m.show(cols, rows, output)
	got := run(cols, rows, output)
	what := fmt.Sprintf("after %.2000q, ", output)
	var text []string
	for row := range strings.SplitSeq(styling.ReplaceAllString(screen, ""), "\n") {
		text = append(text, strings.TrimRight(row, " "))
	}
	equal(m.t, what+"text", got.Text(false), text)
	equal(m.t, what+"styles", visibleCells(got.Terminal), visibleCells(run(cols, rows, strings.ReplaceAll(screen, "\n", "\r\n")).Terminal))
	equal(m.t, what+"cursor", [2]int{got.Cursor().X, got.Cursor().Y}, [2]int{x, y})
}

// common leaves out where tmux departs from xterm: relative moves while a wrap
// is pending, the column after IL and DL, and those two outside the region.
var common = []string{
	"\x1b[%Gword", "\ra run of text that is longer than a row", "\r\n", "\r\nline", "\r\x1b[2Ke\u0301─\t|",
	"\x1b[m", "\x1b[3%m", "\x1b[4%m", "\x1b[1;3m", "\x1b[22;7m", "\x1b[38;2;%;%;%m", "\x1b[48;5;10%m", "\x1b[4:3m",
	"\x1b[%;%H", "\r\x1b[%A", "\r\x1b[%B", "\r\x1b[%C", "\x1b[9G\x1b[%D", "\x1b[%G\n", "\x1b[%G\x1bM",
	"\x1b[%G\x1b[K", "\x1b[%G\x1b[1K", "\x1b[2K", "\x1b[%G\x1b[J", "\x1b[%G\x1b[1J", "\x1b[%G\x1b[%X",
	"\x1b[%G\x1b[%@", "\x1b[%G\x1b[%P", "\x1b[r\x1b[%H\x1b[%L", "\x1b[r\x1b[%H\x1b[%M", "\x1b[%S", "\x1b[%T",
	"\x1b[2;6r", "\x1b[1;5r", "\x1b[r", "\r\x1b7\x1b[%;%Hx\x1b8", "\rx\x1b[%b", "\r\x1b[4hin\x1b[4l",
	"\x1b[?6h\x1b[%;%Ho\x1b[?6l", "\r\x1b[?1049halt\x1b[?1049l",
}

func TestRandomStreamsLookAsInTmux(t *testing.T) {
	m := startTmux(t)
	for seed := range *seeds / 3 { // fewer, since each starts processes
		m.compare(24, 8, randomStream(seeded(seed), common, 80))
	}
}
