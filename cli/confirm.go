package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// asksFirst is the annotation of a command that asks on a terminal, and otherwise goes ahead.
const asksFirst = "asks first"

// confirmFlag gives such a command its --yes.
func confirmFlag(c *cobra.Command, yes *bool) {
	c.Annotations = map[string]string{asksFirst: "yes"}
	c.Flags().BoolVarP(yes, "yes", "y", false, "do not ask")
}

func stdinIsTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// readYes reads an answer. The end of input is a no.
func readYes() bool {
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// confirm shows lines, which must be safe to show, and asks. It writes to standard error,
// so that the question is seen when the output is piped, and stays out of any JSON.
func confirm(lines []string, question string) error {
	fmt.Fprintf(os.Stderr, "%s\n%s [y/N] ", strings.Join(lines, "\n"), question)
	if !readYes() {
		return errors.New("nothing was changed")
	}
	return nil
}

// checkCanAskRemotely refuses a command that would go ahead unasked on another machine,
// although it was typed at a terminal. The relay passes the keyboard on only if the output
// is a terminal too.
func checkCanAskRemotely(c *cobra.Command) error {
	if c.Annotations[asksFirst] == "" || !stdinIsTerminal() || term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	for _, name := range []string{"yes", "dry-run", "list"} {
		if flag := c.Flag(name); flag != nil && flag.Value.String() == "true" {
			return nil
		}
	}
	return usageError{errors.New("another machine cannot ask while the output is redirected; to go ahead, add --yes")}
}
