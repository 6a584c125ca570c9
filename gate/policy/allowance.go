package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/store"
)

// allowances are one project's. An ID is never used twice.
type allowances struct {
	LastID int         `json:"last_id"`
	List   []allowance `json:"allowances"`
}

// allowance is the stored form of an [api.Allowance].
type allowance struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	PartIn  string    `json:"part_in,omitempty"`
	Time    time.Time `json:"time"`
	By      string    `json:"by"`
	From    string    `json:"from,omitempty"`
}

func (a allowance) public() api.Allowance {
	return api.Allowance{ID: a.ID, Command: a.Command, PartIn: a.PartIn, Time: a.Time, Decider: api.Decider{By: a.By, From: a.From}}
}

func (s *Set) allowances(p api.Project) store.Doc[allowances] {
	return store.Doc[allowances](s.paths.In("allowances", p.ID+".json"))
}

// Allowances returns the commands and parts that pass in a project, oldest first.
func (s *Set) Allowances(p api.Project) ([]api.Allowance, error) {
	list, err := s.loadAllowances(p)
	return store.Convert(list, allowance.public), err
}

func (s *Set) loadAllowances(p api.Project) ([]allowance, error) {
	if _, err := os.Stat(string(s.allowances(p))); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Load would create a lock file
	}
	all, err := s.allowances(p).Load()
	return all.List, err
}

// Allow lets an exact command pass in a project from now on. It refuses one that
// would be stopped even so, when run in dir.
func (s *Set) Allow(p api.Project, command, dir string, by api.Decider) error {
	if strings.TrimSpace(command) == "" {
		return errors.New("only a shell command can be allowed")
	}
	return s.add(p, allowance{Command: command, By: by.By, From: by.From}, dir)
}

// AllowPart lets the part of a command that a rule holds pass from now on, in any command
// that runs it in the same folder of the project or of a worktree.
func (s *Set) AllowPart(p api.Project, command, dir string, by api.Decider) error {
	policy := s.For(p)
	v := policy.JudgeCommand(command, s.Place(p, dir))
	i := slices.IndexFunc(v.Matches, func(m rules.Match) bool { return m.Call.Part() == v.Part })
	if i < 0 {
		return errors.New("no rule holds a part of this command now")
	}
	part := v.Matches[i].Call
	place := policy.placeOfPart(part)
	if place == "" {
		return fmt.Errorf("%s cannot be allowed by itself, since it runs outside the project or depends on the rest of the command", part.Text)
	}
	return s.add(p, allowance{Command: part.Text, PartIn: place, By: by.By, From: by.From}, part.Dir)
}

func (s *Set) add(p api.Project, a allowance, dir string) error {
	trial := *s.For(p)
	trial.allowed = []allowance{a}
	if !trial.covers(dir) {
		return fmt.Errorf("this cannot be allowed in the project, since it runs outside it, in %s", dir)
	}
	if v := trial.JudgeCommand(a.Command, s.Place(p, dir)); v.Action != rules.Pass {
		return fmt.Errorf("this cannot be allowed for good, because of rule %s: %s", v.Rule, v.Reason)
	}
	return s.allowances(p).Update(func(all *allowances) error {
		if !slices.ContainsFunc(all.List, func(other allowance) bool { return other.Command == a.Command && other.PartIn == a.PartIn }) {
			all.LastID++
			a.ID = strconv.Itoa(all.LastID)
			a.Time = time.Now()
			all.List = append(all.List, a)
		}
		return nil
	})
}

// Revoke takes back the allowance with this ID.
func (s *Set) Revoke(p api.Project, id string) error {
	return s.allowances(p).Update(func(all *allowances) error {
		i := slices.IndexFunc(all.List, func(a allowance) bool { return a.ID == id })
		if i < 0 {
			return fmt.Errorf("%s has no allowance %q; `conduit policy ls` lists them", p.Name, id)
		}
		all.List = slices.Delete(all.List, i, i+1)
		return nil
	})
}
