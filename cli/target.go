package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conduit/store"
	"conduit/store/config"
)

// target is the --host or --via of the command line.
type target struct{ flag, value string }

func (t target) String() string {
	if t.flag == "via" {
		return "--via '" + strings.ReplaceAll(t.value, "'", `'\''`) + "'"
	}
	return "--host " + t.value
}

func (a *app) targetFlags(root *cobra.Command) {
	add := func(flag, usage string) {
		root.PersistentFlags().Func(flag, usage, func(value string) error {
			switch {
			case a.target != target{} && !a.completing(): // which parses the flags twice
				return errors.New("give one --host or one --via")
			case strings.TrimSpace(value) == "":
				return errors.New("it is empty")
			case flag == "host" && strings.HasPrefix(value, "-"):
				return errors.New("a host cannot start with a dash; options for ssh belong in ~/.ssh/config")
			}
			a.target = target{flag, value}
			return nil
		})
	}
	add("host", "work on this `machine`: a destination of ssh, or a [[host]] of config.toml")
	add("via", "work on the machine where this shell `prefix` runs a program, such as 'kubectl exec -i POD --'")
}

// splitTarget separates a leading --host or --via from the rest of a command line.
func splitTarget(args []string) (lead, rest []string) {
	if len(args) == 0 {
		return nil, nil
	}
	n := 0
	if flag, _, joined := strings.Cut(args[0], "="); flag == "--host" || flag == "--via" {
		n = min(2, len(args))
		if joined {
			n = 1
		}
	}
	return args[:n], args[n:]
}

// strip returns the command line without the flag.
func (t target) strip(args []string) []string {
	for i := range args {
		if lead, rest := splitTarget(args[i:]); strings.Join(lead, "=") == "--"+t.flag+"="+t.value {
			return slices.Concat(args[:i], rest)
		}
	}
	return args
}

// host is the entry that the flag names, or stands for.
func (t target) host(paths store.Paths) (config.Host, error) {
	if t.flag == "via" {
		return config.Host{Name: cmp.Or(viaName(t.value), "remote"), Via: t.value}, nil
	}
	settings, err := config.NewLoader(paths).Load()
	if err != nil {
		return config.Host{}, err
	}
	if err := config.CheckHosts(settings.Hosts); err != nil {
		return config.Host{}, fmt.Errorf("%s: %w", paths.ConfigFile(), err)
	}
	if i := slices.IndexFunc(settings.Hosts, func(h config.Host) bool { return h.Name == t.value }); i >= 0 {
		return settings.Hosts[i], nil
	}
	return config.Host{Name: t.value}, nil
}

// viaName is a prefix's last word that could be a name, which most often is the pod's
// or the container's.
func viaName(prefix string) string {
	for _, word := range slices.Backward(strings.Fields(prefix)) {
		if config.CheckHosts([]config.Host{{Name: word}}) == nil {
			return word
		}
	}
	return ""
}
