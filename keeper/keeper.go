// Package keeper is Luna: her tools, and her one conversation.
//
// She can read state and open proposals, but cannot write to an agent. A model is called
// only by Ask, and to report an agent's reply to a message that the person approved. Clients
// poll for changes with Read, so a slow one blocks nothing. The conversation is stored, and
// bounded.
package keeper

import (
	"context"
	"strings"
	"sync"

	"conduit/gate"
	"conduit/internal/broadcast"
	"conduit/internal/llm"
	"conduit/store"
	"conduit/store/config"
)

// Model answers her questions.
type Model interface {
	Run(context.Context, llm.Request) (llm.Result, error)
	Destinations() []string
}

// Deps are the Keeper's dependencies.
type Deps struct {
	Paths    store.Paths
	Settings *config.Loader
	Live     Live
	Hosts    HostsFunc
	Propose  func(gate.Proposal) (id string, err error)
	Model    Model
	// Changed is raised when her Status changes.
	Changed *broadcast.Signal
}

// Keeper is safe for concurrent use.
type Keeper struct {
	deps    Deps
	revised broadcast.Signal
	saving  sync.Mutex

	// mu is taken under an agent's lock, so Live is never called with it held.
	mu            sync.Mutex
	name          string
	state         conversation
	revision      int64
	notifyPending bool
	// recent are agents' latest turns, kept because a message may be delivered before Settled
	// is called for it.
	recent []Turn
	// interrupt is nil unless she is in a turn.
	interrupt context.CancelCauseFunc
	// unreported names the replies that she has yet to report, as "alice, to proposal 8".
	unreported []string
	// cancelReport is nil unless she is writing a report.
	cancelReport context.CancelFunc
}

// Load restores the conversation. After a *store.CorruptError it starts afresh.
func Load(deps Deps) (*Keeper, error) {
	stored, err := deps.file().Load()
	state := stored.conversation()
	k := &Keeper{deps: deps, state: state, name: config.Default().Keeper.Name.Text}
	for i, e := range state.Entries {
		k.revision = max(k.revision, e.Revision)
		if e.Open {
			state.Entries[i].Open = false
			state.Entries[i].Error = "the server restarted; ask again"
		}
	}
	k.mu.Lock()
	revision := k.bumpRevision()
	for i := range state.Entries {
		state.Entries[i].Revision = revision
	}
	k.mu.Unlock()
	_, _ = k.readName() // on an error the default name stays, and Destination reports it
	return k, err
}

// readName takes her name from the settings.
func (k *Keeper) readName() (string, error) {
	settings, err := k.deps.Settings.Load()
	k.mu.Lock()
	defer k.mu.Unlock()
	if name := settings.Keeper.Name.Text; err == nil && name != k.name {
		k.name = name
		k.bumpRevision()
	}
	return k.name, err
}

// Destination says where a question would go, or why it would go nowhere.
func (k *Keeper) Destination() (string, error) {
	if _, err := k.readName(); err != nil {
		return "", err
	}
	places := k.deps.Model.Destinations()
	if len(places) == 0 {
		return "", llm.ErrNoProvider
	}
	return strings.Join(places, ", or failing that "), nil
}

// ToolContext returns the context for her tools. home is the ID of the person's current project.
func (k *Keeper) ToolContext(home string) ToolContext {
	name, _ := k.readName() // the tools need no settings
	return ToolContext{Live: k.deps.Live, Hosts: k.deps.Hosts, Propose: k.deps.Propose, By: gate.ByKeeper, Label: name, Home: home}
}
