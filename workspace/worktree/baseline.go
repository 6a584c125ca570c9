package worktree

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"conduit/internal/api"
	"conduit/internal/git"
	"conduit/workspace/history/content"
	"conduit/workspace/history/diff"
	"conduit/workspace/history/snapshot"
)

// maxBaseline bounds the text in a Baseline. Past it a file has only its hash.
const maxBaseline = 16 << 20

const unreadable = "it cannot be read"

// Baseline is the stored state, at one time, of the files that a diff listed. Every other
// file was then as in the diff's base, so it needs nothing of the repository.
type Baseline struct {
	Time  time.Time      `json:"time"`
	Files []baselineFile `json:"files"`
}

type baselineFile struct {
	Path  snapshot.Name `json:"path"`
	State fileState     `json:"state"`
}

// fileState is what was at a path. The zero one is nothing.
type fileState struct {
	// Mode is as git writes it.
	Mode string     `json:"mode,omitempty"`
	Hash content.ID `json:"hash,omitzero"`
	Text []byte     `json:"text,omitempty"`
	// NoText says why Text is left out.
	NoText string `json:"no_text,omitempty"`
}

// NewBaseline reads the files of a diff as they are now.
func NewBaseline(ctx context.Context, d api.Diff) (Baseline, error) {
	root, err := os.OpenRoot(d.Dir)
	if err != nil {
		return Baseline{}, err
	}
	defer root.Close()
	b := Baseline{Time: time.Now()}
	size := 0
	for _, f := range d.Files {
		v := readState(ctx, root, f.Path)
		if size+len(v.Text) > maxBaseline {
			v.Text = nil
			v.NoText = "not shown, as over 16 MB had changed before the comments"
		}
		size += len(v.Text)
		b.Files = append(b.Files, baselineFile{snapshot.Name(f.Path), v})
		if f.From != "" {
			b.Files = append(b.Files, baselineFile{Path: snapshot.Name(f.From)})
		}
	}
	return b, nil
}

// readState follows no link out of the checkout. A folder is nothing, unless it is a
// repository.
func readState(ctx context.Context, root *os.Root, path string) fileState {
	info, err := root.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fileState{Mode: fileMode, NoText: unreadable}
	case err != nil:
		return fileState{}
	case info.IsDir() && exists(filepath.Join(root.Name(), path, ".git")):
		head, _ := git.Repo{Dir: filepath.Join(root.Name(), path)}.Commit(ctx, "HEAD") // it may have none
		return fileState{Mode: git.Gitlink, Hash: hashOf([]byte(head)), NoText: "a repository of its own"}
	case info.Mode().Type() == fs.ModeSymlink:
		target, _ := root.Readlink(path) // it has just been seen
		return stateOf(linkMode, strings.NewReader(target))
	case !info.Mode().IsRegular():
		return fileState{}
	}
	mode := fileMode
	if info.Mode()&0o100 != 0 {
		mode = executableMode
	}
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a pipe by now
	if err != nil {
		return fileState{Mode: mode, NoText: unreadable}
	}
	defer file.Close()
	if info.Size() > maxFile {
		// Its size and time stand for its content, which may take minutes to read.
		return fileState{Mode: mode, Hash: hashOf(fmt.Append(nil, info.Size(), info.ModTime().UnixNano())), NoText: tooLarge}
	}
	return stateOf(mode, file)
}

func stateOf(mode string, source io.Reader) fileState {
	text, err := io.ReadAll(io.LimitReader(source, maxFile))
	switch {
	case err != nil:
		return fileState{Mode: mode, NoText: unreadable}
	case bytes.IndexByte(text, 0) >= 0:
		return fileState{Mode: mode, Hash: hashOf(text), NoText: "binary"}
	}
	return fileState{Mode: mode, Hash: hashOf(text), Text: text}
}

func hashOf(data []byte) content.ID { return sha256.Sum256(data) }

// Narrow returns the part of a diff that has come about since the baseline, with so many
// lines around each change.
func (b Baseline) Narrow(ctx context.Context, d api.Diff, around int) (api.Diff, error) {
	root, err := os.OpenRoot(d.Dir)
	if err != nil {
		return api.Diff{}, err
	}
	defer root.Close()
	repo := git.Repo{Dir: d.Dir}
	status, err := repo.Status(ctx)
	if err != nil {
		return api.Diff{}, err
	}
	tracked, err := repo.Fields(ctx, "ls-files", "-z")
	if err != nil {
		return api.Diff{}, err
	}
	notIgnored := setOf(slices.Concat(tracked, status.Untracked))
	then := map[string]fileState{}
	for _, f := range b.Files {
		then[string(f.Path)] = f.State
	}
	files, earlier := splitByBaseline(d.Files, then)
	shown := 0
	for _, f := range earlier {
		before := then[cmp.Or(f.From, f.Path)]
		after := readState(ctx, root, f.Path)
		switch {
		case after.Mode != "" && !notIgnored[f.Path]: // it may hold secrets by now
			after = fileState{Mode: after.Mode, NoText: "git ignores it now"}
		case f.From == "" && before.Mode == after.Mode && before.Hash == after.Hash:
			continue
		}
		shown += compareStates(&f, before, after, around)
		if shown > maxPatch && f.Hunks != nil {
			f.Hunks = nil
			f.Note = pastMaxPatch
		}
		files = append(files, f)
	}
	setStages(files, status)
	slices.SortStableFunc(files, func(a, b api.FileDiff) int { return strings.Compare(a.Path, b.Path) })
	d.Files = files
	d.SinceComments = true
	return d, nil
}

// splitByBaseline parts the files whose whole change is later than the baseline from those that are
// to be compared with it. The second have only their paths.
func splitByBaseline(files []api.FileDiff, then map[string]fileState) (later, earlier []api.FileDiff) {
	later = []api.FileDiff{}
	unpaired := maps.Clone(then)
	for _, f := range files {
		from, hasFrom := then[f.From]
		_, hasPath := then[f.Path]
		switch {
		case !hasPath && !hasFrom:
			later = append(later, f)
		case !hasPath && from.Mode != "":
			earlier = append(earlier, api.FileDiff{Path: f.Path, From: f.From})
			delete(unpaired, f.From)
		case !hasPath:
			earlier = append(earlier, api.FileDiff{Path: f.Path})
		case f.From != "" && !hasFrom:
			later = append(later, api.FileDiff{Path: f.From, Change: api.FileDeleted, Note: "what it held is in " + f.Path})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(unpaired)) {
		earlier = append(earlier, api.FileDiff{Path: path})
	}
	return later, earlier
}

// compareStates fills f in, and returns the size of its hunks.
func compareStates(f *api.FileDiff, before, after fileState, around int) (size int) {
	switch {
	case f.From != "":
		f.Change = api.FileRenamed
	case before.Mode == "":
		f.Change = api.FileAdded
	case after.Mode == "":
		f.Change = api.FileDeleted
	default:
		f.Change = api.FileModified
	}
	f.Note = cmp.Or(after.NoText, before.NoText)
	if f.Note != "" {
		return 0
	}
	f.Note = modeNote(cmp.Or(before.Mode, absent), cmp.Or(after.Mode, absent))
	return diff.CompareLines(f, string(before.Text), string(after.Text), around)
}
