package fakemodel

import "encoding/json"

// blocks is a message's content in Anthropic's and OpenAI's wire formats,
// where a bare string stands for one text block.
type blocks []block

type block struct {
	Type    string
	Text    string
	Content blocks
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(b))
	}
	*b = blocks{{Type: "text"}}
	return json.Unmarshal(data, &(*b)[0].Text)
}

func (b blocks) texts() (texts, results []string) {
	for _, block := range b {
		switch block.Type {
		case "text", "input_text", "output_text":
			texts = append(texts, block.Text)
		case "tool_result":
			output, _ := block.Content.texts()
			results = append(results, output...)
		}
	}
	return texts, results
}
