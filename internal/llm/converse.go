package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// asDocument takes an object that is known to be well formed. Given the raw
// bytes, the SDK would send an array of numbers.
func asDocument(object json.RawMessage) document.Interface {
	var fields map[string]any
	_ = json.Unmarshal(object, &fields)
	return document.NewLazyDocument(fields)
}

func converseInput(q turnRequest) *bedrockruntime.ConverseInput {
	in := &bedrockruntime.ConverseInput{ModelId: &q.model, InferenceConfig: &types.InferenceConfiguration{MaxTokens: new(int32(q.maxTokens))}}
	if q.system != "" {
		in.System = []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: q.system}}
	}
	for _, tool := range q.tools {
		in.ToolConfig = cmp.Or(in.ToolConfig, &types.ToolConfiguration{})
		in.ToolConfig.Tools = append(in.ToolConfig.Tools, &types.ToolMemberToolSpec{Value: types.ToolSpecification{
			Name: &tool.Name, Description: &tool.Description, InputSchema: &types.ToolInputSchemaMemberJson{Value: asDocument(tool.Schema)},
		}})
	}
	for _, t := range q.turns {
		in.Messages = append(in.Messages, types.Message{Role: types.ConversationRole(t.role()), Content: converseBlocks(t)})
	}
	if q.cache {
		addCachePoints(in)
	}
	return in
}

func addCachePoints(in *bedrockruntime.ConverseInput) {
	point := types.CachePointBlock{Type: types.CachePointTypeDefault}
	if in.System != nil {
		in.System = append(in.System, &types.SystemContentBlockMemberCachePoint{Value: point})
	}
	last := &in.Messages[len(in.Messages)-1]
	last.Content = append(last.Content, &types.ContentBlockMemberCachePoint{Value: point})
}

// refusesCaching reports whether the same request may work with no cache points. A model that
// has no cache says "did not allow prompt caching", and one that takes them only in some
// places says "extraneous key [cachePoint]".
func refusesCaching(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "prompt caching") || strings.Contains(err.Error(), "cachePoint"))
}

func converseBlocks(t turn) (blocks []types.ContentBlock) {
	for _, thought := range t.thinking {
		var reasoning types.ReasoningContentBlock = &types.ReasoningContentBlockMemberRedactedContent{Value: []byte(thought.redactedData)}
		if thought.signature != "" {
			reasoning = &types.ReasoningContentBlockMemberReasoningText{Value: types.ReasoningTextBlock{Text: &thought.text, Signature: &thought.signature}}
		} else if thought.redactedData == "" {
			continue
		}
		blocks = append(blocks, &types.ContentBlockMemberReasoningContent{Value: reasoning})
	}
	for _, r := range t.results {
		// Only some models take a status, and an error's text says that it is one.
		content := []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: r.text}}
		blocks = append(blocks, &types.ContentBlockMemberToolResult{Value: types.ToolResultBlock{ToolUseId: &r.id, Content: content}})
	}
	if t.text != "" {
		blocks = append(blocks, &types.ContentBlockMemberText{Value: t.text})
	}
	for _, c := range t.calls {
		blocks = append(blocks, &types.ContentBlockMemberToolUse{Value: types.ToolUseBlock{ToolUseId: &c.id, Name: &c.name, Input: asDocument(c.input)}})
	}
	return blocks
}

type converseReader struct {
	turnRequest
	reply turn
	used  tokens
	// whole means that the model cannot be streamed from. converse sets it when it finds that.
	whole bool
}

func (r *converseReader) count(u *types.TokenUsage) {
	if u != nil {
		in := aws.ToInt32(u.InputTokens) + aws.ToInt32(u.CacheReadInputTokens) + aws.ToInt32(u.CacheWriteInputTokens)
		r.used = tokens{int64(in), int64(aws.ToInt32(u.OutputTokens))}
	}
}

func (r *converseReader) converse(ctx context.Context, client *bedrockruntime.Client) error {
	in := converseInput(r.turnRequest)
	if !r.whole {
		out, err := client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
			ModelId: in.ModelId, InferenceConfig: in.InferenceConfig, System: in.System, ToolConfig: in.ToolConfig, Messages: in.Messages,
		})
		switch {
		case err == nil && isJSON(out.ResultMetadata):
			_ = out.GetStream().Close() // a gateway that does not stream; the SDK cannot read this
		case err == nil:
			return r.readStream(out.GetStream())
		case !refusesStreaming(err):
			return err
		}
	}
	r.whole = true
	expectWholeReply(ctx)
	out, err := client.Converse(ctx, in)
	if err != nil {
		return err
	}
	r.count(out.Usage)
	r.reply.stopReason = string(out.StopReason)
	message, ok := out.Output.(*types.ConverseOutputMemberMessage)
	if !ok {
		return errors.New("it has no message")
	}
	for _, block := range message.Value.Content {
		r.addBlock(block)
	}
	return nil
}

func isJSON(result middleware.Metadata) bool {
	response, ok := awsmiddleware.GetRawResponse(result).(*smithyhttp.Response)
	return ok && strings.HasPrefix(response.Header.Get("Content-Type"), "application/json")
}

// refusesStreaming reports whether a whole reply may still be had: streaming is an
// IAM action of its own, and some models take tools only without it.
func refusesStreaming(err error) bool {
	return strings.Contains(err.Error(), "InvokeModelWithResponseStream") || strings.Contains(err.Error(), "streaming mode")
}

func (r *converseReader) addBlock(block types.ContentBlock) {
	switch block := block.(type) {
	case *types.ContentBlockMemberText:
		r.appendText(&r.reply, block.Value)
	case *types.ContentBlockMemberToolUse:
		c := toolCall{id: aws.ToString(block.Value.ToolUseId), name: aws.ToString(block.Value.Name)}
		if block.Value.Input != nil {
			c.input, _ = block.Value.Input.MarshalSmithyDocument() // it was JSON a moment ago
		}
		r.reply.calls = append(r.reply.calls, c)
	case *types.ContentBlockMemberReasoningContent:
		switch reasoning := block.Value.(type) {
		case *types.ReasoningContentBlockMemberReasoningText:
			r.reply.thinking = append(r.reply.thinking, thinkingBlock{text: aws.ToString(reasoning.Value.Text), signature: aws.ToString(reasoning.Value.Signature)})
		case *types.ReasoningContentBlockMemberRedactedContent:
			r.reply.thinking = append(r.reply.thinking, thinkingBlock{redactedData: string(reasoning.Value)})
		}
	}
}

func (r *converseReader) readStream(stream *bedrockruntime.ConverseStreamEventStream) error {
	defer stream.Close()
	var thinking thinkingBlock
	callIndexes := map[int32]int{} // of the calls in the reply, by block
	endErr := truncatedReply()
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			if use, ok := event.Value.Start.(*types.ContentBlockStartMemberToolUse); ok {
				callIndexes[aws.ToInt32(event.Value.ContentBlockIndex)] = len(r.reply.calls)
				r.reply.calls = append(r.reply.calls, toolCall{id: aws.ToString(use.Value.ToolUseId), name: aws.ToString(use.Value.Name)})
			}
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			switch delta := event.Value.Delta.(type) {
			case *types.ContentBlockDeltaMemberText:
				r.appendText(&r.reply, delta.Value)
			case *types.ContentBlockDeltaMemberToolUse:
				if at, begun := callIndexes[aws.ToInt32(event.Value.ContentBlockIndex)]; begun {
					r.reply.calls[at].input = append(r.reply.calls[at].input, aws.ToString(delta.Value.Input)...)
				}
			case *types.ContentBlockDeltaMemberReasoningContent:
				thinking.add(delta.Value)
			}
		case *types.ConverseStreamOutputMemberContentBlockStop:
			if thinking != (thinkingBlock{}) {
				r.reply.thinking = append(r.reply.thinking, thinking)
				thinking = thinkingBlock{}
			}
		case *types.ConverseStreamOutputMemberMessageStop:
			endErr = nil
			r.reply.stopReason = string(event.Value.StopReason)
		case *types.ConverseStreamOutputMemberMetadata:
			r.count(event.Value.Usage)
		}
	}
	return cmp.Or(stream.Err(), endErr)
}

func (t *thinkingBlock) add(delta types.ReasoningContentBlockDelta) {
	switch delta := delta.(type) {
	case *types.ReasoningContentBlockDeltaMemberText:
		t.text += delta.Value
	case *types.ReasoningContentBlockDeltaMemberSignature:
		t.signature += delta.Value
	case *types.ReasoningContentBlockDeltaMemberRedactedContent:
		t.redactedData += string(delta.Value)
	}
}
