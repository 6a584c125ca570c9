package diff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
)

// confirmHost is the host of a confirmation inside the diff. Close returns to the diff.
type confirmHost struct {
	panel.Host
	diff *Panel
}

func (a confirmHost) Close(panel.Panel) { a.diff.question = nil }

func (p *Panel) ask(title, question, verb string, do func() tea.Cmd) {
	if p.field == nil { // else the next letter typed would answer it
		p.question = &ask.Confirm{
			Host: confirmHost{p.host, p}, Title: panel.Title(p.host, textfmt.VisibleLine(title), ""),
			Question: textfmt.Visible(question), Verb: verb, Do: do,
		}
	}
}

// requireWorktree returns the agent's worktree. Without one it sets the panel's error and
// returns nil.
func (p *Panel) requireWorktree() *api.Worktree {
	if p.view.diff.Worktree == nil {
		p.err = errors.New(p.agent.Name + " works in your own checkout, so it has no worktree to merge or remove")
	}
	return p.view.diff.Worktree
}

func (p *Panel) askToMerge(squashing bool) {
	w := p.requireWorktree()
	if w == nil {
		return
	}
	if w.Target == "" {
		p.err = errors.New("it did not start from a branch; name one with `conduit merge --into BRANCH`")
		return
	}
	if err := w.MergeRefusal(); err != nil {
		p.err = err
		return
	}
	title := "Merge"
	verb := "merge"
	how := ""
	if squashing {
		title = "Squash"
		verb = "squash"
		how = ", as one commit"
	}
	question := fmt.Sprintf("%s\n\nThis puts the work of %s on %s%s.", p.view.diff.Totals(), w.Branch, w.Target, how)
	if w.Uncommitted > 0 {
		question += fmt.Sprintf(" It first commits %s.", textfmt.Count(w.Uncommitted, "uncommitted file"))
	}
	if slices.ContainsFunc(p.host.World().Agents, func(a api.Agent) bool { return a.ID == p.agent.ID && a.State == api.Running }) {
		question += "\n\n" + p.agent.Name + " is still working."
	}
	m := api.Merge{Worktree: p.agent.ID, Squash: squashing, Commit: w.Uncommitted > 0}
	p.ask(title+" into "+w.Target+"?", question, verb, func() tea.Cmd {
		return request(p, "Merging…", api.MergeWorktree, m, func(merged api.Merged) tea.Cmd {
			p.host.Notify(fmt.Sprintf("Merged into %s, now at %.7s.", merged.Into, merged.Commit))
			return p.reloadThen(func() {})
		})
	})
}

func (p *Panel) askToRemove() tea.Cmd {
	w := p.requireWorktree()
	if w == nil {
		return nil
	}
	return request(p, "Reading…", api.PreviewRemoval, p.agent.ID, func(preview api.RemovalReport) tea.Cmd {
		if preview.Kept != "" {
			p.err = errors.New(preview.Kept)
			return nil
		}
		agents := append([]string{p.agent.Name}, preview.Others...)
		question := "It has no unmerged work. This stops and forgets " + textfmt.Some(agents, 5) + "."
		p.ask("Remove the worktree?", strings.Join(append([]string{question}, preview.Lines()...), "\n\n"), "remove it", p.remove)
		return nil
	})
}

func (p *Panel) remove() tea.Cmd {
	return request(p, "Removing…", api.RemoveWorktree, api.WorktreeRemoval{Worktree: p.agent.ID}, func(report api.RemovalReport) tea.Cmd {
		p.host.Close(p)
		p.host.Notify(report.Brief())
		return nil
	})
}
