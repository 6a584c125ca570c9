// Package manual reads the README and the pages under docs/, for the tests that
// hold them to the code.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Page is one Markdown file.
type Page struct {
	// Path is from the repository's root.
	Path string
	// Prose is the text outside the fenced blocks.
	Prose  string
	blocks map[string][]string
}

var (
	fenced = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	span   = regexp.MustCompile("`([^`]+)`")
)

// Root is the repository's root, found from a test's working directory.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test does not run inside the repository")
	return ""
}

// Pages reads the whole manual.
func Pages(tb testing.TB) []Page {
	tb.Helper()
	entries, err := os.ReadDir(filepath.Join(Root(tb), "docs"))
	if err != nil {
		tb.Fatal(err)
	}
	pages := []Page{Read(tb, "README.md")}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".md" {
			pages = append(pages, Read(tb, "docs/"+entry.Name()))
		}
	}
	return pages
}

// Read reads one page.
func Read(tb testing.TB, path string) Page {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(Root(tb), path))
	if err != nil {
		tb.Fatal(err)
	}
	page := Page{Path: path, Prose: fenced.ReplaceAllString(string(text), ""), blocks: map[string][]string{}}
	for _, block := range fenced.FindAllStringSubmatch(string(text), -1) {
		page.blocks[block[1]] = append(page.blocks[block[1]], block[2])
	}
	return page
}

// Blocks returns the fenced blocks in a language, such as "toml".
func (p Page) Blocks(language string) []string { return p.blocks[language] }

// Spans returns what the prose has between backquotes.
func (p Page) Spans() (spans []string) {
	for _, match := range span.FindAllStringSubmatch(p.Prose, -1) {
		spans = append(spans, strings.ReplaceAll(match[1], "\n", " "))
	}
	return spans
}
