package rules

import (
	"slices"
	"strings"
)

// scriptRequest is what a command line asks of a package.json.
type scriptRequest struct {
	names    []string // of scripts, in order
	patterns bool     // the names may have *, as in build:*
	args     []Word   // added to the end of each
	hooks    bool     // each has its pre and post scripts run too
	yarn     bool     // hooks holds only under Yarn 1

	dirs    []Word   // where to look for the package, each from the one before
	members bool     // it runs in members of the workspace
	filters []string // which members; all if empty
	root    bool     // it runs in the root of the workspace
}

const (
	managerValueFlags = "-C --prefix --dir --cwd -F --filter --workspace --loglevel --reporter --registry --cache " +
		"--workspace-concurrency --env-file --script-shell --omit --include"
	installScripts = "preinstall install postinstall preprepare prepare postprepare"
	packScripts    = "prepack prepare postpack"
	// ownCommands are never a script's name unless "run" comes first.
	ownCommands = "add remove rm uninstall update up upgrade link unlink list ls outdated why audit init create exec dlx x " +
		"config info cache store prune dedupe patch import rebuild"
)

// scriptsRunBy reads the command line of a package manager or of a script runner.
func scriptsRunBy(a argv) (r scriptRequest) {
	switch a.tool {
	case "npm", "pnpm", "yarn", "bun":
		return managerRequest(a)
	case "node":
		options, _ := readOptions(a.args, "--run")
		if i := slices.IndexFunc(options, func(o option) bool { return o.name == "--run" }); i >= 0 {
			return scriptRequest{names: []string{options[i].value.Value}, args: a.after("--").args}
		}
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		r = scriptRequest{patterns: true, hooks: true}
		for _, task := range a.beforeDashes().operands("--max-parallel --npm-path") {
			r.names = append(r.names, task.Value[:lengthUntil(task.Value, " ")])
		}
	case "turbo", "lerna":
		return taskRequest(a)
	}
	return r
}

// taskRequest reads a command that runs scripts in the members of a workspace.
func taskRequest(a argv) scriptRequest {
	const valueFlags = "-F --filter --scope --concurrency --cache-dir --output-logs --log-order --ui"
	own := a.beforeDashes()
	r := scriptRequest{names: Values(own.operands(valueFlags)), args: a.after("--").args, hooks: true, members: true}
	switch {
	case len(r.names) == 0 || own.isDryRun() || own.has("--dry"):
		return scriptRequest{}
	case r.names[0] == "run":
		r.names = r.names[1:]
	case a.tool == "lerna" || oneOf(r.names[0], "prune ls query gen generate daemon login link"):
		return scriptRequest{}
	}
	for _, opt := range own.options(valueFlags) {
		if oneOf(opt.name, "-F --filter --scope") {
			r.filters = append(r.filters, opt.value.Value)
		}
	}
	return r
}

func managerRequest(a argv) scriptRequest {
	r := scriptRequest{hooks: true, yarn: a.tool == "yarn"}
	valueFlags := managerValueFlags
	if a.tool == "npm" {
		valueFlags += " -w"
	}
	options, words := readOptions(a.args, valueFlags)
	// next takes one word, and the manager's options that follow it.
	next := func() {
		more, rest := readOptions(words[1:], valueFlags)
		options = append(options, more...)
		words = rest
	}
	switch {
	case r.yarn && len(words) > 2 && words[0].Value == "workspace":
		r.members = true
		r.filters = []string{words[1].Value}
		words = words[2:]
	case r.yarn && len(words) > 2 && words[0].Value == "workspaces" && oneOf(words[1].Value, "run foreach"):
		r.members = true
		words = words[1:]
		next()
	case r.yarn && len(words) == 0 && !a.has("-v", "--version"):
		words = []Word{literal("install")}
	}
	explicit := len(words) > 0 && oneOf(words[0].Value, "run run-script rum urn")
	if explicit {
		next()
	}
	if len(words) == 0 {
		return scriptRequest{}
	}
	verb := words[0].Value
	rest := argv{args: words[1:]}
	lifecycle := lifecycleScripts(a.tool, verb, len(rest.operands(valueFlags)) > 0)
	switch {
	case !explicit && lifecycle != "":
		r.names = strings.Fields(lifecycle)
		r.hooks = false
		options = append(options, rest.options(valueFlags)...)
		installs := lifecycle == installScripts
		r.root = installs && a.tool != "npm"
	case !explicit && !isScriptShorthand(a.tool, verb):
		return scriptRequest{}
	case a.tool == "npm": // it takes every option before "--" as its own
		r.args = rest.operands(valueFlags)
		options = append(options, rest.options(valueFlags)...)
	case len(rest.args) > 0 && rest.args[0].Value == "--":
		r.args = rest.args[1:]
	default:
		r.args = rest.args
	}
	isLifecycle := r.names != nil
	if !explicit && oneOf(verb, "t tst") {
		verb = "test"
	}
	if !isLifecycle {
		r.names = []string{verb}
	}
	for _, opt := range options {
		switch {
		case oneOf(opt.name, "-h --help"), isLifecycle && oneOf(opt.name, "--ignore-scripts -g --global --lockfile-only --package-lock-only"):
			return scriptRequest{}
		case opt.name == "--ignore-scripts":
			r.hooks = false
		default:
			r.locate(a.tool, opt)
		}
	}
	return r
}

// locate takes in an option that says which packages are meant.
func (r *scriptRequest) locate(manager string, opt option) {
	switch {
	case oneOf(opt.name, "-C --prefix --dir --cwd"):
		r.dirs = append(r.dirs, opt.value)
	case oneOf(opt.name, "-r --recursive --workspaces -ws --ws"), opt.name == "-w" && opt.value.Value == "s":
		r.members = true
	case manager == "pnpm" && oneOf(opt.name, "-w --workspace-root"), opt.name == "--include-workspace-root":
		r.root = true
	case oneOf(opt.name, "-F --filter -w --workspace"):
		r.members = true
		r.filters = append(r.filters, opt.value.Value)
	}
}

// lifecycleScripts returns the package's own scripts that a command of its manager runs.
func lifecycleScripts(manager, verb string, hasOperands bool) string {
	switch {
	case oneOf(verb, "install i ci clean-install") && !hasOperands:
		return installScripts
	case verb == "pack":
		return packScripts
	case verb == "publish":
		return "prepublishOnly " + packScripts + " publish postpublish"
	case verb == "version" && (hasOperands || manager == "yarn"):
		return "preversion version postversion"
	}
	return ""
}

// isScriptShorthand reports whether the manager takes a word as a script's name with no "run" before it.
func isScriptShorthand(manager, verb string) bool {
	if manager == "npm" {
		return oneOf(verb, "test t tst start stop restart")
	}
	return !oneOf(verb, ownCommands+" install i version") && (manager != "bun" || !oneOf(verb, "test build"))
}
