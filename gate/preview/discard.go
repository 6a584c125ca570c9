package preview

import (
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/internal/textfmt"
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
	// dropsCommits is set if what is committed now is lost as well.
	dropsCommits bool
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
	dropped, err := r.commits(head, "^"+target)
	if err != nil {
		return err
	}
	err = s.discard(r, overwrite{source: target, pathspecs: wholeTree, index: true, dropsCommits: len(dropped.titles) > 0})
	if err != nil || len(dropped.titles) == 0 {
		return err
	}
	branch, err := r.git.Branch(s.ctx)
	branch = cmp.Or(branch, "HEAD")
	s.say("Drops %s from %s: %s", textfmt.Count(len(dropped.titles), "commit"), clip(branch), examples(dropped.titles))
	s.Refs = append(s.Refs, Ref{Kind: ResetBranch, Repo: r.top, Name: git.Heads + branch, Commit: head, Base: target})
	return err
}

func (s *survey) checkout(r repo, a arguments) error {
	if name := a.value("-B"); name != "" {
		return s.switchResetting(r, a, name, a.has("-f --force"))
	}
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
	return errUnknownTool // git refuses a switch that would lose changes
}

const switchForces = "-f --force --discard-changes"

func (s *survey) gitSwitch(r repo, a arguments) error {
	if name := a.value("-C --force-create"); name != "" {
		return s.switchResetting(r, a, name, len(a.all(switchForces)) > 0)
	}
	return s.forceSwitch(r, a)
}

// switchResetting takes in a switch to a branch that is made anew, whether or not it exists.
func (s *survey) switchResetting(r repo, a arguments, branch string, forced bool) error {
	start := "HEAD"
	if len(a.operands) > 0 {
		start = a.operands[0]
	}
	if err := s.resetBranch(r, branch, start); err != nil || !forced {
		return err
	}
	return s.forceSwitch(r, a)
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

// discard takes in the files whose present content git would not keep.
func (s *survey) discard(r repo, o overwrite) error {
	s.doubtAfter(changesIndex)
	if recurse, _ := r.line("config", "--type=bool", "submodule.recurse"); recurse == "true" {
		s.unknown(errSubmodules)
	}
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
		tracked, isTracked := files[name]
		file := File{Path: filepath.Join(r.top, name), Blobs: []string{becomes[name]}}
		if o.index && tracked.staged && tracked.edited {
			file.Blobs = append(file.Blobs, tracked.blob)
		}
		if err := s.findInTheWay(r, &file); err != nil {
			return err
		}
		uncommitted := tracked.edited || tracked.staged && o.index || !isTracked && file.Info != nil
		if uncommitted {
			lost = append(lost, s.short(file.Path))
		}
		if uncommitted || o.dropsCommits {
			err = cmp.Or(err, s.include(file))
		}
	}
	switch {
	case len(lost) > 0:
		s.say("Loses uncommitted changes to %s: %s", textfmt.Count(len(lost), "file"), examples(lost))
	case s.Unsure || s.Provisional:
		s.say("It would lose no uncommitted change as things are, but the command may first change that")
	default:
		s.say("No uncommitted changes are lost")
	}
	return err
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
	inSource, err := oldBlobs(diff)
	for name, blob := range inSource {
		if blob == "" && o.overlay {
			delete(becomes, name)
		} else {
			becomes[name] = blob
		}
	}
	return becomes, err
}

// findInTheWay notes what is at a path that git would write. Git deletes a folder there,
// and a file where it needs a folder.
func (s *survey) findInTheWay(r repo, file *File) error {
	path := r.top
	for name := range strings.SplitSeq(strings.TrimPrefix(file.Path, r.top+"/"), "/") {
		var info fs.FileInfo
		path, info = locate(filepath.Join(path, name))
		switch isLast := path == file.Path; {
		case info == nil:
			return nil
		case isLast && !info.IsDir():
			file.Info = info
		case isLast == info.IsDir() && file.Blobs[0] != "":
			s.deletes = true
			return s.deleteTree(path)
		}
	}
	return nil
}
