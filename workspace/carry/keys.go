package carry

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// keyNames are patterns for a file, or for a folder on the way to it.
var keyNames = []string{
	".env", ".env.*", "*.env", ".envrc", ".dev.vars", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
	"*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.tfvars", "*.tfstate", "*.tfstate.backup",
	".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", "credentials.json", ".credentials.json", "kubeconfig",
	"secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", ".ssh", ".aws", ".gnupg", ".kube",
}

// harmlessEndings mark a key's public half, or a pattern for a file of keys.
var harmlessEndings = []string{".pub", ".example", ".sample", ".template", ".dist"}

// privateKey needs some of the key too, so that code which only names the header is no match.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+(Proc-Type|[A-Za-z0-9+/]{20})`)
})

// mayBeKey goes by a plain file's name, and by its first bytes.
func mayBeKey(root, name string) bool {
	if namedLikeKey(name) {
		return true
	}
	file, err := os.Open(filepath.Join(root, name))
	if err != nil {
		return false // git will say that it cannot be read
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	return privateKey().Match(start)
}

func namedLikeKey(name string) bool {
	if slices.Contains(harmlessEndings, path.Ext(name)) {
		return false
	}
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		for _, pattern := range keyNames {
			if matched, _ := path.Match(pattern, part); matched {
				return true
			}
		}
	}
	return false
}
