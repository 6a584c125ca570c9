// Package packagejson reads the scripts and the workspaces of JavaScript packages.
package packagejson

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"conduit/store"
)

// FileName is the name of a package's manifest.
const FileName = "package.json"

// maxSize is how much of a file is read, in bytes. A larger manifest has no scripts.
const maxSize = 1 << 20

// Package is what a package.json says.
type Package struct {
	Dir, Name string
	Scripts   map[string]string

	manager    string   // such as yarn@4.1.0
	workspaces []string // patterns of folders
}

// Parse reads the manifest of the package in dir. One that is not JSON has no scripts.
func Parse(dir string, text []byte) *Package {
	var manifest struct {
		Name           string
		PackageManager string
		Scripts        map[string]string
		Workspaces     json.RawMessage
	}
	// A member of the wrong type is left empty, and the others are still read.
	_ = json.Unmarshal(text, &manifest)
	var workspaces struct{ Packages []string }
	if json.Unmarshal(manifest.Workspaces, &workspaces.Packages) != nil {
		_ = json.Unmarshal(manifest.Workspaces, &workspaces)
	}
	return &Package{Dir: dir, Name: manifest.Name, Scripts: manifest.Scripts, manager: manifest.PackageManager, workspaces: workspaces.Packages}
}

// Reader reads each manifest once. Its zero value is ready to use.
type Reader struct {
	byDir map[string]*Package
}

// In returns the package whose manifest is in dir, or nil.
func (r *Reader) In(dir string) *Package {
	p, known := r.byDir[dir]
	if known {
		return p
	}
	if text, ok := readFile(filepath.Join(dir, FileName)); ok {
		p = Parse(dir, text)
	}
	if r.byDir == nil {
		r.byDir = map[string]*Package{}
	}
	r.byDir[dir] = p
	return p
}

// Nearest returns the package in dir or in the nearest folder above it, or nil.
func (r *Reader) Nearest(dir string) *Package {
	for _, dir := range upward(dir) {
		if p := r.In(dir); p != nil {
			return p
		}
	}
	return nil
}

// UsesModernYarn reports whether the package is managed by Yarn 2 or later.
func (r *Reader) UsesModernYarn(p *Package) bool {
	for _, dir := range upward(p.Dir) {
		if p := r.In(dir); p != nil && strings.HasPrefix(p.manager, "yarn@") {
			return !strings.HasPrefix(p.manager, "yarn@1.")
		}
		if settings, _ := readFile(filepath.Join(dir, ".yarnrc.yml")); strings.Contains(string(settings), "yarnPath:") {
			return true
		}
	}
	return false
}

// upward lists dir and the folders above it.
func upward(dir string) []string {
	dirs := []string{dir}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// readFile reads the start of a regular file. It does not wait at a FIFO or a device.
func readFile(path string) (text []byte, ok bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	text, err = io.ReadAll(io.LimitReader(store.TextReader(file), maxSize))
	return text, err == nil
}
