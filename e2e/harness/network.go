package harness

import (
	"errors"
	"net"
	"os/exec"
	"sync"
	"sync/atomic"
)

// Network is the network between two sandboxes. Like inetd, it starts a server for each
// connection, so there is no free port to guess.
type Network struct {
	listener *net.TCPListener
	serve    func(*net.TCPConn) (*exec.Cmd, error)
	carried  atomic.Int64
	running  sync.WaitGroup

	// trafficMu is held for as long as the network is a blackhole.
	trafficMu sync.RWMutex
	blackhole bool

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

var loopback = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}

func newNetwork(s *Sandbox, serve func(*net.TCPConn) (*exec.Cmd, error)) *Network {
	s.t.Helper()
	listener, err := net.ListenTCP("tcp", loopback)
	s.Check(err)
	l := &Network{listener: listener, serve: serve}
	l.running.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			if err := l.connect(near); err != nil {
				s.t.Errorf("the network: %v", err)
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

func (l *Network) port() int { return int(l.listener.Addr().(*net.TCPAddr).AddrPort().Port()) }

// Cut closes every connection, and each new one until Restore.
func (l *Network) Cut() {
	l.mu.Lock()
	l.cut = true
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
	l.mu.Unlock()
	l.endBlackhole()
}

// Blackhole lets nothing through, not even a close. As TCP would, it delivers all
// that it has held on Restore.
func (l *Network) Blackhole() {
	if !l.blackhole {
		l.blackhole = true
		l.trafficMu.Lock()
	}
}

// Restore ends a Cut or a Blackhole.
func (l *Network) Restore() {
	l.mu.Lock()
	l.cut = false
	l.mu.Unlock()
	l.endBlackhole()
}

func (l *Network) endBlackhole() {
	if l.blackhole {
		l.blackhole = false
		l.trafficMu.Unlock()
	}
}

// Carried is the TCP payload so far, in bytes, both ways together.
func (l *Network) Carried() int64 { return l.carried.Load() }

func (l *Network) connect(near net.Conn) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut {
		return near.Close()
	}
	l.conns = append(l.conns, near)
	serverListener, err := net.ListenTCP("tcp", loopback)
	if err != nil {
		return err
	}
	defer serverListener.Close()
	far, err := net.Dial("tcp", serverListener.Addr().String())
	if err != nil {
		return err
	}
	l.conns = append(l.conns, far)
	accepted, err := serverListener.AcceptTCP()
	if err != nil {
		return err
	}
	server, err := l.serve(accepted)
	if err := errors.Join(err, accepted.Close()); err != nil {
		return err
	}
	l.running.Go(func() { _ = server.Wait() }) // sshd fails whenever it is cut off
	l.running.Go(func() { l.forward(far, near) })
	l.running.Go(func() { l.forward(near, far) })
	return nil
}

func (l *Network) forward(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		l.trafficMu.RLock()
		l.carried.Add(int64(n))
		l.trafficMu.RUnlock()
		if err != nil {
			return
		}
		// Keep reading after a failed write, so that the other direction still delivers
		// its data.
		_, _ = to.Write(buffer[:n])
	}
}
