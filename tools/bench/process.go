package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// process is a PID, read through /proc.
type process int

func (p process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// read returns nothing for a process that has ended, or is another user's.
func (p process) read(name string) []byte {
	content, _ := os.ReadFile(p.path(name))
	return content
}

func (p process) stopped() bool { return bytes.Contains(p.read("stat"), []byte(") T ")) }

func (p process) runs(program string) bool {
	running, errRunning := os.Stat(p.path("exe"))
	wanted, errWanted := os.Stat(program)
	return errRunning == nil && errWanted == nil && os.SameFile(running, wanted)
}

// marker is in the environment of every process of the run that uses root.
func marker(root string) string { return "SAMPLES=" + root }

// processesOf returns the processes of that run, which has one session at a time.
func processesOf(root string) (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && slices.Contains(strings.Split(string(process(pid).read("environ")), "\x00"), marker(root)) {
			all = append(all, process(pid))
		}
	}
	return all
}

func killAll(root string) {
	for _, p := range processesOf(root) {
		_ = syscall.Kill(int(p), syscall.SIGKILL) // it may have ended
	}
}

// own returns the multiplexer's processes, without the panes' programs.
func (s *session) own() ([]process, error) {
	own := slices.DeleteFunc(processesOf(s.root), func(p process) bool { return !p.runs(s.program) })
	if len(own) < s.processes {
		return nil, fmt.Errorf("found %d of its %d processes", len(own), s.processes)
	}
	return own, nil
}

// cpu returns the time that each thread of the multiplexer has run. The scheduler's
// count is in nanoseconds, where /proc/PID/stat would round to 10 ms.
func (s *session) cpu() (byThread map[string]time.Duration, err error) {
	own, err := s.own()
	byThread = map[string]time.Duration{}
	for _, p := range own {
		threads, _ := filepath.Glob(p.path("task/*/schedstat"))
		for _, thread := range threads {
			var ran time.Duration
			stat, _ := os.ReadFile(thread) // it may have just ended
			if _, err := fmt.Sscan(string(stat), &ran); err == nil {
				byThread[thread] = ran
			}
		}
	}
	if err == nil && len(byThread) == 0 {
		err = errors.New("/proc has no scheduler statistics")
	}
	return byThread, err
}

// cpuDuring returns the CPU time that the multiplexer spends while work runs.
func (s *session) cpuDuring(work func() error) (spent time.Duration, err error) {
	before, errBefore := s.cpu()
	errWork := work()
	after, errAfter := s.cpu()
	for thread, ran := range after {
		spent += ran - before[thread]
	}
	return spent, errors.Join(errBefore, errWork, errAfter)
}

// megabytes sums the proportional set sizes of the multiplexer's processes.
func (s *session) megabytes() (total float64, err error) {
	own, err := s.own()
	for _, p := range own {
		var kibibytes float64
		_, pss, _ := strings.Cut(string(p.read("smaps_rollup")), "\nPss:")
		if _, err := fmt.Sscan(pss, &kibibytes); err != nil {
			return 0, fmt.Errorf("read %s: %w", p.path("smaps_rollup"), err)
		}
		total += kibibytes * 1024 / 1e6
	}
	return total, err
}
