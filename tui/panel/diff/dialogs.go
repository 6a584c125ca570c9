package diff

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/panel"
	"conduit/tui/panel/ask"
	"conduit/tui/panel/check"
)

// dialogHost is the host of a dialog inside the diff. Close returns to the diff.
type dialogHost struct {
	panel.Host
	diff *Panel
}

func (h dialogHost) Close(panel.Panel) { h.diff.closeDialog() }

func (p *Panel) closeDialog() {
	if output, isCheck := p.dialog.(*check.Panel); isCheck {
		output.OnClose()
	}
	p.dialog = nil
}

// Refresh implements panel.Live, for the check's output. The diff holds still under its reader.
func (p *Panel) Refresh() tea.Cmd {
	if dialog, live := p.dialog.(panel.Live); live {
		return dialog.Refresh()
	}
	return nil
}

func (p *Panel) showCheck() (load tea.Cmd) {
	p.dialog, load = check.New(dialogHost{p.host, p}, p.agent)
	return load
}

// open shows a dialog, unless the next letter typed would answer it.
func (p *Panel) open(dialog panel.Panel) {
	if p.field == nil && p.search == nil {
		p.dialog = dialog
	}
}

func (p *Panel) ask(title string, paragraphs []string, verb string, do func() tea.Cmd) {
	p.open(&ask.Confirm{
		Host: dialogHost{p.host, p}, Title: panel.Title(p.host, title, ""),
		Question: textfmt.Visible(strings.Join(paragraphs, "\n\n")), Verb: verb, Do: do,
	})
}

// requireWorktree returns the agent's worktree, if it has one that can be changed now.
// Otherwise it says why not, and returns nil.
func (p *Panel) requireWorktree() *api.Worktree {
	switch {
	case !p.require(rpc.Owner):
	case p.view.diff.Worktree == nil:
		p.err = errors.New(p.agent.Name + " works in your own checkout, so it has no worktree to merge or remove")
	case p.landing.doing != "":
		p.host.Notify(p.landing.doing + " Wait for that to end.")
	default:
		return p.view.diff.Worktree
	}
	return nil
}

func (p *Panel) askToRemove() tea.Cmd {
	if p.requireWorktree() == nil {
		return nil
	}
	return request(p, "Reading…", api.PreviewRemoval, p.agent.ID, func(preview api.RemovalReport) tea.Cmd {
		if preview.Kept != "" {
			p.err = errors.New(preview.Kept)
			return nil
		}
		agents := append([]string{p.agent.Name}, preview.Others...)
		question := "No work is lost. This stops and forgets " + textfmt.Some(agents, 5) + "."
		p.ask("Remove the worktree?", append([]string{question}, preview.Lines()...), "remove it", p.remove)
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

func (p *Panel) askToRevert() tea.Cmd {
	file := api.FileRef{Agent: p.agent.ID, Path: p.view.Path()}
	if file.Path == "" || !p.require(rpc.Owner) {
		return nil
	}
	return request(p, "Reading…", api.RevertFile, api.FileRevert{FileRef: file, DryRun: true}, func(plan api.FileReverted) tea.Cmd {
		paragraphs := plan.Plan()
		if p.view.diff.SinceComments {
			paragraphs = append(paragraphs, "That includes what it changed before your comments.")
		}
		p.ask("Revert this file?", paragraphs, "revert it", func() tea.Cmd { return p.revert(file) })
		return nil
	})
}

func (p *Panel) revert(file api.FileRef) tea.Cmd {
	return request(p, "Reverting…", api.RevertFile, api.FileRevert{FileRef: file}, func(done api.FileReverted) tea.Cmd {
		return p.succeed(done.Outcome())
	})
}
