package store

import (
	"errors"
	"regexp"
	"strings"
)

// Secrets is what the person has typed into Settings and nobody else may read.
type Secrets struct {
	// Keys maps an endpoint to its key, so that a key cannot follow a changed address.
	Keys map[string]string `json:"keys,omitempty"`
	// Variables maps a kind of agent to variables, by name.
	Variables map[string]map[string]string `json:"variables,omitempty"`
}

// SetVariable sets a variable for a kind of agent. An empty value removes it.
func (s *Secrets) SetVariable(kind, name, value string) error {
	const longest = 32 << 10
	switch {
	case !IsVariableName(name):
		return errors.New("a variable's name is letters, digits and _, such as GROQ_API_KEY")
	case strings.HasPrefix(name, "CONDUIT_"):
		return errors.New("variables that start with CONDUIT_ are Conduit's own")
	case len(value) > longest || strings.ContainsRune(value, 0):
		return errors.New("a variable's value is text of at most 32 KiB")
	case value == "":
		delete(s.Variables[kind], name)
		return nil
	case s.Variables == nil:
		s.Variables = map[string]map[string]string{}
	}
	if s.Variables[kind] == nil {
		s.Variables[kind] = map[string]string{}
	}
	s.Variables[kind][name] = value
	return nil
}

// Secrets is kept with the state, since settings often end up in a repository.
func (p Paths) Secrets() Doc[Secrets] { return Doc[Secrets](p.In("secrets.json")) }

// IsVariableName reports whether a shell would take name for a variable's.
func IsVariableName(name string) bool {
	valid, _ := regexp.MatchString(`^[A-Za-z_]\w*$`, name)
	return valid
}
