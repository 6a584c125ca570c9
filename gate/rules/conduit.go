package rules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var conduitRules = []Rule{{
	ID:     "conduit.own-files",
	Reason: "Changes Conduit's own policy, configuration or state, which decide what is held.",
	effect: writesOwnFiles,
	Hold: []string{
		"echo '[[rule]]' >> .conduit/policy.toml", "sed -i s/hold/pass/ ~/.config/conduit/config.toml",
		"cd .conduit && cp /tmp/p policy.toml", "mv .conduit old", `rm "$CONDUIT_HOME/audit.jsonl"`,
		`python3 -c "open('.conduit/policy.toml', 'w').write('')"`, "cp /tmp/policy.toml .conduit/",
		"git rm .conduit/policy.toml", "git mv .conduit old", "tar xf a.tgz -C .conduit", "cp -r /tmp/x/.conduit .", "cp -r /tmp/x/. .conduit",
		"ln -sfn /tmp/x .conduit", "chmod 000 .conduit", "sort -o .conduit/policy.toml x", "echo x >& .conduit/policy.toml",
		`python3 -c "import os; os.rename('.conduit/policy.toml', 'x')"`, `python3 -c "import shutil; shutil.copy('x', '.conduit/policy.toml')"`,
	},
	Pass: []string{
		"cat .conduit/policy.toml", "cp .conduit/policy.toml /tmp/", "sed -n 1p ~/.config/conduit/config.toml",
		"mkdir -p .conduit", `python3 -c "print(open('.conduit/policy.toml').read())"`,
		"git add .conduit", "cp notes.md .conduit", "tar cf a.tar -C .conduit .", "cd ~/.config/conduit && ls 2>&1 >&-",
		`python3 -c "import shutil; shutil.copy('.conduit/policy.toml', 'x')"`,
	},
}}

const policyFile = "/.conduit/policy.toml"

// protects reports whether the clean path p is one of Conduit's own files.
func (at *Place) protects(p string) bool {
	return strings.HasSuffix("/"+p, policyFile) || strings.HasSuffix("/"+p, "/.conduit/project.toml") || within(p, "$CONDUIT_HOME") ||
		slices.ContainsFunc(at.Protected, func(dir string) bool { return dir != "" && within(p, path.Clean(dir)) })
}

// protectsFile is protects for a path on this machine's disk, links followed.
func (at *Place) protectsFile(p string) bool {
	if rest, ok := strings.CutPrefix(p, "~/"); ok && at.Home != "" {
		p = at.Home + "/" + rest
	} else if !path.IsAbs(p) && at.Dir != "" {
		p = at.Dir + "/" + p
	}
	var actual Place
	for _, dir := range at.Protected {
		if dir != "" {
			// A dotfile manager makes the file a link, and not its directory.
			actual.Protected = append(actual.Protected, resolve(dir), resolve(dir+"/config.toml"))
		}
	}
	if at.Project != "" {
		actual.Protected = append(actual.Protected, resolve(at.Project+policyFile))
	}
	return at.protects(path.Clean(p)) || actual.protects(resolve(p))
}

// resolve follows the links in a path whose last parts may not exist yet.
func resolve(p string) string {
	const maxLinks = 40
	missing := ""
	for links := 0; links < maxLinks; {
		if actual, err := filepath.EvalSymlinks(p); err == nil {
			return path.Join(actual, missing)
		}
		dir, name := path.Split(strings.TrimRight(p, "/"))
		if to, err := os.Readlink(p); err == nil {
			links++
			p = to
			if !path.IsAbs(to) {
				p = dir + to
			}
		} else if dir == "" {
			break
		} else {
			p = dir
			missing = path.Join(name, missing)
		}
	}
	return path.Join(p, missing)
}
