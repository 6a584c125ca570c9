package cli

import (
	"bytes"
	"context"
	"io"
	"iter"

	"github.com/spf13/cobra"

	"conduit/internal/api"
	"conduit/internal/rpc"
)

var auditTable = table[api.AuditEntry]{
	columns: "TIME ID AGENT SOURCE OUTCOME BY FROM TEXT",
	empty:   "No decisions yet.",
	row: func(e api.AuditEntry) []string {
		return []string{clock(e.Time), e.ID, e.Agent, string(e.Source), string(e.Outcome), e.By, e.From, e.Text}
	},
}

// auditPages is the audit log in parts, none of them empty.
type auditPages = iter.Seq2[[]api.AuditEntry, error]

// auditCommand prints the log a page at a time, since it may not fit in memory.
func (a *app) auditCommand() *cobra.Command {
	var asJSON bool
	c := command("audit", "List every decision: who, when, from where, on which text", func(ctx context.Context, _ []string) error {
		client, err := a.connect(ctx, a.hello())
		if err != nil {
			return err
		}
		defer client.Close()
		if asJSON {
			return printAuditJSON(a.out, readAudit(ctx, client))
		}
		return printAuditTable(a.out, readAudit(ctx, client))
	})
	jsonFlag(c, &asJSON)
	return c
}

func readAudit(ctx context.Context, client *rpc.Client) auditPages {
	return func(yield func([]api.AuditEntry, error) bool) {
		var offset int64
		for {
			page, err := api.ReadAudit.Call(ctx, client, offset)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(page.Entries) > 0 && !yield(page.Entries, nil) {
				return
			}
			if page.Next == 0 {
				return
			}
			offset = page.Next
		}
	}
}

// printAuditTable prints one table with one heading. Each page aligns its own columns.
func printAuditTable(out io.Writer, pages auditPages) error {
	started := false
	for entries, err := range pages {
		if err != nil {
			return err
		}
		var buffer bytes.Buffer
		err = auditTable.print(&buffer, entries)
		if err != nil {
			return err
		}
		text := buffer.Bytes()
		if started {
			_, text, _ = bytes.Cut(text, []byte("\n"))
		}
		started = true
		_, err = out.Write(text)
		if err != nil {
			return err
		}
	}
	if !started {
		return auditTable.print(out, nil)
	}
	return nil
}

// printAuditJSON prints one JSON array, by joining those of the pages.
func printAuditJSON(out io.Writer, pages auditPages) error {
	const closing = "\n]\n"
	started := false
	for entries, err := range pages {
		if err != nil {
			return err
		}
		var buffer bytes.Buffer
		err = printJSON(&buffer, entries)
		if err != nil {
			return err
		}
		text := bytes.TrimSuffix(buffer.Bytes(), []byte(closing))
		if started {
			text[0] = ',' // in place of the opening bracket
		}
		started = true
		_, err = out.Write(text)
		if err != nil {
			return err
		}
	}
	if !started {
		return printJSON(out, []api.AuditEntry{})
	}
	_, err := io.WriteString(out, closing)
	return err
}
