package rules

import "slices"

var filesystemRules = []Rule{{
	ID:     "filesystem.rm-recursive",
	Reason: "Deletes a folder and everything in it.",
	Unless: ownFiles,
	forms:  []string{"rm|grm -r|-R|--recursive", "rimraf|del-cli|premove", "Remove-Item -Recurse !-WhatIf"},
	when: func(c *command) bool {
		paths := c.operands("")
		takesPipe := c.tool == "Remove-Item" && len(paths) == 0
		return takesPipe || c.anyNotDisposable(paths)
	},
	Hold: []string{
		"rm -rf build", "rm -r docs", `\rm -fR src`, "/bin/rm src --rec", "npx rimraf src", `rm -rf "$dir"`,
		"rm -rf node_modules dist", "rm -rf /tmp/../etc", "rm -rf node_modules/../src",
	},
	Pass: []string{
		"rm -f a.txt b.txt", "rm -rf node_modules web/.next", "rm -rf /tmp/scratch", `rm -rf "$TMPDIR/x"`,
		`d=$(mktemp -d); trap 'rm -rf "$d"' EXIT`, "rm -- -rf", "pnpm rm -r lodash",
	},
}, {
	ID:     "filesystem.rm-wildcard",
	Reason: "Deletes every file in a folder, or all its source files of one kind.",
	Unless: ownFiles,
	forms:  []string{"rm|grm"},
	when:   func(c *command) bool { return slices.ContainsFunc(c.operands(""), c.isBroadGlob) },
	Hold:   []string{"rm *", "rm -f src/*.go", "rm -- ./*.*", `rm "$dir"/*`},
	Pass:   []string{"rm -f build/*.o *.log", "rm '*'", "rm *_string.go", "rm /tmp/run/*", "cd /tmp/run && rm *", "rm .cache/*"},
}, {
	ID:     "filesystem.library-delete",
	Reason: "Deletes a folder and everything in it, from inline code.",
	effect: removesTree,
	Hold: []string{
		`python3 -c "import shutil; shutil.rmtree('data')"`, `ruby -e 'FileUtils.rm_rf "data"'`,
		`perl -MFile::Path=remove_tree -e 'remove_tree("data")'`, `node -e "fs.rmSync(dir, {recursive: true})"`,
	},
	Pass: []string{
		`python3 -c "print('shutil.rmtree(x)')"`, `python3 -c "import shutil; shutil.rmtree('/tmp/x')"`,
		`node -e "fs.rmSync('a.txt')"`,
	},
}, {
	ID:     "filesystem.find-delete",
	Reason: "Deletes every file that a search finds.",
	Unless: ownFiles,
	forms:  []string{"find -delete", "rm|grm|unlink"},
	when: func(c *command) bool {
		if c.tool == "find" {
			return !c.findsOnlyDisposable()
		}
		return c.takesFound()
	},
	Hold: []string{
		"find . -name '*.log' -delete", `find . -type f -exec rm {} \;`, "find . -print0 | xargs -0 rm -f", "fd -e log -X rm",
		"git ls-files | xargs rm",
	},
	Pass: []string{
		"find . -name '*.pyc' -delete", "find . -name __pycache__ -exec rm -rf {} +", "find /tmp/run -mtime +1 -delete",
		"git ls-files | xargs wc -l", "git ls-files --deleted | xargs git rm",
	},
}, {
	ID:     "filesystem.rsync-delete",
	Reason: "Deletes whatever the destination has and the source does not.",
	forms:  []string{"rsync --del|--delete* !-n|--list-only"},
	when: func(c *command) bool {
		paths := c.operands("-e -f --exclude --include --filter --exclude-from")
		return len(paths) > 1 && c.anyNotDisposable(paths[len(paths)-1:])
	},
	Hold: []string{"rsync -a --delete site/ host:/srv/www/", "rsync -a --delete-after a/ b/"},
	Pass: []string{"rsync -avn --delete a/ b/", "rsync -a --delete a/ /tmp/copy/"},
}, {
	ID:     "filesystem.shred",
	Reason: "Overwrites files so that they cannot be recovered.",
	forms:  []string{"shred|gshred|srm|wipe"},
	when:   func(c *command) bool { return c.anyNotDisposable(c.operands("-n -s --iterations --size")) },
	Hold:   []string{"shred -uz keys.pem"},
	Pass:   []string{"shred --help", "shred -n 3 -u /tmp/token"},
}}
