package server

import (
	"maps"
	"slices"
	"sync"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// people keeps what each person has of their own.
type people struct {
	paths   store.Paths
	backlog *store.Backlog

	mu sync.Mutex
	// byName has the unnamed owner under "".
	byName map[string]*profile
}

// profile is one person's layouts and unread marks.
type profile struct {
	arrangements *arrangements
	// looks is nil for the unnamed owner, whose marks the agents keep.
	looks *looks
}

// profile loads a person's files at first use. A damaged one has been set aside, and counts as empty.
func (p *people) profile(name string) (*profile, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byName[name] != nil {
		return p.byName[name], nil
	}
	var loaded profile
	var err error
	loaded.arrangements, err = loadArrangements(p.paths.OfPerson(name, "arrangements.json"), p.backlog)
	if err != nil && !store.IsCorrupt(err) {
		return nil, err
	}
	if name != "" {
		loaded.looks, err = loadLooks(p.paths.OfPerson(name, "looks.json"), p.backlog)
	}
	if err != nil && !store.IsCorrupt(err) {
		return nil, err
	}
	p.byName[name] = &loaded
	return &loaded, nil
}

// withOwnMarks gives the agents the unread marks of this person.
func (p *profile) withOwnMarks(agents []api.Agent) []api.Agent {
	if p.looks == nil {
		return agents
	}
	agents = slices.Clone(agents)
	for i, a := range agents {
		agents[i].Rang = !p.looks.saw(a.ID, a.RangAt)
		agents[i].Mark = ""
		if !p.looks.saw(a.ID, a.News.At) {
			agents[i].Mark = a.News.Mark
		}
	}
	return agents
}

// looks says when a named person last looked at each agent.
type looks struct {
	file    store.Doc[map[string]time.Time]
	flusher *store.Flusher

	mu   sync.Mutex
	last map[string]time.Time // by agent's ID
	// focused counts the person's terminals that have each agent in focus now.
	focused map[string]int
}

func loadLooks(path string, backlog *store.Backlog) (*looks, error) {
	l := &looks{file: store.Doc[map[string]time.Time](path), last: map[string]time.Time{}, focused: map[string]int{}}
	l.flusher = store.NewFlusher(backlog, l.save, nil)
	stored, err := l.file.Load()
	maps.Copy(l.last, stored)
	return l, err
}

func (l *looks) save() error {
	l.mu.Lock()
	last := maps.Clone(l.last)
	l.mu.Unlock()
	return l.file.Save(last)
}

// addFocus counts a terminal that has turned to an agent, or with -1 away from it. It
// forgets the agents that no longer exist, and does not wait for the disk.
func (l *looks) addFocus(agentID string, n int, exists func(agentID string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.focused[agentID] += n
	l.last[agentID] = time.Now()
	maps.DeleteFunc(l.focused, func(_ string, count int) bool { return count == 0 })
	maps.DeleteFunc(l.last, func(id string, _ time.Time) bool { return !exists(id) })
	l.flusher.Request()
}

func (l *looks) saw(agentID string, at time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.focused[agentID] > 0 || !at.After(l.last[agentID])
}
