// Package server joins Conduit's parts and answers clients.
//
// server.go builds the parts, events.go says who hears what, and routes.go lists the
// groups of handlers, each in a file of its own. Every route names the right that it
// needs. The server learns who is calling from the socket's peer credentials and the
// process tree, never from what the caller says. A slow client gets the latest screen and
// blocks nobody. Nothing is saved on the way out, so a server may be killed at any moment.
package server

import (
	"context"
	"crypto/rand"
	"net"

	"conduit/agent"
	"conduit/agent/launch"
	"conduit/gate"
	"conduit/gate/policy"
	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/keeper"
	"conduit/ptyhost"
	"conduit/server/decision"
	"conduit/server/message"
	"conduit/server/notify"
	"conduit/server/proposal"
	"conduit/server/toolcall"
	"conduit/store"
	"conduit/store/config"
	"conduit/supervisor"
	"conduit/workspace/history"
	"conduit/workspace/project"
	"conduit/workspace/result"
	"conduit/workspace/team"
)

// Host is the holder.
type Host interface {
	agent.Host
	// Shutdown ends every process, this one included.
	Shutdown()
}

// Deps are all that a server takes from its process.
type Deps struct {
	Paths   store.Paths
	Version string
	// Environ has the keys of the model providers.
	Environ []string
	// ListedHosts, if set, shows the Keeper the other machines.
	ListedHosts keeper.HostsFunc

	Host Host
	// HolderPID is the root of every process that counts as inside Conduit.
	HolderPID int
	// Listener accepts clients on a Unix socket.
	Listener net.Listener
	// Inherited are the panes that earlier servers started, by their agents' IDs.
	Inherited map[string]*ptyhost.Process
	// Exit ends the process, so that the holder starts the next server.
	Exit func()
}

// Server is Conduit's parts, joined.
type Server struct {
	deps Deps
	// instance tells this server from any other.
	instance string
	// changed is raised whenever the world does.
	changed *broadcast.Signal
	backlog *store.Backlog

	settings   *config.Loader
	projects   *project.List
	gates      *gate.Queue
	people     *people
	policies   *policy.Set
	models     *llm.Client
	team       *team.Team
	history    *history.History
	results    *result.Table
	follower   *result.Follower
	launcher   *launch.Launcher
	fleet      *agent.Fleet
	decisions  *decision.Service
	messages   *message.Service
	supervisor *supervisor.Supervisor
	keeper     *keeper.Keeper
	notifier   *notify.Notifier

	terminals  *terminals
	warnings   *warnings
	operations *fileOperations
}

// New loads the stored state and takes over the inherited panes. A file that is damaged
// is set aside with a warning; any other that cannot be read is an error.
func New(deps Deps) (*Server, error) {
	s := &Server{
		deps: deps, instance: rand.Text(), changed: new(broadcast.Signal), backlog: new(store.Backlog),
		settings: config.NewLoader(deps.Paths), terminals: new(terminals), operations: newFileOperations(),
	}
	s.warnings = &warnings{terminals: s.terminals}
	store.OnError(s.warnings.add)
	// Each step uses what those before it have built. No event is sent until Restore.
	for _, step := range []func() error{s.loadProjects, s.loadGates, s.loadPeople, s.loadModels, s.loadResults, s.buildFleet, s.loadSupervisor, s.loadKeeper} {
		if err := step(); err != nil && !store.IsCorrupt(err) {
			return nil, err
		}
	}
	s.notifier = notify.New(notify.Deps{
		Paths: deps.Paths, Settings: s.settings, Changed: s.changed, Focused: s.terminals.focused, Redact: s.models.Redact,
		World: func() api.World { return api.World{Agents: s.fleet.List(), Gates: s.gates.Open()} },
		Warn:  func(text string) { s.terminals.notify(api.Notice{Text: text}) },
	})
	if err := s.fleet.Restore(deps.Inherited); err != nil {
		return nil, err
	}
	s.decisions.Recover(context.Background())
	return s, nil
}

func (s *Server) loadProjects() (err error) {
	s.projects, err = project.Load(s.deps.Paths, s.changed)
	return err
}

func (s *Server) loadGates() (err error) {
	s.gates, err = gate.LoadQueue(s.deps.Paths, s.backlog, s.changed)
	return err
}

func (s *Server) loadPeople() error {
	s.people = &people{paths: s.deps.Paths, backlog: s.backlog, byName: map[string]*profile{}}
	_, err := s.people.profile("")
	return err
}

func (s *Server) loadModels() error {
	s.models = llm.New(s.settings, s.deps.Environ, s.changed)
	return s.models.Load()
}

func (s *Server) loadResults() (err error) {
	s.results, err = result.Load(s.deps.Paths, s.backlog, s.changed)
	return err
}

// buildFleet builds the agents' fleet, and the services around it.
func (s *Server) buildFleet() error {
	paths := s.deps.Paths
	s.policies = policy.New(paths, s.changed)
	s.team = team.New(paths, s.backlog, s.changed)
	s.launcher = &launch.Launcher{Paths: paths, Settings: s.settings, Briefing: s.team.Briefing, ExtraEnv: agentVariables(paths), Hints: s.hints, PortAt: s.portAt}

	s.history = history.New(s.historyDeps())

	// Agents raise gates, and decisions go back to agents, so the fleet is filled in last.
	agents := &agentsByID{launcher: s.launcher}
	s.messages = message.New(agents, s.team)
	s.decisions = decision.New(decision.Deps{
		Gates: s.gates, Projects: s.projects, History: s.history, Proposals: proposal.Runner{Agents: agents, Projects: s.projects, Rewind: s.rewindForProposal},
		Agent: agents.heldAgent, Allow: allowances{s.projects, s.policies}.allowGate,
		Changed: s.changed, Observe: s.gateChanged, Settled: s.proposalSettled,
	})
	s.fleet = agent.NewFleet(agent.Deps{
		Paths: paths, Backlog: s.backlog, Host: s.deps.Host, Launcher: s.launcher,
		Projects: s.projects, Policies: s.policies, Decisions: s.decisions, FlagOf: s.history.Flag, ResultOf: s.results.Of,
		ToolCalls: toolcall.Service{History: s.history, Decisions: s.decisions, Projects: s.projects, Notify: s.terminals.notify},
		Changed:   s.changed, Listener: s.agentEvent, Reader: supervisorReader{s}, Notify: s.terminals.notify, Warn: s.warnings.add,
	})
	agents.fleet = s.fleet
	s.follower = result.NewFollower(s.resultDeps())
	return nil
}

func (s *Server) hints(projectID string) map[string][]rules.Hint {
	found, _ := s.projects.Find(projectID) // with none, the person's own rules still count
	return s.policies.For(found).Hints()
}

// portAt lets an agent start even if the record of the worktrees cannot be read or written.
func (s *Server) portAt(dir string) api.Port {
	port, _ := s.worktreeHandlers().manager(nil).PortAt(dir) // the store has told the person
	return port
}

func (s *Server) loadSupervisor() (err error) {
	s.supervisor, err = supervisor.New(supervisor.Deps{
		Paths: s.deps.Paths, Settings: s.settings, Changed: s.changed, Model: s.models, Destinations: s.models.Destinations,
		Host: supervisorHost{history: s.history, fleet: s.fleet, projects: s.projects, policies: s.policies, gates: s.gates, decisions: s.decisions, team: s.team},
	})
	return err
}

func (s *Server) loadKeeper() (err error) {
	s.keeper, err = keeper.Load(keeper.Deps{
		Paths: s.deps.Paths, Settings: s.settings, Changed: s.changed, Model: s.models, Propose: s.decisions.Propose,
		Hosts: s.deps.ListedHosts,
		Live:  keeperView{history: s.history, fleet: s.fleet, projects: s.projects, gates: s.gates, team: s.team},
	})
	return err
}

// world is what clients show. It returns once that would survive a kill.
func (s *Server) world() api.World {
	world := api.World{
		Projects: s.projects.All(), Agents: s.fleet.List(), Gates: s.gates.Open(), TeamRevision: s.team.Revision(), HistoryRevision: s.history.Revision(),
		Models: s.models.Status(), Supervisor: s.supervisor.Status(), Keeper: s.keeper.Status(), People: s.terminals.people(),
	}
	s.backlog.Wait()
	return world
}
