package diff

import (
	"fmt"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/internal/textfmt"
	"conduit/workspace/history/revert"
	"conduit/workspace/history/snapshot"
)

// Git has a phrase for each thing that changes do to refs, stashes and HEAD.
func Git(root string, changes []snapshot.GitChange) (phrases []string) {
	for _, c := range net(changes) {
		phrase := gitPhrase(c)
		if phrase == "" {
			continue
		}
		if string(c.Repo) != root {
			phrase += " in " + Relative(root, string(c.Repo))
		}
		phrases = append(phrases, phrase)
	}
	return phrases
}

// Index says how many entries of the index some changes set, if any.
func Index(changes []snapshot.GitChange) (phrases []string) {
	entries := len(slices.DeleteFunc(slices.Clone(changes), func(c snapshot.GitChange) bool { return c.Kind != snapshot.Index }))
	if entries == 0 {
		return nil
	}
	return []string{"set " + textfmt.Count(entries, "file") + " in the index"}
}

// net makes one change of each part's, and leaves the index out.
func net(changes []snapshot.GitChange) (joined []snapshot.GitChange) {
	for _, c := range changes {
		if c.Kind == snapshot.Index {
			continue
		}
		i := slices.IndexFunc(joined, func(j snapshot.GitChange) bool { return j.Repo == c.Repo && j.Kind == c.Kind && j.Name == c.Name })
		if i < 0 {
			joined = append(joined, c)
		} else {
			joined[i].New = c.New
		}
	}
	return joined
}

func gitPhrase(c snapshot.GitChange) string {
	name := revert.Describe(c)
	branch, onBranch := strings.CutPrefix(c.New, "ref: "+git.Heads)
	switch {
	case c.Old == c.New:
		return ""
	case c.Kind == snapshot.Head && onBranch:
		return "checked out " + branch
	case c.Kind == snapshot.Head:
		return fmt.Sprintf("checked out %.7s", c.New)
	case c.Kind == snapshot.Operation && c.New == "":
		return "ended " + name
	case c.Kind == snapshot.Operation:
		return "left a " + c.New + " unfinished"
	case c.New == "":
		return "deleted " + name
	case c.Old == "":
		return "made " + name
	}
	return fmt.Sprintf("moved %s from %.7s to %.7s", name, c.Old, c.New)
}
