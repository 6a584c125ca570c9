package rules

import (
	"slices"
	"strings"
)

var gitRules = []Rule{{
	ID:     "git.reset-hard",
	Reason: "Discards all uncommitted changes.",
	Unless: ownEdits,
	forms:  []string{"git reset --hard", "git read-tree --reset -u"},
	Hold:   []string{"git reset --hard", "git -C ../api reset HEAD~2 --har"},
	Pass:   []string{"git reset --soft HEAD~1", "git reset HEAD a.go"},
}, {
	ID:     "git.clean",
	Reason: "Deletes untracked files, which git cannot bring back.",
	Unless: ownFiles,
	forms:  []string{"git clean -f|--force|-d|-x|-X !-n|-i|--interactive"},
	Hold:   []string{"git clean -f", "git clean -xdf"},
	Pass:   []string{"git clean -nfd", "git clean -fd --dry-run"},
}, {
	ID:     "git.checkout",
	Reason: "Overwrites uncommitted changes with a committed version.",
	Unless: ownEdits,
	forms:  []string{"git checkout !-p|--patch|--ours|--theirs", "git switch -f|--force|--discard-changes", "git checkout-index -f|--force"},
	when:   checkoutDiscards,
	Hold:   []string{"git checkout -- a", "git checkout HEAD src", "git checkout main.go", "git checkout -f main", "git switch -f main"},
	Pass:   []string{"git checkout release/1.2", "git checkout -b fix origin/main", "git checkout --theirs go.sum", "git switch -c fix"},
}, {
	ID:     "git.restore",
	Reason: "Discards uncommitted changes to these files.",
	Unless: ownEdits,
	forms: []string{
		"git restore * !-S|--staged|-p|--patch|--ours|--theirs", "git restore -W|--worktree",
		"git restore --pathspec-from-file !-S|--staged|-p|--patch|--ours|--theirs",
	},
	Hold: []string{"git restore src/", "git restore -SW .", "git restore --source=HEAD~1 a.go"},
	Pass: []string{"git restore --staged ."},
}, {
	ID:     "git.submodule-force",
	Reason: "Discards uncommitted changes in submodules.",
	forms:  []string{"git submodule update -f|--force"},
	Hold:   []string{"git submodule update --force", "git submodule update --init -f lib"},
	Pass:   []string{"git submodule update --init --recursive"},
}, {
	ID:     "git.rm-force",
	Reason: "Deletes files even if they have uncommitted changes.",
	Unless: ownFiles,
	forms:  []string{"git rm -f|--force !--cached|-n", "git submodule deinit -f|--force"},
	Hold:   []string{"git rm -rf src"},
	Pass:   []string{"git rm -r old", "git rm -rf --cached ."},
}, {
	ID:     "git.stash-drop",
	Reason: "Discards stashed work.",
	Unless: ownBranch,
	forms:  []string{"git stash drop|clear"},
	Hold:   []string{"git stash clear", "git stash drop 'stash@{1}'"},
	Pass:   []string{"git stash pop", "git stash push -m drop"},
}, {
	ID:     "git.branch-force-delete",
	Reason: "Deletes a branch even if its commits are merged nowhere.",
	Unless: ownBranch,
	forms:  []string{"git branch -D !-r|--remotes", "git branch -d|--delete -f|--force", "git update-ref -d"},
	Hold:   []string{"git branch -D spike", "git branch -df spike"},
	Pass:   []string{"git branch -d merged", "git branch -M main"},
}, {
	ID:     "git.branch-reset",
	Reason: "Points a branch at another commit, even if its own commits are merged nowhere.",
	Unless: ownCommits,
	forms:  []string{"git checkout -B", "git switch -C|--force-create", "git branch -f|--force|-M|-C !-d|-D|--delete"},
	when:   resetsBranch,
	Hold:   []string{"git checkout -B old HEAD~2", "git switch -C old main^", "git branch -f old HEAD~2"},
	Pass:   []string{"git checkout -b new main", "git branch -M main"},
}, {
	ID:     "git.worktree-force-remove",
	Reason: "Deletes a worktree along with its uncommitted changes.",
	forms:  []string{"git worktree remove -f|--force"},
	Hold:   []string{"git worktree remove --force ../spike"},
	Pass:   []string{"git worktree remove ../spike", "git worktree prune"},
}, {
	ID:     "git.push-force",
	Reason: "Overwrites history on the remote, which others may have built on.",
	Unless: ownLease,
	forms:  []string{"git push -f|--force|--force-with-lease|--mirror !-n", "git push ... +* !-n"},
	Hold:   []string{"git push -uf origin main", "git push --force-with-lease=main", "git push origin +main", "git push --mirror"},
	Pass:   []string{"git push -u origin main", "git push --force --dry-run", "git push -nf"},
}, {
	ID:     "git.push-delete",
	Reason: "Deletes a branch or tag on the remote.",
	forms:  []string{"git push -d|--delete|--prune !-n", "git push ... :* !-n|:"},
	Hold:   []string{"git push origin --delete old", "git push origin :refs/tags/v1"},
	Pass:   []string{"git push origin HEAD:main", "git fetch --prune"},
}, {
	ID:     "git.rewrite-history",
	Reason: "Rewrites the whole history of the repository.",
	forms: []string{
		"git filter-branch|filter-repo !--analyze|--version", "git-filter-repo !--analyze", "git lfs migrate import|export",
		"bfg", "java bfg*.jar|*/bfg.jar",
	},
	Hold: []string{"git filter-branch --tree-filter 'rm a' HEAD", "java -jar bfg-1.14.0.jar --delete-files id_rsa"},
	Pass: []string{"git rebase -i HEAD~3", "git commit --amend", "git filter-repo --analyze"},
}, {
	ID:     "git.purge",
	Reason: "Destroys the reflog or unreachable commits, the means of recovering lost work.",
	forms:  []string{"git reflog expire|delete|drop !-n", "git prune !-n", "git gc"},
	when: func(c *command) bool {
		return !c.contains("gc") || c.contains("--prune=now --prune=all gc.pruneExpire=now gc.reflogExpire=now gc.reflogExpire=0")
	},
	Hold: []string{"git reflog expire --expire=now --all", "git gc --aggressive --prune=now"},
	Pass: []string{"git gc", "git remote prune origin"},
}, {
	ID:     "git.other-vcs",
	Reason: "Discards uncommitted work in another version control system.",
	forms:  []string{"hg|sl purge|strip|revert !-p|--print|-n", "hg|sl update|up -C|--clean", "svn revert"},
	Hold:   []string{"hg update -C", "svn revert -R ."},
	Pass:   []string{"hg update default"},
}}

// listsFiles reports whether git prints files that may hold uncommitted work.
func (c *command) listsFiles() bool {
	onlyDeleted := c.has("-d", "--deleted") && !c.has("-c", "--cached", "-o", "--others", "-m", "--modified")
	return c.contains("ls-files") && !onlyDeleted || c.contains("diff") && c.has("--name-only")
}

// gitAlias walks what git runs for an alias that its own command line defines.
func (w *walker) gitAlias(c *command, in Word) {
	options, rest := readOptions(c.args, gitValueFlags)
	if len(rest) == 0 {
		return
	}
	var definition Word
	var globals []Word
	for _, opt := range options {
		key, value, _ := strings.Cut(opt.value.Value, "=")
		switch {
		case opt.name == "-c" && strings.EqualFold(key, "alias."+rest[0].Value):
			definition = opt.value.with(value)
		case oneOf(opt.name, gitValueFlags):
			globals = append(globals, literal(opt.name), opt.value)
		}
	}
	if definition.Value == "" {
		return
	}
	w.subshell(func() {
		w.via = append(slices.Clip(w.via), c.Args)
		if code, isShell := strings.CutPrefix(definition.Value, "!"); isShell {
			w.chdir(Word{}) // it runs at the top of the checkout
			w.script(code+quoteWords(rest[1:]), in)
		} else {
			w.script("git"+quoteWords(globals)+" "+definition.Value+quoteWords(rest[1:]), in)
		}
	})
}
