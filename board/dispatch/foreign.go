package dispatch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conduit/board"
	"conduit/board/compile"
	"conduit/ptyhost"
)

// foreignRetry is how often to look whether conductor-board still runs, while it has cards.
const foreignRetry = 2 * time.Second

// foreignDispatcher returns the process of conductor-board that gives out a root's cards,
// or 0. That takes no lock, so it is known only by its command line.
func foreignDispatcher(root board.Root) (pid int) {
	own, err := os.Stat(root.Dir)
	if err != nil {
		return 0
	}
	for _, pid := range ptyhost.AllPIDs() {
		dir := dispatchedDir(ptyhost.CommandLine(pid), func() string { return ptyhost.WorkingDir(pid) })
		if other, err := os.Stat(dir); err == nil && os.SameFile(own, other) {
			return pid
		}
	}
	return 0
}

// dispatchedDir returns the root of a command line such as "node …/cli.js dispatch", and ""
// for any other.
func dispatchedDir(line []string, workingDir func() string) string {
	const program, script, verb = 0, 1, 2
	if len(line) <= verb || !strings.HasPrefix(filepath.Base(line[program]), "node") ||
		!slices.Contains([]string{"cli.js", "conductor-board", "3042"}, filepath.Base(line[script])) ||
		!slices.Contains([]string{"dispatch", "run", "run-card"}, line[verb]) {
		return ""
	}
	args, cwd := line[verb+1:], workingDir()
	value := func(flags ...string) string {
		if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(flags, arg) }); i >= 0 && i+1 < len(args) {
			return args[i+1]
		}
		return ""
	}
	whole := func(path string) string {
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(cmp.Or(cwd, os.DevNull), path) // nothing is found under that
	}
	where := board.Location{Dir: whole(value("--dir")), Status: whole(value("--path", "-p"))}
	switch workflow := whole(value("--workflow", "--conductor", "-c", "-w")); {
	case where != board.Location{}:
	case line[verb] == "run" && len(args) > 0:
		where.Dir = whole(filepath.Join(board.Home, board.Slug(compile.Name(value("--name"), whole(args[0])))))
	case filepath.Base(workflow) == "workflow.json":
		where.Dir = filepath.Dir(workflow)
	default:
		where.Dir = whole(board.Home)
	}
	return where.Root().Dir
}
