package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"conduit/gate/rules"
	"conduit/internal/textfmt"
)

// ToolCall is something that an agent is about to do. Its adapter has said what a tool
// that it knows would run or write. Any other tool is judged by its arguments.
type ToolCall struct {
	// ID is the same in a call and in its result. It is the agent's own, where that has one.
	ID    string
	Tool  string
	Input json.RawMessage
	// Dir is where it would run. An empty or relative one starts from the agent's own.
	Dir string
	// Command is the shell command that it runs, if it runs one.
	Command string
	// Writes are the files that it writes, if it is a file tool.
	Writes []string
	// WritesNothing means that the tool is known to change no file, as a search does.
	WritesNothing bool
	// Unreadable means that the tool is known, and its input is not as expected.
	Unreadable bool
}

// WorkDir is where the call would run, for an agent that is in dir.
func (c ToolCall) WorkDir(dir string) string {
	if filepath.IsAbs(c.Dir) {
		return filepath.Clean(c.Dir)
	}
	return filepath.Join(dir, c.Dir)
}

// Text is what the person is asked to approve: the command, or else the tool with
// all of its arguments.
func (c ToolCall) Text() string {
	if c.Command != "" {
		return c.Command
	}
	var input bytes.Buffer
	if err := json.Indent(&input, c.Input, "", "  "); err != nil {
		return c.Tool + " " + string(c.Input)
	}
	return c.Tool + " " + input.String()
}

var unreadable = rules.Match{Rule: "limit.unreadable", Reason: "Conduit cannot tell what this call would do."}

// Judge applies the built-in rules to the call of an agent that is in at.Dir.
func (c ToolCall) Judge(at rules.Place) rules.Verdict {
	at.Dir = c.WorkDir(at.Dir)
	if c.Command != "" && !c.Unreadable {
		return rules.Judge(c.Command, at)
	}
	// To a policy, any other tool is a program with that name.
	v := rules.Verdict{Action: rules.Pass, Others: []rules.Call{{Text: c.Tool, Args: []rules.Word{{Value: c.Tool, Known: true}}}}}
	switch {
	case c.Unreadable:
		v.Join(rules.Verdict{Matches: []rules.Match{unreadable}})
	case len(c.Writes) > 0:
		for _, path := range c.Writes {
			v.Join(rules.JudgeWrite(path, at))
		}
	default:
		var arguments any
		_ = json.Unmarshal(c.Input, &arguments) // no agent runs a tool on what is not JSON
		c.judgeArgument(&v, "", arguments, at)
	}
	return v
}

// An MCP tool is mcp__db__query to Claude Code and Codex, mcp_db_query to Gemini CLI
// and db_query to OpenCode, so its arguments say more than its name.
var (
	sqlArgument     = regexp.MustCompile(`(?i)^(?:.*sql.*|query|queries|query_?(?:text|string)|statements?|stmts?|ddl|cql)$`)
	pathArgument    = regexp.MustCompile(`(?i)^(?:(?:file_?|relative_)?path|file(?:_?name)?|source|destination)$`)
	commandArgument = regexp.MustCompile(`(?i)^(?:cmd|argv|(?:(?:shell|bash)_?)?commands?|(?:command|cmd)_?line|(?:shell|bash)_?script)$`)
	dirArgument     = regexp.MustCompile(`(?i)^(?:cwd|dir|directory|work(?:ing)?_?dir(?:ectory)?)$`)
	searchTool      = regexp.MustCompile(`(?i)(?:search|grep|docs|wiki|lookup)`)
	writingTool     = regexp.MustCompile(`(?i)(?:write|edit|create|move|rename|delete|remove|replace|append)`)
)

// judgeArgument looks through one argument of a tool that Conduit does not know.
func (c ToolCall) judgeArgument(v *rules.Verdict, name string, value any, at rules.Place) {
	switch value := value.(type) {
	case map[string]any:
		at.Dir = workDirIn(value, at.Dir)
		for _, name := range slices.Sorted(maps.Keys(value)) {
			c.judgeArgument(v, name, withArguments(name, value), at)
		}
	case []any:
		for _, item := range value {
			c.judgeArgument(v, name, item, at)
		}
		if commandArgument.MatchString(name) {
			v.Join(rules.Judge(commandOf(value), at))
		}
	case string:
		searches := searchTool.MatchString(c.Tool) && !strings.Contains(strings.ToLower(c.Tool+name), "sql")
		switch {
		case sqlArgument.MatchString(name) && !searches:
			v.Join(rules.JudgeSQL(value))
		case commandArgument.MatchString(name):
			v.Join(rules.Judge(value, at))
		case pathArgument.MatchString(name) && writingTool.MatchString(c.Tool):
			v.Join(rules.JudgeWrite(value, at))
		}
	}
}

// withArguments returns a member of an object. To a command it adds the arguments listed beside it.
func withArguments(name string, object map[string]any) any {
	command, isText := object[name].(string)
	if !isText || !commandArgument.MatchString(name) {
		return object[name]
	}
	for _, key := range []string{"args", "arguments"} {
		switch args := object[key].(type) {
		case []any:
			command += " " + commandOf(args)
		case string:
			command += " " + args
		}
	}
	return command
}

// workDirIn returns the directory that an object's members name, from dir.
func workDirIn(object map[string]any, dir string) string {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if to, ok := object[name].(string); ok && dirArgument.MatchString(name) {
			return ToolCall{Dir: to}.WorkDir(dir)
		}
	}
	return dir
}

// commandOf reads a JSON array as a program and its arguments.
func commandOf(items []any) string {
	var words []string
	for _, item := range items {
		words = append(words, fmt.Sprint(item))
	}
	return textfmt.ShellCommand(words...)
}
