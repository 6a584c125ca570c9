package revert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"conduit/internal/git"
	"conduit/workspace/history/snapshot"
)

// repoPlanner plans the way back for one repository.
type repoPlanner struct {
	*planner
	top  string
	repo git.Repo
	// refs is the repository as it is now. If it is missing, the plan's files bring it back.
	refs    snapshot.Refs
	missing bool
	// steps lead from the present to the past, and planned are those that may be taken.
	steps, planned []snapshot.GitChange
}

func (p *planner) planGit(changes snapshot.Changes) {
	var tops []snapshot.Name
	for _, c := range changes.Git {
		if !slices.Contains(tops, c.Repo) && !p.wholeRepos[c.Repo] {
			tops = append(tops, c.Repo)
		}
	}
	for _, top := range tops {
		r := &repoPlanner{planner: p, top: string(top), repo: git.Offline(string(top), nil)}
		refs, err := snapshot.ReadRefs(p.ctx, r.top)
		r.refs = refs
		r.missing = err != nil
		r.reverse(slices.DeleteFunc(slices.Clone(changes.Git), func(c snapshot.GitChange) bool { return c.Repo != top }))
		r.planRefs()
		r.planIndex()
		for _, step := range r.planned {
			step.Existing = false
			step.Base = r.refs.Commit
			step.Since = time.Now().Unix()
			p.Changes.Git = append(p.Changes.Git, step)
		}
	}
	p.Changes.Packs = changes.Packs
}

// reverse makes one step of each part's changes, as far back as nobody came in between.
func (r *repoPlanner) reverse(changes []snapshot.GitChange) {
	type part struct {
		kind snapshot.GitKind
		name snapshot.Name
	}
	places, interrupted := map[part]int{}, map[part]bool{}
	for _, c := range slices.Backward(changes) {
		key := part{c.Kind, c.Name}
		i, seen := places[key]
		switch {
		case !seen:
			places[key] = len(r.steps)
			c.Old, c.New = c.New, c.Old
			r.steps = append(r.steps, c)
		case interrupted[key], r.steps[i].New == c.Old && r.steps[i].New != c.New:
		case r.steps[i].New == c.New:
			step := &r.steps[i]
			step.New = c.Old
			step.Base = c.Base
			step.Since = c.Since
			step.Shared = step.Shared || c.Shared
		default:
			interrupted[key] = true
			if c.Kind == snapshot.Ref {
				r.skipStep(c, "someone has built on its earlier commits, which stay")
			}
		}
	}
	slices.Reverse(r.steps)
	r.steps = slices.DeleteFunc(r.steps, func(step snapshot.GitChange) bool { return step.Old == step.New })
}

// Describe names a part of a repository for a person.
func Describe(c snapshot.GitChange) string {
	name := string(c.Name)
	switch {
	case c.Kind == snapshot.Head:
		return "HEAD"
	case c.Kind == snapshot.Operation:
		return "the unfinished " + cmp.Or(c.Old, c.New)
	case c.Kind == snapshot.Stash:
		return fmt.Sprintf("stash %q", strings.TrimSpace(cmp.Or(c.Old, c.New)))
	case c.Kind == snapshot.Index:
		return "the staged " + name
	case strings.HasPrefix(name, git.Heads):
		return "branch " + strings.TrimPrefix(name, git.Heads)
	}
	return "tag " + strings.TrimPrefix(name, "refs/tags/")
}

func (r *repoPlanner) skipStep(step snapshot.GitChange, why string) {
	r.Skipped = append(r.Skipped, Skipped{Name: Describe(step), Reason: why})
}

// planRefs takes HEAD first, since the branch that stays checked out cannot be deleted.
func (r *repoPlanner) planRefs() {
	head := r.refs.Head
	for _, kind := range []snapshot.GitKind{snapshot.Operation, snapshot.Head, snapshot.Ref, snapshot.Stash} {
		for _, step := range r.steps {
			if step.Kind != kind || !r.missing && r.refs.Value(kind, step.Name) == step.New {
				continue
			}
			restores := step.Old == "" && kind != snapshot.Operation
			switch why := r.obstacle(step, head); {
			case kind == snapshot.Operation && step.New != "": // a rebase cannot be begun again
			case r.options.Careful && !restores:
				r.advise(step)
			case why != "":
				r.skipStep(step, why)
			case kind == snapshot.Head:
				head = step.New
				r.planned = append(r.planned, step)
			default:
				r.planned = append(r.planned, step)
			}
		}
	}
}

func (r *repoPlanner) advise(step snapshot.GitChange) {
	if step.Kind == snapshot.Ref && step.New != "" && !r.repo.Contains(r.ctx, string(step.Name), step.New) {
		r.Notes = append(r.Notes, fmt.Sprintf("%s was at %.12s: `git reset %.12[2]s` on it gets its commits back", Describe(step), step.New))
	}
}

// obstacle says why a step must not be taken, if it must not. Head is what HEAD will be.
func (r *repoPlanner) obstacle(step snapshot.GitChange, head string) string {
	name := string(step.Name)
	switch {
	case r.missing:
		return ""
	case r.refs.Value(step.Kind, step.Name) != step.Old:
		return "someone has changed it since"
	case step.Old == "":
		return ""
	case step.Shared:
		return "it cannot be told who has changed it"
	case step.Kind == snapshot.Head && r.refs.Elsewhere[strings.TrimPrefix(step.New, "ref: ")], r.refs.Elsewhere[name]:
		return "another worktree has the branch checked out"
	case step.Kind != snapshot.Ref:
		return ""
	case step.New == "" && head == "ref: "+name && step.Base != "":
		return "it is checked out"
	case step.Existing:
	case r.newCommitsAreIn(step, "--remotes"):
		return "its commits are pushed"
	case r.newCommitsAreIn(step, r.stayingBranches()...):
		return "another branch has its commits"
	}
	return ""
}

// newCommitsAreIn reports whether others reach any commit that the step would drop, and
// that was made since the change began. Older ones were fetched or merged, and stay anyway.
func (r *repoPlanner) newCommitsAreIn(step snapshot.GitChange, others ...string) bool {
	dropped := []string{"--count", fmt.Sprint("--max-age=", step.Since), step.Old}
	if base := cmp.Or(step.New, step.Base); base != "" {
		dropped = append(dropped, "--ignore-missing", "^"+base)
	}
	all, _ := r.repo.Line(r.ctx, "rev-list", append(slices.Clip(dropped), "--")...)
	onlyHere, _ := r.repo.Line(r.ctx, "rev-list", slices.Concat(dropped, []string{"--not"}, others, []string{"--"})...)
	return all != onlyHere
}

// stayingBranches selects, for rev-list, the branches that no step takes back.
func (r *repoPlanner) stayingBranches() (selection []string) {
	for _, step := range r.steps {
		if branch, is := strings.CutPrefix(string(step.Name), git.Heads); is && step.Kind == snapshot.Ref && r.refs.Values[string(step.Name)] == step.Old {
			selection = append(selection, "--exclude="+branch)
		}
	}
	return append(selection, "--branches")
}

// planIndex restores each entry that nobody has staged anew, unless the commit that stays
// checked out has changed that file: the entry would then stage a reversal.
func (r *repoPlanner) planIndex() {
	steps := slices.DeleteFunc(slices.Clone(r.steps), func(step snapshot.GitChange) bool { return step.Kind != snapshot.Index || step.Shared })
	if r.options.Careful {
		r.adviseOnStaged(steps)
	}
	if len(steps) == 0 || r.options.Careful {
		return
	}
	listing, _ := snapshot.ListIndex(r.ctx, r.top)
	values, commit := snapshot.IndexValues(listing), r.commitAfterwards()
	committedSince := map[string][]string{commit: nil}
	for _, step := range steps {
		if _, asked := committedSince[step.Base]; !asked && !r.missing {
			committedSince[step.Base] = r.pathsBetween(step.Base, commit)
		}
		_, committed := slices.BinarySearch(committedSince[step.Base], string(step.Name))
		if r.missing || values[step.Name] == step.Old && !committed {
			r.planned = append(r.planned, step)
		}
	}
}

// adviseOnStaged names the staged versions that were not committed.
func (r *repoPlanner) adviseOnStaged(steps []snapshot.GitChange) {
	const maxAsked = 20
	for _, step := range steps[:min(len(steps), maxAsked)] {
		fields := strings.Fields(step.New)
		committed, _ := r.repo.Line(r.ctx, "rev-parse", "--quiet", "--verify", step.Base+":"+string(step.Name))
		if len(fields) > 1 && fields[1] != committed {
			r.Notes = append(r.Notes, fmt.Sprintf("%s was staged: `git show %.12s` prints that version", step.Name, fields[1]))
		}
	}
}

func (r *repoPlanner) pathsBetween(from, to string) (paths []string) {
	if from == "" || to == "" {
		paths, _ = r.repo.Fields(r.ctx, "ls-tree", "-z", "-r", "--name-only", from+to)
	} else {
		paths, _ = r.repo.Fields(r.ctx, "diff-tree", "-z", "-r", "--name-only", from, to)
	}
	slices.Sort(paths)
	return paths
}

// commitAfterwards is what HEAD will be at, once the planned steps are taken.
func (r *repoPlanner) commitAfterwards() string {
	valueOf := func(kind snapshot.GitKind, name snapshot.Name) string {
		if i := slices.IndexFunc(r.planned, func(step snapshot.GitChange) bool { return step.Kind == kind && step.Name == name }); i >= 0 {
			return r.planned[i].New
		}
		return r.refs.Value(kind, name)
	}
	head := valueOf(snapshot.Head, "")
	if branch, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		return valueOf(snapshot.Ref, snapshot.Name(branch))
	}
	return head
}
