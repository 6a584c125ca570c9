package harmless

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate/rules"
	"conduit/internal/git"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// OverwriteRule is the rule of a call that destroys uncommitted work in another checkout.
const OverwriteRule = "checkout.overwrite"

// UncommittedElsewhere returns the files with uncommitted work, at or under some paths,
// that are in a checkout other than root. Kept is as in a Judge. It runs git only for such paths.
func UncommittedElsewhere(ctx context.Context, paths []string, root, home string, kept []string) (files []string) {
	scratch := scratchFinder{kept: kept}
	for _, path := range paths {
		if snapshot.Name(path).Within(root) || scratch.has(path) || isCardArtifact(path) {
			continue
		}
		top := project.Checkout(filepath.Dir(path))
		if project.GitDir(top) == "" {
			continue
		}
		args := []string{"-z", "--porcelain", "--no-renames", "--ignore-submodules=all", "--untracked-files=no"}
		if top != home { // to a repository of dotfiles, all of the home is untracked
			args = append(args, "--untracked-files=all", "--ignored")
		}
		entries, _ := git.Offline(top, nil).Fields(ctx, "status", append(args, "--", ":(literal)"+path)...) // the file is saved all the same
		for _, entry := range entries {
			files = append(files, filepath.Join(top, entry[3:]))
		}
	}
	buildOutput := snapshot.BuildFolders(ctx, files)
	return slices.DeleteFunc(files, func(file string) bool { return buildOutput[file] != "" })
}

// isCardArtifact reports whether a path is where a workflow's workers put their receipts,
// from whichever copy of the checkout they work in.
func isCardArtifact(path string) bool {
	_, inner, inBoard := strings.Cut(path, "/.conductor/")
	parts := strings.Split(inner, "/")
	return inBoard && slices.Contains(parts[:min(len(parts)-1, 2)], "artifacts")
}

// Overwrites is the match for one such file.
func Overwrites(file string) rules.Match {
	return rules.Match{Rule: OverwriteRule, Reason: "Overwrites uncommitted work in another checkout.", Call: rules.Call{Text: file}}
}

// DeletesMoved is the match of a command that deletes a file which the agent has moved out of the checkout.
func DeletesMoved(file string) rules.Match {
	return rules.Match{Rule: OverwriteRule, Reason: "Deletes work that was moved out of the checkout.", Call: rules.Call{Text: file}}
}
