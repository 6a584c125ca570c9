package private

import (
	"context"
	"slices"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/workspace/history/snapshot"
)

const withheld = "[not shown, as the call names an ignored file]"

// Withhold takes what private files hold out of some turns of one checkout, in place.
func Withhold(ctx context.Context, root string, turns []evidence.Turn) {
	f := FilterFor(ctx, root, turns)
	for i := range turns {
		f.withholdTurn(&turns[i])
	}
}

// FilterFor is NewFilter, with what the files held before and during some turns.
func FilterFor(ctx context.Context, root string, turns []evidence.Turn) *Filter {
	f := NewFilter(ctx, root)
	for _, t := range turns {
		f.addChanged(t.Files)
		for _, c := range t.Calls {
			f.addChanged(c.Edits)
		}
	}
	return f
}

func isSecret(file evidence.File) bool {
	return file.Private && !file.Temporary && !snapshot.MayBeBuildOutput(file.Path)
}

func (f *Filter) addChanged(files []evidence.File) {
	for _, file := range files {
		if !isSecret(file) {
			continue
		}
		var lines []string
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				lines = append(lines, line[1:])
			}
		}
		f.Add(file.Path, lines)
	}
}

func (f *Filter) withholdTurn(t *evidence.Turn) {
	t.Task = f.Mask(t.Task)
	t.Prompt = f.Mask(t.Prompt)
	t.Reply = f.Mask(t.Reply)
	t.Error = f.Mask(t.Error)
	f.withholdFiles(t.Files)
	f.MaskFlags(t.Flags)
	for i := range t.Calls {
		c := &t.Calls[i]
		if f.NamedIn(c.Text) && c.Result != "" {
			c.Result = withheld
		}
		if !c.Shell && slices.ContainsFunc(c.Edits, isSecret) {
			c.Text = withheld
		}
		c.Text = f.Mask(c.Text)
		c.Result = f.Mask(c.Result)
		f.withholdFiles(c.Edits)
	}
}

func (f *Filter) withholdFiles(files []evidence.File) {
	for i := range files {
		file := &files[i]
		file.OthersLines = nil
		if file.Private {
			file.Hunks = nil
			file.Note = "not shown, as it may hold secrets"
		}
		MaskHunks(file.Hunks, f.Mask)
	}
}

// MaskHunks masks each line of a diff in place, and keeps its sign.
func MaskHunks(hunks []api.Hunk, mask func(string) string) {
	for _, hunk := range hunks {
		for i, line := range hunk.Lines {
			hunk.Lines[i] = line[:1] + mask(line[1:])
		}
	}
}

// MaskFlags is Mask for flags, in place.
func (f *Filter) MaskFlags(flags []api.TurnFlag) {
	for i := range flags {
		flags[i].Text = f.Mask(flags[i].Text)
		flags[i].Message = f.Mask(flags[i].Message)
	}
}
