package main

import (
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	conduitName = "Conduit"
	tmuxName    = "tmux"
)

// subject is a multiplexer. Its scripts are run by sh in a session's directory,
// where ./pane0, ./pane1 and so on are the programs to show, and "$MUX" is the
// multiplexer.
type subject struct {
	name string
	// title is the name with the version that is installed.
	title   string
	program string
	// versionFlag, if set, makes the program print its title.
	versionFlag string
	// processes is how many it runs with one client attached.
	processes int
	// start returns the script that opens the panes and attaches at the first.
	start        func(scene) string
	attach, stop string
	// history prints all the text that pane number $1 holds.
	history string
	// arrangeKeys are typed to get an arrangement that start does not give.
	arrangeKeys map[arrangement]string
}

func subjects(conduit string) map[string]subject {
	return map[string]subject{
		"conduit": {
			name: conduitName, program: conduit, processes: 3, start: startConduit,
			attach:  `exec "$MUX" attach pane0`,
			history: `"$MUX" capture --history "pane$1"`,
			stop:    `"$MUX" kill-server`,

			arrangeKeys: map[arrangement]string{tiled: "\x02 ", firstOnly: "\x02z"},
		},
		"tmux": {
			name: tmuxName, program: "tmux", versionFlag: "-V", processes: 2, start: startTmux,
			attach:  `exec "$MUX" -u -S socket attach`,
			history: `"$MUX" -S socket capture-pane -p -S - -t "%$1"`,
			stop:    `"$MUX" -S socket kill-server`,
		},
		"zellij": {
			name: "zellij", program: "zellij", versionFlag: "-V", processes: 2, start: startZellij,
			attach:  `exec "$MUX" --config config.kdl attach bench`,
			history: `"$MUX" -s bench action go-to-tab $(($1 + 1)) && "$MUX" -s bench action dump-screen --full "$PWD/dump$1" && cat "dump$1"`,
			stop:    `"$MUX" kill-session bench`,
		},
	}
}

// startConduit opens exec agents, all of whose output passes the screen gate. The
// default layout shows the first three side by side.
func startConduit(sc scene) string {
	var script strings.Builder
	for i := range sc.panes {
		fmt.Fprintf(&script, "\"$MUX\" new exec --name pane%d --size %dx%d -- ./pane%[1]d >/dev/null\n", i, cols, rows)
	}
	return script.String() + `exec "$MUX" attach pane0`
}

func startTmux(sc scene) string {
	open := "new-window"
	if sc.showsAll() {
		open = "split-window -h"
	}
	var script strings.Builder
	fmt.Fprintf(&script, "echo 'set -g history-limit %d' >tmux.conf\n", historyLines)
	script.WriteString(`exec "$MUX" -u -S socket -f tmux.conf new-session ./pane0`)
	for i := 1; i < len(sc.panes); i++ {
		fmt.Fprintf(&script, ` \; %s -d ./pane%d`, open, i)
		if sc.arrangement == tiled {
			script.WriteString(` \; select-layout tiled`)
		}
	}
	return script.String()
}

// startZellij gives only the first tab the default bars, each of which is a plugin
// with memory of its own.
func startZellij(sc scene) string {
	const bar = `pane size=1 borderless=true { plugin location="%s"; }`
	var shown, hidden string
	for i := range sc.panes {
		if pane := fmt.Sprintf(`pane command="./pane%d";`, i); i == 0 || sc.showsAll() {
			shown += pane
		} else {
			hidden += "tab { " + pane + " }\n"
		}
	}
	return fmt.Sprintf(`cat >config.kdl <<END
scroll_buffer_size %d
show_startup_tips false
show_release_notes false
END
cat >layout.kdl <<END
layout {
tab focus=true {
%s
pane split_direction="vertical" { %s }
%s
}
%s}
END
exec "$MUX" --config config.kdl --session bench --new-session-with-layout ./layout.kdl`,
		historyLines, fmt.Sprintf(bar, "tab-bar"), shown, fmt.Sprintf(bar, "status-bar"), hidden)
}

// installed finds each subject's program and version, and drops those without one.
func installed(subjects []subject) (found []subject) {
	for _, s := range subjects {
		program, err := exec.LookPath(s.program)
		if err == nil {
			s.program, err = filepath.Abs(program)
		}
		if err != nil {
			log.Printf("%s is left out: %v", s.name, err)
			continue
		}
		s.title = s.name
		if s.versionFlag != "" {
			if version, err := exec.Command(s.program, s.versionFlag).Output(); err == nil {
				s.title = strings.TrimSpace(string(version))
			}
		}
		found = append(found, s)
	}
	return found
}
