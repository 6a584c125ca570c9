package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conduit/cli"
	"conduit/tui"
	"conduit/tui/keymap"
)

//go:embed conduit.1.tmpl
var manTemplate string

// manPage is conduit(1), from the command tree and the key table.
func (r release) manPage() ([]byte, error) {
	keys, err := tui.DefaultKeys()
	if err != nil {
		return nil, err
	}
	page, err := template.New("man").Funcs(template.FuncMap{
		"text": roff, "prose": prose, "join": strings.Join,
		"documented": cli.Documented, "synopsis": cli.Synopsis, "flags": cli.Flags, "flagUse": cli.FlagUse,
		"usage":    func(f *pflag.Flag) string { _, usage := pflag.UnquoteUsage(f); return usage },
		"prefixed": func(s keymap.Section) bool { return s.Mode == keymap.Prefixed },
	}).Parse(manTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, struct {
		Version, Date string
		Root          *cobra.Command
		Keys          *keymap.Map
	}{r.version, r.date.Format(time.DateOnly), cli.Tree(), keys})
	return out.Bytes(), err
}

var (
	// escapes keep what is to be typed from being typeset.
	escapes  = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`, "…", "...")
	notASCII = regexp.MustCompile(`[^\x00-\x7f]`)
	request  = regexp.MustCompile(`(?m)^\.`)
	quoted   = regexp.MustCompile(`\\\(ga(.+?)\\\(ga`)
)

// roff makes text mean itself in a man page.
func roff(text string) string {
	text = notASCII.ReplaceAllStringFunc(escapes.Replace(text), func(char string) string {
		return fmt.Sprintf(`\[u%04X]`, []rune(char)[0])
	})
	return request.ReplaceAllString(text, `\&.`)
}

// prose is roff for a help text, which has paragraphs and `commands`.
func prose(text string) string {
	return strings.ReplaceAll(quoted.ReplaceAllString(roff(text), `\fB$1\fR`), "\n\n", "\n.sp\n")
}
