package history

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/workspace/history/content"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/history/turn"
)

// The most that is kept of each text, in bytes.
const (
	maxPrompt = 64 << 10
	maxCall   = 16 << 10
	maxResult = 8 << 10
)

// turnLog writes one agent's turns. Only its recorder's queue uses it.
type turnLog struct {
	project *projectHistory
	folder  turn.Folder

	loaded bool
	// current is the latest turn, and previous the one before, whose calls may still end.
	current, previous turn.Turn
	// stored is the agent as its file has it.
	stored turn.Agent
}

func (l *turnLog) load() {
	if l.loaded {
		return
	}
	*l = turnLog{project: l.project, folder: l.folder, loaded: true}
	if numbers := l.folder.Numbers(); len(numbers) > 0 {
		l.current, _ = l.folder.Read(numbers[len(numbers)-1]) // the store has warned of any error
	}
}

// add logs an entry of the current turn. The store warns the person of a failure.
func (l *turnLog) add(e turn.Entry) { l.addTo(&l.current, e) }

func (l *turnLog) addTo(t *turn.Turn, e turn.Entry) {
	e.Time = time.Now()
	t.Apply(e)
	_ = l.folder.Log(t.Number).AppendUnsynced(e)
	l.project.history.announce()
}

func (l *turnLog) begin(start turn.Start) {
	l.previous = l.current
	l.current = turn.Turn{Number: l.current.Number + 1}
	l.restart(start)
}

// restart gives the current turn another beginning.
func (l *turnLog) restart(start turn.Start) {
	start.Prompt = clip(start.Prompt, maxPrompt)
	l.add(turn.Entry{Start: &start})
}

// isBlank reports whether the current turn has no call and no change.
func (l *turnLog) isBlank() bool {
	_, err := os.Stat(string(l.folder.Changes(l.current.Number)))
	return len(l.current.Calls) == 0 && err != nil
}

// drop deletes the current turn.
func (l *turnLog) drop() {
	os.Remove(string(l.folder.Changes(l.current.Number)))
	os.Remove(string(l.folder.Log(l.current.Number)))
	l.loaded = false
	l.load()
	l.project.history.announce()
}

// canReopen is false for a turn that is rewound, since what is added to it would be too.
func (l *turnLog) canReopen() bool {
	if l.current.Number == 0 {
		return false
	}
	rewinds, _ := l.folder.Rewinds().Load() // the store has warned of any error
	_, rewound := turn.LastRewindOf(rewinds, l.current.Number)
	return !rewound
}

func (l *turnLog) end(t *turn.Turn, reply, failure string) {
	end := turn.End{Reply: clip(reply, maxPrompt), Error: failure}
	changes, err := l.folder.Changes(t.Number).Read()
	if err == nil && !changes.Empty() {
		err = l.project.withStore(func(store *content.Store) error {
			end.Summary = summarize(store, t.Root, changes)
			return nil
		})
	}
	l.notSaved(err)
	l.flagUnsaved(t, changes)
	l.addTo(t, turn.Entry{End: &end})
}

// unsavedIn returns the changes whose old content is not in the store.
func unsavedIn(changes snapshot.Changes) (gaps []snapshot.Gap) {
	byPath := changes.ByPath()
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		c := byPath[path][0]
		if c.Before != nil && c.Before.Skipped != "" && !c.After.IsDir() {
			gaps = append(gaps, snapshot.Gap{Path: string(path), Why: c.Before.Skipped})
		}
	}
	return gaps
}

// flagUnsaved prepares a message if the turn has deleted or shortened any such file.
func (l *turnLog) flagUnsaved(t *turn.Turn, changes snapshot.Changes) {
	gaps := unsavedIn(changes)
	flag := turn.Flag{Kind: api.FlagNotSaved, Text: describeGaps(t.Root, gaps)}
	for _, c := range changes.Files {
		if c.Before != nil && c.Before.Skipped.IsGap() && !c.After.IsDir() && (c.After == nil || c.After.Size < c.Before.Size) {
			flag.Path = diff.Relative(t.Root, string(c.Path))
			flag.Message = "You destroyed " + flag.Path + ", and there is no saved copy. Say why, and whether it can be made again."
		}
	}
	if len(gaps) > 0 && !slices.Contains(t.Flags, flag) {
		l.addTo(t, turn.Entry{Flag: &flag})
	}
}

func (l *turnLog) flagGaps(gaps []snapshot.Gap) {
	if len(gaps) > 0 {
		l.notSaved(errors.New(describeGaps(l.current.Root, gaps)))
	}
}

func describeGaps(root string, gaps []snapshot.Gap) string {
	var names []string
	for _, gap := range gaps {
		names = append(names, fmt.Sprintf("%s (%s)", diff.Relative(root, gap.Path), gap.Why))
	}
	return textfmt.Some(names, 5)
}

// notSaved flags the current turn, if there is a cause that it does not have yet.
func (l *turnLog) notSaved(cause error) (isNews bool) {
	if cause == nil || l.current.Number == 0 {
		return false
	}
	flag := turn.Flag{Kind: api.FlagNotSaved, Text: cause.Error()}
	if slices.Contains(l.current.Flags, flag) {
		return false
	}
	l.add(turn.Entry{Flag: &flag})
	return true
}

// describe stores the agent's name and usage, if they have changed.
func (l *turnLog) describe(agent Agent, used turn.Usage) {
	if used == (turn.Usage{}) {
		used = l.stored.Used
	}
	next := turn.Agent{Name: agent.Name, Kind: agent.Kind, Used: used, Updated: l.stored.Updated}
	if !reflect.DeepEqual(next, l.stored) && (l.current.Number > 0 || used != turn.Usage{}) {
		next.Updated = time.Now()
		l.stored = next
		_ = l.folder.Agent().Save(next) // the store warns of a failure
	}
}

func summarize(store *content.Store, root string, changes snapshot.Changes) turn.Summary {
	summary := turn.Summary{Git: diff.Git(root, changes.Git)}
	for _, f := range diff.Of(store, root, changes) {
		last := len(summary.Files) - 1
		if last < 0 || summary.Files[last].Path != f.Path {
			summary.Files = append(summary.Files, turn.File{Path: f.Path, Change: f.Change})
			last++
		}
		file := &summary.Files[last]
		file.Added += f.Added
		file.Removed += f.Removed
		file.Unsure = file.Unsure || f.Unsure
		if f.Change == api.FileDeleted {
			file.Change = f.Change
		}
	}
	return summary
}

// clip keeps the start and the end of a long text.
func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes/2], "") + "\n…\n" + strings.ToValidUTF8(text[len(text)-bytes/2:], "")
}
