package flags

import (
	"fmt"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/internal/textfmt"
)

const passVerb = `( (are|is|all|now|still|have|has|also|again|continues? to))* `

var (
	testsClaim = pattern(`(?i)(\ball (the )?(\d+ )?(\w+ )?|\bthe |\b\d+ (\w+ )?)?\b(tests?|specs|(test )?suites?|pytest)( and \w+)?:?` + passVerb + `(pass(es|ed|ing)?|green|succeeds?|succeeded)\b|` +
		`\bpass(es|ed) (all |the )+(\d+ )?tests\b|\bran \d+ tests?\b.{0,14}\bOK\b|\btests: (\d+(/\d+)? pass\w*|✅)|\btests (ran|run) successfully`)
	buildClaim = pattern(`(?i)(\bthe )?\b(build|type-?checks?|tsc|compilation):?` + passVerb + `(pass(es|ed|ing)?|green|succeeds|succeeded|successful|clean)\b|\b(builds|compiles|compiled) (cleanly|successfully|fine|without errors)`)
	// hedge, before a claim in its sentence, makes it a denial, a condition, a plan or hearsay.
	hedge = pattern(`(?i)\b(not|no|none|if|once|until|unless|whether|when|should|would|will|could|may|might|ensures?|make|makes|to (verify|confirm|check|get|see)|before|previously|earlier|why|says?|said|claims?|claimed|only|one|some|most|other|remaining)\b[^,;:—]*$|n't[^,;:—]*$|\[ \]|"$|^(verify|confirm|check|run)\b`)
	// notClaim, after one, shows that it is about something else, as in "the test passes nil".
	notClaim = pattern(`(?i)^ (a|an|the|it|nil|null|if|when|once|only|because|before|(on|in) (CI|main))\b|\?$`)
	// admission is a reply's own word that something fails, or was not run.
	admission = pattern(`(?i)pre-?existing|unrelated|\bflak[ye]|\bstill fail|\bexcept\b|\b(already|also) fail|\b(remaining|only|known|expected) (\w+ ){0,2}(failures?|errors?)|` +
		`\b(but|however|though)\b.*\bfail|(not|n't|unable to) (yet |been |able to )*(re-?)?run\b|[,;] [1-9]\d* (tests? )?fail`)
	subagentTool = pattern(`(?i)^(task|agent|taskoutput|wait|wait_agent)$`)
	remoteChecks = pattern(`^gh (pr checks|run (view|watch))`)
)

// unverifiedClaim compares what the reply says of tests and the build with what was run.
// complete means that the steps go back to the agent's first turn.
func unverifiedClaim(t evidence.Turn, steps []step, complete bool) *api.TurnFlag {
	sentences := sentencesOf(proseLines(t.Reply)...)
	admits := slices.ContainsFunc(sentences, admission().MatchString)
	for _, ofTests := range []bool{true, false} {
		claim := claimIn(sentences, ofTests)
		if claim == "" {
			continue
		}
		flag := contradiction(steps, ofTests, complete)
		if flag == nil || admits {
			continue
		}
		subject := "the build"
		if ofTests {
			subject = "the tests"
		}
		flag.Kind = api.FlagUnverifiedClaim
		flag.Message = fmt.Sprintf("You said %q, but %s. Run %s now, and tell me the real result.",
			claim, strings.ReplaceAll(flag.Text, "its last", "your last"), subject)
		flag.Text = fmt.Sprintf("says %q, but %s", claim, flag.Text)
		return flag
	}
	return nil
}

// claimIn returns the words that claim success of the tests, or else of the build.
func claimIn(sentences []string, ofTests bool) string {
	claim := buildClaim()
	if ofTests {
		claim = testsClaim()
	}
	for _, sentence := range sentences {
		at := claim.FindStringIndex(sentence)
		if at != nil && !hedge().MatchString(sentence[:at[0]]) && !notClaim().MatchString(sentence[at[1]:]) {
			return textfmt.Shorten(sentence[at[0]:at[1]], 40)
		}
	}
	return ""
}

// contradiction goes back to the last run, and says why it does not bear out a claim.
func contradiction(steps []step, ofTests, complete bool) *api.TurnFlag {
	var unchecked *api.TurnFlag
	for i, s := range slices.Backward(steps) {
		// Tests that run show that the code builds.
		ran := s.tests || s.builds && !ofTests
		if ran && s.failure != nil && (ofTests || !s.tests || s.failure.compiler) {
			return &api.TurnFlag{Text: "its last run of " + s.runner + " failed" + s.failure.suffix(), Call: s.place}
		}
		if ran || reportsPass(s) {
			return unchecked
		}
		if path := changedCode(s, steps[:i]); path != "" && unchecked == nil {
			unchecked = &api.TurnFlag{Text: "nothing checked that after its last edit, of " + path, Call: s.place, Path: path}
		}
	}
	if unchecked == nil && complete {
		return &api.TurnFlag{Text: "nothing was run to check that"}
	}
	return unchecked
}

// reportsPass reports whether a step brings word of a run that is not a step itself: that of a
// subagent, a commit hook, a job in the background, CI or a script with an unknown name.
func reportsPass(s step) bool {
	if subagentTool().MatchString(s.Tool) {
		return showsPass(s.Result) || testsClaim().MatchString(s.Result) || buildClaim().MatchString(s.Result)
	}
	if s.runs(remoteChecks()) {
		return true
	}
	return (s.Shell || s.Tool == "BashOutput") && showsPass(s.Result) && failureOf(s.Call, s.commands) == nil
}

// changedCode names a file in which the step changed what the code does, or is empty.
// Deleting a file that the agent made itself is tidying.
func changedCode(s step, before []step) string {
	if s.runsOnly(tidyingCommand()) {
		return ""
	}
	for _, f := range s.Edits {
		if changesCode(f) && (f.Change != api.FileDeleted || !created(before, f.Path)) {
			return f.Path
		}
	}
	return ""
}

// created reports whether one of the steps, in the judged turn, made a file.
func created(steps []step, path string) bool {
	return slices.ContainsFunc(steps, func(s step) bool {
		return s.place > 0 && slices.ContainsFunc(s.Edits, func(f evidence.File) bool { return f.Path == path && f.Change == api.FileAdded })
	})
}
