package tui

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

// reviewServer is the rig's side of the diff panel.
type reviewServer struct {
	merges  []api.Merge
	pulls   []api.PullRequestOrder
	reverts []api.FileRevert
	// outcomes answers each merge.
	outcomes chan mergeOutcome
}

type mergeOutcome struct {
	merged api.Merged
	err    error
}

func reviewRoutes(mux *rpc.Mux[*rig]) {
	answer(mux, api.ListComments, func(*rig, string) []api.Comment { return nil })
	answer(mux, api.SaveComments, func(*rig, api.Review) rpc.None { return rpc.None{} })
	answer(mux, api.ReadDiff, func(_ *rig, q api.DiffQuery) api.Diff {
		lines := []string{" // Total adds up.", "-sum += item.Price", "+sum += item.Cost", "+" + hostile}
		if q.SinceComments {
			lines = []string{" // Total adds up.", " sum += item.Cost", "+" + hostile}
		}
		return api.Diff{
			Dir: "/shop", Worktree: &api.Worktree{Branch: "conduit/alice", Target: "main", Work: api.Work{Uncommitted: 2}},
			CommentsSent: time.Now(), SinceComments: q.SinceComments,
			Files: []api.FileDiff{
				{Path: "cart.go", Added: 6, Hunks: []api.Hunk{{Old: 1, New: 1, Lines: lines}}},
				{Path: "item.go", Added: 1, Hunks: []api.Hunk{{New: 1, Lines: []string{"+type Item struct{}"}}}},
			},
		}
	})
	answer(mux, api.RevertFile, func(r *rig, request api.FileRevert) api.FileReverted {
		record(r, &r.review.reverts, request)
		return api.FileReverted{File: api.FileDiff{Path: request.Path}, UndoID: "revert-1", Told: true}
	})
	answer(mux, api.OpenPullRequest, func(r *rig, order api.PullRequestOrder) api.PullRequest {
		record(r, &r.review.pulls, order)
		return api.PullRequest{Number: 7, URL: "https://example.com/pull/7"}
	})
	rpc.Handle(mux, api.MergeWorktree, func(r *rig, ctx context.Context, m api.Merge) (api.Merged, error) {
		record(r, &r.review.merges, m)
		select {
		case outcome := <-r.review.outcomes:
			return outcome.merged, outcome.err
		case <-ctx.Done():
			return api.Merged{}, ctx.Err()
		}
	})
}

func inDiff(t *testing.T, test func(*rig)) {
	t.Helper()
	world := agents("alice")
	world.Agents[0].Task = "Count the items. Then test it."
	attached(t, world, func(r *rig) {
		r.review.outcomes = make(chan mergeOutcome, 1)
		r.press("prefix v")
		test(r)
	})
}

func (r *rig) endMerge(merged api.Merged, err error) {
	r.review.outcomes <- mergeOutcome{merged, err}
	r.wait(0)
}

func TestDiffSearchGoesRoundItsMatches(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.press("/ i t e m enter")
		r.shows("match 1/4", "▸ 2 - sum")
		r.press("n")
		r.shows("match 2/4", "▸ 2 + sum")
		r.press("N p")
		r.shows("match 4/4", "▸ 1 + type Item")
		r.press("n / I t e m enter")
		r.shows("match 1/1")
		r.press("/ ( enter")
		r.shows("no match")
		r.press("esc g n")
		r.shows("▸ M item.go")
	})
}

func TestDiffCommentStaysOnItsLineSinceTheLastComments(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.press("j j j j c W h y enter v")
		r.shows("since your comments", "▸ 2   sum += item.Cost", "┃ Why")
		r.lacks("has changed since")
	})
}

func TestDiffRevertAsksFirst(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.press("n R enter n")
		if len(r.review.reverts) != 1 || !r.review.reverts[0].DryRun {
			t.Fatalf("with no yes it asked for %+v", r.review.reverts)
		}
		r.press("R y")
		r.shows("Reverted item.go", "conduit undo revert-1")
	})
}

func TestDiffKeyPressedDuringAReadIsNotLost(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.inbox <- tea.KeyPressMsg{Code: 'r', Text: "r"}
		r.press("m")
		r.shows("Merge into main?")
	})
}

func TestDiffMergeSendsOnlyAMessageThatWasChanged(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.press("m enter")
		r.shows("│ Count the items")
		r.press("e space esc y")
		r.endMerge(api.Merged{Into: "main", Commit: "1234567890", Unchecked: "the project has no check"}, nil)
		r.shows("Merged into main, now at 1234567. Not checked: the project has no check.")

		r.press("M e enter enter y u n")
		r.shows("yun")
		r.send(tea.KeyPressMsg{Code: tea.KeyUp})
		r.send(tea.KeyPressMsg{Code: tea.KeyUp})
		r.press("A esc u")
		r.endMerge(api.Merged{Into: "main"}, nil)
		r.shows("Not checked")
		want := []api.Merge{
			{Worktree: "alice", Commit: true},
			{Worktree: "alice", Commit: true, Squash: true, NoCheck: true, Message: "ACount the items\n\nyun"},
		}
		if !slices.Equal(r.review.merges, want) {
			t.Errorf("the merges are %+v", r.review.merges)
		}
	})
}

func TestDiffMergeOutlastsThePanelAndKeepsItsFailure(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.press("m e ! esc y")
		r.wait(5 * time.Minute)
		r.shows("Merging… 5:00")
		r.press("m y q")
		r.endMerge(api.Merged{}, errors.New("the check failed, so main is untouched:\nFAIL "+hostile))
		r.shows("alice has not landed")

		r.press("prefix v j")
		r.shows("main is untouched", "FAIL a␛[2J")
		r.press("m y q prefix v")
		r.shows("Merging… 0:00")
		r.endMerge(api.Merged{Into: "main", Checked: true}, nil)
		r.shows("The check passed on the result.")
		if m := r.review.merges; len(m) != 2 || m[1].Message != "Count the items!" {
			t.Errorf("the merges are %+v", m)
		}
	})
}

func TestDiffPullRequestAsksFirstAndShowsInTheHeading(t *testing.T) {
	inDiff(t, func(r *rig) {
		r.press("P u enter")
		r.shows("This pushes conduit/alice")
		if len(r.review.pulls) > 0 {
			t.Fatal("it pushed with no yes")
		}
		r.press("y")
		r.change(func(w *api.World) {
			w.Agents[0].Result = api.Result{
				Check: api.CheckFailed, Target: "main", TargetConflict: true, Conflicts: []string{"bob"}, ConflictFiles: []string{hostile},
				PullRequest: api.PullRequest{Number: 7, URL: "u", State: api.PullOpen, CI: api.CheckRunning},
			}
		})
		r.shows("https://example.com/pull/7", "✗ check failed", "conflicts with main, bob in a␛[2J", "PR #7, CI running")
		for _, keys := range []string{"P", "e", "esc n /"} {
			r.press(keys)
			for _, side := range []int{1, 6, 12, 40} {
				r.resize(side, side)
				r.screen()
			}
		}
	})
}
