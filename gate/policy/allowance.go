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
	"conduit/store"
	"conduit/wire"
)

// allowances are one project's. An ID is never used twice.
type allowances struct {
	LastID int              `json:"last_id"`
	List   []wire.Allowance `json:"allowances"`
}

func (s *Set) allowances(p wire.Project) store.Doc[allowances] {
	return store.Doc[allowances](s.paths.In("allowances", p.ID+".json"))
}

// Allowances returns the exact commands that pass in a project, oldest first.
func (s *Set) Allowances(p wire.Project) ([]wire.Allowance, error) {
	if _, err := os.Stat(string(s.allowances(p))); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // and no lock file is left behind by only looking
	}
	all, err := s.allowances(p).Load()
	return all.List, err
}

// Allow lets an exact command pass in a project from now on. It refuses one that
// would be stopped even so, when run in dir.
func (s *Set) Allow(p wire.Project, command, dir string, by wire.Decider) error {
	if strings.TrimSpace(command) == "" {
		return errors.New("only a shell command can be allowed")
	}
	trial := *s.For(p)
	trial.allowed = []string{command}
	if !trial.covers(dir) {
		return fmt.Errorf("this cannot be allowed in the project, since it runs outside it, in %s", dir)
	}
	if v := trial.JudgeCommand(command, s.Place(p, dir)); v.Action != rules.Pass {
		return fmt.Errorf("this cannot be allowed for good, because of rule %s: %s", v.Rule, v.Reason)
	}
	return s.allowances(p).Update(func(all *allowances) error {
		if !slices.ContainsFunc(all.List, func(a wire.Allowance) bool { return a.Command == command }) {
			all.LastID++
			all.List = append(all.List, wire.Allowance{ID: strconv.Itoa(all.LastID), Command: command, Time: time.Now(), Decider: by})
		}
		return nil
	})
}

// Revoke takes back the allowance with this ID.
func (s *Set) Revoke(p wire.Project, id string) error {
	return s.allowances(p).Update(func(all *allowances) error {
		i := slices.IndexFunc(all.List, func(a wire.Allowance) bool { return a.ID == id })
		if i < 0 {
			return fmt.Errorf("%s has no allowance %q; `conduit policy ls` lists them", p.Name, id)
		}
		all.List = slices.Delete(all.List, i, i+1)
		return nil
	})
}
