package rules

import (
	"iter"
	"slices"
	"strings"
)

func sqlEffects(sql string) (effects effect) {
	for _, e := range sqlStatements(sql) {
		effects |= e
	}
	return effects
}

// sqlStatements yields the statements in sql, with their effects.
func sqlStatements(sql string) iter.Seq2[string, effect] {
	return func(yield func(string, effect) bool) {
		// Dialects disagree on whether a backslash escapes a quote, and so on
		// where a string ends: if one reading finds nothing, try the other.
		for _, escapes := range []bool{false, true} {
			done := !strings.Contains(sql, `\'`)
			for rest := strings.TrimPrefix(sql, "\ufeff"); rest != ""; {
				words, n := readStatement(rest, escapes)
				effects := statementEffects(words)
				done = done || effects != 0
				if len(words) > 0 && !yield(strings.TrimSpace(rest[:n]), effects) {
					return
				}
				rest = rest[n:]
			}
			if done {
				return
			}
		}
	}
}

// readStatement returns the words of the first statement in upper case, and its
// length. Comments are left out; a string becomes ' and a quoted name becomes ".
func readStatement(sql string, escapes bool) (words []string, length int) {
	for length < len(sql) {
		rest := sql[length:]
		n := 1
		switch b := rest[0]; {
		case b == ';':
			return words, length + 1
		case b <= ' ':
		case strings.HasPrefix(rest, "--"), len(words) == 0 && (b == '\\' || b == '.' || b == '#'):
			n = lengthUntil(rest, "\n") // a comment, or the client's own command
		case strings.HasPrefix(rest, "/*"):
			n = lengthUntil(rest, "*/") + 2
		case b == '\'':
			words = append(words, "'")
			n = quotedLength(rest, escapes)
		case b == '"' || b == '`':
			words = append(words, `"`)
			n = quotedLength(rest, false)
		case dollarTag(rest) != "":
			tag := dollarTag(rest)
			if slices.Equal(words, []string{"DO"}) {
				return nil, length + len(tag) // the block runs now, unlike a function's body
			}
			n = len(tag)
			if len(words) > 0 && words[0] != "END" {
				words = append(words, "'")
				n = 2*len(tag) + lengthUntil(rest[len(tag):], tag)
			}
		case isNameByte(b):
			n = nameLength(rest)
			word := strings.ToUpper(rest[:n])
			if word == "GO" && length > 0 && sql[length-1] == '\n' {
				return words, length + n
			}
			words = append(words, word)
		default:
			words = append(words, rest[:1])
		}
		length += n
	}
	return words, len(sql)
}

func quotedLength(s string, escapes bool) int {
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			return i + 1
		}
		if s[i] == '\\' && escapes {
			i++
		}
	}
	return len(s)
}

// dollarTag returns the $tag$ that starts s, if any.
func dollarTag(s string) string {
	if s[0] != '$' {
		return ""
	}
	const maxTag = 64
	name := s[:nameLength(s[:min(len(s), maxTag)])]
	if end := strings.IndexByte(name[1:], '$'); end >= 0 {
		return name[:end+2]
	}
	return ""
}

// sqlContainers are the things whose dropping loses data.
const sqlContainers = "DATABASE SCHEMA TABLE TABLES KEYSPACE COLLECTION COLUMNFAMILY TABLESPACE MEASUREMENT SERIES OWNED"

type sqlWords []string

// at returns the word at i, or "" past the end.
func (s sqlWords) at(i int) string {
	if i < len(s) {
		return s[i]
	}
	return ""
}

func statementEffects(words sqlWords) (effects effect) {
	switch words.at(0) {
	case "EXPLAIN":
		if !slices.Contains(words, "ANALYZE") {
			return 0
		}
	case "CREATE", "GRANT", "REVOKE", "SELECT", "INSERT", "MERGE":
		return 0
	case "MATCH": // Cypher
		if slices.Contains(words, "DELETE") && !slices.ContainsFunc(words, func(w string) bool { return oneOf(w, "WHERE { LIMIT") }) {
			return deletesAll
		}
		return 0
	}
	const maxInner = 512 // words read of a statement within another, to stay linear
	effects = clauseEffect(words)
	for i := 1; i < len(words) && effects == 0; i++ {
		if oneOf(words[i-1], "( ) BEGIN THEN ELSE LOOP ANALYZE") {
			effects = clauseEffect(words[i:min(len(words), i+maxInner)])
		}
	}
	return effects
}

func clauseEffect(words sqlWords) effect {
	next := words.at(1)
	switch words.at(0) {
	case "DROP":
		if oneOf(next, sqlContainers) || oneOf(next, "EXTERNAL FOREIGN") && words.at(2) == "TABLE" {
			return dropsData
		}
	case "TRUNCATE":
		if next != "" && next != "(" {
			return truncates
		}
	case "DELETE":
		if next != "" && !filtered(words) {
			return deletesAll
		}
	case "UPDATE":
		if next != "SET" && slices.Contains(words[:min(len(words), 12)], "SET") && !filtered(words) {
			return updatesAll
		}
	case "ALTER":
		if next == "TABLE" {
			return alterEffect(words)
		}
	}
	return 0
}

func alterEffect(words sqlWords) effect {
	for i, word := range words {
		switch {
		case word == "DROP" && !oneOf(words.at(i+1), "CONSTRAINT INDEX KEY PRIMARY FOREIGN CHECK DEFAULT NOT IDENTITY EXPRESSION"):
			return dropsData
		case word == "TRUNCATE":
			return truncates
		case word == "DELETE" && words.at(i+1) == "WHERE" && !filtered(words[i:]): // ClickHouse
			return deletesAll
		}
	}
	return 0
}

// filtered reports whether a DELETE or UPDATE picks its rows.
func filtered(words sqlWords) bool {
	depth := 0
	for i, word := range words {
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
			if depth < 0 {
				return false
			}
		case depth > 0:
		case oneOf(word, "LIMIT JOIN TOP"):
			return true
		case word == "WHERE":
			return !oneOf(strings.Join(words[i+1:min(i+5, len(words))], ""), "1=1 TRUE 1")
		}
	}
	return false
}
