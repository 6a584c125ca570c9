// Package team is what a project's agents and their person share: the chat, the
// wiki, the shared folder, unsent reviews and the record of activity.
//
// Nothing here crosses from one project to another. Every message between agents
// shows in chat and activity, and two that answer each other without end are paused.
// No name leads out of the wiki or the shared folder, and an overwritten page or file
// keeps all its versions. Chat and activity rotate, and so forget their oldest entries.
package team

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
)

// Roster is the agents, as a team needs them.
type Roster interface {
	// Members returns a project's agents.
	Members(projectID string) []api.Agent
	// Post queues a message behind a label, and returns its ID.
	Post(agentID string, l Letter) (messageID string, err error)
	// Waiting says what a message waits for, if it is still queued.
	Waiting(agentID, messageID string) (why string, queued bool)
	// Flag marks an agent as needing the person.
	Flag(agentID, why string)
}

// Team serves every project. It is safe for concurrent use.
type Team struct {
	paths   store.Paths
	roster  Roster
	changed *broadcast.Signal
	news    atomic.Uint64

	// recording keeps activity in the order of its times.
	recording sync.Mutex
	lastTime  time.Time
	recorded  broadcast.Signal
	// posting keeps the chat in the order of delivery, and the count of exchanges true.
	posting sync.Mutex
	writing sync.Mutex

	watching sync.Mutex
	watches  map[Checkout]*watch
}

// New returns a Team that raises changed whenever it has news.
func New(paths store.Paths, roster Roster, changed *broadcast.Signal) *Team {
	return &Team{paths: paths, roster: roster, changed: changed, watches: map[Checkout]*watch{}}
}

// News grows with each change to any chat or activity.
func (t *Team) News() uint64 { return t.news.Load() }

func (t *Team) announce() {
	t.news.Add(1)
	t.changed.Raise()
}

// state is a path among Conduit's own records of a project.
func (t *Team) state(projectID string, elem ...string) string {
	return t.paths.In("projects", projectID, filepath.Join(elem...))
}

// Author is who says or writes something.
type Author struct {
	// Name is "user", or an agent's name.
	Name string
	// AgentID is empty for the person.
	AgentID string
	// Label starts their messages in an agent's input.
	Label string
}

// agent is the name that activity is filed under.
func (a Author) agent() string {
	if a.AgentID == "" {
		return ""
	}
	return a.Name
}
