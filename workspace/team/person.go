package team

import (
	"fmt"
	"slices"
	"strings"

	"conduit/workspace/project"
)

// reservedNames stand for somebody else in the chat, the audit log or the interface.
var reservedNames = []string{FromUser, "owner", "conduit", "policy", "supervisor", "keeper", "luna", "everyone"}

// CheckPersonName refuses a name that is not fit for a message's label, a folder and a
// command line.
func CheckPersonName(name string) error {
	if slices.Contains(reservedNames, strings.ToLower(name)) {
		return fmt.Errorf("%q cannot be a person's name, since Conduit uses it itself", name)
	}
	return project.CheckName(name, func(string) bool { return false })
}
