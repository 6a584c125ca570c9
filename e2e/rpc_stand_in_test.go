package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"conduit/e2e/harness"
	"conduit/internal/api"
)

// elyra is a stand-in for Elyra, which cannot be installed here. The test plays
// it, line by line, in the RPC protocol that pi documents and Elyra is said to
// share. The tests in the agents directory run the real pi.
type elyra struct {
	*harness.Sandbox
	t      *testing.T
	orders *os.File
	// seen is how much of its input the test has gone past.
	seen int
}

// startElyra starts the stand-in as the agent "ely", which has yet to say anything.
func startElyra(t *testing.T, args ...string) *elyra {
	t.Helper()
	e := &elyra{Sandbox: harness.New(t), t: t}
	e.Check(syscall.Mkfifo(e.Root+"/orders", 0o600))
	var err error
	e.orders, err = os.OpenFile(e.Root+"/orders", os.O_RDWR, 0)
	e.Check(err)
	t.Cleanup(func() { e.orders.Close() })
	e.Write(e.Root+"/agents/elyra", fmt.Sprintf(`#!/bin/sh
cd %s
echo "$*" >arguments
exec 3<&0
cat <&3 >>received 2>&1 &
exec sh <>orders
`, harness.Quote(e.Root)))
	e.Setenv("PATH", e.Root+"/agents:"+e.Getenv("PATH"))
	e.Must(append([]string{"new", "elyra", "--name", "ely", "--size", "80x24", "--"}, args...)...)
	return e
}

// readyElyra starts a stand-in that loads the gate, and waits until it is idle.
func readyElyra(t *testing.T, args ...string) *elyra {
	t.Helper()
	e := startElyra(t, args...)
	e.request("hello", "setStatus", `"statusKey":"conduit:gate","statusText":"loaded"`)
	e.answerState()
	e.Until("ely is guarded", func() bool { return e.Agent("ely").Guard == api.GuardHook })
	e.Write("build/app", "compiled") // or else deleting them would need no gate
	e.Write("src/app.go", "source")
	return e
}

func (e *elyra) answerState() {
	e.t.Helper()
	e.answer("get_state", `{"model":{"id":"stand-in"},"sessionFile":"/sessions/one.jsonl"}`)
	e.Until("ely is exactly idle", func() bool { a := e.Agent("ely"); return a.State == api.Idle && a.Exact })
}

// do has the stand-in run a shell command.
func (e *elyra) do(command string) {
	e.t.Helper()
	_, err := fmt.Fprintln(e.orders, command)
	e.Check(err)
}

func (e *elyra) emit(events ...string) {
	e.t.Helper()
	file, err := os.CreateTemp(e.Root, "events")
	e.Check(err)
	defer file.Close()
	_, err = fmt.Fprintln(file, strings.Join(events, "\n"))
	e.Check(err)
	e.do("cat " + harness.Quote(file.Name()))
}

// receives waits for the text in its input, after what the last call found.
func (e *elyra) receives(text string) {
	e.t.Helper()
	e.Until("ely receives "+text, func() bool {
		i := strings.Index(e.Read(e.Root + "/received")[e.seen:], text)
		if i >= 0 {
			e.seen += i + len(text)
		}
		return i >= 0
	})
}

func (e *elyra) answer(command, data string) {
	e.t.Helper()
	e.receives(`"type":"` + command + `"`)
	e.emit(fmt.Sprintf(`{"type":"response","command":%q,"success":true,"data":%s}`, command, data))
}

func (e *elyra) request(id, method, fields string) {
	e.t.Helper()
	e.emit(fmt.Sprintf(`{"type":"extension_ui_request","id":%q,"method":%q,%s}`, id, method, fields))
}

// beginTurn sends a message, which the stand-in accepts and starts on.
func (e *elyra) beginTurn(text string) {
	e.t.Helper()
	e.Must("send", "ely", text)
	e.receives(`{"type":"prompt","message":` + jsonText("[User] "+text))
	e.emit(`{"type":"response","command":"prompt","success":true}`, `{"type":"agent_start"}`,
		`{"type":"message_end","message":{"role":"user","content":`+jsonText("[User] "+text)+`}}`)
	e.WaitState("ely", api.Running)
}

func (e *elyra) endTurn() {
	e.t.Helper()
	e.emit(`{"type":"agent_end"}`)
	e.answer("get_session_stats", `{"tokens":{"input":1200,"output":340,"cacheRead":8000,"cacheWrite":0},"cost":0.25}`)
	e.WaitState("ely", api.Idle)
}

// stream sends a piece of a reply, whose kind is "text" or "thinking".
func (e *elyra) stream(kind, text string) {
	e.t.Helper()
	e.emit(fmt.Sprintf(`{"type":"message_update","assistantMessageEvent":{"type":"%s_delta","delta":%s}}`, kind, jsonText(text)))
}

func (e *elyra) say(text string) {
	e.t.Helper()
	e.emit(`{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":` + jsonText(text) + `}],"stopReason":"stop"}}`)
}

func (e *elyra) startCommand(command string) {
	e.t.Helper()
	e.emit(`{"type":"tool_execution_start","toolCallId":"c","toolName":"bash","args":{"command":` + jsonText(command) + `}}`)
}

func (e *elyra) endCommand(output string, failed bool) {
	e.t.Helper()
	e.emit(fmt.Sprintf(`{"type":"tool_execution_end","toolCallId":"c","result":{"content":[{"type":"text","text":%s}]},"isError":%v}`, jsonText(output), failed))
}

// askGate does what the gate extension does before a command.
func (e *elyra) askGate(id, command string) {
	e.t.Helper()
	call := fmt.Sprintf(`{"id":"c","tool":"bash","input":{"command":%s},"dir":%s}`, jsonText(command), jsonText(e.Project))
	e.request(id, "input", `"title":"conduit:gate","placeholder":`+jsonText(call))
}

func jsonText(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
