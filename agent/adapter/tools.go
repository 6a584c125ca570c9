package adapter

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"conduit/gate"
	"conduit/internal/textfmt"
	"conduit/workspace/project"
)

// tools maps an agent's names for its own tools to how their input is read. The gate
// judges any other tool by the names of its arguments.
type tools map[string]toolReader

// toolReader fills in what a call would do, given its input.
type toolReader func(input jsonObject, call *gate.ToolCall) error

// read describes a call that an agent makes in dir.
func (t tools) read(name string, input json.RawMessage, dir string) gate.ToolCall {
	call := gate.ToolCall{Tool: name, Input: input, Dir: dir}
	reader, known := t[name]
	if !known {
		return call
	}
	var arguments jsonObject
	err := json.Unmarshal(input, &arguments)
	err = errors.Join(err, reader(arguments, &call))
	call.Unreadable = err != nil && !call.WritesNothing
	return call
}

// teamTools are the tools of Conduit's MCP server. They are listed in full, since
// another server's tools may have names with the same prefix.
var teamTools = strings.Fields(`list_teammates message_agent
	list_wiki read_wiki search_wiki write_wiki list_shared read_shared search_shared write_shared`)

// withNonWriting adds the tools that change no file in a checkout: those in the
// space-separated names, and the team's tools under the agent's prefix for them.
func (t tools) withNonWriting(teamPrefix, names string) tools {
	for name := range strings.FieldsSeq(names) {
		t[name] = nonWritingTool
	}
	for _, name := range teamTools {
		t[teamPrefix+name] = nonWritingTool
	}
	return t
}

// nonWritingTool changes no file, whatever its input.
func nonWritingTool(_ jsonObject, call *gate.ToolCall) error {
	call.WritesNothing = true
	return nil
}

// shellTool runs its "command" argument, in the directory that another may name.
func shellTool(dirKey string) toolReader { return commandTool("command", dirKey) }

// commandTool runs one argument, in the directory that another may name.
func commandTool(commandKey, dirKey string) toolReader {
	return func(input jsonObject, call *gate.ToolCall) error {
		var dir string
		err := errors.Join(member(input, commandKey, &call.Command), member(input, dirKey, &dir))
		if filepath.IsAbs(dir) {
			call.Dir = dir
		} else if dir != "" {
			call.Dir = filepath.Join(call.Dir, dir)
		}
		return err
	}
}

// requiring makes a call unreadable, and so held, if it lacks the argument that says what it does.
func requiring(key string, read toolReader) toolReader {
	return func(input jsonObject, call *gate.ToolCall) error {
		if input[key] == nil {
			return fmt.Errorf("it has no %q", key)
		}
		return read(input, call)
	}
}

// powerShellTool runs its command in PowerShell.
func powerShellTool(input jsonObject, call *gate.ToolCall) error {
	var command string
	err := member(input, "command", &command)
	call.Command = "pwsh -Command " + textfmt.ShellCommand(command)
	return err
}

// exitWorktreeTool is judged as the git commands that do the same. Unless it is told to
// discard changes, it refuses to remove a worktree that has any.
func exitWorktreeTool(input jsonObject, call *gate.ToolCall) error {
	var action string
	var discards bool
	err := errors.Join(member(input, "action", &action), member(input, "discard_changes", &discards))
	if action == "keep" || !discards {
		return err
	}
	worktree, branch := ".", ""
	if filepath.IsAbs(call.Dir) {
		worktree = project.Checkout(call.Dir)
		branch = project.Branch(call.Dir)
	}
	call.Command = "git worktree remove --force " + textfmt.ShellCommand(worktree)
	if branch != "" {
		call.Command += " && git branch -D " + textfmt.ShellCommand(branch)
	}
	call.Command += " # what ExitWorktree would do"
	return err
}

// fileTool writes the file that one argument names.
func fileTool(pathKey string) toolReader {
	return func(input jsonObject, call *gate.ToolCall) error {
		var path string
		err := member(input, pathKey, &path)
		if path != "" {
			call.Writes = []string{path}
		}
		return err
	}
}

// patchedFile finds the files in the format of Codex's apply_patch, which OpenCode shares.
var patchedFile = regexp.MustCompile(`(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$`)

// patchTool applies the patch in one argument.
func patchTool(patchKey string) toolReader {
	return func(input jsonObject, call *gate.ToolCall) error {
		var patch string
		err := member(input, patchKey, &patch)
		for _, header := range patchedFile.FindAllStringSubmatch(patch, -1) {
			call.Writes = append(call.Writes, strings.TrimSpace(header[1]))
		}
		return err
	}
}

// derivedCallID is for a CLI whose hooks give no ID, so equal calls share one. It
// leaves out what can change between a call and its result: a file's new text, which the
// person may edit in the dialog, and the lines of context that a search picks for itself.
func derivedCallID(call gate.ToolCall) string {
	var input jsonObject
	if len(call.Writes) > 0 {
		set(&input, "writes", call.Writes)
	} else {
		_ = json.Unmarshal(call.Input, &input) // no tool runs on other input
		delete(input, "context")
	}
	sum := sha256.Sum256(append([]byte(call.Tool), encode(input)...))
	return hex.EncodeToString(sum[:8])
}
