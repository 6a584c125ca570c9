package rpc

import (
	"errors"
	"fmt"
	"slices"
)

// Role is how much a person may do. An unknown value counts as Viewer.
type Role string

// The roles.
const (
	// Viewer watches.
	Viewer Role = "viewer"
	// Reviewer also decides gates, and sends messages.
	Reviewer Role = "reviewer"
	// Owner does everything.
	Owner Role = "owner"
)

// Roles lists them from fewest rights to most.
var Roles = []Role{Viewer, Reviewer, Owner}

func (r Role) rank() int { return max(slices.Index(Roles, r), 0) }

// Person is the name and the role that an ssh key has been given. The zero Person is the
// unnamed owner, whose account it is.
type Person struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// Rights is the one of Roles that the person has.
func (p Person) Rights() Role {
	if p == (Person{}) {
		return Owner
	}
	return Roles[p.Role.rank()]
}

// Has reports whether the person has this role, or a higher one.
func (p Person) Has(role Role) bool { return p.Rights().rank() >= role.rank() }

// MayNot is the error for what is beyond the person's role, such as "do this".
func (p Person) MayNot(what string) error {
	return fmt.Errorf("%s is a %s, and may not %s", p.Name, p.Rights(), what)
}

// CheckWelcome refuses a server that has not taken the person's role, since that would
// treat them as the owner.
func (p Person) CheckWelcome(w Welcome) error {
	if !p.Has(Owner) && w.Person != p {
		return errors.New("the running server is too old to know roles; ask its owner to run `conduit server restart`")
	}
	return nil
}
