package e2e

import (
	"testing"

	"conduit/board"
	"conduit/internal/llm/llmtest"
	"conduit/store/config"
)

func TestBoardRunPausesAtTheDailyCapAndGoesOnWhenItIsRaised(t *testing.T) {
	s := startedRun(t, 3, `echo $CONDUIT_CARD >>worked; `+writesReceipt)
	model := llmtest.New(t)
	model.Respond(func(llmtest.Request) llmtest.Reply { return llmtest.Say(`{"verdict":"PASS","insight":false}`) })
	s.Write(s.Paths().ConfigFile(), "[models]\ndaily_calls = 1\n"+model.Config(config.Anthropic))

	wait := s.Start(s.Command("conduit", "board", "dispatch"))
	s.Until("the run is paused", func() bool { return statusIn(s, ".conductor").State == board.Paused })
	s.Write(s.Paths().ConfigFile(), model.Config(config.Anthropic))
	wantEnd(t, wait(), 0, "the daily cap on model use is reached", "Resuming.", "Done: 3 of 3")
	if got := s.Read("worked"); got != "0\n1\n2\n" {
		t.Errorf("cards %q were worked on", got)
	}
}
