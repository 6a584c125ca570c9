package guard

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"conduit/gate/rules"
	"conduit/internal/textfmt"
)

// shim is the script that stands for one program.
type shim struct {
	bin, program string
	// foundIn is where the program was, for a caller with no PATH.
	foundIn string
	hints   []rules.Hint
	ask     []string
}

// shimScript uses only built-in commands, and variables that no environment has.
//
// The real program is the first after the shims on the PATH. That may be another tool's
// shim, which finds this one again. CONDUIT_SHIM then says which were tried for this call.
const shimScript = `#!/bin/sh
# Conduit's command guard. Where its folder is not on the PATH, this only runs the real program.
_cg_bin=%s _cg_name=%s
_cg_dirs=${PATH#*"$_cg_bin":}:$PATH:%s:
_cg_call="$*" _cg_tried=
_cg_call="$_cg_name $PWD $# ${#_cg_call} $1 $2"
[ ${#_cg_call} -lt 2000 ] || _cg_call="$_cg_name $# ${#_cg_call}"
case $CONDUIT_SHIM in "$_cg_call|"*) _cg_tried=${CONDUIT_SHIM#"$_cg_call|"} ;; esac
_cg_real=
while [ "$_cg_dirs" ]; do
	_cg_dir=${_cg_dirs%%%%:*} _cg_dirs=${_cg_dirs#*:}
	case $_cg_dir in *` + binSuffix + `) continue ;; esac
	[ -x "${_cg_dir:=.}/$_cg_name" ] && [ -f "$_cg_dir/$_cg_name" ] || continue
	case $_cg_tried in *":$_cg_dir:"*) [ "$_cg_real" ] || _cg_real=$_cg_dir ;; *) _cg_real=$_cg_dir; break ;; esac
done
[ "$_cg_real" ] || { echo "$_cg_name: not found" >&2; exit 127; }
_cg_may_match() {
%s	return 1
}
case $PATH in *"$_cg_bin"*) ! _cg_may_match "$@" || %s "$_cg_name" "$@" || exit ;; esac
export CONDUIT_SHIM="$_cg_call|$_cg_tried:$_cg_real:"
exec "$_cg_real/$_cg_name" "$@"
`

// removesSomething leaves out an rm of nothing, and of the files that a configure script
// makes and removes for each of its checks.
const removesSomething = `for _cg_arg; do case $_cg_arg in
		conftest.py | conftest*/*) ;;
		conftest* | confdefs* | conf[0-9]*) [ -d "$_cg_arg" ] || continue ;;
	esac; [ -e "$_cg_arg" ] && return; done`

func (s shim) script() string {
	var checks []string
	for _, hint := range s.hints {
		check := "return 0"
		if s.program == "rm" && len(hint) == 1 && strings.HasPrefix(hint[0][0], " -") {
			check = removesSomething
		}
		for _, group := range slices.Backward(hint) {
			var patterns []string
			for _, pattern := range group {
				patterns = append(patterns, "*"+quotePattern(pattern)+"*")
			}
			check = fmt.Sprintf(`case " $* " in %s) %s ;; esac`, strings.Join(patterns, " | "), check)
		}
		checks = append(checks, "\t"+check+"\n")
	}
	slices.Sort(checks)
	quote := textfmt.ShellCommand
	return fmt.Sprintf(shimScript, quote(s.bin), quote(s.program), quote(s.foundIn), strings.Join(slices.Compact(checks), ""), quote(s.ask...))
}

// quotePattern quotes all of a hint's pattern but its * and its [ab].
func quotePattern(pattern string) string {
	return regexp.MustCompile(`\[\w+\]|\*|[^*\[]+|\[`).ReplaceAllStringFunc(pattern, func(part string) string {
		if part == "*" || len(part) > 1 && part[0] == '[' {
			return part
		}
		return "'" + strings.ReplaceAll(part, "'", `'\''`) + "'"
	})
}

// startUpFiles run the person's own, and then put the shims first on the PATH. They are
// read under set -eu too.
func (f Folder) startUpFiles() map[string]string {
	first := fmt.Sprintf("case ${PATH-} in %s:*) ;; *) PATH=%[1]s:${PATH-} ;; esac\n", textfmt.ShellCommand(f.bin()))
	files := map[string]string{
		"bash_env": `if [ "${` + ownBashEnv + `-}" ]; then
	eval "_cg_own=\"$` + ownBashEnv + `\""
	if [ -r "$_cg_own" ]; then . "$_cg_own"; fi
fi
` + first,
	}
	for _, name := range []string{".zshenv", ".zprofile", ".zshrc", ".zlogin"} {
		files[name] = fmt.Sprintf(`ZDOTDIR=${%[1]s:-$HOME}
if [[ -r $ZDOTDIR/%[2]s ]]; then source $ZDOTDIR/%[2]s; fi
export %[1]s=${ZDOTDIR-} ZDOTDIR=%[3]s
`, ownZdotdir, name, textfmt.ShellCommand(string(f))) + first
	}
	return files
}
