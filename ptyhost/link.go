package ptyhost

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Link is the server's connection to its holder. It is safe for concurrent use.
type Link struct {
	// Listener accepts clients. Connections wait in it between servers.
	Listener net.Listener
	// HolderPID is the root of everything that counts as inside this Conduit.
	HolderPID int
	// Inherited are the panes that earlier servers started, by ID.
	Inherited map[string]*Process

	control *net.UnixConn
	startup *os.File
	replies chan packet
	lost    chan struct{}

	requestMu sync.Mutex // held from a request until its reply
	mu        sync.Mutex
	running   map[string]*Process
}

// Join connects to the holder that started this process, and inherits its listener and
// panes.
func Join() (*Link, error) {
	control, err := controlConn(controlFD)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(startupFD)
	l := &Link{
		HolderPID: os.Getppid(),
		Inherited: map[string]*Process{},
		control:   control,
		startup:   os.NewFile(startupFD, "startup"),
		replies:   make(chan packet),
		lost:      make(chan struct{}),
		running:   map[string]*Process{},
	}
	socket := os.NewFile(listenerFD, "listener")
	defer socket.Close()
	l.Listener, err = net.FileListener(socket)
	if err != nil {
		return nil, err
	}
	for {
		report, err := readPacket(control)
		if err != nil {
			return nil, fmt.Errorf("read from the holder: %w", err)
		}
		if report.Op == opListed {
			go l.listen()
			return l, nil
		}
		if len(report.fds) != 2 {
			return nil, errors.New("a pane's descriptors were lost; raise the limit on open files")
		}
		process := l.track(report.Spec.ID)
		process.adopt(report)
		process.Journal = os.NewFile(uintptr(report.fds[1]), "journal")
		l.Inherited[report.Spec.ID] = process
		if report.ExitCode != nil {
			l.exited(report)
		}
	}
}

// Ready reports that the server is up, which unblocks the client that started the
// holder.
func (l *Link) Ready() error {
	_, err := l.request(packet{Op: opReady})
	return errors.Join(err, l.startup.Close())
}

// Fail tells the client that started the holder why there will be no server.
func (l *Link) Fail(cause error) { fmt.Fprintln(l.startup, cause) }

// Lost is closed when the holder has died.
func (l *Link) Lost() <-chan struct{} { return l.lost }

// Shutdown has the holder end every process, this one included.
func (l *Link) Shutdown() { _, _ = l.request(packet{Op: opShutdown}) }

// Spawn starts a pane, whose output the caller will record in journal.
func (l *Link) Spawn(spec Spec, journal *os.File) (*Process, error) {
	process := l.track(spec.ID) // first, since its exit may come right behind the reply
	reply, err := l.requestWithFile(journal, packet{Op: opSpawn, Spec: spec})
	if err == nil && len(reply.fds) != 1 {
		err = errors.Join(errors.New("too many open files"), process.release(spec.ID))
	}
	if err != nil {
		l.untrack(spec.ID)
		return nil, err
	}
	process.adopt(reply)
	process.Journal = journal
	return process, nil
}

func (l *Link) track(id string) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running[id] = &Process{link: l, exited: make(chan struct{})}
	return l.running[id]
}

func (l *Link) untrack(id string) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	process := l.running[id]
	delete(l.running, id)
	return process
}

func (l *Link) exited(report packet) {
	process := l.untrack(report.Spec.ID)
	if process != nil {
		process.exitCode = *report.ExitCode
		close(process.exited)
	}
}

func (l *Link) listen() {
	defer close(l.lost)
	for {
		report, err := readPacket(l.control)
		if err != nil {
			return
		}
		switch report.Op {
		case opReply:
			l.replies <- report
		case opExited:
			l.exited(report)
		}
	}
}

func (l *Link) requestWithFile(file *os.File, request packet) (reply packet, err error) {
	err = withFD(file, func(fd int) error {
		request.fds = []int{fd}
		reply, err = l.request(request)
		return err
	})
	return reply, err
}

func (l *Link) request(request packet) (packet, error) {
	l.requestMu.Lock()
	defer l.requestMu.Unlock()
	if err := writePacket(l.control, request); err != nil {
		return packet{}, fmt.Errorf("write to the holder: %w", err)
	}
	select {
	case reply := <-l.replies:
		if reply.Error != "" {
			return reply, errors.New(reply.Error)
		}
		return reply, nil
	case <-l.lost:
		return packet{}, errors.New("the holder has ended")
	}
}
