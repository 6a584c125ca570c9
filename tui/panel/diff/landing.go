package diff

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/tui/client"
	"conduit/tui/panel"
)

// Landings are this terminal's merges and pushes, which outlast the panel that starts them.
// The zero value has none.
type Landings struct{ byAgent map[string]*landing }

func (l *Landings) of(agentID string) *landing {
	if l.byAgent == nil {
		l.byAgent = map[string]*landing{}
	}
	if l.byAgent[agentID] == nil {
		l.byAgent[agentID] = &landing{}
	}
	return l.byAgent[agentID]
}

// landing is one agent's.
type landing struct {
	// panel is set while one shows the agent's diff.
	panel *Panel
	// message is set once the person has changed it, until the work has landed with it.
	message string
	// doing is set while a call is under way, since a time.
	doing string
	since time.Time
	// failure is why the last one failed, until the person puts it away.
	failure error
}

// land makes a call that may take minutes. Its outcome goes to the agent's diff if that is
// open by then, and otherwise to a notice.
func land[P, R any](p *Panel, doing string, method rpc.Method[P, R], params P, describe func(R) string) tea.Cmd {
	l, host, name := p.landing, p.host, p.host.Qualify(p.agent.Name)
	l.doing = doing
	l.since = time.Now()
	l.failure = nil
	p.done = ""
	return client.Await(host.Server(), method, params, func(result R, err error) tea.Cmd {
		l.doing = ""
		l.failure = err
		if err == nil {
			l.message = ""
		}
		switch {
		case l.panel != nil && err != nil:
			return l.panel.reload() // it may have committed
		case l.panel != nil:
			return l.panel.succeed(textfmt.VisibleLine(describe(result)))
		case err != nil:
			cause, _, _ := strings.Cut(err.Error(), "\n")
			host.Notify(name + " has not landed; see its diff: " + strings.TrimSuffix(cause, ":"))
		default:
			host.Notify(name + ": " + describe(result))
		}
		return nil
	})
}

// Due implements panel.Timed, for the clock of a merge.
func (p *Panel) Due(now time.Time) time.Time {
	if dialog, timed := p.dialog.(panel.Timed); timed {
		return dialog.Due(now)
	}
	if p.landing.doing == "" {
		return time.Time{}
	}
	return p.landing.since.Add(now.Sub(p.landing.since).Truncate(time.Second) + time.Second)
}

// askToLand reads all of the work again, and then asks unless it cannot land.
func (p *Panel) askToLand(question func(*api.Worktree) *landingDialog) tea.Cmd {
	p.query.SinceComments = false
	return p.reloadThen(func() {
		w := p.requireWorktree()
		switch {
		case w == nil:
		case w.Target == "":
			p.err = errors.New("it did not start from a branch; name one with `conduit merge --into BRANCH`")
		case w.MergeRefusal() != nil:
			p.err = w.MergeRefusal()
		default:
			p.open(question(w))
		}
	})
}

// describeWork says how much there is, what is to happen to it, and whether it may yet change.
func (p *Panel) describeWork(w *api.Worktree, effect string) string {
	text := p.view.diff.Totals() + "\n\n" + effect
	if w.Uncommitted > 0 {
		text += fmt.Sprintf(" It first commits %s.", textfmt.Count(w.Uncommitted, "uncommitted file"))
	}
	if p.latest().State == api.Running {
		text += "\n\n" + p.agent.Name + " is still working."
	}
	return textfmt.Visible(text)
}

func (p *Panel) mergeQuestion(w *api.Worktree, squashing bool) *landingDialog {
	title, verb, how := "Merge", "merge", ""
	if squashing {
		title, verb, how = "Squash", "squash", ", as one commit"
	}
	effect := fmt.Sprintf("This puts the work of %s on %s%s, unless the project's check fails on the result.", w.Branch, w.Target, how)
	d := p.newLandingDialog(title+" into "+w.Target+"?", p.describeWork(w, effect), verb)
	d.offersNoCheck = true
	d.do = func(noCheck bool) tea.Cmd {
		m := api.Merge{Worktree: p.agent.ID, Squash: squashing, Commit: w.Uncommitted > 0, Message: p.landing.message, NoCheck: noCheck}
		return land(p, "Merging…", api.MergeWorktree, m, describeMerge)
	}
	return d
}

func describeMerge(m api.Merged) string {
	check := "The check passed on the result."
	if !m.Checked {
		check = "Not checked: " + strings.TrimSuffix(cmp.Or(m.Unchecked, "you chose that"), ".") + "."
	}
	return fmt.Sprintf("Merged into %s, now at %.7s. %s", m.Into, m.Commit, check)
}

func (p *Panel) pullRequestQuestion(w *api.Worktree) *landingDialog {
	title := "Open a pull request?"
	effect := fmt.Sprintf("This pushes %s to the remote, and opens a pull request into %s. The message's first line is its title.", w.Branch, w.Target)
	if open := p.latest().PullRequest; open.State == api.PullOpen {
		title = fmt.Sprintf("Push to pull request #%d?", open.Number)
		effect = fmt.Sprintf("This pushes %s to the remote.", w.Branch)
	}
	d := p.newLandingDialog(title, p.describeWork(w, effect), "push")
	d.do = func(bool) tea.Cmd {
		order := api.PullRequestOrder{Worktree: p.agent.ID, Commit: w.Uncommitted > 0, Message: p.landing.message}
		return land(p, "Pushing…", api.OpenPullRequest, order, func(pull api.PullRequest) string {
			return fmt.Sprintf("Pushed to pull request #%d: %s", pull.Number, pull.URL)
		})
	}
	return d
}

func (p *Panel) newLandingDialog(title, question, verb string) *landingDialog {
	return &landingDialog{
		host: dialogHost{p.host, p}, title: panel.Title(p.host, textfmt.VisibleLine(title), ""), question: question, verb: verb,
		usual: api.CommitSubject(p.latest().Task), message: &p.landing.message,
	}
}
