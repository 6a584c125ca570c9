package keeper

import (
	"context"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"conduit/gate"
)

// tool is one of her tools: its MCP description, and its handler.
type tool struct {
	spec    mcp.Tool
	handler func(ToolContext) server.ToolHandlerFunc
}

// clientTools are those that an MCP client gets. It has no conversation in which to be told
// what became of a proposal, so it has a tool to ask.
var clientTools = sync.OnceValue(func() []tool {
	return append(slices.Clone(tools()), readTool("get_proposal",
		"Get what became of a proposal: the outcome, the person's words, and then the agent's reply.", ToolContext.getProposal))
})

// tools defines all of her tools. The schemas are built on first use, since every hook
// process would otherwise pay for them at start-up.
var tools = sync.OnceValue(func() []tool {
	return []tool{
		readTool("list_projects", "List every project, with how many agents it has and how many decisions wait, and the agents and decisions of other machines.", ToolContext.listProjects),
		readTool("list_agents", "List the agents of every project, or of one, with each one's state, task, flag and latest turn. Other machines' are named host:name.", ToolContext.listAgents),
		readTool("get_agent_status", "Get one agent's state, flag, latest turn, open decisions and recent activity, and its screen if it has no hook.", ToolContext.agentStatus),
		readTool("list_turns", "List an agent's turns, each with its prompt, the gist of its reply, its files and its flags.", ToolContext.listTurns),
		readTool("read_turn", "Read one turn of an agent: the prompt, each tool call with its result, the diff, the reply and the flags.", ToolContext.readTurn),
		readTool("get_project_overview", "Get a project's agents, open decisions, recent activity and wiki pages.", ToolContext.projectOverview),
		readTool("read_wiki", "Read a page of a project's wiki, or list its pages.", ToolContext.readWiki),
		readTool("read_shared", "Read a file of a project's shared folder, or list its files.", ToolContext.readShared),
		proposalTool("create_project", "Propose to add an existing directory as a project.", ToolContext.createProject),
		proposalTool("create_agent", "Propose to start a new agent in a project.", ToolContext.createAgent),
		proposalTool("start_agent", "Propose to start an agent that has exited, resuming its conversation.", ToolContext.startAgent),
		proposalTool("stop_agent", "Propose to stop an agent and all its processes.", ToolContext.stopAgent),
		proposalTool("ask_agent", "Propose to send one agent a message.", ToolContext.askAgent),
		proposalTool("broadcast", "Propose to send a message to every running agent of a project, or of all projects.", ToolContext.broadcast),
	}
})

func readTool[In any](name, description string, read func(ToolContext, context.Context, In) (string, error)) tool {
	return defineTool(name, description, true, read)
}

// proposalTool defines a tool whose function only drafts proposals, which are then put to
// the person.
func proposalTool[In interface{ reason() string }](name, description string, draft func(ToolContext, In) ([]gate.Proposal, error)) tool {
	description += " It returns at once, and nothing happens until the person approves."
	return defineTool(name, description, false, func(d ToolContext, _ context.Context, in In) (string, error) {
		proposals, err := draft(d, in)
		if err != nil {
			return "", err
		}
		return d.submit(proposals, in.reason())
	})
}

func defineTool[In any](name, description string, readOnly bool, run func(ToolContext, context.Context, In) (string, error)) tool {
	return tool{
		spec: mcp.NewTool(name, mcp.WithDescription(description), mcp.WithInputSchema[In](),
			mcp.WithReadOnlyHintAnnotation(readOnly), mcp.WithIdempotentHintAnnotation(readOnly),
			mcp.WithDestructiveHintAnnotation(false), mcp.WithOpenWorldHintAnnotation(false)),
		handler: func(d ToolContext) server.ToolHandlerFunc {
			return mcp.NewTypedToolHandler(func(ctx context.Context, _ mcp.CallToolRequest, in In) (*mcp.CallToolResult, error) {
				return result(run(d, ctx, in)), nil
			})
		},
	}
}

// result gives an error to the model to read, rather than to the protocol.
func result(text string, err error) *mcp.CallToolResult {
	if err != nil {
		return mcp.NewToolResultError(err.Error())
	}
	return mcp.NewToolResultText(text)
}
