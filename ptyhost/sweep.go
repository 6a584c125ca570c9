package ptyhost

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// PaneVariable holds a pane's ID in the environment of all that runs in it. That
// outlasts the holder, and the tree.
const PaneVariable = "CONDUIT_PANE"

// LostPane is a pane that was running when an earlier holder died.
type LostPane struct {
	ID string
	// PID and Identity are its first process's.
	PID      int
	Identity string
}

// Sweep ends what is left of lost panes: their first processes, orphans that have
// their mark, and all under those. The error lists what runs on.
func (l *Link) Sweep(lost []LostPane) error {
	if len(lost) == 0 {
		return nil
	}
	// One of them may have started this holder, which then has the mark too.
	spared := Tree(l.HolderPID).PIDs()
	adopters := append(ancestry(l.HolderPID), 1)
	doomed := map[int]bool{}
	survivors := map[int]bool{}
	for pid, first := range remainsOf(lost) {
		switch s, err := statusOf(pid); {
		case err != nil, slices.Contains(spared, pid):
		case first, slices.Contains(adopters, s.parent):
			for _, member := range Tree(pid).freezeBut(spared) {
				doomed[member] = true
			}
		default:
			// A living parent may only have been handed the variable, as an editor
			// is that opens a window for a command in a pane.
			survivors[pid] = true
		}
	}
	for pid := range doomed {
		delete(survivors, pid)
		err := unix.Kill(pid, unix.SIGKILL)
		if errors.Is(err, unix.EPERM) {
			survivors[pid] = true
		}
	}
	return listSurvivors(slices.Sorted(maps.Keys(survivors)))
}

// remainsOf finds the processes of lost panes, and says which are their first.
func remainsOf(lost []LostPane) map[int]bool {
	remains := map[int]bool{}
	for _, pid := range allPIDs() {
		environ := rawEnviron(pid)
		for _, pane := range lost {
			first := pid == pane.PID && pane.Identity != "" && Identity(pid) == pane.Identity
			if first || bytes.Contains(environ, []byte(PaneVariable+"="+pane.ID+"\x00")) {
				remains[pid] = remains[pid] || first
			}
		}
	}
	return remains
}

func listSurvivors(pids []int) error {
	if len(pids) == 0 {
		return nil
	}
	var list []string
	for _, pid := range pids {
		list = append(list, fmt.Sprintf("%d (%.60s)", pid, strings.Join(CommandLine(pid), " ")))
	}
	return fmt.Errorf("these processes came from agents that have ended, and still run; end any that you do not want: %s", strings.Join(list, ", "))
}
