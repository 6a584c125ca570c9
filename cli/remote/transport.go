package remote

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"conduit/internal/bounded"
	"conduit/ptyhost"
)

const (
	// grace is how long a transport has to end by itself, and again after SIGTERM.
	grace = 500 * time.Millisecond
	// maxPreamble is how much a login script may print.
	maxPreamble = 1 << 20
	// outputKept is how many bytes of a failed transport's output are kept for the error.
	outputKept = 4 << 10
)

var errLongPreamble = fmt.Errorf("it printed over %d MB, and no relay's greeting", maxPreamble>>20)

// sshOptions keep a host's login settings from breaking a plain pipe, as scp's do. This
// ssh may use a control master but never becomes one, since it is killed with its link.
var sshOptions = []string{
	"-T", "-e", "none",
	"-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "-o", "ClearAllForwardings=yes",
	"-o", "ControlMaster=no", "-o", "ServerAliveInterval=15",
}

// transport is the ssh, or the prefix, that one link runs through.
type transport struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	output        *bufio.Reader
	// stderrTail is the end of its standard error, and preamble of its output before the greeting.
	stderrTail, preamble *bounded.Buffer
	exited               chan struct{}
	// end returns once the process has gone.
	end func()
}

// program is what a transport runs on the other machine.
type program struct {
	// words hold no space or shell syntax, so they mean the same whether or not the
	// transport joins them into a shell line.
	words []string
	// script, if set, is written to its input at once.
	script string
	// greets picks the line by which it shows that it runs.
	greets func(line []byte) bool
}

// shell runs a script. That travels on standard input, where no prefix can split or expand
// it. A shell reads ahead, so nothing more may be sent until the script has answered.
func shell(script string, greets func(line []byte) bool) program {
	return program{words: []string{"sh"}, script: script, greets: greets}
}

// command returns the transport's process. It ignores Ctrl-C, which the client handles or
// passes on.
func (m *Machine) command(words []string, prompts bool) *exec.Cmd {
	const ignoreInterrupt = "trap '' INT\n"
	cmd := exec.Command("/bin/sh", "-c")
	if via := strings.TrimSpace(m.Host.Via); via != "" {
		// The quotes leave a ~ to the other machine.
		cmd.Args = append(cmd.Args, fmt.Sprintf("%s%s '%s'", ignoreInterrupt, via, strings.Join(words, "' '")))
	} else {
		cmd.Args = slices.Concat(cmd.Args, []string{ignoreInterrupt + `exec ssh "$@"`, "sh"}, sshOptions)
		if !prompts {
			cmd.Args = append(cmd.Args, "-o", "BatchMode=yes")
		}
		cmd.Args = append(cmd.Args, "--", m.destination(), strings.Join(words, " "))
	}
	if !prompts {
		// BatchMode reaches neither a jump host's ssh nor one in a prefix.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	}
	return cmd
}

func (m *Machine) launch(p program, prompts bool) (*transport, error) {
	if err := checkMayLeave(); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, m.lostError()
	}
	c := &transport{
		cmd: m.command(p.words, prompts), exited: make(chan struct{}),
		stderrTail: bounded.New(outputKept, bounded.KeepEnd), preamble: bounded.New(outputKept, bounded.KeepEnd),
	}
	if err := c.start(); err != nil {
		// Not wrapped: a missing program must not read as a missing server.
		return nil, fmt.Errorf("cannot reach %s: %s", m.Host.Name, err.Error())
	}
	_, _ = c.stdin.WriteString(p.script) // if it has ended, its output says why
	m.transports = append(slices.DeleteFunc(m.transports, func(old *transport) bool { return old.exitsWithin(0) }), c)
	return c, nil
}

func (c *transport) start() error {
	itsStdin, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer itsStdin.Close()
	stdout, itsStdout, err := os.Pipe()
	if err != nil {
		return errors.Join(err, stdin.Close())
	}
	defer itsStdout.Close()
	c.cmd.Stdin = itsStdin
	c.cmd.Stdout = itsStdout
	c.cmd.Stderr = c.stderrTail
	c.cmd.WaitDelay = grace
	if err := c.cmd.Start(); err != nil {
		return errors.Join(err, stdin.Close(), stdout.Close())
	}
	c.stdin = stdin
	c.stdout = stdout
	c.output = bufio.NewReader(stdout)
	c.end = sync.OnceFunc(c.stop)
	go func() {
		_ = c.cmd.Wait() // its status is in ProcessState
		close(c.exited)
	}()
	return nil
}

// awaitLine reads up to the wanted line, past whatever a login script prints.
func (c *transport) awaitLine(wanted func(line []byte) bool, timeout time.Duration) error {
	late := time.AfterFunc(timeout, c.stopReading)
	defer late.Stop()
	for read := 0; read < maxPreamble; {
		line, err := c.output.ReadSlice('\n')
		if wanted(line) {
			return nil
		}
		n, _ := c.preamble.Write(line)
		read += n
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return errLongPreamble
}

// recentOutput includes standard output, where docker, and anything that runs in a
// terminal, reports errors.
func (c *transport) recentOutput() string { return c.preamble.String() + "\n" + c.stderrTail.String() }

// link takes over the transport, which ends with it.
func (c *transport) link() *link {
	l := newLink(c.output, c.stdin, clientTimeout)
	go func() {
		<-l.closed
		c.end()
	}()
	return l
}

func (c *transport) stopReading() { _ = c.stdout.SetReadDeadline(time.Now()) } // it fails only once closed

// stop closes the transport's input, waits briefly for it to exit, and then kills it and
// its children.
func (c *transport) stop() {
	defer c.stdout.Close()
	c.stopReading()
	// The list is made first, since a shell that exits leaves its children to init.
	members := c.members()
	_ = c.stdin.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if c.exitsWithin(grace) && !slices.ContainsFunc(members, member.alive) {
			return
		}
		for _, p := range members {
			if p.alive() {
				_ = syscall.Kill(p.pid, signal) // it may be another user's, as under sudo
			}
		}
	}
	c.exitsWithin(grace)
}

type member struct {
	pid      int
	identity string
}

func (p member) alive() bool { return p.identity != "" && ptyhost.Identity(p.pid) == p.identity }

// members are the transport and its descendants, less those that have detached: with
// a prefix that stays on this machine, the holder is one.
func (c *transport) members() (members []member) {
	if c.exitsWithin(0) {
		return nil
	}
	group, _ := syscall.Getpgid(c.cmd.Process.Pid)
	for _, pid := range ptyhost.Tree(c.cmd.Process.Pid).PIDs() {
		if its, err := syscall.Getpgid(pid); err == nil && its == group {
			members = append(members, member{pid, ptyhost.Identity(pid)})
		}
	}
	return members
}

func (c *transport) exitsWithin(span time.Duration) bool {
	select {
	case <-c.exited:
	case <-time.After(span):
	}
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}
