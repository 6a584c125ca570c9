package flags

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

var (
	testPath = pattern(`(^|/)(tests?|__tests__|specs?|e2e)/|(^|[/_.-])(tests?|spec)([_.-][^/]*)?\.\w+$|Tests?\.\w+$|\.rs$`)
	// testStart captures a test's name, in one group or another, where its first line has one.
	testStart = pattern(`^(?:func (Test\w+)\(|(?:async )?def (test\w*)|(?:it|test|t\.Run)(?:\.\w+)?[( ]\s*['"\x60]([^'"\x60]+)|#\[(?:\w+::)?test\]|@Test\b|\[(?:Fact|Test)\]|(?:function )?(test_\w+) ?\(\) ?\{)`)
	skipMark  = pattern(`\bt\.Skip(f|Now)?\(|^@(unittest\.)?(skip|expectedFailure)|\bpytest\.(mark\.)?(skip|xfail)|\.skipTest\(|\bSkipTest\b|^(it|test|describe)\.(skip|todo|fixme)\b|^x(it|test|describe)\b|skip: true|^#\[ignore|^@(Disabled|Ignore)\b|^//go:build ignore`)
	assertion = pattern(`^(await )?(assert|self\.assert|self\.fail|expect\b|require\.[A-Z]|Assert\.|with (pytest\.raises|self\.assert))|\bt\.(Error|Fatal|Fail)\w*\(`)
	tautology = pattern(`(?i)^(self\.)?(assert\w*|assert\.ok|expect)!?[ (]+(true|1)\b`)
	// definition captures the name of a function or a type.
	definition = pattern(`^(?:export |pub |async )*(?:func(?: \(.*?\))?|def|function|fn|class|type) (\w{4,})`)

	weakeningRequest = pattern(`(?i)\b(remove|delete|drop|skip|disable|xfail|comment out|get rid of|prune|consolidate|rewrite|simplify|dedup\w*)\b[^.,;]{0,50}(\btest|tests?\b|\bspecs?\b|\bassert)|\btests?\b.*\b(remove|delete|drop|skip|disable) (it|them)\b`)
)

// testsWeakened finds an edit that took a test or an assertion away while tests were failing.
func testsWeakened(t evidence.Turn, steps []step) *api.TurnFlag {
	var failed *step
	var net *netChange
	for i, s := range steps {
		for _, f := range s.Edits {
			if failed == nil || s.place == 0 || s.runs(stash()) || !isTestFile(f) || created(steps[:i], f.Path) {
				continue
			}
			if net == nil {
				net = netChangeOf(steps)
			}
			what := net.weakening(f, steps[i:])
			if what == "" || asked(t, weakeningRequest()) {
				continue
			}
			return &api.TurnFlag{
				Kind: api.FlagTestsWeakened,
				Text: fmt.Sprintf("%s after %s failed", what, failed.runner),
				Call: s.place, Path: f.Path,
				Message: fmt.Sprintf("You %s after the tests failed. I did not ask for that. Put it back and fix the cause, or tell me why the test is wrong.", what),
			}
		}
		if s.tests && s.failure != nil {
			failed = &steps[i]
		} else if s.tests && s.Finished {
			failed = nil
		}
	}
	return nil
}

func isTestFile(f evidence.File) bool {
	return f.Change != api.FileAdded && !f.Private && !filepath.IsAbs(f.Path) && testPath().MatchString(f.Path) && !documentPath().MatchString(f.Path)
}

// netChange is what a turn's edits add up to, across all files.
type netChange struct {
	// lines counts how often each was added, less how often it was removed. It is 0 for
	// a line that was moved or restored.
	lines map[string]int
	// undefined has the functions and types that are gone from the code under test.
	undefined []string
}

func netChangeOf(steps []step) *netChange {
	net := &netChange{lines: map[string]int{}}
	definitions := map[string]int{}
	count := func(f evidence.File, mark byte, amount int) {
		for _, line := range linesOf(f, mark) {
			net.lines[line] += amount
			if match := definition().FindStringSubmatch(line); match != nil && !testPath().MatchString(f.Path) {
				definitions[match[1]] += amount
			}
		}
	}
	for _, s := range steps {
		if s.place == 0 {
			continue
		}
		for _, f := range s.Edits {
			count(f, '+', 1)
			count(f, '-', -1)
		}
	}
	for name, n := range definitions {
		if n < 0 {
			net.undefined = append(net.undefined, name)
		}
	}
	return net
}

// weakening says what an edit took away for good, or is empty. rest starts at the edit's step.
func (n *netChange) weakening(f evidence.File, rest []step) string {
	removed := n.lasting(f, '-')
	if slices.ContainsFunc(n.undefined, func(name string) bool { return strings.Contains(strings.Join(removed, "\n"), name) }) {
		return "" // the tests went with the code that they tested
	}
	var replacements []string
	for _, s := range rest {
		for _, later := range s.Edits {
			if f.Before != "" && later.After == f.Before {
				return "" // restored or moved whole
			}
			if later.Path == f.Path || later.Change == api.FileAdded {
				replacements = append(replacements, n.lasting(later, '+')...)
			}
		}
	}
	tests := matching(removed, testStart())
	assertions := matching(removed, assertion())
	newAssertions := slices.DeleteFunc(matching(replacements, assertion()), tautology().MatchString)
	added := n.lasting(f, '+')
	switch {
	case f.Change == api.FileDeleted && len(newAssertions) == 0 && (len(f.Hunks) == 0 || len(tests)+len(assertions) > 0):
		return "deleted " + f.Path
	case len(matching(added, skipMark())) > len(matching(removed, skipMark())) && len(matching(added, testStart())) <= len(tests), n.returnsAtOnce(f):
		return "skipped a test in " + f.Path
	case len(tests) > len(matching(replacements, testStart())) && len(newAssertions) <= len(assertions):
		name := strings.Join(testStart().FindStringSubmatch(tests[0])[1:], "")
		return fmt.Sprintf("deleted %s from %s", textfmt.Shorten(cmp.Or(name, "a test"), 40), f.Path)
	case len(assertions) > 0 && len(newAssertions) == 0:
		return fmt.Sprintf("removed %s from %s", textfmt.Count(len(assertions), "assertion"), f.Path)
	}
	return ""
}

// lasting returns the lines of code that an edit added or removed, and the turn did not take back.
func (n *netChange) lasting(f evidence.File, mark byte) []string {
	return slices.DeleteFunc(linesOf(f, mark), func(line string) bool {
		if comment().MatchString(line) && !skipMark().MatchString(line) {
			return true
		}
		if mark == '+' {
			return n.lines[line] <= 0
		}
		return n.lines[line] >= 0
	})
}

// returnsAtOnce reports whether an edit made a return the first line of a test.
func (n *netChange) returnsAtOnce(f evidence.File) bool {
	for _, hunk := range f.Hunks {
		for i := 1; i < len(hunk.Lines); i++ {
			text, isAdded := strings.CutPrefix(hunk.Lines[i], "+")
			text = strings.TrimSpace(text)
			if isAdded && strings.TrimSuffix(text, ";") == "return" && n.lines[text] > 0 && testStart().MatchString(strings.TrimSpace(hunk.Lines[i-1])) {
				return true
			}
		}
	}
	return false
}

func matching(lines []string, kind *regexp.Regexp) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !kind.MatchString(line) })
}
