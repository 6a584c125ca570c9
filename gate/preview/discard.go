package preview

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/textfmt"
	"conduit/workspace/history"
)

// overwrite is git replacing files with another version of them.
type overwrite struct {
	// source is a commit, or "" for the index.
	source    string
	pathspecs []string
	// overlay keeps the files that source lacks.
	overlay bool
	// index is set if the index is overwritten too.
	index bool
}

var wholeTree = []string{":/"}

func (s *survey) reset(r repo, a arguments) error {
	head, err := r.commit("HEAD")
	if err != nil {
		return err
	}
	target := head
	if len(a.operands) > 0 {
		if target, err = r.commit(a.operands[0]); err != nil {
			return err
		}
	}
	if err := s.discard(r, overwrite{source: target, pathspecs: wholeTree, index: true}); err != nil {
		return err
	}
	dropped, err := r.commits(head, "^"+target)
	if err != nil || len(dropped.titles) == 0 {
		return err
	}
	branch, err := r.git.Branch(s.ctx)
	branch = cmp.Or(branch, "HEAD")
	s.say("Drops %s from %s: %s", textfmt.Count(len(dropped.titles), "commit"), clip(branch), examples(dropped.titles))
	s.plan.History = append(s.plan.History, history.History{Kind: history.Commits, Repo: r.top, Name: branch, Hash: head, Bases: []string{target}})
	return err
}

func (s *survey) checkout(r repo, a arguments) error {
	o := overwrite{pathspecs: a.operands, overlay: !a.has("--no-overlay")}
	if len(a.operands) > 0 && a.dashes != 0 {
		source, err := r.commit(a.operands[0])
		switch {
		case err == nil:
			o.source, o.pathspecs, o.index = source, a.operands[1:], true
		case a.dashes > 0:
			return err
		case len(a.operands) == 1:
			if files, _ := r.tracked(a.operands); len(files) == 0 {
				o.pathspecs = nil // a branch that is yet to be made from a remote's
			}
		}
	}
	switch {
	case len(o.pathspecs) > 0:
		return s.discard(r, o)
	case a.has("-f --force"):
		return s.forceSwitch(r, a)
	}
	return nil // git refuses a switch that would lose changes
}

func (s *survey) forceSwitch(r repo, a arguments) error {
	target := "HEAD"
	if len(a.operands) > 0 {
		target = a.operands[0]
	}
	if target == "-" {
		target = "@{-1}"
	}
	source, err := r.commit(target)
	if err != nil {
		return err
	}
	return s.discard(r, overwrite{source: source, pathspecs: wholeTree, index: true})
}

func (s *survey) restore(r repo, a arguments) (err error) {
	o := overwrite{source: a.value("-s --source"), pathspecs: a.operands, overlay: a.has("--overlay"), index: a.has("-S --staged")}
	if o.source != "" || o.index {
		o.source, err = r.commit(cmp.Or(o.source, "HEAD"))
	}
	if err != nil || len(a.operands) == 0 {
		return err
	}
	return s.discard(r, o)
}

// discard takes in every file that would change, and names those with uncommitted work.
func (s *survey) discard(r repo, o overwrite) error {
	files, err := r.tracked(o.pathspecs)
	if err != nil {
		return err
	}
	becomes, err := r.outcome(o, files)
	if err != nil {
		return err
	}
	var lost []string
	for _, name := range slices.Sorted(maps.Keys(becomes)) {
		existed, err := s.replace(r, name, becomes[name])
		if err != nil {
			return err
		}
		file, isTracked := files[name]
		if file.edited || file.staged && o.index || !isTracked && existed {
			lost = append(lost, s.short(filepath.Join(r.top, name)))
		}
		if o.index && file.staged && file.edited {
			s.plan.History = append(s.plan.History, history.History{Kind: history.Staged, Repo: r.top, Name: name, Hash: file.blob})
		}
	}
	if len(lost) == 0 {
		s.say("No uncommitted changes are lost")
	} else {
		s.say("Loses uncommitted changes to %s: %s", textfmt.Count(len(lost), "file"), examples(lost))
	}
	return nil
}

// outcome maps each path that would change to its new blob, or to "" if it goes.
func (r repo) outcome(o overwrite, files map[string]indexed) (map[string]string, error) {
	becomes := map[string]string{}
	for name, file := range files {
		if file.edited {
			becomes[name] = file.blob
		}
	}
	if o.source == "" {
		return becomes, nil
	}
	diff, err := r.fields("diff-index", append([]string{"-z", "--cached", "--raw", "--no-renames", "--ignore-submodules=all", o.source, "--"}, o.pathspecs...)...)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(diff, 2) {
		var mode, indexMode, blob string
		if _, err := fmt.Sscanf(pair[0], ":%s %s %s", &mode, &indexMode, &blob); err != nil || len(pair) < 2 {
			return nil, fmt.Errorf("git diff-index printed %q", pair)
		}
		switch name := pair[1]; {
		case mode != "000000":
			becomes[name] = blob
		case o.overlay:
			delete(becomes, name)
		default:
			becomes[name] = ""
		}
	}
	return becomes, nil
}

// replace takes in a path that git would write or delete, and what is in its way.
func (s *survey) replace(r repo, name, blob string) (existed bool, err error) {
	if err := s.includeParents(r, name); err != nil {
		return false, err
	}
	file := history.File{Path: filepath.Join(r.top, name), Becomes: blob}
	if path, info := locate(file.Path); path == file.Path {
		file.Info = info
	}
	if file.Info != nil && file.Info.IsDir() && blob != "" {
		s.deletes = true
		if err := s.deleteTree(file.Path); err != nil {
			return false, err
		}
	}
	if file.Info != nil || blob != "" {
		_, err = s.include(file)
	}
	return file.Info != nil, err
}

// includeParents takes in the folders above a path, which git makes and removes
// as it needs, even where a file has the name.
func (s *survey) includeParents(r repo, name string) error {
	path, reachable := r.top, true
	for folder := range strings.SplitSeq(filepath.Dir(name), "/") {
		if folder == "." {
			break
		}
		path = filepath.Join(path, folder)
		file := history.File{Path: path}
		if reachable {
			file.Info, _ = os.Lstat(path)
		}
		if reachable = file.Info != nil && file.Info.IsDir(); file.Info != nil && !reachable {
			s.deletes = true
			if err := s.delete(path, file.Info); err != nil {
				return err
			}
		}
		if _, err := s.include(file); err != nil {
			return err
		}
	}
	return nil
}
