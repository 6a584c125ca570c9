package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"conduit/internal/api"
	"conduit/store"
)

var errNewer = errors.New("newer work is there")

// restorer is one run of an undo.
type restorer struct {
	api.Restored
	from Copy
	// made are the folders whose mode and time are set once they are full.
	made []entry
	// newFolders were missing at the start, so an interrupted run may have made them.
	newFolders map[rawName]bool
	// resumed is set if an earlier run was cut short.
	resumed bool
	// placed is where each saved file has been put, for its other hard links.
	placed map[int]string
	// ready are the folders known to exist, with no link on the way.
	ready map[string]bool
	// emptied are the folders from which what git put there has been taken.
	emptied map[string]bool
}

func (c labelled) newRestorer() *restorer {
	return &restorer{
		Restored:   api.Restored{From: api.Saved(c.Saved), Reverted: api.Reverted{Skipped: []api.Skipped{}, Notes: []string{}}},
		from:       c.Copy,
		newFolders: map[rawName]bool{},
		placed:     map[int]string{},
		ready:      map[string]bool{"/": true},
		emptied:    map[string]bool{},
	}
}

func (r *restorer) run(ctx context.Context, held contents) api.Restored {
	r.files(ctx, held.Entries)
	for i, h := range held.History {
		note, err := h.restore(ctx, r.from.pack(i), r.From.ID)
		if err != nil {
			r.Skipped = append(r.Skipped, api.Skipped{Name: h.String(), Reason: err.Error()})
		} else {
			r.Notes = append(r.Notes, note)
		}
	}
	return r.Restored
}

func (r *restorer) files(ctx context.Context, entries []entry) {
	for _, e := range slices.Backward(entries) {
		if e.Absent {
			r.report(e, r.takeAway(ctx, e))
		}
	}
	for _, e := range entries {
		if !e.Absent {
			r.report(e, r.putBack(ctx, e))
		}
	}
	for _, e := range slices.Backward(r.made) {
		r.report(e, stamp(string(e.Path), e.Mode, e.Modified))
	}
}

func (r *restorer) report(e entry, err error) {
	if err != nil {
		r.Skipped = append(r.Skipped, api.Skipped{Name: r.short(string(e.Path)), Reason: err.Error()})
	}
}

func (r *restorer) short(path string) string { return strings.TrimPrefix(path, r.From.Dir+"/") }

// takeAway removes what git put where there was nothing. Git still has it.
func (r *restorer) takeAway(ctx context.Context, e entry) error {
	path := string(e.Path)
	if dir, _ := filepath.EvalSymlinks(filepath.Dir(path)); dir != filepath.Dir(path) || vanished(path) {
		return nil
	}
	r.emptied[filepath.Dir(path)] = true
	if e.Becomes == "" {
		_ = unix.Rmdir(path) // a folder stays if anything is in it
		return nil
	}
	if !holdsBlob(ctx, path, e.Becomes) {
		return errNewer
	}
	err := os.Remove(path)
	if err == nil {
		r.Removed++
	}
	return err
}

func (r *restorer) putBack(ctx context.Context, e entry) error {
	path := string(e.Path)
	if err := r.prepare(filepath.Dir(path)); err != nil {
		return err
	}
	if now, err := os.Lstat(path); err == nil {
		same := r.sameContent(e, now)
		switch {
		case same && e.Mode.IsDir():
			if r.newFolders[e.Path] {
				r.made = append(r.made, e)
			}
			return nil
		case same && (now.Mode() == e.Mode || e.Becomes == ""):
			if now.Mode().IsRegular() && now.Mode() == e.Mode && r.resumed {
				r.placed[e.Data] = path
			}
			r.InPlace++
			return nil
		case now.IsDir() && r.emptied[path]:
		case !holdsBlob(ctx, path, e.Becomes):
			return errNewer
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if err := r.create(e); err != nil {
		return err
	}
	if e.Mode.IsDir() {
		r.Folders, r.made = r.Folders+1, append(r.made, e)
	} else {
		r.Files, r.Bytes = r.Files+1, r.Bytes+e.Size
	}
	return nil
}

// prepare makes sure of a folder. A link in its place would lead files elsewhere.
func (r *restorer) prepare(dir string) error {
	if r.ready[dir] {
		return nil
	}
	if err := r.prepare(filepath.Dir(dir)); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		err = os.Mkdir(dir, fs.ModePerm)
	} else if !info.IsDir() {
		err = fmt.Errorf("%s is no longer a folder", r.short(dir))
	}
	if err == nil && r.resumed {
		os.Remove(r.partial(dir))
	}
	r.ready[dir] = err == nil
	return err
}

func (r *restorer) sameContent(e entry, now fs.FileInfo) bool {
	switch {
	case now.Mode().Type() != e.Mode.Type():
		return false
	case e.Mode.Type() == fs.ModeSymlink:
		target, _ := os.Readlink(string(e.Path))
		return target == string(e.Target)
	case e.Mode.IsRegular():
		return sameBytes(r.from.data(e.Data), string(e.Path))
	}
	return true
}

// partial is where a file of dir is written before it gets its name.
func (r *restorer) partial(dir string) string {
	return filepath.Join(dir, ".conduit-undo-"+filepath.Base(string(r.from)))
}

// create makes an entry under another name first, so that it is never seen cut off.
func (r *restorer) create(e entry) error {
	path := string(e.Path)
	if e.Mode.IsDir() {
		return os.Mkdir(path, store.DirMode)
	}
	partial := r.partial(filepath.Dir(path))
	err := r.write(e, partial)
	if err == nil && !vanished(path) {
		err = errNewer
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		os.Remove(partial)
		return err
	}
	if e.Mode.IsRegular() {
		r.placed[e.Data] = path
	}
	return nil
}

func (r *restorer) write(e entry, path string) error {
	switch e.Mode.Type() {
	case fs.ModeSymlink:
		if err := os.Symlink(string(e.Target), path); err != nil {
			return err
		}
		when := unix.NsecToTimespec(e.Modified.UnixNano())
		return unix.UtimesNanoAt(unix.AT_FDCWD, path, []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
	case fs.ModeNamedPipe:
		if err := unix.Mkfifo(path, store.FileMode); err != nil {
			return err
		}
		return stamp(path, e.Mode, e.Modified)
	}
	return r.writeFile(e, path)
}

// writeFile copies, since with a link later edits would reach the saved file.
func (r *restorer) writeFile(e entry, path string) error {
	data := r.from.data(e.Data)
	if first, ok := r.placed[e.Data]; ok {
		return os.Link(first, path)
	}
	saved, err := os.Stat(data)
	if err != nil {
		return err
	}
	if saved.Mode()&0o400 == 0 {
		if err := os.Chmod(data, store.FileMode); err != nil {
			return err
		}
	}
	if err := copyFile(data, path, e.Mode, saved.ModTime()); err != nil {
		return err
	}
	if saved.Size() != e.Size || !saved.ModTime().Equal(e.Modified) {
		r.Notes = append(r.Notes, r.short(string(e.Path))+" was written to after it was saved, and is back as last written")
	}
	return nil
}
