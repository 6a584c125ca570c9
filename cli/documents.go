package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"conduit/internal/api"
	"conduit/internal/textfmt"
	"conduit/store"
)

func (a *app) wikiCommand() *cobra.Command {
	return parent("wiki", "Read and write the project's long-term memory", a.documentCommands(api.DocumentScope{Place: api.Wiki}, "page")...)
}

func (a *app) sharedCommand() *cobra.Command {
	return parent("shared", "Read and write the folder that the project's agents share", a.documentCommands(api.DocumentScope{Place: api.Shared}, "file")...)
}

func (a *app) documentCommands(scope api.DocumentScope, noun string) []*cobra.Command {
	name := strings.ToUpper(noun)
	return []*cobra.Command{
		listing(a, "ls", "List the "+noun+"s", table[api.DocumentInfo]{
			columns: "NAME BYTES MODIFIED",
			empty:   "No " + noun + "s yet.",
			row: func(d api.DocumentInfo) []string {
				return []string{d.Name, strconv.FormatInt(d.Size, 10), clock(d.Modified)}
			},
		}, func(ctx context.Context, _ []string) ([]api.DocumentInfo, error) {
			listing, err := call(ctx, a, api.ListDocuments, scope)
			return listing.Documents, err
		}),
		command("read "+name, "Print a "+noun, func(ctx context.Context, args []string) error {
			return a.readDocument(ctx, api.DocumentRef{DocumentScope: scope, Name: args[0]})
		}),
		command("write "+name, "Create or replace a "+noun+", from standard input", func(ctx context.Context, args []string) error {
			text, err := io.ReadAll(io.LimitReader(store.TextReader(os.Stdin), api.MaxDocument+1))
			if err != nil {
				return err
			}
			if len(text) <= api.MaxDocument && !utf8.Valid(text) {
				return fmt.Errorf("the input is not UTF-8 text; copy it into `conduit %s path`", scope.Place)
			}
			return do(ctx, a, api.WriteDocument, api.DocumentWrite{DocumentRef: api.DocumentRef{DocumentScope: scope, Name: args[0]}, Text: string(text)})
		}),
		listing(a, "search TEXT…", "Find text in the "+noun+"s, whatever its case", table[api.DocumentMatch]{
			columns: "NAME LINE TEXT",
			empty:   "Nothing matches.",
			row:     func(m api.DocumentMatch) []string { return []string{m.Name, strconv.Itoa(m.Line), m.Text} },
		}, func(ctx context.Context, args []string) ([]api.DocumentMatch, error) {
			return call(ctx, a, api.SearchDocuments, api.DocumentSearch{DocumentScope: scope, Text: strings.Join(args, " ")})
		}),
		command("path", "Print the directory of the "+noun+"s", func(ctx context.Context, _ []string) error {
			listing, err := call(ctx, a, api.ListDocuments, scope)
			if err != nil {
				return err
			}
			return a.println(listing.Dir)
		}),
		listing(a, "history "+name, "List a "+noun+"'s versions; --json has their texts", table[api.Version]{
			columns: "TIME AUTHOR BYTES VERSION",
			empty:   "Conduit has seen no version of that " + noun + ".",
			row: func(v api.Version) []string {
				return []string{clock(v.Time), v.Author, strconv.FormatInt(v.Size, 10), strconv.Itoa(v.Number)}
			},
		}, func(ctx context.Context, args []string) ([]api.Version, error) {
			return call(ctx, a, api.ListVersions, api.DocumentRef{DocumentScope: scope, Name: args[0]})
		}),
		command("restore "+name+" VERSION", "Make an earlier version of a "+noun+" the latest", func(ctx context.Context, args []string) error {
			number, err := strconv.Atoi(args[1])
			if err != nil {
				return fmt.Errorf("%q is not a version's number; `conduit %s history` lists them", args[1], scope.Place)
			}
			return do(ctx, a, api.RestoreVersion, api.VersionRef{DocumentRef: api.DocumentRef{DocumentScope: scope, Name: args[0]}, Number: number})
		}),
	}
}

// readDocument gives a pipe the exact text, and a terminal text that cannot drive it.
func (a *app) readDocument(ctx context.Context, ref api.DocumentRef) error {
	document, err := call(ctx, a, api.ReadDocument, ref)
	text := document.Exact()
	switch {
	case err != nil:
		return err
	case document.Binary || document.Partial:
		return fmt.Errorf("%s is not text of up to %d KB; read it in `conduit %s path`", ref.Name, api.MaxDocument>>10, ref.Place)
	case term.IsTerminal(int(os.Stdout.Fd())):
		text = textfmt.Visible(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(document.Text))
	}
	_, err = io.WriteString(a.out, text)
	return err
}
