package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([.-](txt|md|mit|apache))?$`)

// licences returns the licence texts of Go and of each module that is linked for t,
// with those that a package in such a module has of its own.
func (t target) licences() ([]byte, error) {
	const format = `{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}{{"\t"}}{{.Module.Dir}}{{"\t"}}{{.Dir}}{{end}}`
	packages, err := t.goTool("list", "-deps", "-f", format, ".")
	if err != nil {
		return nil, err
	}
	goroot, err := t.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	texts := tree{}
	// Some systems' packages of Go keep its licence one directory up.
	root := strings.TrimSpace(string(goroot))
	if !collect(texts, "Go", root) && !collect(texts, "Go", filepath.Dir(root)) {
		fmt.Fprintf(os.Stderr, "Note: %s has no LICENSE, so Go's own is left out; release with a Go that has one.\n", root)
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(packages)))) {
		module, dirs, _ := strings.Cut(strings.TrimSpace(line), "\t")
		top, dir, _ := strings.Cut(dirs, "\t")
		if !collect(texts, module, top) {
			return nil, fmt.Errorf("%s is linked in, and no licence can be read in %s", module, top)
		}
		for ; len(dir) > len(top); dir = filepath.Dir(dir) {
			collect(texts, module+" "+dir[len(top)+1:], dir)
		}
	}
	all := bytes.NewBufferString("Conduit's binary includes the software below, under these terms.\n")
	for _, title := range texts.names() {
		fmt.Fprintf(all, "\n======== %s\n\n%s\n", title, bytes.TrimRight(texts[title], "\n"))
	}
	return all.Bytes(), nil
}

// collect adds the licence files of dir to texts, and reports whether it read any.
func collect(texts tree, title, dir string) (found bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !licenceFile.MatchString(entry.Name()) {
			continue
		}
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			texts[title+": "+entry.Name()] = text
			found = true
		}
	}
	return found
}
