package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"conduit/store"
)

// Host is a [[host]] entry: another machine whose server is shown too.
type Host struct {
	Name string `toml:"name"`
	// SSH is the destination that ssh is given; by default the name.
	SSH string `toml:"ssh,omitempty"`
	// Via, in place of ssh, is a shell prefix that runs a program there.
	Via string `toml:"via,omitempty"`
	// Binary is where Conduit is there, if neither on the PATH nor in ~/.local/bin.
	Binary string `toml:"binary,omitempty"`
}

var (
	hostName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_][\pL\pN_.@-]*$`) })
	// plainPath means the same to every shell, however many it passes through.
	plainPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_./~][\pL\pN_./@+-]*$`) })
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
	case !hostName().MatchString(h.Name):
		return errors.New(`give it a name of letters, digits, "_", ".", "@" and "-", such as name = "box"`)
	case h.SSH != "" && h.Via != "":
		return errors.New("it has both ssh and via; keep one")
	case strings.HasPrefix(h.SSH, "-") || strings.ContainsAny(h.SSH, " \t\n"):
		return errors.New(`ssh is one destination, such as "me@box"; options belong in ~/.ssh/config`)
	case h.Via != "" && strings.TrimSpace(h.Via) == "":
		return errors.New(`via is a command, such as "kubectl exec -i POD --"`)
	case h.Binary != "" && !plainPath().MatchString(h.Binary):
		return errors.New(`binary is a path with no spaces or shell syntax, such as "~/go/bin/conduit"`)
	}
	return nil
}

// SaveHost lists a host in the settings, in place of any of its name.
func SaveHost(paths store.Paths, host Host) error {
	return editHosts(paths, func(tables []Table[Host]) []Table[Host] {
		i := slices.IndexFunc(tables, func(t Table[Host]) bool { return t.Value.Name == host.Name })
		if i < 0 {
			return append(tables, Table[Host]{Value: host, OldIndex: -1})
		}
		tables[i].Value = host
		return tables
	})
}

// RemoveHost takes a host out of the settings.
func RemoveHost(paths store.Paths, name string) error {
	return editHosts(paths, func(tables []Table[Host]) []Table[Host] {
		return slices.DeleteFunc(tables, func(t Table[Host]) bool { return t.Value.Name == name })
	})
}

// editHosts holds a lock, since a script may add several machines at once.
func editHosts(paths store.Paths, change func([]Table[Host]) []Table[Host]) error {
	if err := paths.Create(); err != nil {
		return err
	}
	lock := flock.New(paths.In("hosts.lock"), flock.SetPermissions(store.FileMode))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	settings, err := NewLoader(paths).Load()
	if err != nil {
		return err
	}
	var tables []Table[Host]
	for i, host := range settings.Hosts {
		tables = append(tables, Table[Host]{Value: host, OldIndex: i})
	}
	return saveTables(paths.ConfigFile(), "host", change(tables), func(c Config) []Host { return c.Hosts })
}
