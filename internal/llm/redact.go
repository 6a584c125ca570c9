package llm

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"conduit/internal/api"
)

const redacted = "[redacted]"

type secretPatterns struct {
	secretName *regexp.Regexp
	// In each of these the first group stays, and the rest of the match goes.
	secrets []*regexp.Regexp
}

// patterns are compiled on first use, since every hook call pays for init.
var patterns = sync.OnceValue(func() (p secretPatterns) {
	const (
		name  = `(?:passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd|secret|token|credentials?|(?:api|access|secret|private|account|signing|encryption|master|license)[_.-]?key|[_-]key|_auth)(?:_base)?`
		value = `(?:\\"[^"\n]+"|"[^"\n]+"|'[^'\n]+'|[^\s"'=:&,;](?:[^\s"'&]*[^\s"'&,;])?)`
		pem   = `[A-Z ]*PRIVATE KEY[A-Z ]*-----`
	)
	p.secretName = regexp.MustCompile(`(?i)` + name + `$`)
	for _, pattern := range []string{
		// A private key, even if an excerpt has only its start or its end.
		`()-----BEGIN ` + pem + `(?s:.*?)(?:-----END ` + pem + `|\z)`,
		`()(?:[A-Za-z0-9+/=]{16,}\s+)+(?:[A-Za-z0-9+/=]+\s+)?-----END ` + pem,
		`(?i)(authorization\\?["']?\s*[:=]\s*\\?["']?(?:bearer |basic |token )?)[\w.~+/=-]{8,}`,
		`(\bBearer )[\w.~+/=-]{16,}`,
		`(?i)((?:` + name + `|[?&](?:key|sig|signature|x-amz-signature))\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*)` + value,
		`(?i)(--[\w-]*` + name + `[ \t]+)(?:"[^"\n]+"|'[^'\n]+'|[^\s-]\S*)`,
		`(\bcurl\b[^\n]*? (?:-u|--user) ?["']?[^\s:]+:)[^\s"']+`,
		`(\bmysql\w*\b[^\n]*? -p)\S+`,
		`(hooks\.slack\.com/services/)[\w/]+`,
		`()\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|ABSK[\w+/=]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}` +
			`|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|AIza[\w-]{30,}|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|(?:pypi|nvapi|xai)-[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
	} {
		p.secrets = append(p.secrets, regexp.MustCompile(pattern))
	}
	return p
})

var urlPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://[^\s/:@]*:)[^\s/]+@`) })

// Redact replaces what looks like a secret: keys and tokens of known shapes,
// passwords in URLs, options and assignments, and private keys. It goes by shape,
// so a bare secret of no known shape gets through.
func Redact(text string) string {
	for _, secret := range patterns().secrets {
		text = secret.ReplaceAllString(text, "${1}"+redacted)
	}
	return urlPassword().ReplaceAllString(text, "${1}"+redacted+"@")
}

// redactor returns a function that applies Redact, and also removes the exact secrets that
// Conduit holds, whatever they look like.
func (s settings) redactor(env api.Env) func(string) string {
	const shortest = 8
	known := slices.Collect(maps.Values(s.secrets.Keys))
	for _, p := range s.providers {
		known = append(known, p.key)
	}
	addIfSecret := func(name, value string) {
		if patterns().secretName.MatchString(name) {
			known = append(known, value)
		}
	}
	for _, variables := range s.secrets.Variables {
		for name, value := range variables {
			addIfSecret(name, value)
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		addIfSecret(name, value)
	}
	slices.SortFunc(known, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range known {
		if len(secret) >= shortest {
			pairs = append(pairs, secret, redacted)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	return func(text string) string { return Redact(replacer.Replace(text)) }
}

// Clip cuts text to about limit bytes, and marks the cut. It drops the token that it
// would split, as half a secret is one that redaction would not know.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	inToken := func(r rune) bool { return ' ' < r && r < utf8.RuneSelf && r != ',' && r != '"' }
	return strings.TrimRightFunc(strings.ToValidUTF8(text[:limit], ""), inToken) + "… [cut short]"
}
