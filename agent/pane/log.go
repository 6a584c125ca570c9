package pane

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	// maxUnlogged is how much output may wait for a slow disk. More is left out of the log.
	maxUnlogged = 8 << 20
	// flushWithin is how long Flush waits for such a disk.
	flushWithin = 2 * time.Second
)

// LogFile names the file that the person chose. With the inode, a program that puts a
// link in its place, or in its folder's, cannot have its output written elsewhere.
type LogFile struct {
	Path  string `json:"path"`
	Inode uint64 `json:"inode"`
}

// CreateLogFile creates the file if need be, and makes it private.
func CreateLogFile(path string) (LogFile, error) {
	file, inode, err := openPlain(path, os.O_CREATE)
	if err != nil {
		return LogFile{}, err
	}
	return LogFile{path, inode}, errors.Join(file.Chmod(0o600), file.Close())
}

// openPlain opens a file for appending, unless it is a link, a pipe or a device.
func openPlain(path string, flags int) (file *os.File, inode uint64, err error) {
	notPlain := fmt.Errorf("%s is a link, or is not an ordinary file", path)
	file, err = os.OpenFile(path, flags|os.O_WRONLY|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0o600)
	if errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENXIO) {
		return nil, 0, notPlain
	} else if err != nil {
		return nil, 0, err
	}
	var stat syscall.Stat_t
	err = syscall.Fstat(int(file.Fd()), &stat)
	if err == nil && (stat.Mode&syscall.S_IFMT != syscall.S_IFREG || stat.Nlink > 1) {
		err = notPlain
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, stat.Ino, nil
}

// Append adds output to the file, if that is still the same one.
func (f LogFile) Append(output []byte) (n int, err error) {
	file, inode, err := openPlain(f.Path, 0)
	if err != nil {
		return 0, err
	}
	if inode == f.Inode {
		n, err = file.Write(output)
	} else {
		err = fmt.Errorf("%s has been replaced", f.Path)
	}
	return n, errors.Join(err, file.Close())
}

// Log writes a pane's output in the background. What the disk refuses, or is too slow for,
// is left out, and the log says how much that was. It is safe for concurrent use.
type Log struct {
	write   func([]byte) (int, error)
	changed func()

	mu      sync.Mutex
	queued  []byte
	skipped int           // bytes that came after queued, and found no room
	done    chan struct{} // closed when drain ends; nil if it does not run
	err     error

	// lost counts the bytes whose loss the log does not mention yet. Only drain uses it.
	lost int
}

// NewLog returns a log that calls changed when writing starts or ceases to fail.
func NewLog(write func([]byte) (int, error), changed func()) *Log {
	return &Log{write: write, changed: changed}
}

// Add queues output, and never waits for the disk.
func (l *Log) Add(output []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.skipped > 0 || len(l.queued) > maxUnlogged {
		l.skipped += len(output)
		return
	}
	l.queued = append(l.queued, output...)
	if l.done == nil {
		l.done = make(chan struct{})
		go l.drain()
	}
}

func (l *Log) drain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queued) > 0 {
		output, skipped, failedBefore := l.queued, l.skipped, l.err != nil
		l.queued = nil
		l.skipped = 0
		l.mu.Unlock()
		err := l.store(output, skipped)
		l.mu.Lock()
		l.err = err
		if failedBefore != (err != nil) {
			go l.changed()
		}
	}
	close(l.done)
	l.done = nil
}

func (l *Log) store(output []byte, skipped int) error {
	written := 0
	err := l.mentionLoss()
	if err == nil {
		written, err = l.write(output)
	}
	l.lost += len(output) - written + skipped
	if err != nil {
		return err
	}
	return l.mentionLoss()
}

func (l *Log) mentionLoss() error {
	if l.lost == 0 {
		return nil
	}
	_, err := l.write(fmt.Appendf(nil, "\r\n[Conduit could not log %d bytes here]\r\n", l.lost))
	if err == nil {
		l.lost = 0
	}
	return err
}

// Err is why the latest write failed, if it did.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Flush waits a short while for what is queued to be written.
func (l *Log) Flush() {
	l.mu.Lock()
	done := l.done
	l.mu.Unlock()
	if done != nil {
		select {
		case <-done:
		case <-time.After(flushWithin):
		}
	}
}
