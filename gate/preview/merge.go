package preview

import (
	"fmt"

	"conduit/gate/rules"
)

const ghValued = "-R --repo -b --body -F --body-file -t --subject -A --author-email --match-head-commit"

// describeMerge names the pull request of a "gh pr merge --admin".
func describeMerge(call rules.Call) (string, error) {
	a := parse(rules.Values(call.Args[1:]), ghValued)
	which := "the pull request of the current branch"
	if len(a.operands) > 2 {
		which = "pull request " + clip(a.operands[2])
	}
	if repository := a.value("-R --repo"); repository != "" {
		which += " of " + clip(repository)
	}
	return fmt.Sprintf("Merges %s, and skips its required reviews and checks", which), nil
}
