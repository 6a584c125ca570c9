package preview

import (
	"path/filepath"
	"strings"

	"conduit/internal/git"
)

// updateSubmodules takes in what a forced update discards in each submodule that is checked out.
func (s *survey) updateSubmodules(r repo, a arguments) error {
	entries, err := r.fields("ls-files", append([]string{"-z", "--stage", "--full-name", "--"}, a.operands[1:]...)...)
	if err != nil {
		return err
	}
	found := false
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // mode, commit, stage
		dir := filepath.Join(r.top, name)
		if len(fields) != 3 || fields[0] != git.Gitlink || !exists(dir+"/.git") {
			continue
		}
		found = true
		if err := s.updateSubmodule(dir, fields[1], a); err != nil {
			return err
		}
	}
	if !found {
		s.say("No submodule is checked out, so no changes are lost")
	}
	return nil
}

func (s *survey) updateSubmodule(dir, recorded string, a arguments) error {
	r, err := s.open(dir)
	if err != nil {
		return err
	}
	s.Scope.Repos = append(s.Scope.Repos, r.top)
	target, err := r.commit(recorded)
	if err != nil || a.has("--remote") {
		s.doubt("the commit that %s moves to is only known after a fetch", clip(s.short(dir)))
		target = "HEAD"
	}
	if err := s.discard(r, overwrite{source: target, pathspecs: wholeTree, index: true}); err != nil {
		return err
	}
	left, err := r.commits("HEAD", "--not", target, "--branches", "--tags", "--remotes")
	if len(left.titles) > 0 {
		s.say("Leaves commits of %s on no branch: %s", clip(s.short(dir)), examples(left.titles))
	}
	if err != nil || !a.has("--recursive") || !exists(dir+"/.gitmodules") {
		return err
	}
	a.operands = a.operands[:1]
	return s.updateSubmodules(r, a)
}
