package ptyhost

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// The descriptors that a holder and a server inherit.
const (
	// startupFD is closed once the server is up, after any reason why it is not.
	startupFD = 3 + iota
	listenerFD
	controlFD
)

type op string

// Requests, from the server. Each gets one reply.
const (
	opSpawn    op = "spawn"   // carries the journal; the reply carries the master
	opJournal  op = "journal" // carries the journal that replaces the pane's
	opRelease  op = "release"
	opReady    op = "ready"
	opShutdown op = "shutdown"
)

// Reports, from the holder.
const (
	opReply  op = "reply"
	opHeld   op = "held" // one for each pane when a server starts; carries master and journal
	opListed op = "listed"
	opExited op = "exited"
)

// packet is a message on the socket between holder and server.
type packet struct {
	Op       op     `json:"op"`
	Spec     Spec   `json:"spec,omitzero"`
	PID      int    `json:"pid,omitempty"`
	ExitCode *int   `json:"exit_code,omitempty"`
	Error    string `json:"error,omitempty"`

	fds []int
}

// Spec describes a pane's first process.
type Spec struct {
	ID   string   `json:"id"`
	Path string   `json:"path,omitempty"`
	Args []string `json:"args,omitempty"` // without the program's name
	Dir  string   `json:"dir,omitempty"`
	Env  []string `json:"env,omitempty"`
	Cols int      `json:"cols,omitempty"`
	Rows int      `json:"rows,omitempty"`
}

// A packet is its length, with any descriptors attached, and then its JSON.
const (
	headerSize = 4
	maxFDs     = 2
)

func writePacket(conn *net.UnixConn, p packet) error {
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	var rights []byte
	if len(p.fds) > 0 {
		rights = unix.UnixRights(p.fds...)
	}
	if _, _, err := conn.WriteMsgUnix(binary.BigEndian.AppendUint32(nil, uint32(len(body))), rights, nil); err != nil {
		return err
	}
	_, err = conn.Write(body)
	return err
}

func readPacket(conn *net.UnixConn) (p packet, err error) {
	header := make([]byte, headerSize)
	oob := make([]byte, unix.CmsgSpace(4*maxFDs))
	n, oobn, _, _, err := conn.ReadMsgUnix(header, oob)
	if err != nil {
		return p, err
	}
	messages, err := unix.ParseSocketControlMessage(oob[:oobn])
	if err == nil && len(messages) > 0 {
		p.fds, err = unix.ParseUnixRights(&messages[0])
	}
	if err == nil {
		_, err = io.ReadFull(conn, header[n:])
	}
	if err == nil {
		body := make([]byte, binary.BigEndian.Uint32(header))
		_, err = io.ReadFull(conn, body)
		if err == nil {
			err = json.Unmarshal(body, &p)
		}
	}
	if err != nil {
		closeFDs(p.fds...)
	}
	return p, err
}

// controlConn takes ownership of one end of the control socket.
func controlConn(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "control")
	defer file.Close()
	conn, err := net.FileConn(file)
	if unixConn, ok := conn.(*net.UnixConn); ok {
		return unixConn, nil
	}
	return nil, errors.Join(errors.New("no control socket; only the holder starts a server"), err)
}

// withFD calls use with a file's descriptor. Unlike File.Fd, it does not switch to
// blocking mode, which would affect every process that shares the descriptor.
func withFD(file syscall.Conn, use func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	err = raw.Control(func(fd uintptr) { useErr = use(int(fd)) })
	return errors.Join(err, useErr)
}

// dupAndClose closes file and returns a duplicate of its descriptor.
func dupAndClose(file interface {
	syscall.Conn
	io.Closer
},
) (kept int, err error) {
	defer file.Close()
	err = withFD(file, func(fd int) error {
		kept, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
		return err
	})
	return kept, err
}

func closeFDs(fds ...int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}
