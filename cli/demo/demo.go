// Package demo shows Conduit's main job with no agent installed and no key.
//
// Its three agents are scripts, and say so. All else is real: the panes, the hook,
// the rules, the snapshots, and the commands, which run in a scratch project and nowhere else.
package demo

import (
	"context"
	"os"
	"path/filepath"

	"conduit/agent/adapter"
	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/rpc"
	"conduit/store"
)

// Caption stays on the screen throughout.
const Caption = "demo: scripted agents, real gate"

// Farewell is printed on leaving.
const Farewell = "The demo is over, and its scratch project is deleted. To start for real, run `conduit` in a repository."

// marker proves to a stand-in that it is in a scratch project.
const marker = ".conduit-demo"

var files = []struct{ path, text string }{
	{marker, ""},
	{"build/app.js", "console.log('built')\n"},
	{"build/app.css", "body { margin: 0 }\n"},
	{"build/notes-not-in-git.md", "The only copy.\n"},
	{cart, committedCart},
}

// The person has uncommitted work in cart, which the tester quietly overwrites.
const (
	cart          = "src/cart.js"
	committedCart = "export const total = (items) => items.reduce((a, b) => a + b, 0)\n"
	personsWork   = "export const coupon = (sum, off) => sum - off // yours, not committed\n"
)

// Scaffold makes the scratch project under parent, and returns its directory.
func Scaffold(ctx context.Context, parent string) (dir string, err error) {
	dir = filepath.Join(parent, "shop")
	for _, file := range files {
		if err := store.WriteFile(filepath.Join(dir, file.path), []byte(file.text)); err != nil {
			return "", err
		}
	}
	// Without git the demo still runs, and its preview says less.
	repo := git.Repo{Dir: dir, Config: []string{"user.name=Demo", "user.email=demo@example.com", "commit.gpgsign=false"}}
	if repo.Do(ctx, "init", "--initial-branch=main") == nil && repo.Do(ctx, "add", "--force", "src", "build/app.js", "build/app.css") == nil {
		_ = repo.Do(ctx, "commit", "--no-verify", "--message=Start")
	}
	return dir, store.WriteFile(filepath.Join(dir, cart), []byte(committedCart+personsWork))
}

func inScratchProject() bool {
	_, err := os.Stat(marker)
	return err == nil
}

// Start opens the three panes, on a client that stands in the scratch project.
func Start(ctx context.Context, client *rpc.Client) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, r := range roles {
		n := api.NewAgent{Kind: adapter.Scripted, Name: r.name, Prompt: r.task, Args: []string{StandInCommand, r.name}}
		if !r.hooked {
			n.Kind = adapter.Exec
			n.Args = append([]string{self}, n.Args...)
		}
		if _, err := api.StartAgent.Call(ctx, client, n); err != nil {
			return err
		}
	}
	return nil
}
