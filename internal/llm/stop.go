package llm

import "strings"

// UnusableError means that a model answered, but that its reply was cut off, refused or not
// what was asked for. Waiting is unlikely to help.
type UnusableError string

func (e UnusableError) Error() string { return string(e) }

const largerContext = "give the model a larger context: -c for llama-server, OLLAMA_CONTEXT_LENGTH for Ollama"

// CheckStop fails if the reason that a provider gives for the end of a reply means that the
// reply is not whole. Servers have many words for a normal end, so an unknown one passes.
func CheckStop(reason string) error {
	f := &failure{cause: causeUnusable}
	word, _, _ := strings.Cut(strings.ToLower(reason), ":")
	switch word {
	case "max_tokens", "length", "model_length", "model_context_window_exceeded":
		f.message = "the reply was cut off at the model's token limit"
		f.remedy = "ask for less, or " + largerContext
	case "refusal", "content_filter", "content_filtered", "guardrail_intervened":
		f.message = "the model or its filter refused to answer"
		f.remedy = "put it another way, or add another model to fall back on"
	case "error", "abort", "pause_turn", "insufficient_system_resource", "malformed_model_output", "malformed_tool_use":
		f.cause = causeOther
		f.message = "the reply broke off"
		f.remedy = "try again, or add another model to fall back on"
	default:
		return nil
	}
	f.message += " (" + reason + ")"
	return f
}
