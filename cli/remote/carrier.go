package remote

import (
	"bufio"
	"bytes"
	"encoding/json"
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
	// grace is how long a carrier has to end by itself, and again after SIGTERM.
	grace = 500 * time.Millisecond
	// maxPreamble is how much a login script may print.
	maxPreamble = 1 << 20
	// outputKept is how many bytes of a failed carrier's output are kept for the error.
	outputKept = 4 << 10
)

var errBabble = fmt.Errorf("it printed over %d MB, and no relay's greeting", maxPreamble>>20)

// sshOptions keep a host's settings for logging in from breaking a plain pipe, as
// scp's do. A master that others shared could not be ended with the link, so this
// ssh uses one but never becomes one.
var sshOptions = []string{
	"-T", "-e", "none",
	"-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "-o", "ClearAllForwardings=yes",
	"-o", "ControlMaster=no", "-o", "ServerAliveInterval=15",
}

// carrier is the ssh, or the prefix, that one link runs through.
type carrier struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	output        *bufio.Reader
	// said is its standard error, and printed what came before the relay.
	said, printed *bounded.Buffer
	exited        chan struct{}
	// end returns once the process has gone.
	end func()
}

// command ignores Ctrl-C, which is for the client to pass on or act upon.
func (m *Machine) command(prompts bool) *exec.Cmd {
	const deaf = "trap '' INT\n"
	cmd := exec.Command("/bin/sh", "-c")
	if via := strings.TrimSpace(m.Host.Via); via != "" {
		// The quotes leave a ~ to the other machine.
		cmd.Args = append(cmd.Args, fmt.Sprintf("%s%s '%s' %s", deaf, via, m.binary(), RelayCommand))
	} else {
		cmd.Args = slices.Concat(cmd.Args, []string{deaf + `exec ssh "$@"`, "sh"}, sshOptions)
		if !prompts {
			cmd.Args = append(cmd.Args, "-o", "BatchMode=yes")
		}
		cmd.Args = append(cmd.Args, "--", m.destination(), m.binary()+" "+RelayCommand)
	}
	if !prompts {
		// BatchMode reaches neither a jump host's ssh nor one in a prefix.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Env = append(os.Environ(), "SSH_ASKPASS_REQUIRE=never")
	}
	return cmd
}

func (m *Machine) launch(prompts bool) (*carrier, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, m.lost()
	}
	c := &carrier{
		cmd: m.command(prompts), exited: make(chan struct{}),
		said: bounded.New(outputKept, bounded.KeepEnd), printed: bounded.New(outputKept, bounded.KeepEnd),
	}
	if err := c.start(); err != nil {
		// Not wrapped: a missing program must not read as a missing server.
		return nil, fmt.Errorf("cannot reach %s: %s", m.Host.Name, err.Error())
	}
	m.carriers = append(slices.DeleteFunc(m.carriers, func(old *carrier) bool { return old.exitsWithin(0) }), c)
	return c, nil
}

func (c *carrier) start() error {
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
	c.cmd.Stderr = c.said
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

// awaitRelay reads past whatever a login script prints.
func (c *carrier) awaitRelay(timeout time.Duration) (relay announcement, err error) {
	late := time.AfterFunc(timeout, c.stopReading)
	defer late.Stop()
	for read := 0; read < maxPreamble; {
		line, err := c.output.ReadSlice('\n')
		if text, found := bytes.CutPrefix(line, []byte(marker)); found && json.Unmarshal(text, &relay) == nil {
			return relay, nil
		}
		n, _ := c.printed.Write(line)
		read += n
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return relay, err
		}
	}
	return relay, errBabble
}

// lastWords includes standard output, where docker, and anything that runs in a
// terminal, reports a fault.
func (c *carrier) lastWords() string { return c.printed.String() + "\n" + c.said.String() }

// link takes over the carrier, which ends with it.
func (c *carrier) link() *link {
	l := newLink(c.output, c.stdin, clientPatience)
	go func() {
		<-l.closed
		c.end()
	}()
	return l
}

func (c *carrier) stopReading() { _ = c.stdout.SetReadDeadline(time.Now()) } // it fails only once closed

// stop lets the last bytes written go out, if they can.
func (c *carrier) stop() {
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

// members are the carrier and its descendants, less those that have detached: with
// a prefix that stays on this machine, the holder is one.
func (c *carrier) members() (members []member) {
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

func (c *carrier) exitsWithin(span time.Duration) bool {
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
