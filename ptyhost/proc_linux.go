package ptyhost

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// KeepsOrphans reports whether a detached child stays in its pane's tree.
const KeepsOrphans = true

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

type termiosFlag = uint32

// runningBinary is a path to this very program, even if its file was replaced.
func runningBinary(string) string { return "/proc/self/exe" }

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

func statusOf(pid int) (status, error) {
	stat, err := os.ReadFile(procPath(pid, "stat"))
	if err != nil {
		return status{}, err
	}
	// The fields of proc_pid_stat(5), counted from after the name, which may
	// itself hold spaces and brackets.
	const state, ppid, starttime = 0, 1, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= starttime {
		return status{}, fmt.Errorf("%s is cut short", procPath(pid, "stat"))
	}
	parent, err := strconv.Atoi(fields[ppid])
	return status{
		parent:  parent,
		stopped: fields[state] == "T",
		ended:   fields[state] == "Z",
		started: bootID() + "/" + fields[starttime],
	}, err
}

// startTime takes a status's started, which counts hundredths of a second from the boot.
func startTime(started string) time.Time {
	_, text, _ := strings.Cut(started, "/")
	ticks, _ := strconv.ParseInt(text, 10, 64)
	var up unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &up) // it fails only for an unknown clock
	return time.Now().Add(time.Duration(ticks)*10*time.Millisecond - time.Duration(up.Nano()))
}

// kernelListsChildren depends on CONFIG_PROC_CHILDREN.
var kernelListsChildren = sync.OnceValue(func() bool {
	_, err := os.Stat("/proc/thread-self/children")
	return err == nil
})

// childLister returns a function that is good for one walk of a tree.
func childLister() func(pid int) []int {
	if kernelListsChildren() {
		return listedChildren
	}
	children := map[int][]int{}
	for _, pid := range allPIDs() {
		if s, err := statusOf(pid); err == nil {
			children[s.parent] = append(children[s.parent], pid)
		}
	}
	return func(pid int) []int { return children[pid] }
}

func allPIDs() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// rawEnviron holds the variables that a process started with, each ended by a NUL.
func rawEnviron(pid int) []byte {
	environ, _ := os.ReadFile(procPath(pid, "environ"))
	return environ
}

func listedChildren(pid int) (children []int) {
	tasks := procPath(pid, "task")
	threads, _ := os.ReadDir(tasks) // a process that has ended has no children
	for _, thread := range threads {
		list, _ := os.ReadFile(filepath.Join(tasks, thread.Name(), "children"))
		for field := range strings.FieldsSeq(string(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// CommandLine returns a process's arguments, or nil if it is gone.
func CommandLine(pid int) []string {
	line, _ := os.ReadFile(procPath(pid, "cmdline"))
	if len(line) == 0 {
		return nil
	}
	return strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
}

// waitsForChildOrTimer reports whether a process is known to be blocked on a child or a
// timer.
func waitsForChildOrTimer(pid int) bool {
	place, _ := os.ReadFile(procPath(pid, "wchan")) // the kernel function that it sleeps in
	return slices.ContainsFunc([]string{"do_wait", "nanosleep", "sigsuspend"}, func(name string) bool {
		return bytes.Contains(place, []byte(name))
	})
}

// WorkingDir returns a process's directory, or "" if that cannot be known.
func WorkingDir(pid int) string {
	dir, _ := os.Readlink(procPath(pid, "cwd"))
	return dir
}

// Peer returns who is at the other end of conn, as the kernel knows it.
func Peer(conn *net.UnixConn) (pid, uid int, err error) {
	err = withFD(conn, func(fd int) error {
		peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		if err == nil {
			pid, uid = int(peer.Pid), int(peer.Uid)
		}
		return err
	})
	return pid, uid, err
}
