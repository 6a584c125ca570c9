package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors are the page's headings as GitHub names them.
func anchors(page Page) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page.Prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func exists(t *testing.T, name string) bool {
	_, err := os.Stat(filepath.Join(Root(t), name))
	return err == nil
}

func TestManualEveryLinkAndAnchorResolves(t *testing.T) {
	for _, page := range Pages(t) {
		for _, match := range link.FindAllStringSubmatch(page.Prose, -1) {
			target := page.Path
			anchor := match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page.Path), match[1])
			}
			if strings.HasPrefix(match[1], "https://") {
				continue
			}
			if !exists(t, target) || anchor != "" && !slices.Contains(anchors(Read(t, target)), anchor) {
				t.Errorf("%s links to %s#%s, which is not there", page.Path, target, anchor)
			}
		}
	}
}

func TestManualREADMEListsEveryPage(t *testing.T) {
	pages := Pages(t)
	for _, page := range pages[1:] {
		if !strings.Contains(pages[0].Prose, "]("+page.Path+") |") {
			t.Errorf("the README's table lacks %s", page.Path)
		}
	}
}

func TestManualArchitectureNamesEveryPackage(t *testing.T) {
	named := Read(t, "docs/architecture.md").Spans()
	sources, err := filepath.Glob(filepath.Join(Root(t), "*", "*.go"))
	if err != nil || len(sources) == 0 {
		t.Fatal("found no package:", err)
	}
	for _, source := range sources {
		if name := filepath.Base(filepath.Dir(source)); !slices.Contains(named, name) {
			t.Errorf("docs/architecture.md lacks the package %s", name)
			named = append(named, name)
		}
	}
}

func TestManualSourcesAndMakeTargetsThatAreNamedExist(t *testing.T) {
	makefile := Read(t, "Makefile").Prose
	source := regexp.MustCompile(`^[\w/]+/\w+\.go$`)
	target := regexp.MustCompile(`(?m)^(?:sudo )?make ([a-z]+[a-z-]*)`)
	const policyExample = "deploy"
	for _, page := range Pages(t) {
		for _, text := range slices.Concat(page.Spans(), page.Blocks("sh")) {
			if source.MatchString(text) && !exists(t, text) {
				t.Errorf("%s names %s, which is not there", page.Path, text)
			}
			for _, match := range target.FindAllStringSubmatch(text, -1) {
				if match[1] != policyExample && !strings.Contains(makefile, "\n"+match[1]+":") {
					t.Errorf("%s names the target %s, which the Makefile lacks", page.Path, match[1])
				}
			}
		}
	}
}
