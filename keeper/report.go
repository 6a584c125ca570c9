package keeper

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"conduit/internal/api"
	"conduit/internal/llm"
)

const (
	reportPrompt = "[Conduit] The person has asked nothing new. Report to them, in a few sentences, the reply of %s. " +
		"If it claims to have done something, check that against its turn and its flags. You cannot propose anything now."
	maxReportCalls = 4
)

// startReport has her report the replies that wait, unless she is busy. The lock is held.
func (k *Keeper) startReport() {
	if len(k.unreported) == 0 || k.interrupt != nil || k.cancelReport != nil {
		return
	}
	prompt := llm.Message{Text: fmt.Sprintf(reportPrompt, strings.Join(k.unreported, "; and of "))}
	ctx, cancel := context.WithCancel(context.Background())
	k.cancelReport = cancel
	go k.report(ctx, append(toMessages(k.state.Entries), prompt), len(k.unreported))
}

// stopReport discards the report that she is writing, if any. Its replies stay unreported.
// The lock is held.
func (k *Keeper) stopReport() {
	if k.cancelReport != nil {
		k.cancelReport()
	}
}

// report adds her report on the first count unreported replies to the conversation. It is
// added whole, so one that fails leaves nothing but the notes, and is not tried again.
func (k *Keeper) report(ctx context.Context, messages []llm.Message, count int) {
	text, err := k.writeReport(ctx, messages)
	if err != nil {
		slog.Info("the Keeper did not report a reply", "err", err)
	}
	k.mu.Lock()
	if ctx.Err() == nil {
		k.unreported = k.unreported[count:]
		if err == nil && text != "" {
			k.add(api.KeeperEntry{Role: api.KeeperReplied, Text: llm.Clip(text, maxReply)})
		}
	}
	k.cancelReport()
	k.cancelReport = nil
	k.startReport()
	k.mu.Unlock()
	k.trySave()
}

// writeReport offers only the tools that read, so a report can never lead to another.
func (k *Keeper) writeReport(ctx context.Context, messages []llm.Message) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, turnTime)
	defer cancel()
	toolContext := k.ToolContext("")
	request := toolContext.request(messages)
	request.Tools = toolContext.offer(filter(tools(), func(t tool) bool { return *t.spec.Annotations.ReadOnlyHint }))
	request.MaxCalls = maxReportCalls
	result, err := k.deps.Model.Run(ctx, request)
	return result.Text, err
}
