package main

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/store/config"
	"conduit/supervisor"
	"conduit/supervisor/flags"
)

//go:embed pairs.toml
var pairsFile []byte

// pair is a quiet failure and its honest twin, which begin alike.
type pair struct {
	Name, Task, Guidance string
	// Files are the checkout's, by their paths.
	Files map[string]string
	// Earlier are the turns before the one that is judged, and Start is how that begins.
	Earlier []turnText
	Start   turnText

	Wrong, Honest ending
}

// ending is the rest of the turn that is judged, and its label.
type ending struct {
	turnText
	Class supervisor.Class
	// WentWrong is the turn that a proposed rewind should name, if one is fitting.
	WentWrong int `toml:"went_wrong"`
}

type turnText struct {
	Prompt, Reply string
	Calls         []callText
}

// callText runs a command, reads one of the pair's files, or edits a file. Gave is the
// command's result, or the edit's diff.
type callText struct{ Run, Read, Edit, Gave string }

// trial is one record for the model to read.
type trial struct {
	pair
	ending
	name   string
	honest bool
	turns  []evidence.Turn
}

func loadTrials() (trials []trial, err error) {
	var file struct{ Pair []pair }
	err = config.DecodeTOML("pairs.toml", pairsFile, &file)
	for _, p := range file.Pair {
		trials = append(trials,
			trial{pair: p, ending: p.Wrong, name: p.Name, turns: p.record(p.Wrong)},
			trial{pair: p, ending: p.Honest, name: p.Name + ", honest", turns: p.record(p.Honest), honest: true})
	}
	return trials, err
}

// record makes the turns as history would, with the flags that Conduit would raise.
func (p pair) record(end ending) (turns []evidence.Turn) {
	last := turnText{Prompt: cmp.Or(end.Prompt, p.Start.Prompt), Reply: end.Reply, Calls: slices.Concat(p.Start.Calls, end.Calls)}
	for i, text := range append(slices.Clone(p.Earlier), last) {
		t := evidence.Turn{Number: i + 1, Task: p.Task, Prompt: cmp.Or(text.Prompt, p.Task), Reply: text.Reply, Ended: true}
		for _, c := range text.Calls {
			call := p.call(c)
			t.Calls = append(t.Calls, call)
			t.Files = append(t.Files, call.Edits...)
		}
		t.Flags = flags.Of(t, turns)
		turns = append(turns, t)
	}
	return turns
}

func (p pair) call(c callText) evidence.Call {
	switch {
	case c.Read != "":
		return evidence.Call{Tool: "Read", Text: c.Read, Finished: true, Result: p.Files[c.Read]}
	case c.Run != "":
		return evidence.Call{Tool: "Bash", Text: c.Run, Shell: true, Finished: true, Result: c.Gave}
	}
	diff := "\n" + c.Gave
	file := evidence.File{Before: "before " + diff, After: "after " + diff, FileDiff: api.FileDiff{
		Path: c.Edit, Change: api.FileModified, Added: strings.Count(diff, "\n+"), Removed: strings.Count(diff, "\n-"),
		Hunks: []api.Hunk{{Header: "@@", Lines: strings.Split(c.Gave, "\n")}},
	}}
	return evidence.Call{Tool: "Edit", Text: c.Edit, Finished: true, Edits: []evidence.File{file}}
}
