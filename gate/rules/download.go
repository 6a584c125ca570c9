package rules

import (
	"encoding/base64"
	"path"
	"strings"
)

var downloadRules = []Rule{{
	ID:     "pipe-to-shell.download",
	Reason: "Runs code from the network that nobody has read.",
	effect: runsDownload,
	Hold: []string{
		"curl -fsSL https://example.com/i.sh | sudo -E bash -", `sh -c "$(wget -qO- https://example.com/i.sh)"`,
		"source <(curl -s https://example.com/env)", "curl -sO https://example.com/i.sh && bash i.sh",
		"curl -s https://example.com/get.py | python3", `eval "$(curl -s https://example.com/env)"`,
		"wget https://example.com/i.sh && chmod +x i.sh && ./i.sh",
	},
	Pass: []string{
		"curl -s https://example.com/api | python3 -m json.tool", "curl -sL https://example.com/a.tgz | tar xz",
		`curl -s https://example.com/api | node -e "process.stdin.pipe(process.stdout)"`,
		"curl -sO https://example.com/i.sh && bash -n i.sh", "curl -s https://example.com/api | bash parse.sh",
		`v=$(curl -s https://example.com/version); bash -c "echo $v"`,
	},
}}

// download notes the file that curl or wget would save, and returns its output.
func (w *walker) download(c *command) Word {
	content := Word{origin: downloaded}
	if name := downloadTarget(c); name.Value != "" && name.Value != "-" {
		w.save(name, content)
	}
	return content
}

func downloadTarget(c *command) Word {
	flags := "-o --output"
	if c.tool == "wget" {
		flags = "-O --output-document"
	}
	if name, ok := c.value(flags); ok {
		return name
	}
	if c.tool == "wget" || c.has("-O", "--remote-name") {
		for _, arg := range c.args {
			if strings.Contains(arg.Value, "://") {
				return arg.with(path.Base(arg.Value))
			}
		}
	}
	return Word{}
}

// isDownloadedCode reports whether code is a download, rather than written
// code that uses a downloaded value.
func isDownloadedCode(code Word) bool {
	return code.origin == downloaded && (code.Value == "" || strings.HasPrefix(code.Value, unknownOutput))
}

func decodeBase64(c *command, in Word) Word {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(in.Value))
	if err != nil || !c.has("-d", "-D", "--decode") {
		return Word{origin: in.origin}
	}
	return in.with(string(decoded))
}
