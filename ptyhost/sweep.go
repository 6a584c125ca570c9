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

// PaneVariable holds a pane's ID in the environment of every process in the pane. It
// identifies them even after the holder has died.
const PaneVariable = "CONDUIT_PANE"

// LostPane is a pane that was running when an earlier holder died.
type LostPane struct {
	ID string
	// PID and Identity are its first process's.
	PID      int
	Identity string
}

// Sweep kills what remains of lost panes: their first processes, orphans whose
// PaneVariable names them, and the descendants of both. The error lists the processes
// that still run.
func (l *Link) Sweep(lost []LostPane) error {
	if len(lost) == 0 {
		return nil
	}
	// A process of a lost pane may have started this holder, which then has PaneVariable
	// too.
	spared := Tree(l.HolderPID).PIDs()
	adopters := append(ancestry(l.HolderPID), 1)
	toKill := map[int]bool{}
	survivors := map[int]bool{}
	for pid, first := range processesOf(lost) {
		switch s, err := statusOf(pid); {
		case err != nil, slices.Contains(spared, pid):
		case first, slices.Contains(adopters, s.parent):
			for _, member := range Tree(pid).freezeExcept(spared) {
				toKill[member] = true
			}
		default:
			// A process with a living parent may only have been passed the variable, as
			// when an editor opens a window for a command run in a pane. It is listed, not
			// killed.
			survivors[pid] = true
		}
	}
	for pid := range toKill {
		delete(survivors, pid)
		err := unix.Kill(pid, unix.SIGKILL)
		if errors.Is(err, unix.EPERM) {
			survivors[pid] = true
		}
	}
	return listSurvivors(slices.Sorted(maps.Keys(survivors)))
}

// processesOf finds the processes of lost panes. The value is true for a pane's first
// process.
func processesOf(lost []LostPane) map[int]bool {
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
