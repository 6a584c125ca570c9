package policy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/store"
	"conduit/store/config"
	"conduit/workspace/project"
)

// wrongNames are what a project's policy file gets called by mistake.
var wrongNames = []string{"policy.toml.txt", "policy.yaml", "policy.yml", "policy.json", "policies.toml"}

// IgnoredFiles names the files that a person who works in dir would take to be part of
// the policy, but that Conduit does not read.
func (s *Set) IgnoredFiles(p api.Project, dir string) (problems []string) {
	if p.Dir == "" {
		return nil
	}
	inForce := s.For(p)
	read := project.FilePath(p, project.PolicyFile)
	report := func(file, rightPlace string) {
		problems = append(problems, fmt.Sprintf("%s is not read, so its rules are not in force; they belong in %s", file, rightPlace))
	}

	besideConfig := filepath.Join(s.paths.Config, "policy.toml")
	if besideConfig != read && inForce.lacksRulesOf(besideConfig) {
		report(besideConfig, s.paths.ConfigFile())
	}
	for _, name := range wrongNames {
		file := filepath.Join(filepath.Dir(read), name)
		if _, err := os.Stat(file); err == nil {
			report(file, read)
		}
	}
	if file := project.FilePath(p, project.SettingsFile); hasRules(file) {
		report(file, read)
	}
	for _, file := range policyFilesAbove(dir, project.MainCheckout(p.Dir)) {
		if file != read && file != besideConfig && inForce.lacksRulesOf(file) {
			report(file, read)
		}
	}
	return problems
}

// policyFilesAbove lists where a policy could be in each directory and its parents.
func policyFilesAbove(dirs ...string) (files []string) {
	for _, dir := range dirs {
		if actual, err := filepath.EvalSymlinks(dir); err == nil {
			dir = actual
		}
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			files = append(files, filepath.Join(dir, project.PolicyFile))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// lacksRulesOf reports whether a policy file is there, and is faulty or has a deny or
// hold rule that p does not.
func (p *Policy) lacksRulesOf(file string) bool {
	text, ok := readPlainFile(file)
	if !ok {
		return false
	}
	other, err := parseProject(file, string(text))
	if err != nil {
		return true
	}
	return !hasAll(p.deny, other.deny) || !hasAll(slices.Concat(p.deny, p.hold), other.hold)
}

func hasAll(set, wanted []rule) bool {
	for _, w := range wanted {
		if !slices.ContainsFunc(set, func(r rule) bool { return r.subject == w.subject }) {
			return false
		}
	}
	return true
}

func hasRules(file string) bool {
	var written config.Policy
	text, ok := readPlainFile(file)
	return ok && toml.Unmarshal(text, &written) == nil && len(written.Rules) > 0
}

// readPlainFile reads nothing that could block or go on for ever, such as a pipe.
func readPlainFile(file string) (text []byte, ok bool) {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > project.MaxFileSize {
		return nil, false
	}
	text, err = store.ReadText(file)
	return text, err == nil
}

// NotCheckedOut says so if a project's policy is committed but is not on the disk, as
// in a sparse checkout. It runs git.
func NotCheckedOut(ctx context.Context, p api.Project) (problems []string) {
	file := project.FilePath(p, project.PolicyFile)
	if _, err := os.Lstat(file); err == nil {
		return nil
	}
	repo := git.Repo{Dir: project.MainCheckout(p.Dir)}
	if repo.Do(ctx, "rev-parse", "--verify", "--quiet", "HEAD:"+project.PolicyFile) != nil {
		return nil
	}
	return []string{file + " is committed but not checked out, so its rules are not in force"}
}
