package adapter

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
)

// plainText reads content in the forms that agents give it: a string, a block with
// text, a list of blocks, or an object with any of those as its content. It leaves out
// images and thoughts. Any other object is given as JSON.
func plainText(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	var blocks []struct {
		Text    string
		Thought bool
	}
	if json.Unmarshal(content, &blocks) == nil {
		var texts []string
		for _, block := range blocks {
			if block.Text != "" && !block.Thought {
				texts = append(texts, block.Text)
			}
		}
		return strings.Join(texts, "\n")
	}
	var object jsonObject
	_ = json.Unmarshal(content, &object) // what is no object has none of the members
	for _, key := range []string{"text", "content"} {
		if inner, found := object[key]; found {
			return plainText(inner)
		}
	}
	if object["inlineData"] != nil {
		return ""
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, content) // it fails only on absent content, which has no text
	return compact.String()
}

// tailSizes are how much of a transcript's end is read. The first is nearly always enough.
var tailSizes = []int64{64 << 10, 4 << 20}

// lastRecord returns the last record that matches, near the end of a file of JSON lines.
func lastRecord[T any](path string, matches func(T) bool) (record T, found bool) {
	for _, size := range tailSizes {
		for _, line := range slices.Backward(bytes.Split(readTail(path, size), []byte("\n"))) {
			var candidate T
			// A line that is cut off at either end is not JSON.
			if json.Unmarshal(line, &candidate) == nil && matches(candidate) {
				return candidate, true
			}
		}
	}
	return record, false
}

// readTail returns up to size bytes from the end of a regular file, or nil if it cannot.
func readTail(path string, size int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail, err := io.ReadAll(io.NewSectionReader(file, max(info.Size()-size, 0), size))
	if err != nil {
		return nil
	}
	return tail
}
