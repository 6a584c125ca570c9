package dispatch

import (
	"testing"

	"conduit/board/model"
)

func TestCheckerReplyThatCopiesTheExampleIsNoVerdict(t *testing.T) {
	for summary, valid := range map[model.Remark]bool{"one line on what the work shows": false, "The tests pass.": true, "": true} {
		if err := (checkerReply{model.Verdict{Verdict: "PASS"}, summary}).Validate(); (err == nil) != valid {
			t.Errorf("%q gave %v", summary, err)
		}
	}
}
