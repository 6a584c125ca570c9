// Package fakemodel is a scripted stand-in for a language model service, on a
// loopback port, for real agent CLIs to talk to. It records every request, so
// that a test can see what an agent was told.
//
// A reply depends only on the conversation in the request, so retries, subagents
// and several agents can share one script. Each service's wire format is
// in a file of its own.
package fakemodel

import (
	"iter"
	"slices"
	"strings"
)

// Rule answers a prompt that contains On. Its steps are the model's replies in
// order: each tool result brings the next, and after the last it says "Done."
type Rule struct {
	On    string
	Steps []Step
}

// On makes a Rule.
func On(prompt string, steps ...Step) Rule { return Rule{On: prompt, Steps: steps} }

// Step is one reply: a Say, Stream, Shell, Call, Fail, Stall or After.
type Step interface{ step() }

// Say is text, and ends the turn.
type Say string

// Stream is Say in pieces, each sent as it comes. Only Claude Code and Codex take it.
type Stream iter.Seq[string]

// Shell runs a command with the agent's shell tool, whatever its name.
type Shell string

// Call calls a tool by the agent's name for it. Input is marshalled as JSON,
// except for Codex's exec, which takes JavaScript as a string.
type Call struct {
	Tool  string
	Input any
}

// Fail is an API error with this message, of a kind that agents do not retry.
type Fail string

// Stall never answers. It ends when the agent hangs up.
type Stall struct{}

// After thinks until Ready is closed, and then takes its Step.
type After struct {
	Ready <-chan struct{}
	Step  Step
}

func (After) step()  {}
func (Say) step()    {}
func (Stream) step() {}
func (Shell) step()  {}
func (Call) step()   {}
func (Fail) step()   {}
func (Stall) step()  {}

// Request is what an agent sent, in any wire format.
type Request struct {
	Tools    []string
	Messages []Message
}

// Message is one turn of the conversation.
type Message struct {
	FromModel bool
	Texts     []string
	// Results are the outputs of tool calls.
	Results []string
}

// next finds the latest prompt that has a rule, and counts the replies since.
func next(script []Rule, request Request) Step {
	if len(request.Tools) == 0 {
		// Agents ask for a title on the side, quoting the prompt.
		return Say("Scripted")
	}
	replies := 0
	for _, message := range slices.Backward(request.Messages) {
		if message.FromModel {
			replies++
			continue
		}
		if rule, found := match(script, message); found {
			if replies < len(rule.Steps) {
				return rule.Steps[replies]
			}
			break
		}
	}
	return Say("Done.")
}

func match(script []Rule, message Message) (Rule, bool) {
	for _, text := range slices.Backward(message.Texts) {
		for _, rule := range script {
			if strings.Contains(text, rule.On) {
				return rule, true
			}
		}
	}
	return Rule{}, false
}
