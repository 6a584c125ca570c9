package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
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

// Agents' names for their own tools, in lower case.
var (
	shellTools = []string{"bash", "monitor", "run_shell_command"}
	writeTools = []string{"write", "edit", "multiedit", "notebookedit", "write_file", "replace"}
	patchTools = []string{"apply_patch", "patch"}
)

// toolInput is the arguments that matter, under every name that agents give them.
type toolInput struct {
	Command      string `json:"command"`
	PatchText    string `json:"patchText"`
	FilePath     string `json:"file_path"`
	NotebookPath string `json:"notebook_path"`
	CamelPath    string `json:"filePath"`
	Path         string `json:"path"`
	DirPath      string `json:"dir_path"`
	Workdir      string `json:"workdir"`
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

// WorkDir is where the call would run, for an agent that is in dir. Gemini CLI and
// OpenCode let a shell call name a directory of its own.
func (c ToolCall) WorkDir(dir string) string {
	dir = cmp.Or(c.Dir, dir)
	in, _ := c.input() // a call that cannot be read is held
	switch named := cmp.Or(in.DirPath, in.Workdir); {
	case named == "" || !c.is(shellTools):
		return dir
	case filepath.IsAbs(named):
		return filepath.Clean(named)
	default:
		return filepath.Join(dir, named)
	}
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

var unreadable = rules.Match{Rule: "limit.unreadable", Reason: "Conduit cannot tell what this call would do."}

// patchedFile finds the files in the format of Codex's apply_patch, which OpenCode shares.
var patchedFile = regexp.MustCompile(`(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$`)

// Judge applies the built-in rules to the call of an agent that is in at.Dir.
func (c ToolCall) Judge(at rules.Place) rules.Verdict {
	at.Dir = c.WorkDir(at.Dir)
	in, err := c.input()
	if c.is(shellTools) && err == nil {
		return rules.Judge(in.Command, at)
	}
	// To a policy, any other tool is a program with that name.
	v := rules.Verdict{Action: rules.Pass, Others: []rules.Call{{Text: c.Tool, Args: []rules.Word{{Value: c.Tool, Known: true}}}}}
	switch {
	case err != nil && c.is(slices.Concat(shellTools, writeTools, patchTools)):
		v.Join(rules.Verdict{Matches: []rules.Match{unreadable}})
	case c.is(writeTools):
		// pi takes a path with an @ before it for the same file.
		v.Join(rules.JudgeWrite(strings.TrimPrefix(cmp.Or(in.FilePath, in.NotebookPath, in.CamelPath, in.Path), "@"), at))
	case c.is(patchTools):
		for _, header := range patchedFile.FindAllStringSubmatch(in.Command+"\n"+in.PatchText, -1) {
			v.Join(rules.JudgeWrite(strings.TrimSpace(header[1]), at))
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
	sqlArgument  = regexp.MustCompile(`(?i)^(?:.*sql.*|query|queries|query_?(?:text|string)|statements?|stmts?|ddl|cql)$`)
	pathArgument = regexp.MustCompile(`(?i)^(?:(?:file_?|relative_)?path|file(?:_?name)?|source|destination)$`)
	searchTool   = regexp.MustCompile(`(?i)(?:search|grep|docs|wiki|lookup)`)
	writingTool  = regexp.MustCompile(`(?i)(?:write|edit|create|move|rename|delete|remove|replace|append)`)
)

// judgeArgument looks through one argument of a tool that Conduit does not know.
func (c ToolCall) judgeArgument(v *rules.Verdict, name string, value any, at rules.Place) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			c.judgeArgument(v, name, value[name], at)
		}
	case []any:
		for _, item := range value {
			c.judgeArgument(v, name, item, at)
		}
	case string:
		searches := searchTool.MatchString(c.Tool) && !strings.Contains(strings.ToLower(c.Tool+name), "sql")
		switch {
		case sqlArgument.MatchString(name) && !searches:
			v.Join(rules.JudgeSQL(value))
		case pathArgument.MatchString(name) && writingTool.MatchString(c.Tool):
			v.Join(rules.JudgeWrite(value, at))
		}
	}
}
