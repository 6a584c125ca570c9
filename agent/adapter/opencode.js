// Conduit's gate for OpenCode. `hook`, defined above, is the command that carries
// a report to Conduit and prints its ruling.
import { execFile } from "node:child_process"

// With `wait`, a report may be held at a gate, until `signal` withdraws it.
const ask = (report, { wait, signal } = {}) =>
  new Promise((resolve, reject) => {
    const child = execFile(hook[0], [...hook.slice(1), ...(wait ? ["--gate"] : [])], { signal }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr || error.message)) : resolve(stdout),
    )
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(report))
  }).then(JSON.parse)

const textOf = (parts) => parts?.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")

export const Conduit = async ({ client, directory }) => {
  const subagents = new Set()
  const dialogs = new Set()
  const calls = new Map()
  const questions = new Map()
  let state = "idle"
  let failure
  let unread
  let ending = "done"
  let interrupts = 0

  // Reports keep their order, and never get in the agent's way.
  let queue = Promise.resolve()
  const tell = (report) => (queue = queue.then(() => ask(report)).catch(() => ({})))
  const tellState = () => tell({ event: "status", state: dialogs.size ? "blocked" : state, error: failure })

  // A call that was let through gets one result, and one that was refused gets none.
  const tellResult = (id, text, failed) => {
    const call = calls.get(id)
    if (!call) return
    calls.delete(id)
    return tell({ ...call, event: "result", text, failed })
  }

  const tellReply = async (id) => {
    const { data = [] } = await client.session.messages({ path: { id } })
    const replies = data.filter(({ info }) => info.role === "assistant")
    const sum = (of) => replies.reduce((total, { info }) => total + (of(info) || 0), 0)
    tell({
      event: "reply",
      text: textOf(replies.at(-1)?.parts),
      usage: {
        input_tokens: sum(({ tokens }) => tokens.input + tokens.cache.read + tokens.cache.write),
        output_tokens: sum(({ tokens }) => tokens.output + tokens.reasoning),
        cost_usd: sum(({ cost }) => cost),
      },
    })
  }

  // Each question is a gate, beside the dialog. The first to be answered closes the other.
  const askQuestions = async ({ id, questions: list }) => {
    const withdrawal = new AbortController()
    questions.set(id, withdrawal)
    dialogs.add(id)
    const post = (verb, body) => client._client.post({ url: `/question/${id}/${verb}`, body })
    const answers = []
    await queue
    for (const { question, options = [], multiple, custom } of list) {
      const described = options.filter((o) => o.description).map((o) => `${o.label}: ${o.description}`)
      const report = {
        event: "question",
        state: "blocked",
        text: [question, ...described].join("\n"),
        options: options.map((o) => o.label),
        multiple,
        wants_text: custom !== false,
      }
      const { answer, refusal } = await ask(report, { wait: true, signal: withdrawal.signal }).catch(() => ({}))
      if (refusal) return post("reject")
      if (!answer) return tellState()
      answers.push([answer])
    }
    return post("reply", { answers })
  }

  const events = {
    "message.updated": ({ info }) => {
      if (!unread || info.parentID !== unread) return
      unread = undefined
      tell({ event: "read" })
    },
    // A tool that throws gets no tool.execute.after.
    "message.part.updated": ({ part }) => {
      if (part.type === "tool" && part.state.status === "error") tellResult(part.callID, part.state.error, true)
    },
    "session.created": ({ info }) => info.parentID && subagents.add(info.id),
    "session.status": ({ sessionID, status }) => {
      const busy = status.type !== "idle"
      if (subagents.has(sessionID) || busy === (state === "working")) return
      state = busy ? "working" : ending
      ending = "done"
      if (!busy) dialogs.clear()
      tellState()
      if (!busy) return tellReply(sessionID)
    },
    "session.error": ({ sessionID, error }) => {
      if (subagents.has(sessionID)) return
      ending = error?.name === "MessageAbortedError" ? "idle" : "error"
      failure = error?.data?.message ?? error?.name
      if (ending === "idle") {
        interrupts++
        tell({ event: "interrupt" })
      }
      if (state !== "working") {
        state = ending
        tellState()
      }
    },
    "permission.asked": async ({ id, sessionID, tool }) => {
      const call = calls.get(tool?.callID)
      dialogs.add(id)
      if (call && (await tell({ ...call, event: "dialog" })).approved) {
        const path = { id: sessionID, permissionID: id }
        return client.postSessionIdPermissionsPermissionId({ path, body: { response: "once" } })
      }
      tellState()
    },
    "question.asked": askQuestions,
  }
  for (const closed of ["permission.replied", "question.replied", "question.rejected"]) {
    events[closed] = ({ requestID }) => {
      questions.get(requestID)?.abort()
      questions.delete(requestID)
      if (dialogs.delete(requestID)) tellState()
    }
  }

  tellState()
  return {
    event: async ({ event }) => {
      try {
        await events[event.type]?.(event.properties)
      } catch {}
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subagents.has(sessionID)) return
      unread = message.id
      const text = parts.find((part) => part.type === "text")?.text
      await tell({ event: "prompt", conversation: sessionID, text })
    },
    // A throw blocks the call, so an unreachable Conduit blocks it too.
    "tool.execute.before": async ({ tool, callID }, { args }) => {
      const call = { event: "tool", call: callID, tool, input: args, dir: directory }
      const before = interrupts
      await queue // earlier results arrive first
      const { refusal } = interrupts === before ? await ask(call, { wait: true }) : {}
      // OpenCode would still start a command that is allowed after an interrupt.
      if (refusal || interrupts !== before) throw new Error(refusal || "The user interrupted before this could run.")
      calls.set(callID, call)
    },
    "tool.execute.after": async ({ tool, callID }, result) => {
      // An MCP tool has content in place of output. A command that was killed has a null exit.
      const text = result?.output ?? textOf(result?.content)
      const failed = tool === "bash" ? result?.metadata?.exit !== 0 : result?.isError === true
      await tellResult(callID, text, failed)
    },
  }
}
