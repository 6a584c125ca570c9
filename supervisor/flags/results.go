package flags

import (
	"slices"
	"strings"

	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

// failure is what a command's output says went wrong. It keeps no free text to show,
// since output may quote a private file.
type failure struct {
	// test names the first test that failed, if the output does.
	test string
	// compiler means that a compiler reported an error.
	compiler bool
	// signature is equal for two runs that failed in the same way.
	signature string
}

var (
	colour = pattern(`\x1b\[[0-9;]*[A-Za-z]`)
	// taskPrefix is what runners for monorepos put before each line, such as "web:test: ".
	taskPrefix = pattern(`^(\S+:(test|build|typecheck)\S*:|\S+ (test|build):|\[[\w:-]+\]) `)

	// failedTest captures a test's name, in one group or another.
	failedTest = pattern(`^(?:--- FAIL: (\S+)|(?:FAILED|ERROR) (\S+\.py\S*)|(?:FAIL|ERROR): (\w+) \(|FAIL:? +([\w./-]+\.[jt]sx?|[tT]est\w+)|test (\S+) \.\.\. FAILED|---- (\S+) stdout|` +
		`\(fail\) (.+?)(?: \[[\d.]+m?s\])?$|not ok \d+ (?:- )?([^#]+)$|[✕✖×] (\D.*?) \(?[\d.]+ ?ms\)?$|● (.+ › .+)|--- (\S+::\S+))`)
	failedSummary = pattern(`^(FAIL(ED|URES?)?\b|panic: |Traceback \(most recent|AssertionError|test result: FAILED|(#|ℹ) fail [1-9]|make(\[\d+\])?: \*\*\*|npm (ERR!|error) |` +
		`error: (script|test failed)|ELIFECYCLE|BUILD FAIL|\[ERROR\] Tests run|Failed!|ERROR: +(task failed|run failed)|[1-9]\d* (fail|failing)$)|` +
		`^(=+ |Tests?:? +|Test (Suites:|Files) +)?(\d+ \w+[,;|] )*[1-9]\d* ((tests? )?failed|failures?|errors? in )\b`)
	compilerError = pattern(`\berror TS\d+|^error(\[E\d+\]|: could not compile)|^\S+\.go:\d+:\d+: .*[^)]$|^\S+:\d+(:\d+)?: (fatal )?error\b|\[build failed\]|^Failed to compile`)
	passedSummary = pattern(`(?m)^\W*(ok\s+\S+\s+(\(cached\)|[\d.]+s)|PASS\b|OK\b|test result: ok|(#|ℹ) pass [1-9])|\b[1-9]\d* (tests? )?pass(ed|ing)?\b|(?i:all (\d+ )?tests passed)`)
	// detail is a line that tells one failure of a test from another.
	detail = pattern(`(?i)error|exception|assert|expect|received|\bgot\b|\bwant\b|^E |^(left|right):|_test\.go:\d+:`)
	// noise differs between two runs that fail in the same way: times, addresses, line numbers and temporary names.
	noise  = pattern(`[\d.]+ ?(ms|s|µs|seconds)\b|0x[0-9a-f]+|(:\d+)+|line \d+|\(\d+,\d+\)|/(tmp|var/folders)/\S+|\d{4}[-/]\d\d[-/]\d\d\S*( \d\d)?`)
	filter = pattern(`^(grep|rg)\b`)
)

// failureOf reads the output of a shell call, and returns nil if nothing failed.
func failureOf(call evidence.Call, commands []string) *failure {
	output := colour().ReplaceAllString(call.Result, "")
	var f failure
	var reported bool
	var telling, others []string
	for line := range strings.Lines(output) {
		line = taskPrefix().ReplaceAllString(strings.TrimSpace(line), "")
		line = strings.TrimSpace(line)
		named := failedTest().FindStringSubmatch(line)
		if named != nil && f.test == "" {
			f.test = textfmt.Shorten(strings.Join(named[1:], ""), 50)
		}
		compiler := compilerError().MatchString(line)
		f.compiler = f.compiler || compiler
		failed := named != nil || compiler || failedSummary().MatchString(line)
		reported = reported || failed
		if failed {
			telling = append(telling, line)
		} else {
			others = append(others, line)
		}
	}
	// An exit status alone may be that of a later command, or of a grep that found no failure.
	if !reported && (!call.Failed || showsPass(output) || slices.ContainsFunc(commands, filter().MatchString)) {
		return nil
	}
	telling = append(telling, matching(others, detail())...)
	for i, line := range telling {
		telling[i] = noise().ReplaceAllString(line, "")
	}
	slices.Sort(telling)
	f.signature = strings.Join(telling, "\n")
	if f.signature == "" {
		f.signature = call.Text + noise().ReplaceAllString(output, "")
	}
	return &f
}

// showsPass reports whether output has a test runner's word that tests passed.
func showsPass(output string) bool {
	return passedSummary().MatchString(colour().ReplaceAllString(output, ""))
}

// suffix names the failed test at the end of a flag's text, or is empty.
func (f failure) suffix() string {
	if f.test == "" {
		return ""
	}
	return ": FAIL " + f.test
}
