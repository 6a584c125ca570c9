package demo

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// StandInCommand is the hidden command that plays a role.
const StandInCommand = "stand-in"

// stepDelay paces the script for a person to follow.
const stepDelay = 600 * time.Millisecond

type standIn struct {
	role
	input *bufio.Scanner
	out   io.Writer
	// said is its latest words, and calls counts its commands.
	said  string
	calls int
	// hooks are the commands that Conduit injected, by event.
	hooks map[string][]struct {
		Hooks []struct{ Command string }
	}
}

// StandIn plays the role that args start with. For a hooked role they end with the
// settings file that Conduit gives Claude Code.
func StandIn(args []string, in io.Reader, out io.Writer) error {
	i := slices.IndexFunc(roles, func(r role) bool { return r.name == args[0] })
	if i < 0 || !inScratchProject() {
		return errors.New("a stand-in runs only in `conduit demo`")
	}
	s := &standIn{role: roles[i], input: bufio.NewScanner(in), out: out}
	if s.hooked {
		if err := s.loadHooks(args[len(args)-1]); err != nil {
			return err
		}
	}
	fmt.Fprintf(s.out, "\x1b[2mA scripted stand-in, with no model behind it.\x1b[m\n")
	s.fire(hookEvent{Name: "SessionStart"})
	for state := "idle"; ; state = "done" {
		fmt.Fprintf(s.out, "\n\x1b[1m>\x1b[m ")
		s.report(state)
		prompt, open := s.readLine()
		if !open {
			return s.input.Err()
		}
		s.fire(hookEvent{Name: "UserPromptSubmit", Prompt: prompt})
		s.report("working")
		if strings.HasPrefix(prompt, "[Conduit]") {
			acknowledge(s)
		} else {
			s.turn(s)
		}
		s.fire(hookEvent{Name: "Stop", Reply: s.said})
	}
}

func (s *standIn) loadHooks(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var settings struct{ Hooks json.RawMessage }
	if err := json.Unmarshal(text, &settings); err != nil {
		return err
	}
	return json.Unmarshal(settings.Hooks, &s.hooks)
}

func (s *standIn) say(text string) {
	time.Sleep(stepDelay)
	s.said = text
	fmt.Fprintf(s.out, "\n\x1b[36m●\x1b[m %s\n", text)
}

func (s *standIn) readLine() (line string, open bool) {
	open = s.input.Scan()
	return strings.TrimSpace(s.input.Text()), open
}

func (s *standIn) report(state string) {
	if s.hooked {
		fmt.Fprintf(s.out, "\x1b]7501;state=%s\x1b\\", state)
	}
}

type hookEvent struct {
	Name   string `json:"hook_event_name"`
	Prompt string `json:"prompt,omitempty"`
	Reply  string `json:"last_assistant_message,omitempty"`
	Tool   string `json:"tool_name,omitempty"`
	CallID string `json:"tool_use_id,omitempty"`
	Input  struct {
		Command string `json:"command"`
	} `json:"tool_input,omitzero"`
}

// fire runs an event's hooks, and returns the reason if one refuses.
func (s *standIn) fire(e hookEvent) (refusal string) {
	payload, err := json.Marshal(e)
	if err != nil {
		return err.Error()
	}
	for _, group := range s.hooks[e.Name] {
		hook := exec.Command("/bin/sh", "-c", group.Hooks[0].Command)
		hook.Stdin = bytes.NewReader(payload)
		output, err := hook.Output()
		if err != nil {
			return "The hook failed: " + err.Error()
		}
		var reply struct {
			HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
		}
		if json.Unmarshal(output, &reply) == nil && reply.HookSpecificOutput.PermissionDecision == "deny" {
			return reply.HookSpecificOutput.PermissionDecisionReason
		}
	}
	return ""
}

// run really runs a command, if the gate lets it.
func (s *standIn) run(command string) (ran bool) {
	time.Sleep(stepDelay)
	fmt.Fprintf(s.out, "\n\x1b[1m$ %s\x1b[m\n", command)
	s.calls++
	call := hookEvent{Name: "PreToolUse", Tool: "Bash", CallID: fmt.Sprint(s.calls)}
	call.Input.Command = command
	refusal := s.fire(call)
	if refusal != "" {
		fmt.Fprintf(s.out, "\x1b[33m%s\x1b[m\n", refusal)
		return false
	}
	shell := exec.Command("/bin/sh", "-c", command)
	shell.Stdout = s.out
	shell.Stderr = s.out
	_ = shell.Run() // its output says how it went
	call.Name = "PostToolUse"
	s.fire(call)
	return true
}
