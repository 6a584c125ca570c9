package rules

import "strings"

// powerShellAsBash respells line continuations and paths, so that the bash parser can read
// a simple PowerShell command. The reading is too rough to let anything through by.
var powerShellAsBash = strings.NewReplacer("`\r\n", " ", "`\n", " ", `\`, "/")

// asCmdlet spells a call of Remove-Item as the rules do. PowerShell ignores case, has
// aliases, and takes any start of a parameter's name.
func asCmdlet(args []Word) []Word {
	if !oneOf(strings.ToLower(args[0].Value), "remove-item ri rm rmdir rd del erase") {
		return args
	}
	spelled := []Word{literal("Remove-Item")}
	for _, arg := range args[1:] {
		name, value, _ := strings.Cut(strings.ToLower(arg.Value), ":")
		switch {
		case !isFlag(name):
		case value == "$false":
			continue
		case abbreviates(name, "-recurse"), oneOf(name, "-rf -fr --recursive"):
			arg = literal("-Recurse")
		case len(name) > 2 && abbreviates(name, "-whatif"):
			arg = literal("-WhatIf")
		}
		spelled = append(spelled, arg)
	}
	return spelled
}

func abbreviates(short, full string) bool { return strings.HasPrefix(full, short) }
