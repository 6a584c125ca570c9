package highlight

import (
	"path"
	"strings"
)

// For returns the language of a file, by its name.
func For(file string) *Language {
	const space, punctuation = " \t", " \t=:,([{"
	var (
		slashes   = region{open: "//", class: Comment}
		stars     = region{open: "/*", close: "*/", class: Comment, multiline: true, raw: true}
		hash      = region{open: "#", class: Comment, after: space}
		dashes    = region{open: "--", class: Comment}
		markup    = region{open: "<!--", close: "-->", class: Comment, multiline: true, raw: true}
		double    = region{open: `"`, close: `"`, class: String}
		single    = region{open: "'", close: "'", class: String}
		literal   = region{open: "'", close: "'", class: String, raw: true, after: punctuation}
		character = region{open: "'", close: "'", class: String, short: true}
		doubles   = region{open: `"""`, close: `"""`, class: String, multiline: true}
		singles   = region{open: "'''", close: "'''", class: String, multiline: true}
		template  = region{open: "`", close: "`", class: String, multiline: true}
		rawString = region{open: "`", close: "`", class: String, multiline: true, raw: true}
	)
	name := strings.ToLower(path.Base(file))
	switch name[strings.LastIndexByte(name, '.')+1:] {
	case "go":
		return code(goWords, slashes, stars, double, character, rawString)
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return code(javaScriptWords, slashes, stars, double, single, template)
	case "py", "pyi", "bzl":
		return code(pythonWords, hash, doubles, singles, double, single)
	case "rs":
		return code(rustWords, slashes, stars, double, character)
	case "c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm", "cu", "proto":
		return code(cWords, slashes, stars, double, character)
	case "java", "cs":
		return code(javaWords, slashes, stars, doubles, double, character)
	case "kt", "kts", "scala", "swift", "dart", "groovy", "gradle":
		return code(javaWords+kotlinWords, slashes, stars, doubles, double, single)
	case "php":
		return code(phpWords, slashes, stars, hash, double, single)
	case "rb", "rake", "gemfile", "rakefile", "ex", "exs":
		return code(rubyWords, hash, doubles, double, single)
	case "lua":
		return code(luaWords, dashes, double, single)
	case "sh", "bash", "zsh", "bashrc", "zshrc", "makefile", "mk":
		return &Language{regions: []region{hash, double, literal}, keywords: setOf(shellWords)}
	case "dockerfile", "containerfile":
		return &Language{regions: []region{hash, double, literal}, keywords: setOf(dockerWords)}
	case "sql":
		l := code(sqlWords, dashes, stars, literal, double)
		l.anyCase = true
		return l
	case "json", "jsonc", "jsonl", "json5":
		return settings(slashes, stars, double)
	case "yaml", "yml", "ini", "cfg", "conf", "env", "properties":
		return settings(hash, double, literal)
	case "toml", "tf", "hcl":
		return settings(hash, doubles, singles, double, literal)
	case "css", "scss", "less":
		return settings(stars, double, single)
	case "html", "htm", "xml", "svg", "vue", "svelte":
		return &Language{regions: []region{markup, double, literal}, keys: true, tags: true}
	case "md", "mdx", "markdown":
		return &Language{regions: []region{
			markup,
			{open: "#", class: Keyword, after: "\n"},
			{open: "```", close: "```", class: String, multiline: true, raw: true},
			{open: "`", close: "`", class: String, raw: true},
		}}
	}
	return &Language{}
}

func code(keywords string, regions ...region) *Language {
	return &Language{regions: regions, keywords: setOf(keywords), code: true}
}

func settings(regions ...region) *Language {
	l := code("true false null", regions...)
	l.keys = true
	return l
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// commonWords are keywords in nearly every language with braces.
const commonWords = "break case const continue default else false for if return switch true "

const (
	goWords = commonWords + "chan defer fallthrough func go goto import interface iota map nil package range select struct type var"

	javaScriptWords = commonWords + `abstract as async await catch class declare delete do enum export extends finally from function
		implements import in instanceof interface keyof let namespace new null of private protected public readonly static super this
		throw try type typeof undefined var void while yield`

	pythonWords = `False None True and as assert async await break class continue def del elif else except finally for from global if
		import in is lambda nonlocal not or pass raise return self try while with yield`

	rustWords = `Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut
		pub ref return self static struct super trait true type unsafe use where while`

	cWords = commonWords + `NULL auto bool catch char class constexpr define delete do double endif enum extern float goto ifdef ifndef
		include inline int long namespace new nullptr operator override private protected public short signed sizeof static struct
		template this throw try typedef typename union unsigned using virtual void volatile while`

	javaWords = commonWords + `abstract async await bool boolean byte catch char class do double enum extends final finally float foreach
		implements import in instanceof int interface internal is long namespace new null override package private protected public
		readonly record sealed static struct super synchronized this throw throws try using var void while `

	kotlinWords = "as def extension fun func guard init let match nil object protocol self suspend trait val when"

	phpWords = commonWords + `abstract as catch class do echo elseif enum extends final finally fn foreach function implements instanceof
		interface match namespace new null private protected public readonly static throw trait try use while yield`

	rubyWords = `alias and begin break case class cond def defmodule defp do else elsif end ensure false fn for if import in module next
		nil not or raise require rescue return self super then true unless until when while yield`

	luaWords = "and break do else elseif end false for function goto if in local nil not or repeat return then true until while"

	shellWords = "case do done elif else endif esac exit export fi for function if ifdef ifeq ifndef ifneq in local return then until while"

	dockerWords = "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN SHELL USER VOLUME WORKDIR"

	sqlWords = `add all alter and as asc begin between by cascade case check column commit constraint create default delete desc distinct
		drop else end exists false foreign from group having if in index inner insert into is join key left like limit not null on or
		order outer primary references returning right select set table then true union unique update values view when where with`
)
