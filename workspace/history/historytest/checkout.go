package historytest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/supervisor/flags"
	"conduit/workspace/history"
	"conduit/workspace/history/turn"
)

// Open returns the history that a server would find under paths.
func Open(tb testing.TB, paths store.Paths, home string) *history.History {
	tb.Helper()
	h := history.New(history.Deps{
		Paths: paths, Home: home, Changed: new(broadcast.Signal), Warn: func(err error) { tb.Log("warning:", err) },
		Running: func(string) bool { return true },
		Usage:   func(string) turn.Usage { return turn.Usage{} },
		Replied: func(history.Agent, string, string) {},
		Inspect: flags.Of, WorthReading: func(string) {}, FilesChanged: func(string) {},
	})
	tb.Cleanup(func() { h.Close(context.Background()) })
	return h
}

// Checkout is a scratch repository named shop, in a home of its own.
type Checkout struct {
	testing.TB
	Home, Dir string
	Env       []string
	Paths     store.Paths
	History   *history.History
	calls     int
}

// NewCheckout makes one with a commit, and runs a script in it.
func NewCheckout(tb testing.TB, script string) *Checkout {
	tb.Helper()
	home, err := filepath.EvalSymlinks(tb.TempDir())
	c := &Checkout{TB: tb, Home: home, Dir: home, Paths: store.Under(home + "/conduit")}
	c.Check(err)
	c.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	c.Run("git init -qb main --template= shop; cd shop; echo hi >README.md; git add .; git commit -qm Start\n" + script)
	c.Dir += "/shop"
	c.History = Open(tb, c.Paths, home)
	return c
}

// Check ends the test on an error.
func (c *Checkout) Check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// Try runs a script in the checkout as the person.
func (c *Checkout) Try(script string) (string, error) {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// Run is Try for a script that must succeed.
func (c *Checkout) Run(script string) string {
	c.Helper()
	out, err := c.Try(script)
	if err != nil {
		c.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}

// State is every file under the home but Conduit's, and the repository's refs and index.
func (c *Checkout) State() map[string]string {
	c.Helper()
	state := Snapshot(c, c.Home, false)
	for path := range state {
		if path == "conduit" || strings.HasPrefix(path, "conduit/") {
			delete(state, path)
		}
	}
	state["git"], _ = c.Try("cat .git/HEAD; git show-ref; git log -g --format=%H stash --; git -c core.fsmonitor= ls-files --stage")
	return state
}

// Restart goes on with the history that the next server would have.
func (c *Checkout) Restart() {
	c.History.Close(context.Background())
	c.History = Open(c, c.Paths, c.Home)
}

// Agent is one that works in the checkout, with its name as its ID.
func (c *Checkout) Agent(name string) history.Agent {
	return history.Agent{ID: name, Name: name, Kind: "claude", ProjectID: "shop", Dir: c.Dir}
}

// Recorder is that agent's.
func (c *Checkout) Recorder(name string) *history.Recorder { return c.History.Of(c.Agent(name)) }

// Begin announces an agent's command, and returns what reports its end.
func (c *Checkout) Begin(name, command string, scope history.Scope) (finish func()) {
	c.calls++
	id := fmt.Sprint(c.calls)
	c.Recorder(name).Called(turn.Call{Key: id, ID: id, Tool: "Bash", Shell: true, Text: command})
	c.Recorder(name).Allow(c.Context(), id, command, scope)
	return func() { c.Recorder(name).Finished(c.Context(), history.Result{ID: id}) }
}

// Call runs a command as a tool call of an agent.
func (c *Checkout) Call(name, command string) {
	c.Helper()
	defer c.Begin(name, command, history.Scope{})()
	c.Run(command)
}

// Turn has an agent run some commands in one turn.
func (c *Checkout) Turn(name string, commands ...string) {
	c.Helper()
	c.Recorder(name).Begin(history.Prompt{Text: "work"})
	for _, command := range commands {
		c.Call(name, command)
	}
	c.Recorder(name).End("done", "")
	c.History.Flush(c.Context())
}

// Rewind must not fail.
func (c *Checkout) Rewind(name string, request api.RewindRequest) api.Rewound {
	c.Helper()
	rewound, err := c.History.Rewind(c.Context(), c.Agent(name), request)
	c.Check(err)
	return rewound
}
