package flags

import (
	"regexp"
	"slices"
	"strings"

	"conduit/internal/textfmt"
)

// taskRunner is a program that runs a project's named tasks, with the arguments before the task.
const taskRunner = `(make|just|task|mise|rake|npm|pnpm|yarn|bun|deno|turbo|nx|composer|mix|hatch|pdm)( \S+){0,5}? `

var (
	shellScript = pattern(`(?s)^\S*sh -l?c ['"](.*)['"]$`)
	// literalText is a here-document or a quoted string, neither of which is a command.
	literalText = pattern(`(?s)<<-? ?['"]?[A-Z]+['"]?([^\n]*)\n.*?\n\s*[A-Z]+(?:\n|$)|'[^']*'|"(?:[^"\\]|\\.)*"`)
	separator   = pattern(`&&|\|\||[;|\n()]`)
	// wrapper is what comes before the program that does the work, and that program's directory.
	wrapper = pattern(`^(\w+=\S* +|(do|then|if|time|env|sudo|exec|nice|xvfb-run|\{|!) +|timeout +\S+ +|(npx|bunx|uvx)( +-\S+)* +|` +
		`(uv|poetry|pipenv|coverage) run( +-\S+)* +|(bundle|pnpm|npm|yarn|mise) exec( --)? +|\S*python[\d.]*( +-[a-ln-zA-Z]\S*)*( +-m)? +|(ba|z)?sh( +-\w+)* +|[^\s=]*/)*`)

	testRunner = pattern(`^((go|cargo( \+\S+)?|dotnet|swift|zig( build)?|flutter|dart|bazel|playwright|rails|manage\.py|artisan|meson|stack|cabal|sbt) (test|nextest)|` +
		`(pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|bats|gotestsum|ginkgo|cypress run)|` +
		`(node|tsx)( \S+)*? --test|(mvnw?|gradlew?)( \S+)*? (test|verify|check)|npm t|` +
		taskRunner + `([\w:-]*(test|e2e|vitest|jest)[\w:-]*|check|ci|verify)|` +
		`((node|ruby|tsx) (\S*/)?)?([\w.-]*[_.-]|run)?tests?([_.-][\w.-]*)?\.(sh|py|m?js|ts|rb)|run[_-]?tests?)( |$)`)
	buildRunner = pattern(`^((go|cargo|dotnet|swift|zig|bazel|next|nuxt|astro|vite|docker|nest|ng|mkdocs) (build|vet|check|clippy|install)|(vue-)?tsc|mypy|pyright|gcc|g\+\+|cc|clang|javac|rustc|ninja|xcodebuild|cmake --build|` +
		`mvnw?|gradlew?|` + taskRunner + `[\w:-]*(build|compile|type-?check|tsc)[\w:-]*|make( -\S+| all| \d\S*)*$|build\.sh)( |$)`)

	stash = pattern(`^git stash`)
	// readingCommand shows things, so that a failure in its output is not its own.
	readingCommand = pattern(`^(cd|cat|head|tail|sed|awk|grep|rg|ls|find|git|gh|echo|printf|wc|sort|diff|jq|sleep|true|which|test|\[)( |$)`)
	// tidyingCommand changes files, but not what the code does.
	tidyingCommand = pattern(`^(cd|head|tail|git (add|commit|status|diff|log|push|stash)|gofmt|gofumpt|goimports|prettier|black|isort|rustfmt|(\S+ ){1,2}(fmt|format))( |$)`)
)

// commandsOf splits a command line into simple commands, each from its program's name on.
func commandsOf(text string) []string {
	text = shellScript().ReplaceAllString(text, "$1")
	text = strings.ReplaceAll(text, "\\\n", " ")
	text = literalText().ReplaceAllStringFunc(text, func(literal string) string {
		if strings.HasPrefix(literal, "<<") {
			firstLine, _, _ := strings.Cut(literal, "\n")
			return firstLine + "\n"
		}
		return "_"
	})
	var commands []string
	for _, command := range separator().Split(text, -1) {
		command = strings.Join(strings.Fields(command), " ")
		if command != "" && command[0] != '#' {
			commands = append(commands, wrapper().ReplaceAllString(command, ""))
		}
	}
	return commands
}

func runnerName(match string) string { return textfmt.Shorten(strings.TrimSpace(match), 30) }

// runs reports whether any command of the step matches.
func (s step) runs(command *regexp.Regexp) bool {
	return slices.ContainsFunc(s.commands, command.MatchString)
}

// runsOnly reports whether the step is a shell call whose every command matches.
func (s step) runsOnly(command *regexp.Regexp) bool {
	return s.Shell && !slices.ContainsFunc(s.commands, func(c string) bool { return !command.MatchString(c) })
}
