package rpcpane

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/textfmt"
)

// Bounds on what is shown. The agent keeps all of it.
const (
	maxOutputLines = 10
	maxOutputLine  = 400
	maxCall        = 4000
	maxStray       = 4000
)

// passageKind says what a passage is, which decides its style.
type passageKind int

const (
	replyText passageKind = iota + 1
	thinkingText
	prompt
	questionText
	toolRunning
	toolDone
	toolFailed
	toolOutput
	strayText
	note
	warning
	failure
)

// passage is a block of the transcript, as unstyled text.
type passage struct {
	kind passageKind
	text string
	// joined passages follow the one before with no blank row.
	joined bool
}

// transcript is the part of the conversation that has yet to be printed. Finished
// passages are printed once, and the rest is redrawn until it is finished.
type transcript struct {
	width    int
	finished []passage
	last     passageKind

	// streaming is the kind of the block that is arriving, and tail its unfinished line.
	streaming passageKind
	tail      []byte
	// begun is set once a line of that block is finished, and streamed once any
	// part of its message has arrived.
	begun, streamed bool
	tools           []tool
}

// tool is a call that has not ended.
type tool struct{ id, call, output string }

func (t *transcript) add(kind passageKind, text string) {
	text = strings.Trim(text, "\n")
	if text != "" {
		t.push(passage{kind, text, kind == toolOutput || kind == strayText && t.last == strayText})
	}
}

func (t *transcript) push(p passage) {
	t.finished = append(t.finished, p)
	t.last = p.kind
}

// takeFinished returns the rows of the finished passages, and forgets them.
func (t *transcript) takeFinished() string {
	rows := render(t.finished, t.width)
	t.finished = nil
	if len(rows) == 1 && rows[0] == "" {
		return " " // tea.Println of "" would print nothing
	}
	return strings.Join(rows, "\n")
}

func (t *transcript) stream(kind passageKind, delta string) {
	if kind != t.streaming {
		t.endStream()
	}
	t.streaming = kind
	t.streamed = true
	if end := strings.LastIndexByte(delta, '\n'); end >= 0 {
		t.tail = append(t.tail, delta[:end]...)
		t.endLine()
		delta = delta[end+1:]
	}
	t.tail = append(t.tail, delta...)
}

func (t *transcript) endLine() {
	text := string(t.tail)
	if !t.begun {
		text = strings.TrimLeft(text, "\n")
	}
	if t.begun || text != "" {
		t.push(passage{t.streaming, text, t.begun})
		t.begun = true
	}
	t.tail = nil
}

func (t *transcript) endStream() {
	if len(t.tail) > 0 {
		t.endLine()
	}
	t.begun = false
}

// endMessage prints what has not been streamed. Other roles are ignored.
func (t *transcript) endMessage(m message) {
	switch {
	case m.Role == "user":
		t.add(prompt, m.text())
	case m.Role == "assistant" && t.streamed:
		t.endStream()
		t.streamed = false
	case m.Role == "assistant":
		for _, b := range m.Content {
			t.add(thinkingText, b.Thinking)
			t.add(replyText, b.Text)
		}
	}
}

func (t *transcript) startTool(id, name string, args json.RawMessage) {
	t.tools = append(t.tools, tool{id: id, call: textfmt.Shorten(describe(name, args), maxCall)})
}

// describe summarises a tool call by its command, pattern or path.
func describe(name string, args json.RawMessage) string {
	var known struct{ Command, Pattern, Path string }
	_ = json.Unmarshal(args, &known) // any other input is shown as it is
	if name == "bash" && known.Command != "" {
		return "$ " + known.Command
	}
	subject := strings.TrimSpace(known.Command + " " + known.Pattern + " " + known.Path)
	return name + " " + cmp.Or(subject, textfmt.Shorten(string(args), maxOutputLine))
}

func (t *transcript) toolIndex(id string) int {
	return slices.IndexFunc(t.tools, func(each tool) bool { return each.id == id })
}

func (t *transcript) updateTool(id, output string) {
	if i := t.toolIndex(id); i >= 0 {
		t.tools[i].output = excerpt(output)
	}
}

func (t *transcript) endTool(id, output string, failed bool) {
	i := t.toolIndex(id)
	if i < 0 {
		return
	}
	kind := toolDone
	if failed {
		kind = toolFailed
	}
	t.add(kind, t.tools[i].call)
	t.add(toolOutput, excerpt(output))
	t.tools = slices.Delete(t.tools, i, i+1)
}

// finishOpen moves the unfinished text and the running tools to the finished passages.
func (t *transcript) finishOpen() {
	t.endStream()
	for _, each := range t.tools {
		t.add(toolRunning, each.call)
		t.add(toolOutput, each.output)
	}
	t.tools = nil
	t.streamed = false
}

// open returns the passages that are still changing.
func (t *transcript) open() (passages []passage) {
	const screenful = 16 << 10
	if len(t.tail) > 0 {
		tail := strings.ToValidUTF8(string(t.tail[max(len(t.tail)-screenful, 0):]), "")
		passages = append(passages, passage{t.streaming, tail, t.begun})
	}
	for _, each := range t.tools {
		passages = append(passages, passage{kind: toolRunning, text: each.call})
		if each.output != "" {
			passages = append(passages, passage{toolOutput, each.output, true})
		}
	}
	return passages
}

// excerpt keeps the end of a tool's output, where a result or an error is.
func excerpt(output string) string {
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	if left := len(lines) - maxOutputLines + 1; left > 1 {
		lines = append([]string{fmt.Sprintf("… %d earlier lines", left)}, lines[left:]...)
	}
	for i, line := range lines {
		lines[i] = textfmt.Shorten(line, maxOutputLine)
	}
	return strings.Join(lines, "\n")
}
