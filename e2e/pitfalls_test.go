package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// pitfalls are the ways in which multiplexers let their users down, each with the
// tests that show that Conduit does not. A test in another package has its directory
// in front. Those in e2e/agents run the real CLIs.
var pitfalls = []struct{ problem, tests string }{
	{"state sticks at a question of trust", "e2e/agents/TestStateTrustPromptIsWaitingAndThenIdle e2e/agents/TestTrustIsAskedOnceAProject"},
	{"a subagent's question goes unseen, or is taken for the end", "e2e/agents/TestStateSubagentsPermissionPromptIsWaitingAndThenIdle"},
	{"state stays at working after Esc or an API error", "e2e/agents/TestStateStaysExactThroughEscAndAnAPIError"},

	{"a message to a pane out of sight is never submitted", "TestMessageIsSubmittedToAPaneThatNobodyShows e2e/agents/TestMessageIsNeverABangOrSlashCommand"},
	{"a message runs into what the person was typing", "TestMessageNeverMergesWithThePersonsDraft"},

	{"Shift+Enter becomes Enter", "TestTypingShiftEnterReachesAProgramThatAsksForKittyKeys"},
	{"Ctrl+O, Ctrl+G, Alt+arrows, < or Esc is swallowed", "TestTypingEachKeyArrivesAsItself"},
	{"a mouse report that comes in two reads is typed, Esc first", "TestTerminalInputThatIsSplitAcrossReadsArrivesWhole"},
	{"a paste, short or huge, is cut up or has markers nobody asked for", "TestTypingPasteArrivesOnceAndWhole"},

	{"a large synchronized repaint flickers", "TestTerminalLargeSynchronizedFramesAreNeverSeenInPart"},
	{"CJK, flags, joined emoji or halfwidth kana bend a border", "TestTerminalEveryKindOfWideCharacterLeavesTheBorderInItsColumn"},
	{"an input method opens in the wrong place", "TestTerminalInputMethodFindsTheCursorInTheFocusedPane TestTerminalWideCharactersLeaveBordersStraightAndTheCursorInPlace"},
	{"the wheel goes to the wrong one of history and program", "TestScrollbackWheelScrollsHistoryUnlessTheProgramTakesTheMouse"},

	{"a small client leaves panes and history narrow", "TestClientsPanesFollowTheTerminalLastUsed"},
	{"a client that does not read stalls the rest", "TestClientsTerminalThatStopsReadingHoldsNobodyUp TestSoak"},
	{"mouse reports turn up as text after a dropped connection", "TestSSHDroppedLoginLeavesNoMouseJunk TestRemoteKeysTypedIntoALostLinkNeverArrive"},
	{"an old pane is left with a dead SSH_AUTH_SOCK", "TestSSHGitFetchWorksInAnOldPaneAfterANewLogin"},
	{"a program in a pane takes itself to be in the outer terminal", "TestEnvironmentPaneDoesNotInheritTheOuterTerminalsIdentity"},
	{"a copy stays on the far side of ssh or tmux", "TestSSHCopyReachesTheLaptop"},

	{"a dead server's socket blocks the next", "TestStartStaleSocketIsReplaced"},
	{"a mute server hangs the client", "TestStartSocketThatNeverAnswersIsAClearError"},
	{"racing starts make several servers", "TestStartTenTimesAtOnceSharesOneServer"},
	{"the socket's path is too long", "TestStartHomeTooLongForASocketAddressWorks"},
	{"a pane opens and dies for want of a program or a key", "TestBadInputMissingProgramIsRefusedBeforeAPaneOpens TestKindWithoutItsProgramOrItsKeyOpensNoPane"},

	// No systemd runs in these: the doctor reads a stand-in for its files.
	{"logging out ends the agents unannounced", "TestDetachLeavesAgentsRunningWhenTheFirstTerminalCloses cli/doctor/TestLogout"},
	{"an upgrade strands running agents and their hooks", "TestServerSurvivesReplacingItsBinary"},
	{"a reboot loses an agent's flags or conversation", "e2e/agents/TestStateModelAndTheConversationComeBackAfterAPowerCut e2e/agents/TestResumeKeepsTheConversationAndItsFlags"},
	{"idle panes cost CPU, the more so on a busy machine", "TestServerSleepsWithThirtyIdlePanes"},
	{"a slip of the finger ends agents", "TestTerminalEveryControlKeyGoesToTheAgentAndEndsNothing tui/TestStoppingAnAgentTakesMoreThanOneKey"},

	{"a new worktree lacks .env", "TestWorktreeIsSetUpOnlyAsTrusted"},
	{"unmerged work goes with its worktree", "TestWorktreeIsMergedAndRemoved TestMergeForgettingKeepsAWorktreeThatHoldsWork"},
	{"a lone weekly limit is shown as the five-hour one", "e2e/agents/TestUsageLoneWeeklyWindowIsCalledWeekly"},
}

func TestPitfallsAllHaveTests(t *testing.T) {
	sources := map[string]string{}
	for _, pitfall := range pitfalls {
		for test := range strings.SplitSeq(pitfall.tests, " ") {
			dir, name := filepath.Split(test)
			if dir != "" {
				dir = filepath.Join("..", dir)
			}
			if sources[dir] == "" {
				sources[dir] = testSources(t, dir)
			}
			if !strings.Contains(sources[dir], "\nfunc "+name+"(t *testing.T)") {
				t.Errorf("there is no test %q, for the pitfall that %s", test, pitfall.problem)
			}
		}
	}
}

// testSources joins a directory's test files, whatever their build tags.
func testSources(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	files, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(source)
	}
	return all.String()
}
