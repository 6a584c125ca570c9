package rules

import (
	"path"
	"strings"
)

// writeEffects returns what writing to, or removing, the named file would do.
func (c *command) writeEffects(name Word) effect {
	p := path.Clean(name.Value)
	if !path.IsAbs(p) && !strings.HasPrefix(p, "$") {
		p = path.Join(c.Dir, p)
	}
	switch {
	case isDisk(p) && !oneOf(c.tool, "chmod chown ln touch"):
		return overwritesDisk
	case c.Remote:
		return 0
	case c.at.protects(p):
		return writesOwnFiles
	}
	if dir, pattern := path.Split(p); baseName(path.Clean(dir)) == ".conduit" && name.Glob {
		if ok, _ := path.Match(pattern, "policy.toml"); ok {
			return writesOwnFiles
		}
	}
	return 0
}

// fileEffects returns the effects of the files that c names and would change.
func (c *command) fileEffects() (effects effect) {
	for _, name := range c.changedFiles() {
		effects |= c.writeEffects(name)
	}
	if effects != 0 && c.isDryRun() {
		return 0
	}
	return effects
}

func (c *command) changedFiles() []Word {
	switch c.tool {
	case "tee", "sponge", "truncate", "touch", "ed", "ex", "vi", "vim", "nano", "patch", "sd":
		return c.operands("-r --reference")
	case "rm", "unlink", "trash", "chmod", "chown":
		return withPolicies(c.operands("--reference"))
	case "git":
		if args := c.operands("-C -c"); len(args) > 0 && oneOf(args[0].Value, "rm mv") && !c.has("--cached", "-n") {
			return withPolicies(args[1:])
		}
	case "tar", "unzip":
		if dir, ok := c.value("-C --directory -d"); ok && (c.tool == "unzip" || c.has("-x", "--extract") || strings.HasPrefix(c.args[0].Value, "x")) {
			return withPolicies([]Word{dir})
		}
	case "sort":
		if name, ok := c.value("-o --output"); ok {
			return []Word{name}
		}
	case "mv":
		if names := c.operands("-t"); len(names) > 0 {
			return append(c.copyTargets(), withPolicies(names[:len(names)-1])...)
		}
	case "cp", "install", "rsync":
		return c.copyTargets()
	case "ln":
		return withPolicies(c.copyTargets())
	case "sed", "gsed", "perl", "ruby", "yq", "awk", "gawk":
		if c.has("-i", "-i*", "-pi*", "--in-place", "--inplace") {
			return c.operands("-e")
		}
	case "dd", "dcfldd":
		for _, arg := range c.args {
			if name, ok := strings.CutPrefix(arg.Value, "of="); ok {
				return []Word{arg.with(strings.Replace(name, "~", c.at.Home, 1))}
			}
		}
	case "curl", "wget":
		return []Word{downloadTarget(c)}
	}
	return nil
}

// withPolicies adds the policy file of each .conduit directory among names.
func withPolicies(names []Word) []Word {
	for _, name := range names {
		if path.Base(path.Clean(name.Value)) == ".conduit" {
			names = append(names, name.with(name.Value+"/policy.toml"))
		}
	}
	return names
}

// copyTargets returns the files that a cp-like command may write, its
// destination being either a file or a directory.
func (c *command) copyTargets() []Word {
	sources := c.operands("-t --target-directory -m")
	dest, ok := c.value("-t --target-directory")
	if !ok {
		if len(sources) < 2 {
			return nil
		}
		dest = sources[len(sources)-1]
		sources = sources[:len(sources)-1]
	}
	var targets []Word
	for _, source := range sources {
		targets = append(targets, source.with(dest.Value+"/"+path.Base(source.Value)))
	}
	return append(withPolicies(targets), dest)
}
