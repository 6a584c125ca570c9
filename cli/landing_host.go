package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/carry"
	"conduit/workspace/project"
)

// mergeFromHost merges the work of an agent on the host that far works on: here if its
// project was sent, and otherwise there.
func (a *app) mergeFromHost(ctx context.Context, far *app, m api.Merge) error {
	host := far.machine.Host.Name
	client, err := far.connect(ctx, far.hello())
	if err != nil {
		return err
	}
	defer client.Close()
	origin, err := api.FindOrigin.Call(ctx, client, m.Worktree)
	if err != nil {
		return fmt.Errorf("%s: %w", host, err)
	}
	if origin == nil {
		return far.merge(ctx, m)
	}
	home, _, err := a.projectToCarry("")
	if err != nil {
		return err
	}
	name := host + ":" + m.Worktree
	repo := git.Offline(project.MainCheckout(home.Dir), nil)
	if _, related := repo.Commit(ctx, origin.Head); !related && home.Dir != origin.Dir {
		return fmt.Errorf("%s was sent from %s; merge it there", name, origin.Dir)
	}
	work, err := api.CollectWork.Call(ctx, client, api.Collection{Merge: m, Has: carry.Has(ctx, repo, *origin)})
	if err != nil {
		return fmt.Errorf("%s: %w", host, err)
	}
	if err := fetchPack(ctx, client, repo); err != nil {
		return fmt.Errorf("the work was not fetched from %s, so nothing is merged: %w", host, err)
	}

	order := api.LandOrder{Merge: api.Merge{Worktree: name, Into: cmp.Or(m.Into, origin.Branch), NoCheck: m.NoCheck}, Work: work}
	outcome, err := call(ctx, a, api.LandWork, order)
	if err != nil {
		return err
	}
	if outcome.Conflicts != nil {
		err := sendPack(ctx, client, repo, origin.Project, outcome.Before.Commit)
		if err == nil {
			_, err = api.ReturnConflict.Call(ctx, client, api.ReturnedConflict{Worktree: m.Worktree, Against: outcome.Before, Files: outcome.Conflicts})
		}
		return fmt.Errorf("it conflicts with your files, so %s is untouched. On %s: %w", outcome.Into, host, err)
	}
	if err := a.printLanded(outcome); err != nil {
		return err
	}
	_, err = api.MarkLanded.Call(ctx, client, api.LandedWork{Worktree: m.Worktree, Tip: work.Tip, Into: outcome.Into})
	if err != nil {
		return fmt.Errorf("the work is here, but %s has not noted that; merge again to tell it: %w", host, err)
	}
	return nil
}

// fetchPack adds the connection's pack to a repository, once all of it has come. Until then
// it is in a file with no name, so a link that is cut leaves nothing behind.
func fetchPack(ctx context.Context, client *rpc.Client, repo git.Repo) error {
	pack, err := store.UnnamedFile("", "conduit-pack-")
	if err != nil {
		return err
	}
	defer pack.Close()
	for size := int64(0); ; {
		part, err := api.ReadPack.Call(ctx, client, rpc.None{})
		if err != nil {
			return err
		}
		if len(part) == 0 {
			return carry.Unpack(ctx, repo, io.NewSectionReader(pack, 0, size))
		}
		if _, err := pack.Write(part); err != nil {
			return err
		}
		size += int64(len(part))
	}
}

func (a *app) printLanded(outcome api.LandOutcome) error {
	if outcome.Already {
		return a.println(textfmt.VisibleLine("all of this work is here already, on " + outcome.Into + " or in its files"))
	}
	dirty := outcome.Before.Commit != outcome.Before.Head
	lines := []string{mergedLine(outcome.Merged)}
	if outcome.Commit == outcome.Before.Head {
		lines[0] = fmt.Sprintf("merged into the files of %s, with no commit%s", outcome.Into, checkNote(outcome.Merged))
	}
	if outcome.Checked && dirty {
		lines[0] += ", with your uncommitted work"
	}
	if len(outcome.Uncommitted) > 0 {
		lines = append(lines, "merged but not committed, as it builds on your uncommitted work: "+textfmt.Some(outcome.Uncommitted, 20))
	}
	if dirty {
		lines = append(lines, fmt.Sprintf("your uncommitted work from before is in %.10s, which no branch has", outcome.Before.Commit))
	}
	for i, line := range lines {
		lines[i] = textfmt.VisibleLine(line)
	}
	return a.println(strings.Join(lines, "\n"))
}
