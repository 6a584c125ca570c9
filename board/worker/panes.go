package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/workspace/project"
)

// Job is one worker's task.
type Job struct {
	Card int
	// Name is what to call its pane, if that name is free.
	Name    string
	Brief   string
	Receipt string
}

// Panes runs workers in the server. It is safe for concurrent use.
type Panes struct {
	Choice Choice
	Limits Limits
	// Hello has the directory and environment that workers get.
	Hello rpc.Hello
	Dial  func(context.Context, rpc.Hello) (*rpc.Client, error)
	// Scratch is a directory for briefs.
	Scratch string
	// Timed asks when each agent's turn began and ended.
	Timed bool
}

// Start opens a worker's pane, and returns the agent's ID.
func (p *Panes) Start(ctx context.Context, job Job) (id string, err error) {
	file := filepath.Join(p.Scratch, fmt.Sprintf("brief-%d.md", job.Card))
	if err := os.WriteFile(file, []byte(job.Brief), 0o600); err != nil {
		return "", err
	}
	hello := p.Hello
	hello.Env = api.Env(hello.Env).With("CONDUCTOR_HEADLESS", "1").With("CONDUIT_CARD", strconv.Itoa(job.Card)).With("CONDUIT_RECEIPT", job.Receipt)

	n := api.NewAgent{Kind: p.Choice.kind, Dir: hello.Dir, Args: p.Choice.args(job, file)}
	err = p.withClient(ctx, hello, func(c *rpc.Client) error {
		agents, err := api.ListAgents.Call(ctx, c, rpc.None{})
		if err != nil {
			return err
		}
		named := func(name string) int {
			return slices.IndexFunc(agents, func(a api.Agent) bool { return a.Name == name })
		}
		if i := named(n.Name); i >= 0 {
			id = agents[i].ID // the last server started it, and ended before it could say so
			return nil
		}
		n.Name = project.FreeName(job.Name, func(name string) bool { return named(name) >= 0 })
		started, err := api.StartAgent.Call(ctx, c, n)
		id = started.ID
		return err
	})
	return id, err
}

// Stop ends a worker's whole tree, and keeps its screen.
func (p *Panes) Stop(ctx context.Context, id string) error {
	return callIfPresent(ctx, p, id, api.StopAgent, id)
}

// Remove ends a worker's whole tree, and forgets its pane.
func (p *Panes) Remove(ctx context.Context, id string) error {
	return callIfPresent(ctx, p, id, api.RemoveAgent, api.Removal{Agent: id, Force: true})
}

// callIfPresent calls method only if an agent has exactly this ID. The ID comes from a
// file that anyone can write, so it must not be resolved as the name of one of the
// person's agents.
func callIfPresent[P, R any](ctx context.Context, p *Panes, id string, method rpc.Method[P, R], params P) error {
	return p.withClient(ctx, rpc.Hello{Dir: p.Hello.Dir}, func(c *rpc.Client) error {
		agents, err := api.ListAgents.Call(ctx, c, rpc.None{})
		if slices.ContainsFunc(agents, func(a api.Agent) bool { return a.ID == id }) {
			_, err = method.Call(ctx, c, params)
		}
		return err
	})
}

func call[P, R any](ctx context.Context, p *Panes, method rpc.Method[P, R], params P) (result R, err error) {
	err = p.withClient(ctx, rpc.Hello{Dir: p.Hello.Dir}, func(c *rpc.Client) (err error) {
		result, err = method.Call(ctx, c, params)
		return err
	})
	return result, err
}

// withClient runs use on a connection of its own, and again if the server restarts.
func (p *Panes) withClient(ctx context.Context, hello rpc.Hello, use func(*rpc.Client) error) error {
	for {
		client, err := p.Dial(ctx, hello)
		if err == nil {
			err = use(client)
			_ = client.Close()
		}
		if !errors.Is(err, rpc.ErrLost) {
			return err
		}
	}
}
