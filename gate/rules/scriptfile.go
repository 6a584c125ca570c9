package rules

import (
	"path"
	"slices"
	"strings"
)

// interpreterOfExtension is for a file with no #! line. An empty one is a language that is not read.
var interpreterOfExtension = map[string]string{
	".py": "python", ".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "node", ".rb": "ruby", ".pl": "perl", ".php": "php",
	".go": "", ".rs": "", ".java": "", ".c": "", ".swift": "",
}

// runFile walks a file that the command writes and then runs, in the file's own language.
func (w *walker) runFile(c *command, file, in Word) {
	tool, listed := interpreterOfExtension[path.Ext(c.Args[0].Value)]
	if line, ok := strings.CutPrefix(file.Value[:lengthUntil(file.Value, "\n")], "#!"); ok {
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return baseName(word) == "env" || isFlag(word) })
		if len(words) > 0 && !oneOf(toolName(words[0]), "uv npx") {
			tool = toolName(words[0])
			listed = !oneOf(tool, shells)
		}
	}
	if !listed || isDownloadedCode(file) {
		w.shellCode(c, file, c.args, in)
	} else if isInterpreter(tool) {
		w.interpret(c, argv{tool: tool}, file)
	}
}

func isInterpreter(tool string) bool {
	return slices.ContainsFunc(interpreters, func(it interpreter) bool { return oneOf(tool, it.programs) })
}

// ScriptFile returns the file that a shell or an interpreter is told to run, and its
// arguments: "./deploy.sh prod" for "bash -e ./deploy.sh prod". For any other command it returns nil.
func ScriptFile(line []string) []string {
	a := newArgv(literals(line))
	valued := "-o -O --rcfile --init-file"
	runsNoFile := "-c -n -s"
	if i := slices.IndexFunc(interpreters, func(it interpreter) bool { return oneOf(a.tool, it.programs) }); i >= 0 {
		valued = interpreters[i].valueFlags
		runsNoFile = interpreters[i].inline + " " + interpreters[i].noRunFlags
	} else if !oneOf(a.tool, shells+" source .") {
		return nil
	}
	_, rest := readOptions(a.args, valued)
	own := argv{args: a.args[:len(a.args)-len(rest)]}
	if own.has(strings.Fields(runsNoFile)...) {
		return nil
	}
	return Values(rest)
}
