package store

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestLogReadsTheSameInBothDirections(t *testing.T) {
	var want []string
	var file strings.Builder
	file.WriteString("\uFEFF")
	for i, size := range []int{0, 10, backwardChunk - 25, backwardChunk, 1, pageSize, 3 * backwardChunk, pageSize, 5} {
		record := fmt.Sprint(i, strings.Repeat("x", size))
		want = append(want, record)
		fmt.Fprintf(&file, "{\"version\":1,\"data\":%q}\r\n\n", record)
	}
	file.WriteString(`{"version":1,"da`)
	log := Log[string](filepath.Join(t.TempDir(), "n.jsonl"))
	write(t, string(log), file.String())

	var paged []string
	pages := 0
	for offset := int64(0); pages == 0 || offset != 0; pages++ {
		records, next, err := log.Page(offset)
		if err != nil {
			t.Fatal(err)
		}
		paged = append(paged, records...)
		offset = next
	}
	if pages != 3 || !slices.Equal(paged, want) {
		t.Errorf("%d pages hold %.3q", pages, paged)
	}
	for _, n := range []int{0, 2, len(want), len(want) + 1} {
		last, err := log.Last(n)
		if err != nil || !slices.Equal(last, want[max(0, len(want)-n):]) {
			t.Errorf("the last %d are %.3q, %v", n, last, err)
		}
	}
}
