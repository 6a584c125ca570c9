package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"conduit/gate/rules"
)

// ToolCall is something that an agent is about to do, in its own terms.
type ToolCall struct {
	Tool  string
	Input json.RawMessage
	Dir   string
}

// Agents' names for their tools, in lower case.
var (
	shellTools = []string{"bash", "monitor", "run_shell_command"}
	writeTools = []string{"write", "edit", "multiedit", "notebookedit", "write_file", "replace"}
)

// toolInput is the arguments that matter, under every name that agents give them.
type toolInput struct {
	Command      string `json:"command"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	CamelPath    string `json:"filePath"`
	Path         string `json:"path"`
}

func (c ToolCall) is(tools []string) bool { return slices.Contains(tools, strings.ToLower(c.Tool)) }

func (c ToolCall) input() (in toolInput, err error) {
	err = json.Unmarshal(c.Input, &in)
	return in, err
}

// Command is the shell command that the call runs, if it runs one.
func (c ToolCall) Command() string {
	if in, err := c.input(); err == nil && c.is(shellTools) {
		return in.Command
	}
	return ""
}

// Text is what the person is asked to approve: the command, or else the tool with
// all of its arguments.
func (c ToolCall) Text() string {
	if command := c.Command(); command != "" {
		return command
	}
	var input bytes.Buffer
	if err := json.Indent(&input, c.Input, "", "  "); err != nil {
		return c.Tool + " " + string(c.Input)
	}
	return c.Tool + " " + input.String()
}

// Judge applies the rules to the call.
func (c ToolCall) Judge(at rules.Place) rules.Verdict {
	switch in, err := c.input(); {
	case c.is(shellTools) && err != nil:
		return rules.Verdict{Action: rules.Hold, Rule: "limit.unreadable", Reason: "Conduit cannot tell what this call would run."}
	case c.is(shellTools):
		return rules.Judge(in.Command, at)
	case c.is(writeTools):
		path := cmp.Or(in.FilePath, in.NotebookPath, in.CamelPath, in.Path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(at.Dir, path)
		}
		return rules.JudgeWrite(path, at)
	}
	return rules.Verdict{Action: rules.Pass}
}
