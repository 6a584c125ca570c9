package team

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"conduit/internal/api"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
)

// Dial reaches Conduit's server. Each tool call dials afresh, and so outlives a
// restart. No tool takes a sender: that is whoever the server finds it to be.
type Dial func(context.Context) (*rpc.Client, error)

// ServeMCP serves an agent's tools on a pair of streams, until the input ends.
func ServeMCP(ctx context.Context, dial Dial, version string, in io.Reader, out io.Writer) error {
	s := server.NewMCPServer("conduit", version, server.WithInputSchemaValidation())
	s.AddTools(
		tool(dial, "list_teammates", "List the other agents of this project, with what each is doing.", reads, listTeammates),
		tool(dial, "message_agent", "Send a teammate a message. It returns at once; any reply comes later, as a message. The user sees both.", writes, dial.messageAgent),
	)
	s.AddTools(shelfTools(dial, api.Wiki, "the project's wiki, its long-term memory in Markdown pages", pageName.name, pageText.split)...)
	s.AddTools(shelfTools(dial, api.Shared, "the folder that this project's agents share", fileName.name, fileText.split)...)
	return server.NewStdioServer(s).Listen(ctx, in, out)
}

const reads, writes = true, false

func tool[In any](dial Dial, name, description string, readOnly bool, run func(context.Context, *rpc.Client, In) (string, error)) server.ServerTool {
	return server.ServerTool{
		Tool: mcp.NewTool(name, mcp.WithDescription(description), mcp.WithInputSchema[In](),
			mcp.WithReadOnlyHintAnnotation(readOnly), mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false)),
		Handler: mcp.NewTypedToolHandler(func(ctx context.Context, _ mcp.CallToolRequest, in In) (*mcp.CallToolResult, error) {
			// mcp-go cancels calls when the input ends, which a script's does at once.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
			defer cancel()
			client, err := dial(ctx)
			if err != nil {
				return mcp.NewToolResultErrorFromErr("Conduit cannot be reached", err), nil
			}
			defer client.Close()
			text, err := run(ctx, client, in)
			if err != nil {
				return mcp.NewToolResultError(err.Error()), nil
			}
			return mcp.NewToolResultText(text), nil
		}),
	}
}

func listTeammates(ctx context.Context, client *rpc.Client, _ struct{}) (string, error) {
	teammates, err := api.ListTeammates.Call(ctx, client, rpc.None{})
	if len(teammates) == 0 {
		return "No other agent runs in this project.", err
	}
	var b strings.Builder
	for _, a := range teammates {
		fmt.Fprintf(&b, "%s (%s, %s, branch %q): %q\n", a.Name, a.Kind, a.State, a.Branch, textfmt.Shorten(a.Task, 200))
	}
	return b.String(), err
}

type agentMessage struct {
	Agent   string `json:"agent" jsonschema:"the teammate's name"`
	Message string `json:"message"`
}

func (dial Dial) messageAgent(ctx context.Context, client *rpc.Client, in agentMessage) (string, error) {
	message := api.Message{ID: rand.Text(), Agent: strings.TrimPrefix(in.Agent, "@"), Text: in.Message}
	delivery, err := api.SendMessage.Call(ctx, client, message)
	for errors.Is(err, rpc.ErrLost) { // the next server queues it only if the last did not
		client, err = dial(ctx)
		if err == nil {
			delivery, err = api.SendMessage.Call(ctx, client, message)
			_ = client.Close()
		}
	}
	if delivery.Delivered {
		return "Delivered.", err
	}
	return "Queued, since " + delivery.Waiting + ". It will be delivered; do not send it again.", err
}

type (
	pageName struct {
		Page string `json:"page"`
	}
	fileName struct {
		Path string `json:"path"`
	}
	pageText struct {
		Page    string `json:"page"`
		Content string `json:"content" jsonschema:"the whole new text"`
	}
	fileText struct {
		Path    string `json:"path"`
		Content string `json:"content" jsonschema:"the whole new text"`
	}
	searchText struct {
		Query string `json:"query" jsonschema:"plain text, matched whatever its case"`
	}
)

func (in pageName) name() string               { return in.Page }
func (in fileName) name() string               { return in.Path }
func (in pageText) split() (name, text string) { return in.Page, in.Content }
func (in fileText) split() (name, text string) { return in.Path, in.Content }

func shelfTools[Name, Text any](dial Dial, place api.Place, what string, nameOf func(Name) string, split func(Text) (name, text string)) []server.ServerTool {
	scope := api.DocumentScope{Place: place}
	return []server.ServerTool{
		tool(dial, "list_"+string(place), "List "+what+".", reads, func(ctx context.Context, c *rpc.Client, _ struct{}) (string, error) {
			listing, err := api.ListDocuments.Call(ctx, c, scope)
			return "In " + listing.Dir + ":\n" + listingText(listing), err
		}),
		tool(dial, "read_"+string(place), "Read from "+what+".", reads, func(ctx context.Context, c *rpc.Client, in Name) (string, error) {
			document, err := api.ReadDocument.Call(ctx, c, api.DocumentRef{DocumentScope: scope, Name: nameOf(in)})
			return documentText(document), err
		}),
		tool(dial, "search_"+string(place), "Search "+what+".", reads, func(ctx context.Context, c *rpc.Client, in searchText) (string, error) {
			matches, err := api.SearchDocuments.Call(ctx, c, api.DocumentSearch{DocumentScope: scope, Text: in.Query})
			var b strings.Builder
			fmt.Fprintln(&b, "Matches:", len(matches))
			for _, match := range matches {
				fmt.Fprintf(&b, "%s:%d: %s\n", match.Name, match.Line, match.Text)
			}
			return b.String(), err
		}),
		tool(dial, "write_"+string(place), "Create or replace a text in "+what+".", writes, func(ctx context.Context, c *rpc.Client, in Text) (string, error) {
			name, text := split(in)
			_, err := api.WriteDocument.Call(ctx, c, api.DocumentWrite{DocumentRef: api.DocumentRef{DocumentScope: scope, Name: name}, Text: text})
			return "Wrote " + name + ".", err
		}),
	}
}
