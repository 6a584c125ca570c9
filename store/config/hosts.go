package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Host is a [[host]] entry: another machine whose server is shown too.
type Host struct {
	Name string `toml:"name"`
	// SSH is the destination that ssh is given; by default the name.
	SSH string `toml:"ssh"`
	// Via, in place of ssh, is a shell prefix that runs a program there.
	Via string `toml:"via"`
	// Binary is where Conduit is there, if not on the PATH.
	Binary string `toml:"binary"`
}

var (
	hostName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]*$`)
	// plainPath means the same to every shell, however many it passes through.
	plainPath = regexp.MustCompile(`^[\pL\pN_./~][\pL\pN_./@+-]*$`)
)

// CheckHosts says what is wrong with the first entry that cannot be used.
func CheckHosts(hosts []Host) error {
	seen := map[string]bool{}
	for _, h := range hosts {
		err := h.check()
		if err == nil && seen[h.Name] {
			err = errors.New("it is listed twice; give each a name of its own")
		}
		if err != nil {
			return fmt.Errorf("host %q: %w", h.Name, err)
		}
		seen[h.Name] = true
	}
	return nil
}

func (h Host) check() error {
	switch {
	case !hostName.MatchString(h.Name):
		return errors.New(`give it a name of letters, digits, "_", ".", "@" and "-", such as name = "box"`)
	case h.SSH != "" && h.Via != "":
		return errors.New("it has both ssh and via; keep one")
	case strings.HasPrefix(h.SSH, "-") || strings.ContainsAny(h.SSH, " \t\n"):
		return errors.New(`ssh is one destination, such as "me@box"; options belong in ~/.ssh/config`)
	case h.Via != "" && strings.TrimSpace(h.Via) == "":
		return errors.New(`via is a command, such as "kubectl exec -i POD --"`)
	case h.Binary != "" && !plainPath.MatchString(h.Binary):
		return errors.New(`binary is a path with no spaces or shell syntax, such as "~/go/bin/conduit"`)
	}
	return nil
}
