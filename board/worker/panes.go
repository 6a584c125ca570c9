package worker

import (
	"cmp"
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
	// Name is what to call its pane, if that name is free, and Task what that shows.
	Name, Task string
	Brief      string
	Receipt    string
	// Dir is where it works, if not where the dispatcher stands.
	Dir string
	// RootDir and GitDirs are what it must be able to write besides Dir: the workflow's
	// folder, and those that a commit needs.
	RootDir string
	GitDirs []string
	// Input and SkillDir are the run's, and may be empty.
	Input, SkillDir string
}

// Panes runs workers in the server. It is safe for concurrent use.
type Panes struct {
	Choice Choice
	Limits Limits
	// Hello has the directory and environment that workers get.
	Hello rpc.Hello
	Dial  func(context.Context, rpc.Hello) (*rpc.Client, error)
	// Project is the ID of the one that workers belong to, wherever they work.
	Project string
	// Scratch is a directory for briefs, and for notes of panes that no card names.
	Scratch string
}

// Start opens a worker's pane, and returns the agent's ID.
func (p *Panes) Start(ctx context.Context, job Job) (id string, err error) {
	file := filepath.Join(p.Scratch, fmt.Sprintf("brief-%d.md", job.Card))
	if err := os.WriteFile(file, []byte(job.Brief), 0o600); err != nil {
		return "", err
	}
	env := api.Env(p.Hello.Env).With("CONDUCTOR_HEADLESS", "1").With("CONDUIT_CARD", strconv.Itoa(job.Card)).With("CONDUIT_RECEIPT", job.Receipt).
		With("CONDUIT_INPUT", job.Input).With("CONDUIT_SKILL_DIR", job.SkillDir)
	return p.start(ctx, p.Choice.newAgent(job, file), job.Task, env)
}

// start adds a number to the name if that is taken.
func (p *Panes) start(ctx context.Context, n api.NewAgent, task string, env api.Env) (id string, err error) {
	hello := p.Hello
	hello.Env = env
	n.Project = p.Project
	n.Dir = cmp.Or(n.Dir, hello.Dir)
	wanted := n.Name
	n.Name = ""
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
		n.Name = project.FreeName(wanted, func(name string) bool { return named(name) >= 0 })
		started, err := api.StartAgent.Call(ctx, c, n)
		id = started.ID
		if err == nil {
			_, _ = api.SetTask.Call(ctx, c, api.Task{Agent: id, Text: task}) // or else it shows the brief
		}
		return err
	})
	return id, err
}

// Send gives an agent a message, once for each key. A shell worker takes none, and the
// error is then errors.ErrUnsupported.
func (p *Panes) Send(ctx context.Context, id, key, text string) error {
	if !p.Choice.IsAgent() {
		return errors.ErrUnsupported
	}
	_, err := call(ctx, p, api.SendMessage, api.Message{Agent: id, ID: key, Text: text})
	return err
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
