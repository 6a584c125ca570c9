package keeper

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"conduit/internal/api"
	"conduit/internal/llm"
)

// newServer returns an MCP server with all the tools that a client gets.
func newServer(version string, handlerOf func(tool) server.ToolHandlerFunc, options ...server.ServerOption) *server.MCPServer {
	s := server.NewMCPServer("conduit-keeper", version, append(options, server.WithRecovery())...)
	for _, t := range clientTools() {
		s.AddTool(t.spec, handlerOf(t))
	}
	return s
}

// ServeMCP serves her tools on a pair of streams, until the input ends. Each call
// is handed to use, which takes it to Conduit's server and so to ToolContext.Use.
func ServeMCP(ctx context.Context, use func(context.Context, api.KeeperToolCall) (string, error), version string, in io.Reader, out io.Writer) error {
	clientName, hooks := watchClientName()
	forward := func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		input, err := json.Marshal(request.Params.Arguments)
		if err != nil {
			return nil, err
		}
		// The end of the input cancels ctx, and a call piped in still wants its answer.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		return result(use(ctx, api.KeeperToolCall{Name: request.Params.Name, Input: input, Client: clientName()})), nil
	}
	s := newServer(version, func(tool) server.ToolHandlerFunc { return forward }, server.WithHooks(hooks))
	return server.NewStdioServer(s).Listen(ctx, in, out)
}

// watchClientName returns a function that gives the name from the client's initialize request,
// and the hooks that it needs. A call that is piped in can overtake that request, so the
// function waits for it, once and briefly.
func watchClientName() (func() string, *server.Hooks) {
	names := make(chan string, 1)
	hooks := new(server.Hooks)
	hooks.AddBeforeInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest) {
		select {
		case names <- request.Params.ClientInfo.Name:
		default:
		}
	})
	return sync.OnceValue(func() string {
		select {
		case name := <-names:
			return name
		case <-time.After(time.Second):
			return ""
		}
	}), hooks
}

// Use checks a call against its tool's schema and runs it, through MCP in this process.
func (d ToolContext) Use(ctx context.Context, call api.KeeperToolCall) (string, error) {
	var arguments map[string]any
	if len(call.Input) > 0 && json.Unmarshal(call.Input, &arguments) != nil {
		return "", fmt.Errorf("the input of %s is not a JSON object", call.Name)
	}
	// Many models write null for what they leave out.
	maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == nil })
	c, err := client.NewInProcessClient(newServer("", func(t tool) server.ToolHandlerFunc { return t.handler(d) }, server.WithInputSchemaValidation()))
	if err != nil {
		return "", err
	}
	defer c.Close()
	if _, err := c.Initialize(ctx, mcp.InitializeRequest{}); err != nil {
		return "", err
	}
	answer, err := c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: call.Name, Arguments: arguments}})
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range answer.Content {
		text.WriteString(mcp.GetTextFromContent(content))
	}
	if answer.IsError {
		return "", errors.New(text.String())
	}
	return text.String(), nil
}

// Tools returns her tools in the form that llm.Client.Run takes.
func (d ToolContext) Tools() []llm.Tool { return d.offer(tools()) }

func (d ToolContext) offer(chosen []tool) (offered []llm.Tool) {
	for _, t := range chosen {
		offered = append(offered, llm.Tool{
			Name: t.spec.Name, Description: t.spec.Description, Schema: t.spec.RawInputSchema,
			Run: func(ctx context.Context, input json.RawMessage) (string, error) {
				return d.Use(ctx, api.KeeperToolCall{Name: t.spec.Name, Input: input})
			},
		})
	}
	return offered
}
