package adapter

import (
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
)

// Modes has a program's own flags for each of the permission modes that it offers.
type Modes map[api.Permissions][]string

// WithPermissions returns args with the flags of a mode in front. No mode adds none.
func (k Kind) WithPermissions(mode api.Permissions, args []string) ([]string, error) {
	flags, offered := k.Modes[mode]
	switch {
	case mode == "":
		return args, nil
	case len(k.Modes) == 0:
		return nil, fmt.Errorf("%s has no permission modes; leave the mode out", k.Name)
	case !offered:
		return nil, fmt.Errorf("%s has no permission mode %q; it has %s", k.Name, mode, k.Modes.names())
	case hasAny(slices.Concat(k.Args, args), k.Syntax.permissions):
		return nil, fmt.Errorf("the arguments of %s set its permissions already; leave out those, or the mode %q", k.Name, mode)
	}
	return slices.Concat(flags, args), nil
}

func (m Modes) names() string {
	var names []string
	for _, mode := range api.PermissionModes {
		if _, offered := m[mode]; offered {
			names = append(names, string(mode))
		}
	}
	return strings.Join(names, ", ")
}
