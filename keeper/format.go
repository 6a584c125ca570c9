package keeper

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"conduit/internal/api"
	"conduit/internal/llm"
	"conduit/internal/textfmt"
)

func section[T any](title string, items []T, line func(T) string) string {
	if len(items) == 0 {
		return title + ": none\n"
	}
	var b strings.Builder
	b.WriteString(title + ":\n")
	for _, item := range items {
		b.WriteString("- " + line(item) + "\n")
	}
	return b.String()
}

func agentLine(a api.Agent) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s (%s): %s for %s", fullName(a), a.Kind, a.State, age(a.Since))
	switch {
	case a.ExitCode != nil:
		fmt.Fprintf(&b, ", with code %d", *a.ExitCode)
	case !a.Exact && a.State != api.Exited:
		b.WriteString(" (guessed from its output)")
	}
	fmt.Fprintf(&b, "; guard %s", a.Guard)
	if a.Queued > 0 {
		fmt.Fprintf(&b, "; %s queued", textfmt.Count(a.Queued, "message"))
	}
	if a.Limited {
		b.WriteString("; at its account's limit")
	}
	mention := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "; %s %s", label, quoteField(text))
		}
	}
	mention("branch", a.Branch)
	mention("task", a.Task)
	mention("needs the person", a.Need)
	mention("warning", a.Warning)
	mention(fmt.Sprintf("turn %d is flagged %s", a.Flag.Turn, a.Flag.Kind), a.Flag.Text)
	if a.Flag.More > 0 {
		fmt.Fprintf(&b, " and has %s", textfmt.Count(a.Flag.More, "other flag"))
	}
	return b.String()
}

func gateLine(g api.Gate) string {
	return fmt.Sprintf("%s, a %s gate on %s, open for %s: %s (%s)",
		g.ID, g.Source, cmp.Or(g.Agent, "the project"), age(g.Opened), quoteField(g.Text), quoteField(g.Reason))
}

func activityLine(e api.Activity) string {
	return fmt.Sprintf("%s ago, %s: %s", age(e.Time), strings.TrimSpace(e.Agent+" "+string(e.Kind)), quoteField(e.Text))
}

// quoteField quotes untrusted text on one line. It redacts first, since escaping would
// hide a secret from the patterns.
func quoteField(text string) string { return strconv.Quote(llm.Clip(llm.Redact(text), maxField)) }

func age(t time.Time) time.Duration { return time.Since(t).Round(time.Second) }

// screenText is the last of a screen's rows that fit, less the blank ones.
func screenText(rows []string) string {
	rows = filter(rows, func(row string) bool { return strings.TrimSpace(row) != "" })
	return strings.Join(lastWithin(rows, maxScreen, func(row string) int { return len(row) + 1 }), "\n")
}

// lastWithin returns the last items whose sizes add up to no more than limit.
func lastWithin[T any](items []T, limit int, size func(T) int) []T {
	for i, item := range slices.Backward(items) {
		limit -= size(item)
		if limit < 0 {
			return items[i+1:]
		}
	}
	return items
}

// quote prefixes every line with "> ", so that untrusted text cannot pass for Conduit's
// own.
func quote(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n> ")
}
