package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/store/config"
)

// statusTimeout is how long a listing waits for a host.
const statusTimeout = 8 * time.Second

// Status is what runs and waits on a host. Names and IDs carry the host's, as in box:bob.
type Status struct {
	Name string
	// Server is zero if none runs.
	Server rpc.Welcome
	Agents []api.Agent
	Gates  []api.Gate
	// Err says why the host could not be asked, and names it.
	Err error
}

// AskAll asks every host at once. It starts no server, and asks for no password.
func AskAll(ctx context.Context, hosts []config.Host, version string, under rpc.CallerScope) []Status {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	statuses := make([]Status, len(hosts))
	var all sync.WaitGroup
	for i, host := range hosts {
		all.Go(func() {
			m := &Machine{Host: host, Version: version, Under: under}
			defer m.Close()
			status, err := m.status(ctx)
			status.Name = host.Name
			status.Err = err
			statuses[i] = status
		})
	}
	all.Wait()
	return statuses
}

func (m *Machine) status(ctx context.Context) (Status, error) {
	client, err := m.Dial(ctx, rpc.Hello{ReadOnly: true}, false)
	if errors.Is(err, fs.ErrNotExist) {
		return Status{}, nil
	} else if err != nil {
		return Status{}, err
	}
	defer client.Close()
	s := Status{Server: client.Server}
	s.Agents, err = api.ListAgents.Call(ctx, client, rpc.None{})
	if err == nil {
		s.Gates, err = api.ListGates.Call(ctx, client, rpc.None{})
	}
	if err != nil {
		return Status{}, fmt.Errorf("%s: %w", m.Host.Name, err)
	}
	for i := range s.Agents {
		a := &s.Agents[i]
		m.qualify(&a.ID, &a.Name, &a.Project, &a.ProjectID)
		for j := range a.Conflicts {
			m.qualify(&a.Conflicts[j])
		}
	}
	for i := range s.Gates {
		g := &s.Gates[i]
		m.qualify(&g.ID, &g.Agent, &g.AgentID, &g.Project)
	}
	return s, nil
}

// qualify puts the host's name before each of the names that is set.
func (m *Machine) qualify(names ...*string) {
	for _, name := range names {
		if *name != "" {
			*name = m.Host.Name + ":" + *name
		}
	}
}
