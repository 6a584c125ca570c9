// Conduit's gate, as an extension of pi. It judges nothing: it puts each tool call
// to the pane that hosts the agent, and blocks the call unless the answer is "run".
const channel = "conduit:gate";
const refused = "refused:";
const stopped = "stopped:";

export default function (pi) {
  // MCP came with pi 0.99, which also has `terminate` and the event `agent_settled`.
  const current = typeof pi.registerMcpServer === "function";
  const team = process.env.CONDUIT_PI_MCP;
  if (current && team) pi.registerMcpServer("conduit", { ...JSON.parse(team), exposure: "direct" });

  pi.on("tool_call", async (event, ctx) => {
    const call = { id: event.toolCallId, tool: event.toolName, input: event.input, dir: ctx.cwd };
    const signal = ctx.signal; // without it an abort would wait for the answer
    const answer = await ctx.ui.input(channel, JSON.stringify(call), { signal });
    if (answer?.startsWith(refused)) return { block: true, reason: answer.slice(refused.length) };
    if (answer?.startsWith(stopped)) return { block: true, reason: answer.slice(stopped.length), terminate: true };
    if (answer !== "run" || signal?.aborted) return { block: true, reason: "Interrupted before it ran.", terminate: true };
  });

  pi.on("session_start", (_event, ctx) => {
    ctx.ui.setStatus(channel, current ? "current" : "loaded");
    if (ctx.isProjectTrusted?.() === false) {
      ctx.ui.notify("This project is not trusted, so its .pi folder and skills are not loaded. To load them, start with -- --approve.", "warning");
    }
  });
}
