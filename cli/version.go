package cli

import (
	"context"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// version is set by the Makefile.
var version string

// exported is filled in by git archive, whose tree has no .git to ask: the commit's
// time, its hash, and its place after the latest tag if there is one.
const exported = "$Format:%ct %H %(describe:tags=true,match=v[0-9]*)$"

// Version names this build.
func Version() string {
	var built string
	if build, ok := debug.ReadBuildInfo(); ok {
		built = build.Main.Version
	}
	return chooseVersion(version, exported, built)
}

func chooseVersion(stamped, exported, built string) string {
	commit := append(strings.Fields(exported), "")
	seconds, err := strconv.ParseInt(commit[0], 10, 64)
	switch {
	case stamped != "":
		return stamped
	case err == nil && strings.HasPrefix(commit[2], "v"):
		return commit[2]
	case err == nil:
		return fmt.Sprintf("v0.0.0-%s-%.12s", time.Unix(seconds, 0).UTC().Format("20060102150405"), commit[1])
	case strings.HasPrefix(built, "v"):
		return built
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	c := command("version", "Print the version", func(context.Context, []string) error {
		return a.println("conduit " + Version())
	})
	c.Annotations = map[string]string{noStateDir: "yes"}
	return c
}
