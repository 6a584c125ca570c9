package dispatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"conduit/board"
	"conduit/board/workcopy"
	"conduit/internal/textfmt"
	"conduit/store"
)

// maxQuoted is how much of its dependencies' receipts a brief holds in all.
const maxQuoted = 48 << 10

// Briefing is what a brief says besides the run.
type Briefing struct {
	// Program, Script and Check are as in Config.
	Program, Script, Check string
	// Refused is what the person did not allow earlier workers.
	Refused []string
	// Copy has a Top if the worker works in a copy of Checkout.
	Copy     workcopy.Copy
	Checkout string
}

// skillDir is the skill's folder, in the worker's copy if it is there too.
func (b Briefing) skillDir(s *board.Status) string {
	dir, err := filepath.EvalSymlinks(s.SkillDir)
	if inside, isInside := strings.CutPrefix(dir+"/", b.Checkout+"/"); err == nil && isInside && b.Copy.Top != "" {
		return filepath.Join(b.Copy.Top, inside)
	}
	return s.SkillDir
}

// Brief is all that a card's worker is told. Scripts read three things in it: the first
// line, the commands, and the receipt's path, which is the first line that is indented by
// four spaces. conductor-board's also look for the words in front of that path.
func Brief(s *board.Status, e board.Entry, with Briefing) string {
	var b strings.Builder
	section := func(title, text string) { fmt.Fprintf(&b, "\n## %s\n\n%s\n", title, strings.TrimRight(text, "\n")) }
	fmt.Fprintf(&b, "# Your card: index %s (%s)\n\n", e.ID, strings.Join(strings.Fields(e.Card.Label()), " "))
	fmt.Fprintf(&b, "You are doing one card of the workflow %q, and only this one. Nobody is there to answer questions.\n", s.Workflow)
	if s.Goal != "" {
		b.WriteString(quoted("The workflow's goal: " + s.Goal))
	}
	section("Receipt", receiptAdvice(s, e, with.Check))
	section("Instruction", e.Card.Instruction)
	if e.Card.IsLoop() {
		section("For each "+e.Card.As+" of "+e.Card.Over, list(e.Card.Steps, func(sub board.Card) string { return sub.Label() + ": " + sub.Instruction }))
	}
	if s.Input != "" {
		section("The run's input", quoted(s.Input)+"\nThe user gave this to the whole run, and it is also $CONDUIT_INPUT. A placeholder such as $ARGUMENTS stands for it.")
	}
	if s.SkillDir != "" {
		section("The skill's folder", with.skillDir(s)+"\n\nIt is also $CONDUIT_SKILL_DIR. The skill's own scripts and files are in it.")
	}
	if with.Copy.Top != "" {
		section("Where you work", fmt.Sprintf(copyAdvice, with.Copy.Top, with.Checkout))
	}
	if e.LastFeedback != "" {
		section(fmt.Sprintf("The last attempt failed; this is attempt %d of %d", e.Attempt, s.Plan.Attempts()),
			quoted(e.LastFeedback)+"\nMend this, and write the receipt afresh.")
	}
	if dropped := with.Copy.Dropped; dropped != nil {
		section("The earlier work is not in your copy", fmt.Sprintf(droppedAdvice, dropped, dropped.Kept))
	}
	if len(with.Refused) > 0 {
		section("The user did not allow these; do not try them again, in any way", list(with.Refused, strings.TrimSpace))
	}
	if notes := comments(s, e.ID); len(notes) > 0 {
		section("The user's comments on this card", list(notes, func(n board.Note) string { return strings.TrimSpace(n.Text) }))
	}
	if inputs := inputs(s, e.ID); inputs != "" {
		section("Receipts of the cards that this one follows", inputs)
	}
	section("Commands", commands(s.Root(), e.ID, with))
	return b.String()
}

const copyAdvice = `Other cards run beside this one, so you work in a copy of the project: %s
Change nothing in the original, %s, but the receipt and its files.
When the card passes, your changes and commits arrive there. If you commit, stay on the detached HEAD.`

const droppedAdvice = `An earlier attempt did this card, but %v.
Its work is in %s, as changes.diff and under files/.
Make those changes again in your copy, and keep what others have done since.`

func receiptAdvice(s *board.Status, e board.Entry, check string) string {
	advice := "Write your primary markdown receipt to EXACTLY this path, which is also $CONDUIT_RECEIPT:\n\n" +
		"    " + s.Root().ReceiptPath(e.ID, e.Card) + "\n\n"
	if isQueue(s) {
		advice += "This card may go without one: your last reply then stands in for it."
	} else {
		advice += "The card is judged by its receipt, with your changes and the commands that you ran, so put the result\n" +
			"in it, with the evidence. Files that you put beside it and mention as artifacts/NAME count as part of it."
	}
	if check != "" {
		advice += fmt.Sprintf("\nThe project's check, `%s`, is run on your work, and has to pass.", check)
	}
	return advice
}

// comments returns those on a card that are open.
func comments(s *board.Status, id board.ID) (notes []board.Note) {
	for _, note := range s.Notes {
		if note.Step == id && note.Status == board.Open {
			notes = append(notes, note)
		}
	}
	return notes
}

func inputs(s *board.Status, id board.ID) string {
	var b strings.Builder
	i, _ := id.Index()
	requires := s.Plan.Requires(i)
	for _, j := range requires {
		receipt, _ := s.Receipt(board.Index(j)) // one that has gone since is only named
		fmt.Fprintf(&b, "Card %d, %s: %s\n", j, s.Plan.Steps[j].Label(), receipt.Path)
		b.WriteString(quoted(fenced("---", receipt.Text, maxQuoted/len(requires))))
	}
	return b.String()
}

func commands(root board.Root, id board.ID, with Briefing) string {
	verb := func(name, args string) string {
		return fmt.Sprintf("  %s board %s %s%s %s\n", textfmt.ShellWords(with.Program), name, id, args,
			textfmt.ShellWords("--path", root.StatusPath, "--workflow", root.WorkflowPath))
	}
	text := "None is needed: the card is handed in when you finish. To show progress on the board:\n\n" +
		verb("update", ` "what you are doing now"`) +
		"\nTo check the work yourself, and to hand it in:\n\n" +
		verb("check", "") + verb("gate-result", ` --passed --evidence "PASS and why"`) + verb("complete", "")
	if with.Script != "" {
		// conductor-board's scripts take their program and paths from this line, and know only double quotes.
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace
		text += fmt.Sprintf("\nEach also has this form: node %s check %s --path \"%s\" --workflow \"%s\"\n",
			textfmt.ShellWords(with.Script), id, quoted(root.StatusPath), quoted(root.WorkflowPath))
	}
	return text
}

// WriteScript writes a cli.js in dir that runs `program board`, and returns its path.
func WriteScript(dir, program string) (string, error) {
	const script = `import("node:child_process").then(({ spawnSync }) =>
  process.exit(spawnSync(%s, ["board", ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1));
`
	name, err := json.Marshal(program)
	path := filepath.Join(dir, "cli.js")
	return path, errors.Join(err, store.WriteFile(path, fmt.Appendf(nil, script, name)))
}

func quoted(text string) string {
	return "> " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n> ") + "\n"
}

func list[T any](items []T, text func(T) string) string {
	var b strings.Builder
	for _, item := range items {
		fmt.Fprintf(&b, "- %s\n", text(item))
	}
	return b.String()
}
