package calls

import (
	"testing"

	"conduit/gate/rules"
)

func matchesOf(command string) []rules.Match {
	return rules.Judge(command, rules.Place{Dir: "/shop", Project: "/shop"}).Matches
}

func TestPartsCoverWhatAnApprovedCommandExpandsTo(t *testing.T) {
	for _, test := range []struct {
		approved, running string
		want              bool
	}{
		{"make && kubectl delete pod a", "kubectl delete pod a", true},
		{"kubectl delete pod a", "kubectl delete pod b", false},
		{"sudo /bin/rm -rf build", "rm -rf build", true},
		{"rm -rf build", "cd sub && rm -rf build", false},
		{"rm -rf build/*", "rm -rf build/a build/b", true},
		{"rm -rf build/*", "rm -rf build/a src", false},
		{`rm -rf $dirs old`, "rm -rf a b old", true},
		{`rm -rf $dirs old`, "rm -rf a b", false},
		{"cat list | xargs kubectl delete pod", "kubectl delete pod a b", true},
	} {
		var parts Parts
		parts.AddCall("1", matchesOf(test.approved))
		if got := parts.Take(matchesOf(test.running)); got != test.want {
			t.Errorf("%s covers %s: %t", test.approved, test.running, got)
		}
	}
}

func TestPartsLastForTheirCallOrForOneRun(t *testing.T) {
	var parts Parts
	command := matchesOf("kubectl delete pod a")
	parts.AddCall("1", command)
	first, again := parts.Take(command), parts.Take(command)
	parts.EndCall("1")
	if !first || !again || parts.Take(command) {
		t.Error("a call's approval does not last as long as the call")
	}
	parts.AddOnce(command)
	first = parts.Take(command)
	if !first || parts.Take(command) {
		t.Error("an approval on the screen is not for one run")
	}
}
