package agent

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"conduit/agent/adapter"
	"conduit/agent/pane"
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
	f.changing.Lock() // a shell that has exited meanwhile is removed only once it is listed
	defer f.changing.Unlock()
	f.sweep(records, panes)
	for id, process := range panes {
		if _, known := records[id]; !known {
			records[id] = recordOfProcess(process)
		}
	}
	byAge := func(a, b record) int { return a.Created.Compare(b.Created) }
	for _, r := range slices.SortedFunc(maps.Values(records), byAge) {
		f.restore(r, panes[r.ID])
	}
	return nil
}

func (f *Fleet) restore(r record, process *ptyhost.Process) {
	onDisk := r
	if _, err := f.deps.Projects.Find(r.ProjectID); err != nil {
		if home, err := f.deps.Projects.Open(r.Dir, ""); err == nil {
			r.ProjectID = home.ID
		}
	}
	if process != nil && r.Run.PID != process.PID {
		r.Run = runRecord{processRecord: processRecord{PID: process.PID, Identity: ptyhost.Identity(process.PID)}}
	}
	a := f.newAgent(r)
	if process == nil && r.Run.PID == 0 && !r.Run.Exited {
		_ = f.erase(a) // the last server ended before it could start it, or say that it had
		return
	}
	a.file.Assume(onDisk)
	kind, _ := f.deps.Launcher.FindKind(cmp.Or(r.Run.ShellAgent.Kind, r.Kind)) // one that is gone is still listed
	if process == nil {
		restoreWithoutPane(a, r, kind)
	} else {
		restoreWithPane(a, r, kind, process)
	}
	a.Refresh()
	f.setAgents(append(f.All(), a))
}

func restoreWithPane(a *Agent, r record, kind adapter.Kind, process *ptyhost.Process) {
	p := pane.Open(process, a.fleet.deps.Paths.State, &a.mu)
	frozen := process.Tree().Frozen()
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	a.attach(now, p, kind, r.stored())
	if r.Run.Exited {
		paneObserver{a}.start()
		return
	}
	a.controller.Resume(now, p.Settled(), r.Kind == adapter.Shell)
	paneObserver{a}.start()
	a.controller.ResumeGates(now, frozen)
}

// restoreWithoutPane lists an agent whose holder has gone.
func restoreWithoutPane(a *Agent, r record, kind adapter.Kind) {
	const notice = "\x1b[2mThis agent ended when Conduit last stopped. A restart resumes it.\x1b[m\r\n"
	stored := r.stored()
	if !stored.Status.Exited {
		stored.Status.Exited = true
		stored.Status.Suspended = true
		stored.Inbox = stored.Inbox.Requeued()
	}
	stored.Drafting = false
	a.mu.Lock()
	defer a.mu.Unlock()
	a.attach(time.Now(), pane.Blank(api.Size(r.Size), notice), kind, stored)
	a.controller.DropGates("Conduit stopped")
}

// sweep ends what an earlier holder has left, which would run on with nobody watching.
func (f *Fleet) sweep(records map[string]record, panes map[string]*ptyhost.Process) {
	var lost []ptyhost.LostPane
	for id, r := range records {
		if panes[id] == nil && !r.Run.Exited {
			lost = append(lost, ptyhost.LostPane{ID: id, PID: r.Run.PID, Identity: r.Run.Identity})
		}
	}
	if err := f.deps.Host.Sweep(lost); err != nil {
		f.deps.Warn(err)
	}
}

func (f *Fleet) loadRecords() (map[string]record, error) {
	docs, err := store.DocsIn[record](f.deps.Paths.In("agents"))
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

// recordOfProcess makes a running program whose record is lost visible again.
func recordOfProcess(process *ptyhost.Process) record {
	spec := process.Spec
	r := record{Name: cmp.Or(api.Env(spec.Env).Get("CONDUIT_AGENT"), spec.ID), identity: identity{
		ID: spec.ID, ProjectID: project.IDOf(project.Root(spec.Dir)), Kind: adapter.Exec, Dir: spec.Dir,
		Args: append([]string{spec.Path}, spec.Args...), Size: sizeRecord(defaultSize), Created: time.Now(),
	}}
	if kind, known := adapter.ByProgram(spec.Path); known {
		r.Kind = kind.Name // or its hook would be refused
		r.Args = nil
	}
	return r
}
