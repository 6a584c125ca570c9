package rules

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const manifest = `{"workspaces": ["packages/*", "!packages/old"], "scripts": {
	"fresh": "prisma migrate reset", "lint": "eslint .", "git": "git", "odd": 7,
	"preseed": "dropdb shop", "seed": "node seed.js", "ship": "tsc", "postship": "git push -f",
	"test": "npm run -s fresh && jest", "db:wipe": "dropdb shop", "db:up": "true",
	"all": "run-s lint 'db:*'", "some": "npm-run-all -p lint '*:up'", "dev": "concurrently -n a,b vite 'npm:fresh'",
	"loop": "npm run back", "back": "npm run loop", "wipe": "turbo run nuke", "add": "dropdb shop"
}}`

func monorepo(t *testing.T) Place {
	return folderWith(t, map[string]string{
		"package.json":              manifest,
		"src/deep/a.js":             "",
		"packages/api/package.json": "\ufeff{\r\n\"name\": \"@shop/api\", \"scripts\": {\"nuke\": \"rm -rf data\", \"postinstall\": \"git clean -f\"}}\r\n",
		"packages/web/package.json": `{"name": "web", "scripts": {"nuke": "true", "fresh": "true"}}`,
		"packages/old/package.json": `{"name": "old", "scripts": {"lint": "dropdb shop"}}`,
		"berry/package.json":        `{"packageManager": "yarn@4.1.0", "scripts": {"preseed": "dropdb shop", "seed": "true"}}`,
		"pn/pnpm-workspace.yaml":    "packages:\n  - 'libs/**'\n",
		"pn/package.json":           `{"scripts": {"prepare": "dropdb shop"}}`,
		"pn/libs/a/b/package.json":  `{"name": "b", "scripts": {"nuke": "dropdb shop"}}`,
	})
}

func TestPackageScriptsAreJudged(t *testing.T) {
	at := monorepo(t)
	wantActions(t, at, Hold,
		"npm run fresh", "npm --silent run-script fresh", "pnpm fresh", "yarn fresh", "bun run fresh", "node --run fresh", "rtk npm run fresh",
		"npm test", "npm t", "cd src/deep && npm run fresh", "cd missing; npm run fresh", "unknown-wrapper npm run fresh",
		"npm run seed", "pnpm seed", "yarn seed", "bun seed", "npm run ship", "npm run all", "npm run dev", "npm run wipe",
		"npm run git -- reset --hard", "pnpm run git reset --hard", "pnpm run add",
		"npm --prefix packages/api run nuke", "npm run nuke --prefix=packages/api", "pnpm -C packages/api nuke", "yarn --cwd packages/api nuke",
		"npm run nuke -w packages/api", "npm run nuke --workspaces", "npm -ws run nuke", "pnpm -r nuke", "pnpm --filter api nuke",
		"bun run --filter '@shop/*' nuke", "yarn workspace @shop/api nuke", "yarn workspaces foreach -A run nuke", "pnpm turbo nuke",
		"cd packages/web && pnpm -w fresh", "cd pn && pnpm -r nuke", "cd packages/api && npm ci", "cd pn && pnpm install",
		`echo '{"scripts": {"a": "dropdb shop"}}' > package.json && npm run a`)
	wantActions(t, at, Pass,
		"npm run lint", "npm run", "npm run missing", "npm run odd", "npm run loop", "npm run some", "npm fresh", "bun test", "pnpm add left-pad",
		"npm run seed --ignore-scripts", "node --run seed", "cd berry && yarn seed", "npm run git reset --hard", "npm run fresh -- --help",
		"cd packages/web && npm run fresh", "pnpm --filter web nuke", "pnpm --filter '!@shop/api' nuke", "pnpm -r lint", "pnpm -r fresh",
		"cd packages/api && npm ci --ignore-scripts", "cd packages/api && npm install left-pad", "turbo run nuke --dry",
		"ssh box npm run fresh", `cd "$x" && npm run fresh`, "echo npm run fresh")
}

func TestPackageScriptSaysWhereItIsFrom(t *testing.T) {
	at := monorepo(t)
	v := Judge("cd src && npm run wipe", at)
	if want := `rm -rf data (script "nuke" in packages/api/package.json)`; v.Part != want {
		t.Fatalf("got %s, want %s", v.Part, want)
	}
	if dir := v.Matches[0].Call.Dir; dir != at.Dir+"/packages/api" {
		t.Errorf("it runs in %s", dir)
	}
	if files, _ := NamedFiles("npm run wipe", at); len(files) != 1 || files[0].Dir != at.Dir+"/packages/api" {
		t.Errorf("it names %+v", files)
	}
}

func TestPackageScriptsAreNotReadForAScreen(t *testing.T) {
	if _, v := JudgeAt("npm run fresh", 0, monorepo(t)); v.Action != Pass {
		t.Errorf("got %s", v.Part)
	}
}

func TestPackageScriptsInAnOddFileDoNotStall(t *testing.T) {
	at := folderWith(t, map[string]string{"huge/package.json": strings.Repeat("[", 8<<20), "broken/package.json": "{"})
	if err := syscall.Mkfifo(filepath.Join(at.Dir, "package.json"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantActions(t, at, Pass, "npm run a", "npm -C huge run a", "npm -C broken run a", "pnpm -r a")
}
