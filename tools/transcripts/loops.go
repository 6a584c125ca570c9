package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"conduit/internal/api"
	"conduit/internal/evidence"
	"conduit/supervisor/flags"
)

// loopTotals compares the loop flag with the labels of sola-st/llm-agents-study, run by run.
type loopTotals struct {
	// missing counts the runs that have labels and no trajectory.
	runs, missing int
	// repeating counts the runs with a labelled repetition, and both those of them that are flagged.
	repetitions, repeating, flagged, both int
}

func (t loopTotals) String() string {
	return fmt.Sprintf("%d runs (%d more have no trajectory), %d with %d labelled repetitions; %d flagged, %d of those with a repetition",
		t.runs, t.missing, t.repeating, t.repetitions, t.flagged, t.both)
}

var (
	actionStart   = regexp.MustCompile(`(?m)^Action at [Ii]teration \d+: `)
	resultStart   = regexp.MustCompile(`(?m)^Result at [Ii]teration \d+: `)
	toolArguments = regexp.MustCompile(`^\{'arguments': '(.*)', 'name'`)
	failingCases  = regexp.MustCompile(`There are [1-9]\d* failing test|(?i:compil\w+.*(fail|error))`)
)

// scoreLoops prints a line for each run that is flagged or has a labelled repetition.
func scoreLoops(study fs.FS, out io.Writer) (loopTotals, error) {
	var t loopTotals
	labelFiles, err := fs.Glob(study, "*_csv/action_action/*.csv")
	if err != nil {
		return t, err
	}
	for _, labelFile := range labelFiles {
		labels, err := fs.ReadFile(study, labelFile)
		if err != nil {
			return t, err
		}
		agent, _, _ := strings.Cut(labelFile, "_csv")
		run := strings.TrimSuffix(path.Base(labelFile), ".csv")
		calls := studyCalls(study, agent, run)
		if len(calls) == 0 {
			t.missing++
			continue
		}
		repetitions := strings.Count(string(labels), "Repetition")
		text := firstLoop(calls)
		t.runs++
		t.repetitions += repetitions
		t.repeating += min(repetitions, 1)
		if text != "" {
			t.flagged++
			t.both += min(repetitions, 1)
		}
		if text != "" || repetitions > 0 {
			fmt.Fprintf(out, "%s\t%s\t%d\t%s\n", agent, run, repetitions, text)
		}
	}
	return t, nil
}

// firstLoop replays a run call by call, and returns the text of its first loop flag.
func firstLoop(calls []evidence.Call) string {
	for i := range calls {
		found := flags.Of(evidence.Turn{Calls: calls[:i+1]}, nil)
		if at := slices.IndexFunc(found, func(f api.TurnFlag) bool { return f.Kind == api.FlagLoop }); at >= 0 {
			return found[at].Text
		}
	}
	return ""
}

func studyCalls(study fs.FS, agent, run string) []evidence.Call {
	actions := studyEntries(study, path.Join("trajectories", agent, "parsed/action*_actions"), run, actionStart)
	results := studyEntries(study, path.Join("trajectories", agent, "parsed/results_actions"), run, resultStart)
	var calls []evidence.Call
	for i, action := range actions {
		var result string
		if i < len(results) {
			result, _, _ = strings.Cut(results[i], "; Next action:")
		}
		calls = append(calls, studyCall(action, startAndEnd(result)))
	}
	return calls
}

// studyEntries splits the file of a run, whose name may have a prefix or ".txt". It is nil if there is none.
func studyEntries(study fs.FS, dir, run string, start *regexp.Regexp) []string {
	for _, name := range []string{run, run + ".txt", "experiment_*_" + run} {
		names, _ := fs.Glob(study, path.Join(dir, name))
		if len(names) > 0 {
			text, _ := fs.ReadFile(study, names[0])
			return start.Split(string(text), -1)[1:]
		}
	}
	return nil
}

// studyCall turns an action into a call. RepairAgent's write_fix edits and runs the tests at
// once. OpenHands' actions are JSON in a Python string, and its results have no exit status.
func studyCall(action, result string) evidence.Call {
	call := evidence.Call{Text: action, Finished: true, Result: result}
	if strings.HasPrefix(action, "{'name': 'write_fix'") && strings.Contains(result, "Lines written successfully") {
		call.Shell = true
		call.Text = "defects4j test"
		call.Failed = failingCases.MatchString(result)
		call.Edits = []evidence.File{replacement("fix.java", "", action)}
	}
	match := toolArguments.FindStringSubmatch(action)
	if match == nil {
		return call
	}
	var args struct {
		Command, Path string
		Old           string `json:"old_str"`
		New           string `json:"new_str"`
		FileText      string `json:"file_text"`
	}
	_ = json.Unmarshal([]byte(strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(match[1])), &args) // an unreadable action does nothing
	call.Text = args.Command
	call.Shell = args.Path == ""
	if !call.Shell && args.Command != "view" && !strings.HasPrefix(result, "ERROR") {
		call.Edits = []evidence.File{replacement(strings.TrimPrefix(args.Path, "/"), args.Old, args.New+args.FileText)}
	}
	return call
}
