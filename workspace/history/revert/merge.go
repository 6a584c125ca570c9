package revert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"conduit/internal/git"
	"conduit/store"
	"conduit/workspace/history/snapshot"
)

// maxMerged bounds a file whose lines are merged.
const maxMerged = 10_000_000

// merge takes the step from base to target, and keeps the one from base to now. It fails
// if both touch the same lines.
func (p *planner) merge(base, now, target *snapshot.Entry) (*snapshot.Entry, error) {
	for _, e := range []*snapshot.Entry{base, now, target} {
		if !e.IsRegular() || e.Skipped != "" {
			return nil, errNewer
		}
	}
	merged := *target
	if now.Mode != base.Mode {
		merged.Mode = now.Mode
	}
	switch {
	case now.Content == base.Content, now.Content == target.Content:
		return &merged, nil
	case target.Content == base.Content:
		merged.Content = now.Content
		merged.Size = now.Size
		return &merged, nil
	case max(base.Size, now.Size, target.Size) > maxMerged:
		return nil, errNewer
	}
	text, err := p.mergeLines(now, base, target)
	if err != nil {
		return nil, err
	}
	merged.Content, merged.Size, err = p.store.Put(strings.NewReader(text))
	return &merged, err
}

func (p *planner) mergeLines(versions ...*snapshot.Entry) (string, error) {
	if err := os.MkdirAll(p.options.Scratch, store.DirMode); err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(p.options.Scratch, "merge")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	args := []string{"--stdout", "--quiet"}
	for i, e := range versions {
		data, err := p.store.Bytes(e.Content)
		if err != nil {
			return "", err
		}
		if bytes.IndexByte(data, 0) >= 0 {
			return "", errNewer
		}
		args = append(args, fmt.Sprint(i))
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), data, store.FileMode); err != nil {
			return "", err
		}
	}
	text, err := git.Offline(dir, nil).Run(p.ctx, "merge-file", args...)
	if _, conflicted := errors.AsType[*git.Error](err); conflicted {
		return "", fmt.Errorf("%w, in the same lines", errNewer)
	}
	return text, err
}

// matchesIndex reports whether git has a file as it is, so that replacing it loses nothing.
func matchesIndex(ctx context.Context, path string) bool {
	repo := git.Offline(filepath.Dir(path), nil)
	name := ":(literal)" + filepath.Base(path)
	tag, err := repo.Run(ctx, "ls-files", "-v", "--", name)
	return err == nil && strings.HasPrefix(tag, "H ") && repo.Do(ctx, "diff", "--quiet", "--", name) == nil
}
