package dispatch

import (
	"fmt"
	"strings"

	"conduit/board"
)

// maxQuoted is how much of its dependencies' receipts a brief holds in all.
const maxQuoted = 48 << 10

// Brief is all that a card's worker is told. Scripts read three things in it: the
// first line, the commands, and the receipt's path, which is the first line that is
// indented by four spaces. refused is what the person did not allow earlier workers.
func Brief(s *board.Status, e board.Entry, program string, refused []string) string {
	var b strings.Builder
	section := func(title, text string) { fmt.Fprintf(&b, "\n## %s\n\n%s\n", title, strings.TrimRight(text, "\n")) }
	fmt.Fprintf(&b, "# Your card: index %s (%s)\n\n", e.ID, strings.Join(strings.Fields(e.Card.Label()), " "))
	fmt.Fprintf(&b, "You are doing one card of the workflow %q, and only this one. Nobody is there to answer questions.\n", s.Workflow)
	if s.Goal != "" {
		b.WriteString(prefixed("> ", "The workflow's goal: "+s.Goal))
	}
	section("Receipt", "When the work is done, write a receipt in Markdown to this file, which is also $CONDUIT_RECEIPT:\n\n"+
		"    "+s.Root().ReceiptPath(e.ID, e.Card)+"\n\n"+
		"The card is judged by its receipt alone, so put the result in it, with the evidence. Files that\n"+
		"you put beside it and mention as artifacts/NAME count as part of it.")
	section("Instruction", e.Card.Instruction)
	if e.Card.IsLoop() {
		section("For each "+e.Card.As+" of "+e.Card.Over, list(e.Card.Steps, func(sub board.Card) string { return sub.Label() + ": " + sub.Instruction }))
	}
	if e.LastFeedback != "" {
		section(fmt.Sprintf("The last attempt failed; this is attempt %d of %d", e.Attempt, s.Plan.Attempts()),
			prefixed("> ", e.LastFeedback)+"\nMend this, and write the receipt afresh.")
	}
	if len(refused) > 0 {
		section("The user did not allow these; do not try them again, in any way", list(refused, strings.TrimSpace))
	}
	if notes := comments(s, e.ID); len(notes) > 0 {
		section("The user's comments on this card", list(notes, strings.TrimSpace))
	}
	if inputs := inputs(s, e.ID); inputs != "" {
		section("Receipts of the cards that this one follows", inputs)
	}
	section("Commands", commands(s.Root(), e.ID, program))
	return b.String()
}

func comments(s *board.Status, id board.ID) (texts []string) {
	for _, note := range s.Notes {
		if note.Step == id && note.Status == board.Open {
			texts = append(texts, note.Text)
		}
	}
	return texts
}

func inputs(s *board.Status, id board.ID) string {
	var b strings.Builder
	i, _ := id.Index()
	requires := s.Plan.Requires(i)
	for _, j := range requires {
		receipt, _ := s.Receipt(board.Index(j)) // one that has gone since is only named
		fmt.Fprintf(&b, "Card %d, %s: %s\n", j, s.Plan.Steps[j].Label(), receipt.Path)
		b.WriteString(prefixed("> ", fenced("---", receipt.Text, maxQuoted/len(requires))))
	}
	return b.String()
}

func commands(root board.Root, id board.ID, program string) string {
	verb := func(name, args string) string {
		return fmt.Sprintf("  %s board %s %s%s --path %s --workflow %s\n", shellQuote(program), name, id, args, shellQuote(root.StatusPath), shellQuote(root.WorkflowPath))
	}
	return "None is needed: writing the receipt and exiting hands the card in. To show progress on the board:\n\n" +
		verb("update", ` "what you are doing now"`) +
		"\nTo check the work yourself, and to hand it in without exiting:\n\n" +
		verb("check", "") + verb("gate-result", ` --passed --evidence "PASS and why"`) + verb("complete", "")
}

// shellQuote quotes text for a shell, unless it is plain.
func shellQuote(text string) string {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func prefixed(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+prefix) + "\n"
}

func list[T any](items []T, text func(T) string) string {
	var b strings.Builder
	for _, item := range items {
		fmt.Fprintf(&b, "- %s\n", text(item))
	}
	return b.String()
}
