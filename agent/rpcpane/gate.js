// Conduit's gate, as an extension of pi. It judges nothing: it puts each tool call
// to the pane that hosts the agent, and blocks the call unless the answer is "run".
const channel = "conduit:gate";
const refused = "refused:";

export default function (pi) {
  pi.on("tool_call", async (event, ctx) => {
    const call = { id: event.toolCallId, tool: event.toolName, input: event.input, dir: ctx.cwd };
    const signal = ctx.signal; // without it an abort would wait for the answer
    const answer = await ctx.ui.input(channel, JSON.stringify(call), { signal });
    if (answer?.startsWith(refused)) return { block: true, reason: answer.slice(refused.length) };
    if (answer !== "run" || signal?.aborted) return { block: true, reason: "Interrupted before it ran." };
  });
  pi.on("session_start", (_event, ctx) => ctx.ui.setStatus(channel, "loaded"));
}
