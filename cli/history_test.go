package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store"
)

// historyServer answers the methods on history, and records those that would change something.
type historyServer struct {
	mu      sync.Mutex
	changes []any
}

func (s *historyServer) record(change any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes = append(s.changes, change)
}

func (s *historyServer) greet(context.Context, rpc.Hello) (*historyServer, rpc.Welcome, error) {
	return s, rpc.Welcome{}, nil
}

func (s *historyServer) recorded() []any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.changes)
}

func reply[P, R any](mux *rpc.Mux[*historyServer], method rpc.Method[P, R], answer func(*historyServer, P) R) {
	rpc.Handle(mux, method, func(s *historyServer, _ context.Context, params P) (R, error) { return answer(s, params), nil })
}

func historyRoutes() *rpc.Mux[*historyServer] {
	mux := rpc.NewMux[*historyServer]()
	now := time.Now()
	reply(mux, api.ListTurns, func(*historyServer, string) []api.Turn {
		return []api.Turn{
			{Number: 1, Prompt: "add\x1b[2J a cart", Reply: "Done.", Ended: &now},
			{Number: 2, Prompt: "fix it", Files: []api.TurnFile{{Path: "cart.go", Added: 3}}, Ended: &now},
			{Number: 3, Rewound: true, Ended: &now},
		}
	})
	reply(mux, api.Rewind, func(s *historyServer, r api.RewindRequest) api.Rewound {
		if !r.DryRun {
			s.record(r)
		}
		rewound := api.Rewound{Agent: r.Agent, Turns: []int{2}, DryRun: r.DryRun, Redo: r.Redo}
		if r.Turn == 1 {
			rewound.Skipped = []api.Skipped{{Name: "a.go", Reason: "edited since"}}
		}
		return rewound
	})
	restored := api.Restored{From: api.Saved{ID: "7", Agent: "alice", Command: "rm -r data"}}
	restored.Changes = []api.RevertedFile{{Path: "data/db", Action: api.Restore}}
	reply(mux, api.PreviewUndo, func(*historyServer, string) api.Restored { return restored })
	reply(mux, api.Undo, func(s *historyServer, id string) api.Restored {
		s.record("undo " + id)
		return restored
	})
	sizes := []api.HistorySize{{Project: "shop", Turns: 3, Bytes: 10}}
	reply(mux, api.ReadHistorySize, func(*historyServer, rpc.None) []api.HistorySize { return sizes })
	reply(mux, api.ClearHistory, func(s *historyServer, _ rpc.None) []api.HistorySize {
		s.record("clear")
		return sizes
	})
	reply(mux, api.ReadTurnDiff, func(*historyServer, api.TurnRef) api.Diff {
		return api.Diff{Files: []api.FileDiff{{Path: "cart.go", Change: api.FileAdded, Note: "binary"}}}
	})
	reply(mux, api.SearchTurns, func(_ *historyServer, text string) []api.TurnMatch {
		return []api.TurnMatch{{Agent: "bob", Removed: true, Text: text}}
	})
	reply(mux, api.ListUsage, func(*historyServer, rpc.None) []api.AgentUsage {
		return []api.AgentUsage{{Agent: "bob", Removed: true}}
	})
	reply(mux, api.ListChat, func(*historyServer, api.ChatQuery) []api.ChatMessage {
		return []api.ChatMessage{{From: "alice", To: "user", Label: "reply", Text: "Done.\nAll pass."}}
	})
	return mux
}

// serveHistory listens where the commands look for the server.
func serveHistory(t *testing.T) *historyServer {
	t.Helper()
	t.Setenv("CONDUIT_HOME", t.TempDir())
	paths, err := store.Locate()
	if err != nil {
		t.Fatal(err)
	}
	if err := paths.Create(); err != nil {
		t.Fatal(err)
	}
	listener, err := rpc.Listen(paths.Socket())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s := &historyServer{}
	mux := historyRoutes()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _ = mux.Serve(t.Context(), rpc.NewConn(conn), s.greet) }()
		}
	}()
	return s
}

// runTyping runs a command line on a terminal where an answer is typed, or for "" on no
// terminal. It returns standard error followed by standard output, and the exit status.
func runTyping(t *testing.T, line, answer string) (output string, status int) {
	t.Helper()
	stderr, err := os.Create(t.TempDir() + "/stderr")
	if err != nil {
		t.Fatal(err)
	}
	defer stderr.Close()
	stdin := stderr
	if answer != "" {
		keyboard, tty, err := pty.Open()
		if err != nil {
			t.Fatal(err)
		}
		defer keyboard.Close()
		defer tty.Close()
		if _, err := io.WriteString(keyboard, answer+"\n"); err != nil {
			t.Fatal(err)
		}
		stdin = tty
	}
	defer func(in, errOut *os.File) { os.Stdin, os.Stderr = in, errOut }(os.Stdin, os.Stderr)
	os.Stdin, os.Stderr = stdin, stderr

	var out bytes.Buffer
	a := &app{out: &out, args: strings.Fields(line)}
	root := a.root()
	root.SetArgs(a.args)
	root.SetOut(&out)
	if a.completing() {
		a.addCompletions(root)
	}
	if err := root.ExecuteContext(t.Context()); err != nil {
		status = 1
		if _, usage := errors.AsType[usageError](err); usage || !a.parsed {
			status = 2
		}
	}
	asked, err := os.ReadFile(stderr.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(asked) + out.String(), status
}

func TestHistoryCommands(t *testing.T) {
	type rewind = api.RewindRequest
	for _, test := range []struct {
		line, answer string
		status       int
		prints       string
		change       any
	}{
		{line: "turns alice", prints: "add␛[2J a cart"},
		{line: "turns alice", prints: "↳ Done."},
		{line: "diff alice --turn 2", prints: "=== cart.go: added, binary\n"},
		{line: "search old cart", prints: "old cart"},
		{line: "usage", prints: "bob (removed)"},
		{line: "chat", prints: "  All pass.\n"},
		{line: "__complete rewind alice 2", prints: "2\tfix it\n"},
		{line: "__complete diff alice --turn 2", prints: "2\tfix it\n"},
		{line: "__complete rewind alice --file c", prints: "cart.go"},

		{line: "rewind alice --say no", prints: "conduit rewind alice --redo", change: rewind{Agent: "alice", Say: "no"}},
		{line: "rewind alice", answer: "y", prints: "Would rewind turn 2", change: rewind{Agent: "alice", Turn: 2}},
		{line: "rewind alice --file ./cart.go", answer: "y", prints: "before turn 2?", change: rewind{Agent: "alice", Turn: 2, Path: "cart.go"}},
		{line: "rewind alice --redo", answer: "y", prints: "Redid", change: rewind{Agent: "alice", Redo: true}},
		{line: "rewind alice", answer: "n", status: 1},
		{line: "rewind alice --yes --json", answer: "n", prints: `"dry_run": false`, change: rewind{Agent: "alice"}},
		{line: "rewind alice --dry-run", answer: "y", prints: "Would rewind"},
		{line: "rewind alice 1", status: 1, prints: "skipped  a.go: edited since", change: rewind{Agent: "alice", Turn: 1}},
		{line: "rewind alice 0", status: 2},
		{line: "rewind alice last", status: 2},
		{line: "rewind alice 2 --redo", status: 2},
		{line: "rewind alice --redo --file a", status: 2},
		{line: "rewind alice --file=", status: 2},
		{line: "diff alice --turn 0", status: 2},

		{line: "undo", answer: "y", prints: "Would undo 7: rm -r data", change: "undo 7"},
		{line: "undo", answer: "n", status: 1, prints: "restore  data/db"},
		{line: "undo", prints: "for alice", change: "undo "},
		{line: "undo --dry-run", prints: "Would undo 7"},
		{line: "undo --list --dry-run", status: 2},

		{line: "history", prints: "shop"},
		{line: "history clear", answer: "n", status: 1, prints: "Would delete the history of shop: 3 turns"},
		{line: "history clear", answer: "y", prints: "Deleted the history of shop", change: "clear"},
		{line: "history clear", prints: "Deleted", change: "clear"},
	} {
		t.Run(test.line+" "+test.answer, func(t *testing.T) {
			server := serveHistory(t)
			output, status := runTyping(t, test.line, test.answer)
			if status != test.status || !strings.Contains(output, test.prints) {
				t.Errorf("the status is %d and the output %q, want %d and %q", status, output, test.status, test.prints)
			}
			var want []any
			if test.change != nil {
				want = append(want, test.change)
			}
			if got := server.recorded(); !slices.Equal(got, want) {
				t.Errorf("the changes are %+v, want %+v", got, want)
			}
		})
	}
}
