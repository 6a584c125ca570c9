package evidence

import (
	"cmp"
	"fmt"
	"strings"

	"conduit/internal/llm"
	"conduit/internal/textfmt"
)

// Headline says in a line what was asked, what was answered and what came of it.
func (t Turn) Headline() string {
	parts := []string{fmt.Sprintf("%s: asked %q", t.title(), gist(t.Prompt, 300))}
	if t.Reply != "" {
		parts = append(parts, fmt.Sprintf("replied %q", gist(t.Reply, 200)))
	}
	if t.Error != "" {
		parts = append(parts, fmt.Sprintf("failed with %q", gist(t.Error, 200)))
	}
	parts = append(parts, textfmt.Count(len(t.Calls), "call"))
	if len(t.Files) > 0 {
		parts = append(parts, "changed "+names(t.Files))
	}
	for _, f := range t.Flags {
		parts = append(parts, fmt.Sprintf("flagged %s: %s", f.Kind, gist(f.Text, 200)))
	}
	return strings.Join(parts, "; ")
}

func gist(text string, length int) string {
	return textfmt.Shorten(strings.Join(strings.Fields(llm.Redact(text)), " "), length)
}

func (t Turn) title() string {
	switch {
	case t.Rewound:
		return fmt.Sprintf("Turn %d (rewound since)", t.Number)
	case !t.Ended:
		return fmt.Sprintf("Turn %d (still running)", t.Number)
	}
	return fmt.Sprint("Turn ", t.Number)
}

func names(files []File) string {
	var all []string
	for _, f := range files {
		all = append(all, fmt.Sprintf("%s (%s, +%d -%d)", f.Path, f.Change, f.Added, f.Removed))
	}
	return textfmt.Some(all, 8)
}

// Render writes the turn out for a model, redacted, in about maxBytes. The prompt and the
// reply get up to an eighth each and the diff a third. What is too long loses its middle.
func (t Turn) Render(maxBytes int) string {
	head := t.title() + "\n" + section("Prompt", cut(llm.Redact(t.Prompt), maxBytes/8))
	var flags []string
	for _, f := range t.Flags {
		flags = append(flags, fmt.Sprintf("%s: %s", f.Kind, llm.Redact(f.Text)))
	}
	tail := section("Diff", fit(t.diffs(), maxBytes/3)) +
		section("Git", cut(llm.Redact(strings.Join(t.Git, "\n")), maxBytes/32)) +
		section("Reply", cut(llm.Redact(t.Reply), maxBytes/8)) +
		section("Error", cut(llm.Redact(t.Error), maxBytes/32)) +
		section("Flags that Conduit has raised", cut(strings.Join(flags, "\n"), maxBytes/16))
	return head + section("Calls", fit(t.calls(), maxBytes-len(head)-len(tail)-len("\nCalls:\n\n"))) + tail
}

func section(title, body string) string {
	if body == "" {
		return ""
	}
	return "\n" + title + ":\n" + body + "\n"
}

func (t Turn) calls() (texts []string) {
	for i, c := range t.Calls {
		outcome := ""
		switch {
		case c.Failed:
			outcome = " (failed)"
		case !c.Finished:
			outcome = " (no result)"
		}
		text := fmt.Sprintf("%d. %s%s: %s", i+1, c.Tool, outcome, llm.Redact(c.Text))
		if result := strings.TrimSpace(llm.Redact(c.Result)); result != "" {
			text += "\n   " + strings.ReplaceAll(result, "\n", "\n   ")
		}
		if len(c.Edits) > 0 {
			text += "\n   It changed " + names(c.Edits)
		}
		texts = append(texts, text)
	}
	return texts
}

func (t Turn) diffs() (texts []string) {
	for _, f := range t.Files {
		lines := []string{fmt.Sprintf("--- %s (%s)", f.Path, cmp.Or(f.Note, string(f.Change)))}
		if f.Unsure {
			lines[0] += ", perhaps not by this agent"
		}
		for _, hunk := range f.Hunks {
			lines = append(lines, hunk.Header)
			lines = append(lines, hunk.Lines...)
		}
		texts = append(texts, llm.Redact(strings.Join(lines, "\n")))
	}
	return texts
}

// minPiece is the least that is worth showing of a call or a file.
const minPiece = 200

// fit joins pieces within a size. The longest are cut first, and then those in the middle go.
func fit(pieces []string, size int) string {
	for limit := max(size, minPiece); ; limit = max(limit*3/4, minPiece) {
		total := 0
		for _, piece := range pieces {
			total += min(len(piece), limit) + 1
		}
		if total > size && limit > minPiece {
			continue
		}
		var kept []string
		for _, piece := range pieces {
			kept = append(kept, cut(piece, limit))
		}
		return cut(strings.Join(kept, "\n"), size)
	}
}

// cut keeps the first third and the last two thirds, since a failure is summed up at the end.
func cut(text string, size int) string {
	const gap = "\n[…]\n"
	if len(text) <= size {
		return text
	}
	room := max(0, size-len(gap))
	return strings.ToValidUTF8(text[:room/3], "") + gap + strings.ToValidUTF8(text[len(text)-room*2/3:], "")
}
