package harness

import (
	"errors"
	"net"
	"os/exec"
	"sync"
	"sync/atomic"
)

// Line is the network between two sandboxes. As inetd does, it starts a server for
// each connection, so there is no free port to guess.
type Line struct {
	listener *net.TCPListener
	serve    func(*net.TCPConn) (*exec.Cmd, error)
	carried  atomic.Int64
	running  sync.WaitGroup

	// flowing is held for as long as the line is a blackhole.
	flowing   sync.RWMutex
	blackhole bool

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}

func newLine(s *Sandbox, serve func(*net.TCPConn) (*exec.Cmd, error)) *Line {
	s.t.Helper()
	listener, err := net.ListenTCP("tcp", loopback)
	s.Check(err)
	l := &Line{listener: listener, serve: serve}
	l.running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if err := l.connect(near); err != nil {
				s.t.Errorf("the line: %v", err)
			}
		}
	})
	s.t.Cleanup(func() {
		listener.Close()
		l.Cut()
		l.running.Wait()
	})
	return l
}

func (l *Line) port() int { return int(l.listener.Addr().(*net.TCPAddr).AddrPort().Port()) }

// Cut closes every connection, and each new one until Restore.
func (l *Line) Cut() {
	l.mu.Lock()
	l.cut = true
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
	l.mu.Unlock()
	l.flow()
}

// Blackhole lets nothing through, not even a close. As TCP would, it delivers all
// that it has held on Restore.
func (l *Line) Blackhole() {
	if !l.blackhole {
		l.blackhole = true
		l.flowing.Lock()
	}
}

// Restore ends a Cut or a Blackhole.
func (l *Line) Restore() {
	l.mu.Lock()
	l.cut = false
	l.mu.Unlock()
	l.flow()
}

func (l *Line) flow() {
	if l.blackhole {
		l.blackhole = false
		l.flowing.Unlock()
	}
}

// Carried is the TCP payload so far, in bytes, both ways together.
func (l *Line) Carried() int64 { return l.carried.Load() }

func (l *Line) connect(near net.Conn) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut {
		return near.Close()
	}
	l.conns = append(l.conns, near)
	door, err := net.ListenTCP("tcp", loopback)
	if err != nil {
		return err
	}
	defer door.Close()
	far, err := net.Dial("tcp", door.Addr().String())
	if err != nil {
		return err
	}
	l.conns = append(l.conns, far)
	accepted, err := door.AcceptTCP()
	if err != nil {
		return err
	}
	server, err := l.serve(accepted)
	if err := errors.Join(err, accepted.Close()); err != nil {
		return err
	}
	l.running.Go(func() { _ = server.Wait() }) // sshd fails whenever it is cut off
	l.running.Go(func() { l.carry(far, near) })
	l.running.Go(func() { l.carry(near, far) })
	return nil
}

func (l *Line) carry(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		l.flowing.RLock()
		l.carried.Add(int64(n))
		l.flowing.RUnlock()
		if err != nil {
			return
		}
		// After a fault it reads on, so that the other way still delivers what it holds.
		_, _ = to.Write(buffer[:n])
	}
}
