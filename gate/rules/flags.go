package rules

import "strings"

const (
	gitValueFlags = "-C -c --git-dir --work-tree --namespace"
	findActions   = "-exec -execdir -ok -okdir"
)

// flagsWithValues are flags whose value must not be read as more flags, as the f in
// "git switch -cfeature" or the -delete in "find -name -delete". A git command is
// listed with its verb. Only programs with a rule that asks for a flag need an entry.
var flagsWithValues = map[string]string{
	"git checkout": "-b -B --orphan",
	"git switch":   "-c -C --create --force-create --orphan",
	"git restore":  "-s --source",
	"git clean":    "-e --exclude",
	"git push":     "-o --push-option",
	"git branch":   "-u --set-upstream-to --format --sort",
	"find":         "-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -newer -printf -fprint",
	"rsync":        "-e -f -T -B -M --exclude --include --filter",
	"crontab":      "-u",
	"cargo":        "-p -F -j -Z",
	"hg":           "-r -R -I -X",
	"gradle":       "-P -D -x -p",
	"gradlew":      "-P -D -x -p",
}

// gitVerb returns the subcommand of a git command, and the arguments after it.
func (a argv) gitVerb() (string, argv) {
	_, rest := readOptions(a.args, gitValueFlags)
	if len(rest) == 0 {
		return "", argv{tool: a.tool}
	}
	return rest[0].Value, argv{a.tool, rest[1:]}
}

// flags yields the arguments that are flags, less the values of those in flagsWithValues.
func (a argv) flags(yield func(string) bool) {
	valued := flagsWithValues[a.tool]
	if a.tool == "git" {
		verb, rest := a.gitVerb()
		if verbFlags, ok := flagsWithValues["git "+verb]; ok {
			valued = verbFlags
			a = rest
		}
	}
	for i := 0; i < len(a.args) && a.args[i].Value != "--"; i++ {
		flag := a.args[i].Value
		switch {
		case !isFlag(flag):
			continue
		case a.tool == "find" && oneOf(flag, findActions):
			for i < len(a.args) && !oneOf(a.args[i].Value, "; +") {
				i++
			}
		case oneOf(flag, valued):
			i++
		case valued != "" && a.tool != "find" && flag[1] != '-':
			end := strings.IndexFunc(flag[1:], func(r rune) bool { return oneOf("-"+string(r), valued) })
			if end == len(flag)-2 {
				i++
			} else if end >= 0 {
				flag = flag[:end+2]
			}
		}
		if !yield(flag) {
			return
		}
	}
}
