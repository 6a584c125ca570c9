package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"conduit/ptyhost"
)

func (e Environment) terminal(context.Context) (findings []Finding) {
	term := e.Getenv("TERM")
	colors := "16 colours"
	switch colorTerm := e.Getenv("COLORTERM"); {
	case e.Getenv("NO_COLOR") != "":
		colors = "no colour, as NO_COLOR asks"
	case colorTerm == "truecolor" || colorTerm == "24bit":
		colors = "true colour"
	case strings.Contains(term, "256color"):
		colors = "256 colours"
	}
	findings = found(OK, term+", "+colors, "")
	if term == "" || term == "dumb" {
		findings = found(Warn, "TERM names no terminal that can show the interface", "attach from a terminal, or set TERM=xterm-256color")
	}
	locale := cmp.Or(e.Getenv("LC_ALL"), e.Getenv("LC_CTYPE"), e.Getenv("LANG"))
	if !strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8") {
		findings = append(findings, found(Warn, "the locale is not UTF-8, so programs in panes may garble text", "set LANG=C.UTF-8, or another UTF-8 locale")...)
	}
	if e.Getenv("TMUX") != "" {
		findings = append(findings, found(Note, "inside tmux, which takes Ctrl+B", "use Ctrl+Space as the prefix; for copying, `set -g set-clipboard on` in tmux")...)
	}
	return findings
}

func (Environment) processes(context.Context) []Finding {
	if ptyhost.KeepsOrphans {
		return found(OK, "a detached child stays in its agent's tree", "")
	}
	return found(Warn, "on this system a detached child leaves its agent's tree: ending it, and keeping it from deciding gates, are best effort",
		"look for leftover processes after you stop an agent")
}

func (e Environment) logout(context.Context) []Finding { return e.atLogout(e.Server.Server.HolderPID) }

// atLogout says whether systemd will end the holder, and the agents with it.
func (e Environment) atLogout(holder int) []Finding {
	if !e.exists("run/systemd/system") {
		return found(OK, "no systemd here to end agents at logout", "")
	}
	cgroup, _ := fs.ReadFile(e.Root, fmt.Sprintf("proc/%d/cgroup", holder))
	linger := "run `loginctl enable-linger " + e.User + "`"
	switch {
	case strings.Contains(string(cgroup), "/user@") && !e.exists("var/lib/systemd/linger/"+e.User):
		return found(Warn, "Conduit runs under your systemd user manager, which stops with your last login and ends the agents", linger)
	case strings.Contains(string(cgroup), "/session-") && e.killsUserProcesses():
		return found(Warn, "systemd's KillUserProcesses ends the agents when the login that started Conduit ends",
			linger+", and after `conduit kill-server` start it with `systemd-run --user --scope conduit`")
	}
	return found(OK, "systemd leaves the agents running after logout", "")
}

func (e Environment) exists(name string) bool {
	_, err := fs.Stat(e.Root, name)
	return err == nil
}

// killsUserProcesses reads logind.conf and its drop-ins in logind's own order.
func (e Environment) killsUserProcesses() bool {
	main := ""
	dropIns := map[string]string{}
	for _, dir := range []string{"usr/lib", "usr/local/lib", "run", "etc"} {
		if name := dir + "/systemd/logind.conf"; e.exists(name) {
			main = name
		}
		names, _ := fs.Glob(e.Root, dir+"/systemd/logind.conf.d/*.conf")
		for _, name := range names {
			dropIns[path.Base(name)] = name
		}
	}
	set := map[string]string{}
	read := func(name string) {
		text, _ := fs.ReadFile(e.Root, name)
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(line, "=")
			set[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	read(main)
	for _, base := range slices.Sorted(maps.Keys(dropIns)) {
		read(dropIns[base])
	}
	if slices.Contains(strings.Fields(cmp.Or(set["KillExcludeUsers"], "root")), e.User) {
		return false
	} else if only := strings.Fields(set["KillOnlyUsers"]); len(only) > 0 {
		return slices.Contains(only, e.User)
	}
	// The shipped file shows this build's default as a comment.
	return slices.Contains([]string{"yes", "true", "on", "1"}, cmp.Or(set["KillUserProcesses"], set["#KillUserProcesses"]))
}
