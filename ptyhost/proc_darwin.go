package ptyhost

import (
	"encoding/binary"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// KeepsOrphans reports whether a detached child stays in its pane's tree.
const KeepsOrphans = false

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

type termiosFlag = uint64

func runningBinary(path string) string { return path }

func statusOf(pid int) (status, error) {
	const sstop, szomb = 4, 5 // from sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return status{}, err
	}
	start := info.Proc.P_starttime
	return status{
		parent:  int(info.Eproc.Ppid),
		stopped: info.Proc.P_stat == sstop,
		ended:   info.Proc.P_stat == szomb,
		started: fmt.Sprintf("%d.%d", start.Sec, start.Usec),
	}, nil
}

// startTime takes a status's started.
func startTime(started string) time.Time {
	var seconds, microseconds int64
	_, _ = fmt.Sscanf(started, "%d.%d", &seconds, &microseconds) // statusOf has written it
	return time.Unix(seconds, microseconds*1000)
}

// childLister returns a function that is good for one walk of a tree.
func childLister() func(pid int) []int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		parent := int(all[i].Eproc.Ppid)
		children[parent] = append(children[parent], int(all[i].Proc.P_pid))
	}
	return func(pid int) []int { return children[pid] }
}

func allPIDs() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range all {
		pids = append(pids, int(all[i].Proc.P_pid))
	}
	return pids
}

// rawEnviron holds the variables that a process started with, each ended by a NUL.
func rawEnviron(pid int) []byte {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return raw
}

// CommandLine returns a process's arguments, or nil if it is gone.
func CommandLine(pid int) []string {
	// A count, the program's path, padding, the arguments, the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(raw)))]
}

func waitsForChildOrTimer(int) bool { return false }

// WorkingDir returns "": without cgo, macOS does not tell.
func WorkingDir(int) string { return "" }

// Peer returns who is at the other end of conn, as the kernel knows it.
func Peer(conn *net.UnixConn) (pid, uid int, err error) {
	err = withFD(conn, func(fd int) error {
		peer, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
		if err != nil {
			return err
		}
		uid = int(peer.Uid)
		pid, err = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
		return err
	})
	return pid, uid, err
}
