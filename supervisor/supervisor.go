// Package supervisor reads what agents do, and tells the person the little of
// it that needs them. It reads an agent's turns, or its screen if it has no hook.
//
// It has no way to write to an agent: it can note, mark, freeze and propose. What
// a model does in a reading stays within the project of the agent that is read.
// Agents never wait for it, its memory for each is fixed, and it holds no timer
// once they are idle and read. While it is off, no text leaves it.
package supervisor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/internal/evidence"
	"conduit/store"
	"conduit/store/config"
)

// Host is all that the Supervisor can see and do. Agents and projects go by ID.
type Host interface {
	Agents() []api.Agent
	Screen(agentID string) []string
	// ReadTurns returns up to count turns from the one numbered first, or with 0 the latest.
	// They are oldest first, and have nothing of an ignored file's content.
	ReadTurns(ctx context.Context, a api.Agent, first, count int) ([]evidence.Turn, error)
	// Mask takes what an agent's ignored files hold out of some lines of its screen.
	Mask(ctx context.Context, a api.Agent, lines []string) []string
	// ReadFile returns a file of an agent's checkout that is not ignored, or lists a folder.
	ReadFile(ctx context.Context, a api.Agent, path string) (string, error)
	// Audit returns the latest decisions, oldest first.
	Audit() ([]api.AuditEntry, error)
	// Guidance is what the person's policy has to say to the Supervisor.
	Guidance(projectID string) string
	// ReadWiki and ReadShared list what there is when given no name.
	ReadWiki(projectID, page string) (string, error)
	ReadShared(projectID, path string) (string, error)

	// Note puts a labelled line in chat and activity, for the person.
	Note(about api.Agent, label, text string)
	// SetNeed marks an agent as needing the person. An empty why takes the mark off.
	SetNeed(agentID, why string)
	Freeze(agentID, text, reason string)
	Propose(agentID string, p Proposal) (id string, err error)
}

// Proposal is a message for an agent, which is sent only if the person approves.
type Proposal struct {
	Message, Reasoning string
	// RewindFrom, if set, is the first of the turns that are to be taken back before that.
	RewindFrom int
}

// Deps are what a Supervisor is built from.
type Deps struct {
	Paths    store.Paths
	Settings *config.Loader
	Host     Host
	Model    Model
	// Destinations says where Model would send text. With none it is not used.
	Destinations func() []string
	// Changed is raised when an agent changes, and by the Supervisor when its Status does.
	Changed *broadcast.Signal
}

// override is the person's latest Switch. It applies until they edit the setting, whose
// value at that time is Setting.
type override struct {
	On      bool `json:"on"`
	Setting bool `json:"setting"`
}

// Supervisor watches every agent. It is safe for concurrent use.
type Supervisor struct {
	deps Deps
	file store.Doc[*override]
	wake broadcast.Signal
	// watches is copied on write, so that the output path can look one up without a lock.
	watches atomic.Pointer[map[string]*watch]

	mu         sync.Mutex
	settings   config.Supervisor
	settingsAt time.Time
	override   *override
	// readings are those under way, by agent.
	readings  map[string]context.CancelFunc
	lastError string
	backoff   time.Duration
	retryAt   time.Time
}

// New returns a Supervisor that does nothing until Run. With a *store.CorruptError
// it is usable.
func New(p Deps) (s *Supervisor, err error) {
	s = &Supervisor{
		deps: p, file: store.Doc[*override](p.Paths.In("supervisor.json")),
		settings: config.Default().Supervisor, readings: map[string]context.CancelFunc{},
	}
	s.watches.Store(&map[string]*watch{})
	s.override, err = s.file.Load()
	s.Refresh()
	return s, err
}

// Refresh reads the settings again. A broken file leaves the last good ones.
func (s *Supervisor) Refresh() {
	settings, err := s.deps.Settings.Load()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settingsAt = time.Now()
	if err != nil {
		return
	}
	if s.override != nil && s.override.Setting != settings.Supervisor.Enabled {
		if err := s.file.Remove(); err == nil {
			s.override = nil
		}
	}
	if settings.Supervisor != s.settings {
		s.settings = settings.Supervisor
		s.applySwitch()
	}
}

// Switch turns the Supervisor on or off. Off holds even if it cannot be stored.
func (s *Supervisor) Switch(on bool) error {
	s.Refresh()
	s.mu.Lock()
	defer s.mu.Unlock()
	next := &override{On: on, Setting: s.settings.Enabled}
	err := s.file.Save(next)
	if err == nil || !on {
		s.override = next
		s.applySwitch()
	}
	return err
}

func (s *Supervisor) applySwitch() {
	s.lastError = ""
	s.backoff = 0
	s.retryAt = time.Time{}
	if !s.on() {
		for _, cancel := range s.readings {
			cancel()
		}
	}
	s.deps.Changed.Raise()
}

func (s *Supervisor) on() bool {
	if s.override != nil && s.override.Setting == s.settings.Enabled {
		return s.override.On
	}
	return s.settings.Enabled
}

// Status is what clients are shown.
func (s *Supervisor) Status() api.SupervisorStatus {
	destinations := append([]string{}, s.deps.Destinations()...)
	s.mu.Lock()
	defer s.mu.Unlock()
	return api.SupervisorStatus{On: s.on(), Destinations: destinations, Error: s.lastError, RetryAt: s.retryAt}
}
