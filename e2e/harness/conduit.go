package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// Exec starts a shell script as a screen-guarded agent.
func (s *Sandbox) Exec(name, script string, flags ...string) {
	s.t.Helper()
	// A file keeps the script's words out of the agent's arguments.
	file := s.Root + "/" + unique("script")
	s.Write(file, script)
	s.Must(slices.Concat([]string{"new", "exec", "--name", name}, flags, []string{"--", "sh", file})...)
}

// Server is `conduit server status`.
func (s *Sandbox) Server() rpc.Welcome {
	s.t.Helper()
	return JSON[rpc.Welcome](s, "server", "status")
}

// Crash ends the server with kill -9, and waits for the holder to start the next.
func (s *Sandbox) Crash() {
	s.t.Helper()
	old := Process(s.Server().PID)
	old.Kill()
	s.Until("the server is dead", func() bool { return !old.Alive() })
	s.Until("a new server answers", func() bool { return s.Run("server", "status").Code == 0 })
}

// Agents is `conduit ls`.
func (s *Sandbox) Agents() []api.Agent {
	s.t.Helper()
	return JSON[[]api.Agent](s, "ls")
}

// Agent is the named row of `conduit ls`.
func (s *Sandbox) Agent(name string) api.Agent {
	s.t.Helper()
	agents := s.Agents()
	i := slices.IndexFunc(agents, func(a api.Agent) bool { return a.Name == name })
	if i < 0 {
		s.t.Fatalf("no agent %q in %+v", name, agents)
	}
	return agents[i]
}

// WaitState waits for an agent to be in a state.
func (s *Sandbox) WaitState(name string, state api.State) (agent api.Agent) {
	s.t.Helper()
	s.Until(fmt.Sprintf("%s is %s", name, state), func() bool {
		agent = s.Agent(name)
		return agent.State == state
	})
	return agent
}

// Gates is `conduit gates`.
func (s *Sandbox) Gates() []api.Gate {
	s.t.Helper()
	return JSON[[]api.Gate](s, "gates")
}

// WaitGates waits until exactly n gates are open.
func (s *Sandbox) WaitGates(n int) (gates []api.Gate) {
	s.t.Helper()
	s.Until(fmt.Sprintf("%d gates are open", n), func() bool {
		gates = s.Gates()
		return len(gates) == n
	})
	return gates
}

// WaitGate waits until exactly one gate is open.
func (s *Sandbox) WaitGate() api.Gate {
	s.t.Helper()
	return s.WaitGates(1)[0]
}

// Screen is `conduit capture`, less the blank rows at the bottom.
func (s *Sandbox) Screen(name string) string {
	s.t.Helper()
	return strings.TrimRight(s.Must("capture", name), "\n")
}

// WaitScreen waits for an agent's screen to show all the texts, and returns it.
func (s *Sandbox) WaitScreen(name string, texts ...string) (screen string) {
	s.t.Helper()
	s.Until(fmt.Sprintf("%s shows %q", name, texts), func() bool {
		screen = s.Screen(name)
		return ContainsAll(screen, texts...)
	})
	return screen
}

func (s *Sandbox) logAgents() {
	if s.Run("server", "status").Code != 0 {
		s.t.Log("no server is running")
		return
	}
	listing := s.Run("ls", "--json").Stdout
	var agents []api.Agent
	if err := json.Unmarshal([]byte(listing), &agents); err != nil {
		s.t.Logf("ls: %v in %s", err, listing)
	}
	for _, a := range agents {
		s.t.Logf("%+v\n%s", a, strings.TrimRight(s.Run("capture", a.ID).Stdout, "\n"))
	}
	s.t.Logf("gates: %s", s.Run("gates", "--json").Stdout)
}
