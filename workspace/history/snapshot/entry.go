package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"conduit/workspace/history/content"
)

// stamp changes whenever a file does. Unlike its modification time, no program can set it.
type stamp struct {
	Changed int64
	Inode   uint64
}

// isRacy reports whether the file could change again, after being read at a time, within
// the same tick of the file system's clock.
func (s stamp) isRacy(readAt time.Time) bool {
	tick := 20 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second // the file system keeps whole seconds
	}
	return s.Changed > readAt.Add(-tick).UnixNano()
}

// describe returns an entry without its content. Sockets and devices hold no data, and
// count as nothing.
func describe(st *unix.Stat_t) (e Entry, s stamp, exists bool) {
	e = Entry{Mode: fs.FileMode(st.Mode & 0o777), Modified: st.Mtim.Nano()}
	if st.Mode&unix.S_ISUID != 0 {
		e.Mode |= fs.ModeSetuid
	}
	if st.Mode&unix.S_ISGID != 0 {
		e.Mode |= fs.ModeSetgid
	}
	if st.Mode&unix.S_ISVTX != 0 {
		e.Mode |= fs.ModeSticky
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		e.Size = st.Size
		if st.Nlink > 1 {
			e.Link = st.Ino
		}
	case unix.S_IFDIR:
		e.Mode |= fs.ModeDir
	case unix.S_IFLNK:
		e.Mode = fs.ModeSymlink | fs.ModePerm
	case unix.S_IFIFO:
		e.Mode |= fs.ModeNamedPipe
	default:
		return e, s, false
	}
	return e, stamp{Changed: st.Ctim.Nano(), Inode: st.Ino}, true
}

// Read stores what is at a path now, and returns its entry. Of a folder that is only the mode.
func Read(ctx context.Context, store *content.Store, path string) (*Entry, error) {
	var st unix.Stat_t
	switch err := unix.Lstat(path, &st); {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR):
		return nil, nil
	case err != nil:
		return &Entry{Skipped: Unreadable}, nil //nolint:nilerr // the entry says so
	}
	e, _, exists := describe(&st)
	if !exists || e.Size > Deep.FileBytes {
		e.Skipped = TooLarge
		return &e, nil
	}
	return &e, fill(ctx, store, path, &e)
}

// fill stores an entry's content. It fails only if the store or ctx does.
func fill(ctx context.Context, store *content.Store, path string, e *Entry) error {
	source, err := openContent(path, e.Mode)
	if err != nil {
		e.Skipped = Unreadable
	}
	if source == nil {
		return nil
	}
	defer source.Close()
	// The limit ends the reading of a file that grows as fast.
	id, size, err := store.Put(cancellable{ctx, io.LimitReader(source, e.Size+1<<20)})
	if _, unreadable := errors.AsType[content.ReadError](err); unreadable && ctx.Err() == nil {
		e.Skipped = Unreadable
		return nil
	}
	e.Content = id
	if e.Mode.IsRegular() {
		e.Size = size
	}
	return err
}

// openContent returns nil for what has no content.
func openContent(path string, mode fs.FileMode) (io.ReadCloser, error) {
	switch mode.Type() {
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		if err != nil {
			return nil, err
		}
		return io.NopCloser(strings.NewReader(target)), nil
	case 0:
		// It may have been replaced since, by a link or by a pipe that would block.
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		return descriptor(fd), nil
	}
	return nil, nil
}

// descriptor reads a file with a third of the system calls that an os.File makes.
type descriptor int

func (fd descriptor) Close() error { return unix.Close(int(fd)) }

func (fd descriptor) Read(p []byte) (int, error) {
	n, err := unix.Read(int(fd), p)
	switch {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case err == nil && n == 0:
		return 0, io.EOF
	}
	return max(n, 0), err
}

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
