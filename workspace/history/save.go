package history

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"conduit/internal/api"
	"conduit/store"
)

// Save makes a copy of all that is in the plan, or else none. It fills in the
// times and amounts of about. Two copies for one ID do not disturb each other.
func (s Store) Save(ctx context.Context, p Plan, about api.Saved) (Copy, error) {
	if err := s.Admit(p); err != nil {
		return "", err
	}
	if err := os.MkdirAll(s.dir, store.DirMode); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(s.dir, about.ID+"-")
	if err != nil {
		return "", err
	}
	c := Copy(dir)
	if err := c.fill(ctx, p, about); err != nil {
		c.Discard()
		return "", err
	}
	return c, nil
}

func (c Copy) fill(ctx context.Context, p Plan, about api.Saved) error {
	about.Time = time.Now()
	about.Expires = about.Time.Add(MaxAge)
	about.Files, about.Bytes = p.size()
	size, held, saved := about.Bytes, contents{History: p.History}, map[inode]int{}
	for _, f := range p.Files {
		switch e, err := c.saveFile(f, saved); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			held.Entries = append(held.Entries, e)
		case !vanished(f.Path):
			return err
		}
	}
	slices.SortFunc(held.Entries, func(a, b entry) int { return cmp.Compare(a.Path, b.Path) })
	for i, h := range p.History {
		packed, err := h.save(ctx, c.pack(i))
		if err != nil {
			return err
		}
		size, about.History = size+packed, append(about.History, h.String())
	}
	if err := c.contentsFile().Save(held); err != nil {
		return err
	}
	return c.labelFile().Save(label{Saved: savedRecord(about), Size: size})
}

func vanished(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

type inode struct{ device, number uint64 }

func inodeOf(info fs.FileInfo) inode {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{widen(stat.Dev), stat.Ino}
}

// widen hides that a device number's type differs by system.
func widen[T int32 | uint32 | uint64](n T) uint64 { return uint64(n) }

func (c Copy) saveFile(f File, saved map[inode]int) (entry, error) {
	e := entry{Path: rawName(f.Path), Absent: f.Info == nil, Becomes: f.Becomes}
	if e.Absent {
		return e, nil
	}
	e.Mode, e.Modified = f.Info.Mode(), f.Info.ModTime()
	if e.Mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(f.Path)
		e.Target = rawName(target)
		return e, err
	}
	if !e.Mode.IsRegular() {
		return e, nil
	}
	if e.Size, e.Data = f.Info.Size(), saved[inodeOf(f.Info)]; e.Data != 0 {
		return e, nil
	}
	e.Data = len(saved) + 1
	// A link would change along with a file that is rewritten in place.
	if f.Becomes != "" || os.Link(f.Path, c.data(e.Data)) != nil {
		if err := copyFile(f.Path, c.data(e.Data), store.FileMode, e.Modified); err != nil {
			return e, err
		}
	}
	saved[inodeOf(f.Info)] = e.Data
	return e, nil
}

// copyFile makes a new file, or leaves nothing. It never replaces one.
func copyFile(from, to string, mode fs.FileMode, modified time.Time) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, store.FileMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	if err = cmp.Or(err, file.Close(), stamp(to, mode, modified)); err != nil {
		os.Remove(to)
	}
	return err
}

func stamp(path string, mode fs.FileMode, modified time.Time) error {
	return cmp.Or(os.Chmod(path, mode), os.Chtimes(path, time.Time{}, modified))
}
