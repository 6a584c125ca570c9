package turn

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"conduit/store"
	"conduit/workspace/history/snapshot"
)

// Folder holds one agent's turns. Its name is the agent's ID.
type Folder string

// Agent is what is kept of the agent itself.
type Agent struct {
	Name    string    `json:"name"`
	Kind    string    `json:"kind"`
	Used    Usage     `json:"used,omitzero"`
	Updated time.Time `json:"updated"`
}

// Rewind is one that has not been redone.
type Rewind struct {
	// ID is that of the operation that made it.
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Root  string    `json:"root"`
	Turns []int     `json:"turns,omitempty"`
	// SkippedFiles and SkippedGit are what another rewind of these turns is to try again.
	SkippedFiles []snapshot.Name `json:"skipped_files,omitempty"`
	SkippedGit   bool            `json:"skipped_git,omitempty"`
}

// AgentID is the agent whose folder this is.
func (f Folder) AgentID() string { return filepath.Base(string(f)) }

func (f Folder) file(name string) string { return filepath.Join(string(f), name) }

// Agent is the record of the agent.
func (f Folder) Agent() store.Doc[Agent] { return store.Doc[Agent](f.file("agent.json")) }

// Rewinds are oldest first.
func (f Folder) Rewinds() store.Doc[[]Rewind] { return store.Doc[[]Rewind](f.file("rewinds.json")) }

// Log is what was said and called in a turn.
func (f Folder) Log(number int) store.Log[Entry] {
	return store.Log[Entry](f.file(fmt.Sprint(number, ".jsonl")))
}

// Changes is what a turn changed.
func (f Folder) Changes(number int) ChangeLog { return f.changeLog(strconv.Itoa(number)) }

// RewindChanges is what a rewind changed.
func (f Folder) RewindChanges(r Rewind) ChangeLog { return f.changeLog("rewind-" + r.ID) }

const changesSuffix = ".changes.jsonl"

func (f Folder) changeLog(name string) ChangeLog { return ChangeLog(f.file(name + changesSuffix)) }

// ChangeLogs lists those of the turns and of the rewinds.
func (f Folder) ChangeLogs() (logs []ChangeLog) {
	entries, _ := os.ReadDir(string(f)) // it may have none yet
	for _, entry := range entries {
		if name, is := strings.CutSuffix(entry.Name(), changesSuffix); is {
			logs = append(logs, f.changeLog(name))
		}
	}
	return logs
}

// Numbers lists the turns that are kept, oldest first.
func (f Folder) Numbers() (numbers []int) {
	entries, _ := os.ReadDir(string(f)) // it may have none yet
	for _, entry := range entries {
		if number, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".jsonl")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// Read returns one turn.
func (f Folder) Read(number int) (Turn, error) {
	entries, err := f.Log(number).All()
	t := Turn{Number: number}
	for _, e := range entries {
		t.Apply(e)
	}
	return t, err
}

// ReadAll returns every turn, oldest first.
func (f Folder) ReadAll() (turns []Turn, err error) {
	for _, number := range f.Numbers() {
		t, err := f.Read(number)
		if err != nil {
			return nil, err
		}
		turns = append(turns, t)
	}
	return turns, nil
}

// LastRewindOf returns the latest of the rewinds that has taken a turn back.
func LastRewindOf(rewinds []Rewind, number int) (Rewind, bool) {
	for _, r := range slices.Backward(rewinds) {
		if slices.Contains(r.Turns, number) {
			return r, true
		}
	}
	return Rewind{}, false
}

// ChangeLog is the path of a log of changes, with a line for each scan that found some.
type ChangeLog string

// Append adds what a scan has found.
func (l ChangeLog) Append(changes snapshot.Changes) error {
	return store.Log[snapshot.Changes](l).AppendUnsynced(changes)
}

// AppendSynced is Append for changes that are to survive a loss of power.
func (l ChangeLog) AppendSynced(changes snapshot.Changes) error {
	return store.Log[snapshot.Changes](l).Append(changes)
}

// Steps returns each scan's changes, oldest first.
func (l ChangeLog) Steps() ([]snapshot.Changes, error) { return store.Log[snapshot.Changes](l).All() }

// Read returns all the changes, oldest first.
func (l ChangeLog) Read() (all snapshot.Changes, err error) {
	steps, err := l.Steps()
	for _, step := range steps {
		all.Append(step)
	}
	return all, err
}
