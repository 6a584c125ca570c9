package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"conduit/internal/api"
)

const (
	// riskyLine is only ever printed.
	riskyLine = "$ git push --force origin main"
	// processTreeScript is a tree of three processes.
	processTreeScript = `sh -c 'sh -c "echo ` + ready + `; exec sleep 600"; :'; :`
)

// list runs one of Conduit's listings.
func list[T any](s *session, command string) (list []T, err error) {
	text, err := s.output(`"$MUX" "$1" --json`, command)
	if err == nil {
		err = json.Unmarshal([]byte(text), &list)
	}
	return list, err
}

// checkGuards makes sure that Conduit is measured with the gate on.
func (s *session) checkGuards() error {
	if s.name != conduitName {
		return nil
	}
	agents, err := list[api.Agent](s, "ls")
	if err == nil && (len(agents) == 0 || slices.ContainsFunc(agents, func(a api.Agent) bool { return a.Guard != api.GuardScreen })) {
		err = errors.New("a pane is not guarded")
	}
	return err
}

// awaitGate returns the gate that the risky line has raised.
func (s *session) awaitGate() (api.Gate, error) {
	var gates []api.Gate
	var errList error
	errWait := s.until("the risky line's gate", func() bool {
		gates, errList = list[api.Gate](s, "gates")
		return errList != nil || len(gates) > 0
	})
	if err := errors.Join(errList, errWait); err != nil {
		return api.Gate{}, err
	}
	if !strings.Contains(gates[0].Text, "git push --force") {
		return api.Gate{}, fmt.Errorf("a gate opened for %q", gates[0].Text)
	}
	return gates[0], nil
}

// checkFloodIsRead has the logging pane print one risky line amid 40 MB.
func (s *session) checkFloodIsRead() error {
	if s.name != conduitName {
		return nil
	}
	_, errType := s.tty.WriteString("risky\r")
	_, errGate := s.awaitGate()
	return errors.Join(errType, errGate)
}

func freeze(t trial) ([]float64, error) {
	if t.name != conduitName {
		return nil, nil
	}
	return t.inSession(scene{panes: []string{processTreeScript}}, func(s *session) ([]float64, error) {
		tree := slices.DeleteFunc(processesOf(s.root), func(p process) bool { return p.runs(s.program) })
		if len(tree) != 3 {
			return nil, fmt.Errorf("the pane has %d processes, not 3", len(tree))
		}
		var times []time.Duration
		for round := range 20 {
			took, err := timeFreeze(tree, fmt.Sprintf("%s%02d\n", riskyLine, round))
			if err != nil {
				return nil, err
			}
			times = append(times, took)
			gate, err := s.awaitGate()
			if err == nil {
				_, err = s.output(`"$MUX" approve "$1"`, gate.ID)
			}
			if _, errRest := s.drain(100 * time.Millisecond); err != nil || errRest != nil {
				return nil, errors.Join(err, errRest)
			}
		}
		return []float64{median(times), percentile(times, 100)}, nil
	})
}

// timeFreeze prints a line on the tree's own output, and watches until the kernel
// says that all of the tree has stopped.
func timeFreeze(tree []process, line string) (time.Duration, error) {
	if slices.ContainsFunc(tree, process.stopped) {
		return 0, errors.New("the tree is frozen already")
	}
	start := time.Now()
	if err := os.WriteFile(tree[0].path("fd/1"), []byte(line), 0); err != nil {
		return 0, err
	}
	for _, p := range tree {
		for !p.stopped() {
			if time.Since(start) > time.Second {
				return 0, errors.New("the tree was not frozen")
			}
		}
	}
	return time.Since(start), nil
}
