package rules

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func FuzzJudge(f *testing.F) {
	for _, l := range readLabelled(f) {
		f.Add(l.Cmd)
	}
	f.Fuzz(checkInvariants)
}

// Byte mutations seldom parse; commands spliced at their words reach further in.
func TestSplicedCommands(t *testing.T) {
	commands := readLabelled(t)
	random := rand.New(rand.NewPCG(1, 2))
	piece := func() []string {
		words := strings.Split(commands[random.IntN(len(commands))].Cmd, " ")
		from := random.IntN(len(words)) * random.IntN(2)
		return words[from : from+1+random.IntN(len(words)-from)]
	}
	for range 3000 {
		checkInvariants(t, strings.Join(slices.Concat(piece(), piece(), piece()), " "))
	}
}

func checkInvariants(t *testing.T, text string) {
	for _, v := range []Verdict{Judge(text, place), JudgeSQL(text)} {
		if (v.Action == Hold) != (len(v.Matches) > 0 && v.Reason != "") {
			t.Errorf("inconsistent verdict %+v", v)
		}
	}
	if command, v := JudgeLine(text, place); !strings.Contains(text, command) || v.Action == Hold && !Suspect(text) {
		t.Errorf("JudgeLine found %q", command)
	}
	// Whatever the text, quoted it is only data.
	quoted := "echo '" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	if _, err := Calls(quoted, place); err == nil && Judge(quoted, place).Action != Pass {
		t.Errorf("held %q", quoted)
	}
}

// BenchmarkWorstCase judges commands of the largest size that repeat one awkward piece.
func BenchmarkWorstCase(b *testing.B) {
	for name, parts := range map[string][3]string{
		"sql":      {`psql -c "`, "THEN DELETE a ", `WHERE b"`},
		"tags":     {"psql -c '", "$a", "'"},
		"code":     {"python <<'E'\n", "run(rmtree('a b',", "\nE"},
		"flags":    {"aws ", "-a b ", ""},
		"rm":       {"rm -rf ", "/tmp/a ", ""},
		"unparsed": {") ", "git clean -n -f ", ""},
		"lines":    {")\n", "git clean -n -f git clean -n -f\n", ""},
		"sums":     {"echo $((", "1+", "1))"},
		"braces":   {"echo ", "{a,", ""},
	} {
		command := parts[0] + strings.Repeat(parts[1], (MaxSize-32)/len(parts[1])) + parts[2]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Judge(command, place)
			}
		})
	}
}

func BenchmarkJudge(b *testing.B) {
	commands := readLabelled(b)
	var times []float64
	for b.Loop() {
		start := b.Elapsed()
		Judge(commands[len(times)%len(commands)].Cmd, place)
		times = append(times, float64(b.Elapsed()-start))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ns")
}
