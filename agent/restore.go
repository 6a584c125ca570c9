package agent

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"conduit/gate"
	"conduit/pane"
	"conduit/project"
	"conduit/ptyhost"
	"conduit/store"
	"conduit/wire"
)

// Restore lists the stored agents again, and takes over the panes that the holder
// has kept. It returns the files that were set aside as corrupt.
func (f *Fleet) Restore(panes map[string]*ptyhost.Process) (damage []error, err error) {
	records, damage, err := f.loadRecords()
	if err != nil {
		return nil, err
	}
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
		a.restore(panes[r.ID])
		f.setAgents(append(f.All(), a))
	}
	for _, g := range f.Gates.Where(func(g gate.Gate) bool { return g.Source != wire.SourceProposal && f.ByID(g.AgentID) == nil }) {
		f.Gates.Withdraw(g.ID, "the agent is gone")
		f.Gates.Collect(g.ID)
	}
	return damage, nil
}

func (f *Fleet) loadRecords() (records map[string]record, damage []error, err error) {
	records = map[string]record{}
	docs, err := store.DocsIn[record](f.Paths.In("agents"))
	if err != nil {
		return nil, nil, err
	}
	for _, doc := range docs {
		r, err := doc.Load()
		if _, corrupt := errors.AsType[*store.CorruptError](err); corrupt {
			damage = append(damage, err)
		} else if err != nil {
			return nil, nil, err
		} else if r.ID != "" {
			records[r.ID] = r
		}
	}
	return records, damage, nil
}

// recordOfStranger makes a running program whose record is lost visible again.
func recordOfStranger(process *ptyhost.Process) record {
	spec := process.Spec
	r := record{
		ID: spec.ID, Name: cmp.Or(environ(spec.Env).get("CONDUIT_AGENT"), spec.ID), ProjectID: project.IDOf(project.Root(spec.Dir)),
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
	a.guessed, a.lastWork = wire.Idle, time.Time{}
	a.restoreGates()
}

// restoreGates finishes what the last server was in the middle of.
func (a *Agent) restoreGates() {
	tree, gates := a.pane.Process().Tree(), a.gates()
	if tree.Frozen() && !slices.ContainsFunc(gates, freezes) {
		// It ended between the freeze and the gate.
		a.raiseFindings(a.watcher.Settle(a.lines, a.cursor))
		a.thaw()
	} else {
		a.watcher.Prime(a.lines)
	}
	for _, g := range gates {
		switch {
		case g.Request != "":
			time.AfterFunc(redialWithin, func() {
				defer a.edit()()
				a.dropUnattended(g.ID)
			})
		case g.IsOpen() && freezes(g):
			a.freeze()
		case g.IsOpen():
		case g.Outcome == wire.Withdrawn, freezes(g) && !tree.Frozen():
			a.fleet.Gates.Collect(g.ID)
		default:
			a.carryOut(g)
		}
	}
}

// restoreWithoutPane lists an agent whose holder has gone.
func (a *Agent) restoreWithoutPane() {
	if !a.Run.Exited {
		if a.Run.Identity != "" && ptyhost.Identity(a.Run.PID) == a.Run.Identity {
			ptyhost.Tree(a.Run.PID).Kill() // it would run on with nobody watching
		}
		a.Run.Exited, a.Run.Suspended, a.unsaved = true, true, true
	}
	a.pane = pane.Blank(a.Size, "\x1b[2mThis agent ended when Conduit last stopped. A restart resumes it.\x1b[m\r\n")
	a.readBranch()
	a.withdrawAll("Conduit stopped")
}
