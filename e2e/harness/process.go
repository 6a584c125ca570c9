package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Process is a process id, looked at through Linux's /proc.
type Process int

// NeedsLinux skips a test about what only Linux promises or shows.
func (s *Sandbox) NeedsLinux() {
	s.t.Helper()
	if runtime.GOOS != "linux" {
		s.t.Skip("skipped: this needs Linux")
	}
}

// Processes lists what was started in the sandbox and still runs, knowing it by
// the sandbox's path in its environment. Without /proc it finds nothing.
func (s *Sandbox) Processes() []Process {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	var found []Process
	for _, dir := range dirs {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if p := Process(pid); strings.Contains(p.read("environ"), "="+s.Root+"/") {
			found = append(found, p)
		}
	}
	return found
}

// Running lists the sandbox's processes that have exactly this command line.
func (s *Sandbox) Running(command string) []Process {
	return slices.DeleteFunc(s.Processes(), func(p Process) bool { return p.Command() != command })
}

// WaitPID waits for a process to write its id to a file, as `echo $$ >FILE` does.
func (s *Sandbox) WaitPID(path string) Process {
	s.t.Helper()
	return Process(s.waitNumber(path))
}

func (s *Sandbox) waitNumber(path string) int {
	s.t.Helper()
	number, err := strconv.Atoi(s.WaitLine(path))
	s.Check(err)
	return number
}

// WaitLine waits for a file to end in a newline, and returns it trimmed.
func (s *Sandbox) WaitLine(path string) string {
	s.t.Helper()
	s.Until(path+" is written", func() bool { return strings.HasSuffix(s.Read(path), "\n") })
	return strings.TrimSpace(s.Read(path))
}

// Alive reports whether the process has yet to exit.
func (p Process) Alive() bool { return p.state() != "Z" && syscall.Kill(int(p), 0) == nil }

// Frozen reports whether the process is stopped by a signal.
func (p Process) Frozen() bool { return p.state() == "T" }

// Kill is kill -9.
func (p Process) Kill() { p.Signal(syscall.SIGKILL) }

// Signal sends a signal, if the process is still there.
func (p Process) Signal(signal syscall.Signal) {
	// Zero and below would mean whole groups.
	if p > 0 {
		_ = syscall.Kill(int(p), signal)
	}
}

// Command returns the process's arguments, joined by spaces.
func (p Process) Command() string {
	return strings.TrimSpace(strings.ReplaceAll(p.read("cmdline"), "\x00", " "))
}

// Resident is the memory that the process has written to and still holds, in bytes.
func (p Process) Resident() int { return p.count("status", "RssAnon") << 10 }

// Descriptors returns a path in /proc for each file that the process has open.
func (p Process) Descriptors() []string {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p))
	return paths
}

// WakeUps is how often the process's threads have been given a processor.
func (p Process) WakeUps() (n int) {
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", p))
	for _, thread := range threads {
		status := "task/" + thread.Name() + "/status"
		n += p.count(status, "voluntary_ctxt_switches") + p.count(status, "nonvoluntary_ctxt_switches")
	}
	return n
}

func (p Process) state() string { return p.field("status", "State") }

func (p Process) count(file, name string) int {
	n, _ := strconv.Atoi(p.field(file, name))
	return n
}

// field returns the first word of the named line.
func (p Process) field(file, name string) (word string) {
	_, rest, _ := strings.Cut(p.read(file), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &word) // a process that has gone has none
	return word
}

func (p Process) read(file string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
	return string(text)
}
