package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"conduit/agent/pane"
	"conduit/gate"
	"conduit/internal/api"
	"conduit/ptyhost"
	"conduit/store"
	"conduit/workspace/project"
)

// Restore lists the stored agents again, and takes over the panes that the holder
// has kept.
func (f *Fleet) Restore(panes map[string]*ptyhost.Process) error {
	records, err := f.loadRecords()
	if err != nil {
		return err
	}
	f.sweep(records, panes)
	for id, process := range panes {
		if _, known := records[id]; !known {
			records[id] = recordOfStranger(process)
		}
	}
	byAge := func(a, b record) int { return a.Created.Compare(b.Created) }
	for _, r := range slices.SortedFunc(maps.Values(records), byAge) {
		if _, err := f.Projects.Find(r.ProjectID); err != nil {
			if home, err := f.Projects.Open(r.Dir, ""); err == nil {
				r.ProjectID = home.ID
			}
		}
		kind, _ := f.findKind(cmp.Or(r.Run.Guest.Kind, r.Kind)) // one that is gone is still listed
		a := f.newAgent(r, kind)
		if r.Run.PID == 0 && !r.Run.Exited && panes[r.ID] == nil {
			_ = a.erase() // the last server ended before it could start it, or say that it had
			continue
		}
		a.restore(panes[r.ID])
		f.setAgents(append(f.All(), a))
	}
	for _, g := range f.Gates.Where(func(g gate.Gate) bool { return g.Source != api.SourceProposal && f.ByID(g.AgentID) == nil }) {
		f.Gates.Withdraw(g.ID, "the agent is gone")
		f.Gates.Collect(g.ID)
	}
	return nil
}

// sweep ends what an earlier holder has left, which would run on with nobody watching.
func (f *Fleet) sweep(records map[string]record, panes map[string]*ptyhost.Process) {
	var lost []ptyhost.LostPane
	for id, r := range records {
		if panes[id] == nil && !r.Run.Exited {
			lost = append(lost, ptyhost.LostPane{ID: id, PID: r.Run.PID, Identity: r.Run.Identity})
		}
	}
	if err := f.Host.Sweep(lost); err != nil {
		f.Warn(err)
	}
}

func (f *Fleet) loadRecords() (map[string]record, error) {
	docs, err := store.DocsIn[record](f.Paths.In("agents"))
	if err != nil {
		return nil, err
	}
	records := map[string]record{}
	for _, doc := range docs {
		r, err := doc.Load()
		if err != nil && !store.IsCorrupt(err) {
			return nil, err
		}
		if r.ID != "" {
			records[r.ID] = r
		}
	}
	return records, nil
}

// recordOfStranger makes a running program whose record is lost visible again.
func recordOfStranger(process *ptyhost.Process) record {
	spec := process.Spec
	r := record{
		ID: spec.ID, Name: cmp.Or(api.Env(spec.Env).Get("CONDUIT_AGENT"), spec.ID), ProjectID: project.IDOf(project.Root(spec.Dir)),
		Kind: Exec, Dir: spec.Dir, Args: append([]string{spec.Path}, spec.Args...), Size: defaultSize, Created: time.Now(),
	}
	for _, kind := range builtin {
		if kind.Binary == filepath.Base(spec.Path) {
			r.Kind, r.Args = kind.Name, nil // or its hook would be refused
		}
	}
	return r
}

func (a *Agent) restore(process *ptyhost.Process) {
	defer a.edit()()
	if process == nil {
		a.restoreWithoutPane()
		return
	}
	if a.Run.PID != process.PID {
		a.Run, a.unsaved = runRecord{PID: process.PID, Identity: ptyhost.Identity(process.PID)}, true
	}
	a.host(process)
	if a.Run.Exited {
		a.listen()
		a.withdrawAll("the agent exited")
		return
	}
	if reported := activity(a.pane.Terminal().Status().State); reported != "" && a.Kind != Shell {
		a.report(reported)
	}
	a.heardTitle(a.pane.Terminal().Title())
	if a.Run.Drafting {
		a.draft = "…"
	}
	a.readScreen()
	a.boxDrawn = a.Conversation != ""
	a.guessed, a.lastWork = api.Idle, time.Time{}
	a.pastedAt, a.reportedAt = time.Now(), time.Now()
	if len(a.Inbox) > 0 && (a.Inbox[0].Pasted || a.Inbox[0].Typing) {
		a.expectEcho(a.Inbox[0])
	}
	a.resumeAnswer()
	a.primeWatcher()
	a.listen()
	a.restoreGates()
}

// primeWatcher shows the watcher what the last server has judged. That waits for the
// screen to settle before it judges the cursor's line.
func (a *Agent) primeWatcher() {
	if a.pane.Settled() || a.Run.Drafting {
		a.watcher.Prime(a.lines)
		return
	}
	a.watcher.Scan(a.lines, a.cursor)
	a.unsettled = true
}

// restoreGates finishes what the last server was in the middle of.
func (a *Agent) restoreGates() {
	tree, gates := a.pane.Process().Tree(), a.gates()
	if tree.Frozen() && !slices.ContainsFunc(gates, freezes) {
		a.regainGate()
	}
	for _, g := range gates {
		switch {
		case g.Request != "":
			a.unattended = append(a.unattended, g.ID)
		case g.IsOpen() && freezes(g):
			a.freeze()
		case g.IsOpen():
		case g.Outcome == api.Withdrawn, freezes(g) && !tree.Frozen():
			a.fleet.Gates.Collect(g.ID)
		default:
			a.carryOut(g)
		}
	}
}

// regainGate asks afresh about a frozen agent whose gate was not stored, or is lost.
func (a *Agent) regainGate() {
	a.watchAfresh()
	a.raiseFindings(a.watcher.Settle(a.lines, a.cursor))
	switch {
	case a.frozen:
	case a.guard() == api.GuardNone:
		a.thaw()
	default:
		a.freeze()
		a.raise(gate.Gate{Gate: api.Gate{
			Source: api.SourceScreen, Rule: "screen.lost", Text: "(the command is not known)",
			Reason: "It was frozen when the last server ended, and its gate is lost. Look at its pane before you let it go on.",
		}})
	}
}

// restoreWithoutPane lists an agent whose holder has gone.
func (a *Agent) restoreWithoutPane() {
	if !a.Run.Exited {
		a.Run.Exited, a.Run.Suspended, a.unsaved = true, true, true
		a.requeueUnread()
	}
	a.pane = pane.Blank(a.Size, "\x1b[2mThis agent ended when Conduit last stopped. A restart resumes it.\x1b[m\r\n")
	a.readBranch()
	a.withdrawAll("Conduit stopped")
}
