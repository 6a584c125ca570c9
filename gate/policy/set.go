package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"conduit/gate/rules"
	"conduit/internal/api"
	"conduit/internal/broadcast"
	"conduit/store"
	"conduit/workspace/project"
)

// Set is every project's policy. It is safe for concurrent use.
type Set struct {
	paths   store.Paths
	changed *broadcast.Signal

	// checked has the latest check of each project's files. Unlike mu, it never waits for the disk.
	checked sync.Map

	mu     sync.Mutex
	loaded map[string]*loaded // by project ID
}

// loaded is a cached policy, with its sources and the file metadata at the time they
// were read.
type loaded struct {
	policy  *Policy
	sources sources
	files   []fs.FileInfo
	// stable is false if the metadata cannot be relied on to show a change: a file is
	// unreadable, or was modified within one tick of the file system's clock.
	stable bool
}

type sources struct {
	config, project source
	trusted         bool
	allowed         []allowance
	allowedErr      string
}

// source is a file's text, or why it could not be read. A missing file is empty.
type source struct{ text, readErr string }

func sourceOf(text string, err error) source {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return source{readErr: err.Error()}
	}
	return source{text: text}
}

// New returns the policies under paths. It raises changed when a policy's problems change.
func New(paths store.Paths, changed *broadcast.Signal) *Set {
	return &Set{paths: paths, changed: changed, loaded: map[string]*loaded{}}
}

// For returns a project's policy as its files are now. While they say the same, it
// returns the same *Policy.
func (s *Set) For(p api.Project) *Policy {
	at := time.Now()
	policy := s.load(p)
	s.checked.Store(p.ID, check{policy, at})
	return policy
}

type check struct {
	policy *Policy
	at     time.Time
}

// ConfirmedWithin reports whether For has lately returned this policy for a project, and no other since.
func (s *Set) ConfirmedWithin(projectID string, policy *Policy, span time.Duration) bool {
	stored, _ := s.checked.Load(projectID)
	last, _ := stored.(check)
	return last.policy == policy && time.Since(last.at) <= span
}

func (s *Set) load(p api.Project) *Policy {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.statFiles(p)
	last := s.loaded[p.ID]
	if last != nil && last.stable && now.stable && slices.EqualFunc(last.files, now.files, unchanged) {
		return last.policy
	}
	now.sources = s.read(p)
	s.loaded[p.ID] = now
	if last != nil && reflect.DeepEqual(last.sources, now.sources) {
		now.policy = last.policy
		return now.policy
	}
	now.policy = s.build(p, now.sources)
	if last != nil && !slices.Equal(last.policy.problems, now.policy.problems) {
		s.changed.Raise()
	}
	return now.policy
}

// Place is where a command would run for this user, in a directory of a project.
func (s *Set) Place(p api.Project, dir string) rules.Place {
	home, _ := os.UserHomeDir() // without one, ~ is left as written
	return rules.Place{Dir: dir, Project: p.Dir, Home: home, Protected: s.paths.Protected()}
}

func (s *Set) statFiles(p api.Project) *loaded {
	const coarsestClock = 2 * time.Second
	now := &loaded{stable: true}
	for _, file := range []string{s.paths.ConfigFile(), project.FilePath(p, project.PolicyFile), s.paths.In("trust.json"), string(s.allowances(p))} {
		info, err := os.Stat(file)
		now.files = append(now.files, info)
		if !errors.Is(err, fs.ErrNotExist) && (err != nil || time.Since(info.ModTime()) < coarsestClock) {
			now.stable = false
		}
		if err != nil && store.CheckLinks(file) != nil {
			now.stable = false
		}
	}
	if p.Dir != "" && project.CheckDir(p.Dir) != nil {
		now.stable = false
	}
	return now
}

func unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

func (s *Set) read(p api.Project) (from sources) {
	config, err := store.ReadText(s.paths.ConfigFile())
	from.config = sourceOf(string(config), cmp.Or(store.CheckLinks(s.paths.ConfigFile()), err))
	if p.Dir == "" {
		return from
	}
	file, err := project.TrustIn(s.paths).Read(p, project.PolicyFile)
	if file.Hash != "" {
		err = nil // the file was read and only the trust store failed, so it counts as untrusted
	}
	if project.CheckDir(p.Dir) != nil {
		err = fmt.Errorf("the project's policy cannot be read, since %s is gone", p.Dir)
	}
	from.project = sourceOf(file.Text, err)
	from.trusted = file.Trusted
	from.allowed, err = s.loadAllowances(p)
	if err != nil {
		from.allowedErr = err.Error()
	}
	return from
}

func (s *Set) build(p api.Project, from sources) *Policy {
	policy := &Policy{root: p.Dir, allowed: from.allowed}
	if from.allowedErr != "" {
		policy.problems = append(policy.problems, from.allowedErr)
	}
	policy.settings, _ = policy.load(s.paths.ConfigFile(), from.config, parseConfig, s.lastGood("config"))
	if p.Dir == "" {
		return policy
	}
	file := project.FilePath(p, project.PolicyFile)
	own, current := policy.load(file, from.project, parseProject, s.lastGood(p.ID))
	if !from.trusted || !current {
		var dropped bool
		own, dropped = own.restrictionsOnly()
		if dropped {
			policy.problems = append(policy.problems, file+" is not trusted, so its pass rules, prompts and guidance are ignored; read it with `conduit project trust`")
		}
	}
	policy.settings = policy.join(own)
	return policy
}

// lastGood is a file's text from when it last had no error.
func (s *Set) lastGood(name string) store.Doc[string] {
	return store.Doc[string](s.paths.In("policy", name+".json"))
}

// load parses a file, or else its last good text, and notes any problem.
func (p *Policy) load(file string, from source, parse func(file, text string) (settings, error), lastGood store.Doc[string]) (s settings, current bool) {
	s, err := parse(file, from.text)
	if from.readErr != "" {
		err = errors.New(from.readErr)
	}
	if err == nil {
		if err := saveLastGood(lastGood, from.text); err != nil {
			p.problems = append(p.problems, fmt.Sprintf("no copy of %s could be kept: %v", file, err))
		}
		return s, true
	}
	inForce := "none of its rules count"
	text, _ := lastGood.Load() // without it there is nothing to go back to
	s, _ = parse(file, text)
	if text != "" {
		inForce = "its last good rules stay in force"
	}
	p.problems = append(p.problems, fmt.Sprintf("%v; until it is mended, %s", err, inForce))
	return s, false
}

func saveLastGood(lastGood store.Doc[string], text string) error {
	if text == "" {
		return lastGood.Remove()
	}
	if kept, err := lastGood.Load(); err == nil && kept == text {
		return nil
	}
	return lastGood.Save(text)
}
