package rules

import (
	"path"
	"slices"
	"strings"
)

// NamedFile is a path that a command names as one to write or remove.
type NamedFile struct {
	Word
	// Dir and DirIfCdFails are as in a Call.
	Dir, DirIfCdFails string
	// Tree means that it may be a folder, with all that is in it.
	Tree bool
	// Appends means that nothing in it is lost.
	Appends bool
}

// NamedFiles returns the local files that a command names as ones to change. With only
// set, it is known to change no others.
func NamedFiles(source string, at Place) (files []NamedFile, only bool) {
	w := walk(source, at)
	mayChangeOthers := func(c *command) bool { return len(c.Args) > 0 && !c.OnlyReads() && (c.tool != "rm" || c.Open) }
	return w.named, w.err == nil && w.exceeded == nil && !slices.ContainsFunc(w.commands, mayChangeOthers)
}

func (w *walker) name(file NamedFile) {
	if !w.remote && file.Value != "" {
		file.Dir = w.dir
		file.DirIfCdFails = w.dirIfCdFails
		w.named = append(w.named, file)
	}
}

func (w *walker) nameFilesOf(c *command) {
	copies := oneOf(c.tool, "mv cp install rsync ln")
	var destination Word
	if targets := c.copyTargets(); copies && len(targets) > 0 {
		destination = targets[len(targets)-1]
	}
	for _, name := range c.changedFiles() {
		// Of a folder that is copied into, only what arrives there changes.
		tree := oneOf(c.tool, "rm trash git") || copies && (name != destination || c.tool == "rsync")
		keepsContent := oneOf(c.tool, "touch chmod chown") || c.tool == "tee" && c.has("-a", "--append")
		w.name(NamedFile{Word: name, Tree: tree, Appends: keepsContent})
	}
}

const (
	readers = ": true false exit set export cd pushd popd pwd echo printf sleep test [ which type date whoami id uname " +
		"ls stat du df file cat head tail nl wc cut tr jq diff cmp grep egrep fgrep rg basename dirname realpath readlink"
	gitReaders = "status diff log show blame grep ls-files rev-parse"
)

// OnlyReads reports whether the call is known to change no file.
func (c Call) OnlyReads() bool {
	args := Values(c.Args)
	if len(args) == 0 || len(c.Via) > 0 || path.Base(args[0]) != args[0] {
		return false
	}
	has := func(prefixes string) bool {
		return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool {
			return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	switch args[0] {
	case "git":
		return len(args) > 1 && oneOf(args[1], gitReaders) && !has("--output")
	case "find":
		return !has("-delete -exec -ok -fprint -fls")
	}
	return oneOf(args[0], readers)
}
