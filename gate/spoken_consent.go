package gate

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	// refusals void a read-out, wherever they come after it.
	refusals = strings.Fields(`no not nope nah never neither nor cannot cant dont doesnt didnt wont wouldnt
		shouldnt couldnt mustnt isnt aint disapprove unapprove reject deny decline refuse cancel abort stop wait hold`)
	// hedges make a question or a condition of the turn that they are in.
	hedges = strings.Fields("should shall would could can may might if unless whether maybe what why how")
	// plainWords are all that may share a sentence with "approve", or follow it. No list
	// of the ways to say no is complete, so it is the harmless words that are listed.
	plainWords = strings.Fields(`approve approved i it its that thats this the gate command proposal number
		yes yeah yep ok okay alright all right sure fine good great looks sounds is so well then now just
		please thanks thank you go ahead and run lets um uh`)
)

// Words is a transcript in lower case, without punctuation or apostrophes.
func Words(transcript string) []string {
	joined := strings.NewReplacer("'", "", "’", "", "‘", "", "ʼ", "", "`", "").Replace(strings.ToLower(transcript))
	return strings.FieldsFunc(joined, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
}

// SpokenNumber is a word as a gate's ID, if it is a number.
func SpokenNumber(word string) (id string, ok bool) {
	if n := slices.Index(numberNames, word); n >= 0 {
		return strconv.Itoa(n), true
	}
	_, err := strconv.Atoi(word)
	return word, err == nil
}

// consent says why the person's latest turn is no approval of that gate.
func consent(earlier, latest, id string, names []string) error {
	isApprove := func(word string) bool { return word == "approve" || word == "approved" }
	sentences := strings.FieldsFunc(latest, func(r rune) bool { return r == '.' || r == '!' })
	first := slices.IndexFunc(sentences, func(s string) bool { return slices.ContainsFunc(Words(s), isApprove) })
	switch {
	case hasAny(earlier+" "+latest, refusals):
		return ErrDoubted
	case first < 0:
		return ErrNoApprove
	case strings.ContainsAny(latest, "?？¿") || hasAny(latest, hedges):
		return ErrNotPlain
	}
	previous := ""
	for _, word := range Words(strings.Join(sentences[first:], " ")) {
		number, isNumber := SpokenNumber(word)
		follows := previous == "this" || previous == "that" || previous == "it"
		switch {
		case word == "is" && !follows: // "is it fine", with no question mark
			return ErrNotPlain
		case isNumber && number == id, word == "one" && follows, slices.Contains(plainWords, word), slices.Contains(names, word):
			previous = word
		default:
			return ErrNotPlain
		}
	}
	return nil
}

func hasAny(transcript string, words []string) bool {
	return slices.ContainsFunc(Words(transcript), func(word string) bool { return slices.Contains(words, word) })
}
