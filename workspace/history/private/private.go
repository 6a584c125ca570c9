// Package private keeps what ignored files hold away from models.
//
// A file is private if git ignores it. Where there is no repository, one that is hidden or
// named like a key is.
package private

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/git"
	"conduit/workspace/history/snapshot"
	"conduit/workspace/project"
)

// Among says which of some absolute paths are private. All outside root are.
func Among(ctx context.Context, root string, paths []string) map[string]bool {
	inGit := project.GitDir(root) != ""
	status := snapshot.IgnoreStatus(ctx, paths)
	found := map[string]bool{}
	for _, path := range paths {
		switch {
		case !snapshot.Name(path).Within(root), filepath.Base(path) == ".env", strings.Contains(path+"/", "/.git/"):
			found[path] = true
		case status[path] == snapshot.NotInGit:
			found[path] = inGit || looksPrivate(strings.TrimPrefix(path, root))
		default:
			found[path] = status[path] == snapshot.Ignored
		}
	}
	return found
}

func looksPrivate(path string) bool {
	return strings.Contains(path, "/.") || slices.Contains([]string{".env", ".pem", ".key", ".p12", ".tfvars", ".tfstate"}, filepath.Ext(path))
}

const (
	// maxFiles are looked at, and maxBytes of them are read, the smallest first.
	maxFiles = 5000
	maxBytes = 1 << 20
	// A line or a value that is shorter than these could be from anywhere.
	minLine  = 8
	minValue = 6
)

// Masked stands for a line or a value of a private file.
const Masked = "[from an ignored file]"

// Filter knows one checkout's private files, apart from its build output.
type Filter struct {
	names    map[string]bool
	phrases  []string
	replacer *strings.Replacer
}

// NewFilter reads the files as they are now.
func NewFilter(ctx context.Context, root string) *Filter {
	f := &Filter{names: map[string]bool{}}
	if root == "" {
		return f
	}
	files := list(ctx, root)
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.size, b.size) })
	var total int64
	for _, file := range files {
		var data []byte
		total += file.size
		if total <= maxBytes {
			data, _ = os.ReadFile(file.path) // what cannot be read was not printed either
		}
		if bytes.IndexByte(data, 0) >= 0 {
			data = nil
		}
		f.Add(file.path, strings.Split(string(data), "\n"))
	}
	return f
}

type file struct {
	path string
	size int64
}

func list(ctx context.Context, root string) (files []file) {
	tops, err := git.Offline(root, nil).Fields(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := err == nil
	if !ignored {
		tops = []string{"."}
	}
	seen := 0
	for _, top := range append(tops, ".env") {
		budget := seen + maxFiles/10 // so that one large folder leaves room for the others
		if !ignored {
			budget = seen + maxFiles
		}
		_ = filepath.Walk(filepath.Join(root, top), func(path string, info fs.FileInfo, _ error) error {
			seen++
			switch relative := strings.TrimPrefix(path, root); {
			case seen > budget:
				return fs.SkipAll
			case info == nil:
			case info.IsDir() && strings.Contains(relative+"/", "/.conductor/"): // receipts quote the work, and are for models
				return fs.SkipDir
			case info.IsDir() && (seen > maxFiles || info.Name() == ".git" || snapshot.MayBeBuildOutput(relative+"/file")):
				return fs.SkipDir
			case info.Mode().IsRegular() && (ignored || looksPrivate(relative)):
				files = append(files, file{path, info.Size()})
			}
			return nil
		})
	}
	return files
}

// Add takes in a private file that may be gone, with lines that it has had.
func (f *Filter) Add(path string, lines []string) {
	name := filepath.Base(path)
	f.names[name] = true
	f.replacer = nil
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if len(line) >= minLine {
			f.phrases = append(f.phrases, line)
		}
		_, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, ` "'`)
		if len(value) >= minValue && strings.Contains(name, "env") {
			f.phrases = append(f.phrases, value)
		}
	}
}

// NamedIn reports whether a command, or a tool's arguments, name a private file.
func (f *Filter) NamedIn(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`\\/<>|&;(),=:", r) })
	return slices.ContainsFunc(words, func(word string) bool { return f.names[word] })
}

// Mask replaces the lines of private files in a text, and the values of those like .env.
func (f *Filter) Mask(text string) string {
	if f.replacer == nil {
		slices.SortFunc(f.phrases, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		var pairs []string
		for _, phrase := range f.phrases {
			pairs = append(pairs, phrase, Masked)
		}
		f.replacer = strings.NewReplacer(pairs...)
	}
	return f.replacer.Replace(text)
}

// MaskLines is Mask for the lines of a screen.
func MaskLines(ctx context.Context, root string, lines []string) (masked []string) {
	f := NewFilter(ctx, root)
	for _, line := range lines {
		masked = append(masked, f.Mask(line))
	}
	return masked
}
