package pane

import (
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"conduit/ptyhost"
	"conduit/vterm"
)

// rig is a program's output, as a pipe, and the journal that outlives each server.
type rig struct {
	*testing.T
	program *os.File
	process *ptyhost.Process
	lock    sync.Mutex
	heard   chan struct{}
}

func newRig(t *testing.T) *rig {
	t.Helper()
	master, program, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	journal, err := NewJournal(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { master.Close(); program.Close(); journal.Close() })
	process := &ptyhost.Process{Spec: ptyhost.Spec{Cols: 40, Rows: 5}, Master: master, Journal: journal}
	return &rig{T: t, program: program, process: process, heard: make(chan struct{}, 100)}
}

func (r *rig) open() *Pane { return Open(r.process, r.TempDir(), &r.lock) }

func (r *rig) start(p *Pane, handler vterm.Handler) {
	r.lock.Lock()
	defer r.lock.Unlock()
	p.Start(Observer{Terminal: handler, BeforeOutput: func() {}, Output: func() bool {
		r.heard <- struct{}{}
		return true
	}})
}

func (r *rig) print(text string) {
	if _, err := io.WriteString(r.program, text); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) shows(p *Pane, want string) {
	r.Helper()
	r.lock.Lock()
	defer r.lock.Unlock()
	if got := strings.TrimSpace(strings.Join(p.Terminal().Text(true), "\n")); got != want {
		r.Fatalf("the pane shows %q, want %q", got, want)
	}
}

func TestJournalSurvivesAKillAtAnyStepOfARead(t *testing.T) {
	const text = "two\r\n"
	whole := record{outputKind, []byte(text)}.appendTo(nil)
	for step, journaled := range map[string][]byte{"read": nil, "half journaled": whole[:len(whole)-2], "not swept": whole} {
		t.Run(step, func(t *testing.T) {
			r := newRig(t)
			killed := &r.open().output.journal
			killed.append(record{outputKind, []byte("one\r\n")})
			r.print(text)
			master, _ := r.process.Master.SyscallConn()
			if err := master.Control(func(fd uintptr) { _, _ = syscall.Read(int(fd), killed.readBuffer.expect(killed.end)) }); err != nil {
				t.Fatal(err)
			}
			if _, err := r.process.Journal.WriteAt(journaled, killed.end); err != nil {
				t.Fatal(err)
			}

			next := r.open()
			r.start(next, vterm.Handler{})
			if len(journaled) < len(whole) {
				<-r.heard // the gate has not seen it yet
			}
			r.shows(next, "one\ntwo")
			r.shows(r.open(), "one\ntwo")
		})
	}
}

func TestReplayShowsTheObserverWhatTheLastOneDidNotSee(t *testing.T) {
	r := newRig(t)
	killed := &r.open().output.journal
	killed.append(record{outputKind, []byte("\x1b]0;seen\a")})
	killed.append(seenRecord(false))
	killed.append(record{outputKind, []byte("\x1b]0;unseen\a")})

	var titles []string
	next := r.open()
	if next.Settled() {
		t.Error("the screen counts as settled")
	}
	r.start(next, vterm.Handler{Title: func(title string) { titles = append(titles, title) }})
	if !slices.Equal(titles, []string{"unseen"}) {
		t.Errorf("the observer saw %q", titles)
	}
	next.Settle()
	if third := r.open(); !third.Settled() || len(third.unseen[0].data) > 0 {
		t.Errorf("a third server finds settled %t, and %q unseen", third.Settled(), third.unseen)
	}
}

func TestEmulatorPanicCostsOnlyARedraw(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.DiscardHandler))
	r := newRig(t)
	p := r.open()
	r.start(p, vterm.Handler{Bell: func() { panic("in the middle of parsing") }})
	for _, output := range []string{"1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n", "\a", "after"} {
		r.print(output)
		<-r.heard
	}
	r.shows(p, "1\n2\n3\n4\n5\n6\nafter")
}

func TestPictureHidesAnUpdateWhoseStartIsSplit(t *testing.T) {
	r := newRig(t)
	p := r.open()
	r.start(p, vterm.Handler{})
	r.lock.Lock()
	defer r.lock.Unlock()
	p.observer.Output = func() bool { return true }
	p.feed([]byte("whole"))
	p.Picture()
	p.wholeTime = p.wholeTime.Add(-time.Hour)
	p.feed([]byte("\x1b[?20"))
	p.feed([]byte("26h\x1b[2J\x1b[Hhalf"))
	if screen, stale := p.Picture(); screen.Rows[0] != "whole" || !stale {
		t.Errorf("the picture has %q, and stale is %t", screen.Rows[0], stale)
	}
}

func TestReplayFromHereShowsOutputAgainUntilItIsOff(t *testing.T) {
	r := newRig(t)
	p := r.open()
	r.start(p, vterm.Handler{Bell: func() { p.ReplayFromHere(true) }})
	r.print("rm -rf data\a")
	<-r.heard
	r.lock.Lock()
	defer r.lock.Unlock()
	p.Settle()
	if unseen := string(r.open().unseen[0].data); unseen != "rm -rf data\a" {
		t.Errorf("the next server would judge %q", unseen)
	}
	p.ReplayFromHere(false)
	if unseen := r.open().unseen[0].data; len(unseen) > 0 {
		t.Errorf("the next server would still judge %q", unseen)
	}
}

func TestHistoryLimitOutlivesTheServer(t *testing.T) {
	r := newRig(t)
	r.open().SetHistoryLimit(3)
	replayed := r.open()
	if got := replayed.Terminal().HistoryLimit(); got != 3 {
		t.Errorf("after a replay the limit is %d", got)
	}
}
