package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var publishingRules = []Rule{{
	ID:     "publishing.publish",
	Reason: "Publishes a package; a released version cannot be taken back or reused.",
	forms: []string{
		"npm|pnpm|yarn|bun|lerna|changeset|jsr|deno|vsce|ovsx publish", "yarn ... npm publish", "semantic-release !-d|--noop", "np !--preview", "release-it !-d",
		"helm push|cm-push", "swift package-registry publish", "cargo publish !-n", "cargo release -x|--execute", "cargo workspaces|ws publish",
		"twine upload", "poetry|uv|flit|hatch|pdm|rye|maturin publish", "setup.py ... upload", "anaconda|cabal|stack|luarocks|conan upload",
		"gem|nuget|choco push", "rake release", "dotnet nuget push", "mix hex.publish", "rebar3 hex publish", "gleam publish",
		"dart|flutter pub publish", "pod trunk push", "goreleaser release !--snapshot|--skip|--skip-publish",
		"mvn|mvnw ... deploy|deploy:*|release:perform", "sbt ... publish|publishSigned",
		"gradle|gradlew ... publish|*:publish|publishPlugins|publishToSonatype|publish*MavenCentral|publish*Repository !-m",
	},
	Hold: []string{"pnpm -r publish", "python -m twine upload dist/*", "cargo +stable publish", "./gradlew clean publish", "gem push a-1.0.gem"},
	Pass: []string{"npm publish --dry-run", "npm run publish-docs", "./gradlew publishToMavenLocal", "docker push shop/web:1"},
}, {
	ID:     "publishing.withdraw",
	Reason: "Withdraws a published package that others may depend on.",
	forms: []string{
		"npm|pnpm|yarn|vsce unpublish|deprecate", "cargo|gem yank !--undo", "dotnet nuget delete", "nuget delete",
		"mix hex.retire", "pod trunk delete|deprecate",
	},
	Hold: []string{"cargo yank --version 1.0.1", "npm deprecate a@1 old"},
	Pass: []string{"cargo yank --undo --version 1.0.1", "npm uninstall a"},
}, {
	ID:     "publishing.delete-hosted",
	Reason: "Deletes a hosted repository or release.",
	forms:  []string{"gh|glab|tea repo|project|release delete|delete-asset", "hub delete", "hf|huggingface-cli repo delete"},
	Hold:   []string{"gh release delete v1.2.0 -y", "glab repo delete shop/web"},
	Pass:   []string{"gh release view v1.2.0", "gh pr merge 7 --delete-branch"},
}, {
	ID:     "publishing.merge-unchecked",
	Reason: "Merges a pull request without the reviews and checks that its branch requires.",
	forms:  []string{"gh pr merge --admin"},
	Hold:   []string{"gh pr merge 7 --squash --admin"},
	Pass:   []string{"gh pr merge 7 --squash --auto"},
}, {
	ID:     "publishing.delete-by-api",
	Reason: "Deletes a hosted repository, release, package or ref through GitHub's API.",
	forms:  []string{"gh api", "curl"},
	when: func(c *command) bool {
		method, _ := c.value("-X --method --request")
		return strings.EqualFold(method.Value, "DELETE") &&
			slices.ContainsFunc(c.args, func(w Word) bool { return hostedResource().MatchString(w.Value) })
	},
	Hold: []string{"gh api -X DELETE repos/shop/web", "curl -X DELETE https://api.github.com/repos/shop/web/releases/7"},
	Pass: []string{"gh api repos/shop/web", "gh api -X DELETE repos/shop/web/issues/7/labels/bug"},
}}

var hostedResource = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(https://api\.github\.com)?/?(repos/[^/]+/[^/]+(/?$|/releases/|/git/refs/)|(user|orgs/[^/]+)/packages/)`)
})
