package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/remote"
	"conduit/store"
	"conduit/wire"
)

// Under --host or --via the relay runs a command on the other machine, unless the
// command, or one that holds it, is named in one of these two.
var (
	// stayHere use this terminal, microphone and speaker, and reach the server
	// through connect. So does `conduit` alone.
	stayHere = []string{"attach", "voice"}
	// senseless have the reason why they are refused.
	senseless = map[string]string{
		"demo":              "the demo has a scratch server of its own on this machine",
		remote.RelayCommand: "the relay is what those flags run on the other machine",
	}
)

// inputs are the commands that read standard input. For any other that fails.
var inputs = map[string]remote.Input{
	"wiki write": remote.AnyInput, "shared write": remote.AnyInput, "mcp": remote.AnyInput, "keeper mcp": remote.AnyInput,
	"project trust": remote.Keyboard, "board": remote.Keyboard, "board run": remote.Keyboard,
	"board simulate": remote.Keyboard, "board dispatch": remote.Keyboard, "board run-card": remote.Keyboard,
}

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
			case a.target != target{}:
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

// splitTarget parts a leading --host or --via from the rest of a command line.
func splitTarget(args []string) (lead, rest []string) {
	if len(args) == 0 {
		return nil, nil
	}
	n := 0
	if flag, _, joined := strings.Cut(args[0], "="); flag == "--host" || flag == "--via" {
		if n = min(2, len(args)); joined {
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
func (t target) host(paths store.Paths) (store.Host, error) {
	if t.flag == "via" {
		return store.Host{Name: cmp.Or(viaName(t.value), "remote"), Via: t.value}, nil
	}
	config, err := paths.LoadConfig()
	if err != nil {
		return store.Host{}, err
	}
	if err := store.CheckHosts(config.Hosts); err != nil {
		return store.Host{}, fmt.Errorf("%s: %w", paths.ConfigFile(), err)
	}
	if i := slices.IndexFunc(config.Hosts, func(h store.Host) bool { return h.Name == t.value }); i >= 0 {
		return config.Hosts[i], nil
	}
	return store.Host{Name: t.value}, nil
}

// viaName is a prefix's last word that could be a name, which most often is the pod's
// or the container's.
func viaName(prefix string) string {
	for _, word := range slices.Backward(strings.Fields(prefix)) {
		if store.CheckHosts([]store.Host{{Name: word}}) == nil {
			return word
		}
	}
	return ""
}

// placeCommands has c and all under it heed --host and --via, so that no command
// can forget to.
func (a *app) placeCommands(c *cobra.Command) {
	for _, sub := range c.Commands() {
		a.placeCommands(sub)
	}
	here := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		if a.target == (target{}) || c.Annotations[onlyHolds] != "" {
			return here(c, args)
		}
		path := strings.TrimPrefix(c.CommandPath(), c.Root().Name()+" ")
		top, _, _ := strings.Cut(path, " ")
		if reason := senseless[top]; reason != "" {
			return usageError{fmt.Errorf("%s takes no --host or --via: %s", top, reason)}
		} else if c.Hidden && c.Parent() == c.Root() {
			return usageError{fmt.Errorf("%s takes no --host or --via: Conduit runs it for itself", top)}
		}
		if err := a.reach(c.Context()); err != nil {
			return err
		}
		defer a.machine.Close()
		if !c.HasParent() || slices.Contains(stayHere, top) {
			return here(c, args)
		}
		return a.runThere(c.Context(), inputOf(c, path, args))
	}
}

func inputOf(c *cobra.Command, path string, args []string) remote.Input {
	switch {
	case path == "explain" && args[0] == "-":
		return remote.AnyInput
	case onBoard(c) && c.Flag("headless").Changed:
		return remote.NoInput
	}
	return inputs[path]
}

// reach makes the target the machine that connect and dial go to.
func (a *app) reach(ctx context.Context) error {
	paths, err := store.Locate()
	if err != nil {
		return err
	}
	host, err := a.target.host(paths)
	if err == nil {
		a.machine = &remote.Machine{Host: host, Version: Version(), Under: remote.Standing(ctx, paths.Socket()), Warn: warn}
	}
	return err
}

func (a *app) runThere(ctx context.Context, input remote.Input) error {
	status, err := a.machine.Run(ctx, a.target.strip(a.args), input)
	if err == nil && status != 0 {
		return exitStatus(status)
	}
	return err
}

func (a *app) relayCommand() *cobra.Command {
	return command(remote.RelayCommand, "Serve another machine's --host or --via on stdio", func(ctx context.Context, _ []string) error {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("the relay needs a plain pipe, and this is a terminal; --host and --via run it, and a prefix takes no -t")
		}
		dial := func(ctx context.Context, start bool) (io.ReadWriteCloser, error) {
			if start {
				return a.startServer(ctx)
			}
			return wire.Dial(a.paths.Socket())
		}
		return remote.Relay{Version: Version(), Dial: dial, Here: a.hello()}.Serve(ctx, os.Stdin, a.out)
	})
}
