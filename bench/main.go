// Bench measures Conduit beside other multiplexers, each with a client attached on
// a real PTY, and prints a Markdown table. It needs Linux. The method is in
// docs/performance.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
)

// subject is a multiplexer. Its commands are run by sh, in a scratch directory
// where ./pane is the program to show.
type subject struct {
	name string
	// program is what must be installed; it is "$PROGRAM" in the commands.
	program      string
	attach, stop string
}

// measure is one experiment, which yields a figure for each of its labels.
type measure struct {
	labels []string
	take   func(*session) ([]float64, error)
}

var measures = []measure{
	{[]string{"Key to echo, median (ms)", "Key to echo, p95 (ms)"}, keyToEcho},
	{[]string{"CPU in 5 idle seconds (ms)", "Bytes sent in 5 idle seconds"}, idle},
}

func main() {
	log.SetFlags(0)
	conduit := flag.String("conduit", "bin/conduit", "the binary to measure")
	flag.Parse()
	subjects := []subject{
		{"Conduit", *conduit, `"$PROGRAM" new exec --name bench -- ./pane >/dev/null && exec "$PROGRAM" attach bench`, `"$PROGRAM" kill-server`},
		{"tmux", "tmux", `exec "$PROGRAM" -u -S socket -f /dev/null new-session ./pane`, `"$PROGRAM" -S socket kill-server`},
		{"No multiplexer", "sh", "exec ./pane", ":"},
	}

	rows := [][]string{{""}, {"---"}}
	for _, m := range measures {
		for _, label := range m.labels {
			rows = append(rows, []string{label})
		}
	}
	for _, s := range subjects {
		figures, err := s.run()
		if errors.Is(err, exec.ErrNotFound) {
			log.Printf("%s is not installed, and is left out", s.name)
			continue
		} else if err != nil {
			log.Fatalf("measure %s: %v", s.name, err)
		}
		for i, cell := range append([]string{s.name, "---:"}, figures...) {
			rows[i] = append(rows[i], cell)
		}
	}
	for _, row := range rows {
		fmt.Printf("| %s |\n", strings.Join(row, " | "))
	}
}

// run takes every measure in one session.
func (s subject) run() (figures []string, err error) {
	if s.program, err = exec.LookPath(s.program); err != nil {
		return nil, err
	}
	if s.program, err = filepath.Abs(s.program); err != nil {
		return nil, err
	}
	session, err := open(s)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.close()) }()
	for _, m := range measures {
		values, err := m.take(session)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			figures = append(figures, strings.TrimSuffix(fmt.Sprintf("%.2f", value), ".00"))
		}
	}
	return figures, nil
}
