package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/store"
	"conduit/workspace/history/content"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

// The one budget, for all projects.
const (
	// KeepContent is for old versions of files, and KeepTurns for what was said and called.
	KeepContent = 7 * 24 * time.Hour
	KeepTurns   = 90 * 24 * time.Hour
	// MaxBytes is where content is given up early: bulky first, and then that of the oldest turns.
	MaxBytes = 5_000_000_000
)

const pruneEvery = 24 * time.Hour

func (h *History) checkBudgetSoon() {
	select {
	case h.grown <- struct{}{}:
	default:
	}
}

// Run keeps history within its budget, until ctx ends.
func (h *History) Run(ctx context.Context) {
	stamp := filepath.Join(h.dir(), "pruned")
	limit := int64(MaxBytes)
	for {
		due := modifiedAt(stamp).Add(pruneEvery)
		if projects := h.allProjects(); len(projects) > 0 && (time.Now().After(due) || contentBytes(projects...) > limit) {
			h.prune(projects, MaxBytes*9/10)
			_ = store.WriteFile(stamp, nil) // or else the next server prunes too
			limit = max(MaxBytes, contentBytes(projects...)*11/10)
		}
		select {
		case <-time.After(max(time.Until(due), time.Hour)):
		case <-h.grown:
		case <-ctx.Done():
			return
		}
	}
}

// modifiedAt is zero for a file that is not there.
func modifiedAt(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func bytesUnder(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}

func contentBytes(projects ...*projectHistory) (bytes int64) {
	for _, p := range projects {
		bytes += bytesUnder(p.in("content"))
	}
	return bytes
}

// prune gives each project an equal share of the room, and what one does not need to the others.
func (h *History) prune(projects []*projectHistory, room int64) {
	slices.SortFunc(projects, func(a, b *projectHistory) int { return cmp.Compare(contentBytes(a), contentBytes(b)) })
	for i, p := range projects {
		if err := p.prune(room / int64(len(projects)-i)); err != nil {
			h.deps.Warn(fmt.Errorf("prune %s: %w", p.dir, err))
		}
		room -= contentBytes(p)
	}
}

func (p *projectHistory) prune(room int64) error {
	p.using.Lock()
	defer p.using.Unlock()
	contents, err := p.openStore()
	if err != nil {
		return err
	}
	p.deleteExpired()
	live := contents.NewLive()
	promised, spare, err := p.holdings(contents, live.Add)
	if err != nil {
		return err // what cannot be read may need any of the content
	}
	for _, bulky := range []bool{false, true} {
		for i, changes := range slices.Concat(promised, spare) {
			changes.Contents(func(id content.ID, isBulky bool) {
				switch {
				case isBulky != bulky:
				case !bulky && i < len(promised):
					live.Add(id)
				default:
					live.AddIfRoom(id, room)
				}
			})
		}
	}
	return live.Sweep()
}

func isOlder(path string, age time.Duration) bool { return time.Since(modifiedAt(path)) > age }

func (p *projectHistory) deleteExpired() {
	for _, dir := range foldersIn(p.in("saves")) {
		record, ok := Save(dir).load()
		abandoned := record.Saved.ID == "" && !Save(dir).record().WasSetAside() && isOlder(dir, time.Hour)
		if !ok && (record.Saved.ID != "" || abandoned) {
			Save(dir).discard()
		}
	}
	for _, folder := range p.agents() {
		for _, log := range folder.ChangeLogs() {
			removeIfOlder(string(log), KeepContent)
		}
		for _, number := range folder.Numbers() {
			removeIfOlder(string(folder.Log(number)), KeepTurns)
		}
		if len(folder.Numbers()) == 0 && isOlder(string(folder.Agent()), KeepTurns) {
			os.RemoveAll(string(folder))
		}
	}
	for _, file := range p.checkoutFiles() {
		if !p.isInUse(file) {
			removeIfOlder(file, KeepContent)
		}
	}
}

func removeIfOlder(path string, age time.Duration) {
	if isOlder(path, age) {
		os.Remove(path)
	}
}

func (p *projectHistory) checkoutFiles() (files []string) {
	entries, _ := os.ReadDir(p.in("checkouts")) // it may have none yet
	for _, entry := range entries {
		files = append(files, p.in("checkouts", entry.Name()))
	}
	return files
}

// isInUse closes a checkout that no agent uses, since its state file may go. Using is held alone.
func (p *projectHistory) isInUse(stateFile string) bool {
	for _, c := range p.checkouts {
		switch {
		case c.file(stateSuffix) != stateFile:
		case len(c.users) > 0:
			return true
		default:
			c.close()
		}
	}
	return false
}

// holdings gives keep the content that must stay whole. It returns the changes of saves,
// which have been promised, and those of turns, each newest first.
func (p *projectHistory) holdings(contents *content.Store, keep func(content.ID)) (promised, spare []snapshot.Changes, err error) {
	keepAll := func(id content.ID, _ bool) { keep(id) }
	for _, file := range p.checkoutFiles() {
		if strings.HasSuffix(file, stateSuffix) {
			snapshot.Contents(file, contents, keep)
		}
	}
	pending, err := store.DocsIn[operation](p.in("pending"))
	for _, doc := range pending {
		op, failure := doc.Load()
		op.Plan.Contents(keepAll)
		err = errors.Join(err, failure)
	}
	var saves, turns []turn.ChangeLog
	for _, dir := range foldersIn(p.in("saves")) {
		saves = append(saves, Save(dir).changes())
	}
	for _, folder := range p.agents() {
		turns = append(turns, folder.ChangeLogs()...)
	}
	read := func(logs []turn.ChangeLog) (all []snapshot.Changes) {
		slices.SortFunc(logs, func(a, b turn.ChangeLog) int { return modifiedAt(string(b)).Compare(modifiedAt(string(a))) })
		for _, log := range logs {
			changes, failure := log.Read()
			if record, _ := Save(filepath.Dir(string(log))).load(); record.Pinned {
				changes.Contents(keepAll)
			}
			all = append(all, changes)
			err = errors.Join(err, failure)
		}
		return all
	}
	promised = read(saves)
	spare = read(turns)
	return promised, spare, err
}

// Sizes says what each project's history takes. Each Project is an ID.
func (h *History) Sizes(ctx context.Context) []api.HistorySize {
	h.Flush(ctx)
	sizes := []api.HistorySize{}
	for _, p := range h.allProjects() {
		size := api.HistorySize{Project: p.id, Bytes: bytesUnder(p.dir)}
		for _, folder := range p.agents() {
			size.Turns += len(folder.Numbers())
		}
		sizes = append(sizes, size)
	}
	return sizes
}

// Clear deletes all of a project's history.
func (h *History) Clear(projectID string) error {
	p := h.project(projectID)
	p.using.Lock()
	defer p.using.Unlock()
	p.closeAll()
	for _, r := range h.allRecorders() {
		if r.project == p {
			r.queue.do(func() { r.log.loaded = false })
		}
	}
	h.flags.removeProject(projectID)
	defer h.announce()
	return os.RemoveAll(p.dir)
}
