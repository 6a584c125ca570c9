package snapshot

import (
	"encoding/binary"
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// watcher asks the kernel which folders have changed. It has no goroutine: the kernel
// queues an event before the change's system call returns, and a scan reads the queue. So
// it misses nothing that has happened by then, and costs nothing in between. fsnotify can
// promise neither. A nil watcher knows nothing.
type watcher struct {
	fd      int
	folders map[int32]string
	// incomplete means that some folder could not be watched.
	incomplete bool
}

const watchedEvents = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, folders: map[int32]string{}}
}

func (w *watcher) add(folder string) {
	if w == nil || w.incomplete {
		return
	}
	id, err := unix.InotifyAddWatch(w.fd, folder, watchedEvents|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW|unix.IN_EXCL_UNLINK)
	switch {
	case err == nil:
		w.folders[int32(id)] = folder
	case errors.Is(err, unix.ENOSPC), errors.Is(err, unix.ENOMEM):
		w.close() // which leaves the watches to the person's editor
	}
}

// drain returns the folders that have changed and all above them, up to root. It returns
// nil if that is not known.
func (w *watcher) drain(root string) map[string]bool {
	if w == nil || w.incomplete {
		return nil
	}
	dirty, overflowed := map[string]bool{}, false
	buffer := make([]byte, 16<<10)
	for n, _ := unix.Read(w.fd, buffer); n > 0; n, _ = unix.Read(w.fd, buffer) {
		for events := buffer[:n]; len(events) > 0; {
			id := int32(binary.NativeEndian.Uint32(events))
			mask := binary.NativeEndian.Uint32(events[4:])
			events = events[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:]):]
			overflowed = overflowed || mask&unix.IN_Q_OVERFLOW != 0
			for folder := w.folders[id]; len(folder) >= len(root) && !dirty[folder]; folder = filepath.Dir(folder) {
				dirty[folder] = true
			}
			if mask&unix.IN_IGNORED != 0 {
				delete(w.folders, id)
			}
		}
	}
	if overflowed {
		return nil
	}
	return dirty
}

func (w *watcher) close() {
	if w != nil && !w.incomplete {
		w.incomplete = true
		_ = unix.Close(w.fd)
	}
}
