package rpc

import (
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is the longest path that fits sockaddr_un on Linux and macOS.
const maxSocketPath = 103

// Dial connects to the Unix socket at path, however long the path.
func Dial(path string) (*net.UnixConn, error) {
	return atSocket(path, func(addr *net.UnixAddr) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, addr)
	})
}

// Listen creates a Unix socket at path. Closing the listener leaves the file.
func Listen(path string) (*net.UnixListener, error) {
	return atSocket(path, func(addr *net.UnixAddr) (*net.UnixListener, error) {
		listener, err := net.ListenUnix("unix", addr)
		if err == nil {
			listener.SetUnlinkOnClose(false)
		}
		return listener, err
	})
}

// atSocket reaches a path that is too long through a short-lived link to its
// directory.
func atSocket[T any](path string, use func(*net.UnixAddr) (T, error)) (socket T, err error) {
	if len(path) > maxSocketPath {
		tempDir, err := os.MkdirTemp("/tmp", "conduit")
		if err != nil {
			return socket, err
		}
		defer os.RemoveAll(tempDir)
		link := filepath.Join(tempDir, "d")
		if err := os.Symlink(filepath.Dir(path), link); err != nil {
			return socket, err
		}
		path = filepath.Join(link, filepath.Base(path))
	}
	return use(&net.UnixAddr{Net: "unix", Name: path})
}
