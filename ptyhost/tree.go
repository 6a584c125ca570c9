package ptyhost

import (
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Tree is a process and all its descendants, named by its PID; the zero Tree is
// empty. Agents run commands in new sessions, so a process group would miss them.
type Tree int

// status is what the kernel says of one process.
type status struct {
	parent  int
	stopped bool
	ended   bool
	// started tells the process from a later one with the same PID.
	started string
}

// PIDs lists the tree, parents before their children.
func (t Tree) PIDs() []int { return t.walk(func(int) {}) }

// walk visits each process before it looks for that process's children.
func (t Tree) walk(visit func(pid int)) []int {
	if t <= 0 {
		return nil
	}
	childrenOf := childLister()
	pids := []int{int(t)}
	for i := 0; i < len(pids); i++ {
		visit(pids[i])
		pids = append(pids, childrenOf(pids[i])...)
	}
	return pids
}

// maxWalks bounds the walks of a tree that keeps changing, as under a process that
// cannot be stopped and keeps forking.
const maxWalks = 50

// Freeze stops every process, parents first: a shell that saw its child stop
// would take the terminal back from it. It walks until nothing new appears.
func (t Tree) Freeze() { t.freezeExcept(nil) }

// freezeExcept freezes all but the spared processes, and returns those that it has
// stopped.
func (t Tree) freezeExcept(spared []int) []int {
	stopped := map[int]bool{}
	for range maxWalks {
		before := len(stopped)
		t.walk(func(pid int) {
			if !stopped[pid] && !slices.Contains(spared, pid) {
				stopped[pid] = true
				_ = unix.Kill(pid, unix.SIGSTOP) // it may have ended
			}
		})
		if len(stopped) == before {
			break
		}
	}
	return slices.Collect(maps.Keys(stopped))
}

// Frozen reports whether the tree's first process is stopped.
func (t Tree) Frozen() bool {
	s, err := statusOf(int(t))
	return err == nil && s.stopped
}

// NotReadingInput reports whether every process is known to wait for something other than input.
func (t Tree) NotReadingInput() bool {
	return !slices.ContainsFunc(t.PIDs(), func(pid int) bool { return !waitsForChildOrTimer(pid) })
}

// Thaw lets a frozen tree go on.
func (t Tree) Thaw() { t.signal(unix.SIGCONT) }

// Kill ends every process. It freezes them first, so that none forks away.
func (t Tree) Kill() {
	t.Freeze()
	t.signal(unix.SIGKILL)
}

// signal signals children before their parents, so that a resumed shell does not see a
// child that is still stopped.
func (t Tree) signal(sig unix.Signal) {
	for _, pid := range slices.Backward(t.PIDs()) {
		_ = unix.Kill(pid, sig) // it may have ended
	}
}

// AllPIDs lists every process that this user can see.
func AllPIDs() []int { return allPIDs() }

// Identity returns a token that no later process with the same PID will have, or
// "" if the process is gone.
func Identity(pid int) string {
	s, err := statusOf(pid)
	if err != nil || s.ended {
		return ""
	}
	return s.started
}

// StartedAt returns when a process began, or the present time if it is gone.
func StartedAt(pid int) time.Time {
	s, err := statusOf(pid)
	if err != nil {
		return time.Now()
	}
	return startTime(s.started)
}

// Ancestry returns pid, its parent, and so on as far as this user can see.
func Ancestry(pid int) ([]int, error) {
	for range maxWalks {
		ancestors := ancestry(pid)
		if len(ancestors) == 0 {
			break
		}
		// An ancestor that exits during the walk cuts it short, which would make
		// a process in a pane look like an outsider.
		if slices.Equal(ancestors, ancestry(pid)) {
			return ancestors, nil
		}
	}
	return nil, errors.New("the process cannot be traced")
}

func ancestry(pid int) (ancestors []int) {
	for pid > 0 {
		s, err := statusOf(pid)
		if err != nil {
			if len(ancestors) > 0 {
				ancestors = append(ancestors, pid)
			}
			break
		}
		ancestors = append(ancestors, pid)
		pid = s.parent
	}
	return ancestors
}
