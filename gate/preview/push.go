package preview

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/internal/textfmt"
)

// RemoteGap is the gap of every push.
const RemoteGap = "undo does not change a remote"

func rewritesRemote(a arguments) bool {
	return !a.has("-n --dry-run") && (a.has("-f --force --force-with-lease --mirror -d --delete --prune") ||
		slices.ContainsFunc(a.operands, func(refspec string) bool { return strings.IndexAny(refspec, "+:") == 0 }))
}

func (s *survey) push(r repo, a arguments) error {
	s.gap(RemoteGap)
	if err := s.pushRefspecs(r, a); err != nil {
		s.Unsure = true
		s.say("Unknown: %v", err)
	}
	return nil
}

func (s *survey) pushRefspecs(r repo, a arguments) error {
	if a.has("--mirror --all --branches --tags --prune") {
		return errors.New("it pushes many branches or tags at once")
	}
	branch, err := r.git.Branch(s.ctx)
	if err != nil {
		return err
	}
	setting := func(key string) string {
		value, _ := r.line("config", "--get", key) // unset is a failure
		return value
	}
	remote := cmp.Or(setting("branch."+branch+".pushRemote"), setting("remote.pushDefault"), setting("branch."+branch+".remote"), "origin")
	var refspecs []string
	if len(a.operands) > 0 {
		remote, refspecs = a.operands[0], a.operands[1:]
	}
	switch mode := setting("push.default"); {
	case setting("remote."+remote+".url") == "":
		return errors.New("it pushes to something other than a named remote") // a URL may hold a password
	case len(refspecs) > 0:
	case mode == "matching" || setting("remote."+remote+".push") != "":
		return errors.New("git's configuration chooses what is pushed")
	case mode == "upstream":
		refspecs = []string{"HEAD:" + cmp.Or(setting("branch."+branch+".merge"), branch)}
	default:
		refspecs = []string{"HEAD"}
	}
	for _, refspec := range refspecs {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if to = cmp.Or(to, from); to == "HEAD" || to == "@" {
			to = branch
		}
		if a.has("-d --delete") {
			from = ""
		}
		// A lease is renewed by a fetch, and then protects nothing.
		leased := slices.Equal(a.all("--force-with-lease"), []string{""}) && len(a.all("-f --force")) == 0 && refspec[0] != '+' &&
			from != "" && !s.ranEarlier("git fetch") && !s.ranEarlier("git pull") && !s.ranEarlier("git remote")
		if err := s.pushOne(r, pushed{source: from, remote: remote, branch: strings.TrimPrefix(to, git.Heads), leased: leased}); err != nil {
			return err
		}
	}
	if (s.ranEarlier("git checkout") || s.ranEarlier("git switch")) && !slices.ContainsFunc(refspecs, func(refspec string) bool { return !strings.Contains(refspec, "HEAD") }) {
		s.doubt("the command first changes which branch is checked out")
	}
	return nil
}

// pushed is a remote's branch that is replaced, or with no source deleted.
type pushed struct {
	source, remote, branch string
	leased                 bool
}

func (s *survey) pushOne(r repo, p pushed) (err error) {
	const caveat = "as of the last fetch"
	name := p.remote + "/" + p.branch
	_, isTag := r.git.Commit(s.ctx, "refs/tags/"+p.branch)
	ref := Ref{Kind: PushedOver, Repo: r.top, Name: name}
	ref.OnlyOwnLease = p.leased && !isTag && !strings.HasPrefix(p.branch, "refs/") && !strings.Contains(p.branch, "*") && !r.mayBeDefault(p)
	theirs, fetched := r.git.Commit(s.ctx, "refs/remotes/"+name)
	if !fetched {
		s.Refs = append(s.Refs, ref)
		s.say("Unknown: there is no branch %s, %s", clip(name), caveat)
		return nil
	}
	elsewhere := []string{"--exclude=" + name, "--exclude=*/HEAD", "--remotes"}
	what, staying := "Deletes the branch, dropping", elsewhere
	if p.source != "" {
		ours, err := r.commit(p.source)
		if err != nil {
			return err
		}
		what = "Drops"
		staying = []string{ours}
	}
	dropped, err := r.commits(append([]string{theirs, "--not"}, staying...)...)
	switch {
	case err != nil:
		return err
	case len(dropped.titles) == 0:
		s.say("%s no commits from %s, %s", what, clip(name), caveat)
	default:
		s.say("%s %s from %s, %s: %s", what, textfmt.Count(len(dropped.titles), "commit"), clip(name), caveat, examples(dropped.titles))
	}
	if len(s.rearranging) > 0 {
		s.say("Partial: counted before the rest of this command, which may change the branch")
		staying = elsewhere
	}
	atRisk, err := r.commits(append([]string{theirs, "--not"}, staying...)...)
	if len(atRisk.titles) > 0 {
		ref.Commit = theirs
		ref.Base = cmp.Or(atRisk.bases...)
		ref.Note = fmt.Sprintf("%s was at %.12s: `%s` puts it back", name, theirs, textfmt.ShellWords("git", "push", "--force-with-lease", p.remote, theirs[:12]+":"+git.Heads+p.branch))
		ref.OnlyOwnLease = ref.OnlyOwnLease && r.areAllByUser(append([]string{theirs, "--not"}, staying...))
	}
	s.Refs = append(s.Refs, ref)
	return err
}

// mayBeDefault goes by the usual names too, since a clone need not know the remote's HEAD.
func (r repo) mayBeDefault(p pushed) bool {
	head, _ := r.line("symbolic-ref", "--quiet", "refs/remotes/"+p.remote+"/HEAD")
	usual := []string{"main", "master"}
	if head == "" {
		usual = append(usual, "trunk", "develop", "default")
	}
	return head == "refs/remotes/"+p.remote+"/"+p.branch || slices.Contains(usual, p.branch)
}

func (r repo) areAllByUser(revisions []string) bool {
	user, _ := r.line("var", "GIT_AUTHOR_IDENT") // with none, no commit is theirs
	authors, err := r.fields("log", slices.Concat([]string{"-z", "--no-show-signature", "--format=<%ae>"}, revisions, []string{"--"})...)
	return err == nil && !slices.ContainsFunc(authors, func(author string) bool { return !strings.Contains(user, author) })
}
