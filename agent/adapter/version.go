package adapter

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Version is a program's version, such as "2.1.358". The empty one is unknown.
type Version string

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+\.\d+`) })

// VersionIn returns the first version in a text, such as what --version prints.
func VersionIn(text string) Version { return Version(versionPattern().FindString(text)) }

// Before reports whether v is the older. It is false if either is unknown, so that a
// program which does not say is treated as a current one.
func (v Version) Before(other Version) bool {
	return v != "" && other != "" && slices.Compare(v.numbers(), other.numbers()) < 0
}

func (v Version) numbers() (numbers []int) {
	for part := range strings.SplitSeq(string(v), ".") {
		n, _ := strconv.Atoi(part) // VersionIn has let only digits through
		numbers = append(numbers, n)
	}
	return numbers
}

// Versions is what is known of a CLI's releases. Each version here is one that has been run.
type Versions struct {
	// Oldest is the oldest that passes `make test-versions`. Without it, no version is looked for.
	Oldest Version
	// ReportsState is the oldest that is known to send OSC 7501. The state of an older
	// one is taken from its hook.
	ReportsState Version
	// Gaps are the ways past the guard in older versions, from the oldest to the newest.
	Gaps []Gap
}

// Gap is a weakness of the versions before FixedIn.
type Gap struct {
	FixedIn Version
	What    string
}

// UpdateAdvice says to which version to update and why, if the guard is weaker in the
// one that was found. The advice leads, since a narrow pane cuts the rest off.
func (k Kind) UpdateAdvice(found Version) string {
	target := k.Versions.Oldest
	var reasons []string
	if found.Before(target) {
		reasons = append(reasons, "the hook is untested")
	}
	for _, gap := range k.Versions.Gaps {
		if found.Before(gap.FixedIn) {
			target = gap.FixedIn
			reasons = append(reasons, gap.What)
		}
	}
	if reasons == nil {
		return ""
	}
	return fmt.Sprintf("update to %s or later: in %s %s, %s", target, k.Title, found, strings.Join(reasons, ", and "))
}

// killedHookGap is that of a CLI with no "onFailure". The shell around the hook covers
// every failure but its own.
const killedHookGap = "a held command runs if the hook's shell is killed"
