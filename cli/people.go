package cli

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"conduit/cli/remote"
	"conduit/internal/rpc"
	"conduit/internal/textfmt"
	"conduit/store"
	"conduit/workspace/team"
)

// maxKeyFile is far more than the longest public key.
const maxKeyFile = 64 << 10

func (a *app) peopleCommand() *cobra.Command {
	var keyFile, role string
	add := command("add NAME", "Print the line for authorized_keys that gives a key a name and a role", func(_ context.Context, args []string) error {
		person := rpc.Person{Name: args[0], Role: rpc.Role(role)}
		if err := team.CheckPersonName(person.Name); err != nil {
			return err
		}
		if !slices.Contains(rpc.Roles, person.Role) {
			return usageError{fmt.Errorf("there is no role %q; the roles are viewer, reviewer and owner", role)}
		}
		key, err := readPublicKey(keyFile)
		if err != nil {
			return err
		}
		program, err := os.Executable()
		if err != nil {
			return err
		}
		line, err := authorizedKeysLine(program, person, key)
		if err != nil {
			return err
		}
		return a.println(line)
	})
	add.Example = "  conduit people add alice --key alice.pub --role reviewer >> ~/.ssh/authorized_keys"
	add.Annotations = map[string]string{noStateDir: "yes"}
	add.Flags().StringVar(&keyFile, "key", "", "the `file` with their public key")
	add.Flags().StringVar(&role, "role", "", "their `role`: viewer, reviewer or owner")
	_ = add.MarkFlagRequired("key") // it fails only if there is no such flag
	_ = add.MarkFlagRequired("role")
	return parent("people", "Let others watch, decide or work here, over ssh", add)
}

// authorizedKeysLine forces the relay on a key. Restrict takes away forwarding and the
// terminal. Between the quotes sshd knows one escape, which is \".
func authorizedKeysLine(program string, person rpc.Person, key string) (string, error) {
	if strings.ContainsFunc(program, unicode.IsControl) {
		return "", fmt.Errorf("authorized_keys cannot name the program at %q; move it", program)
	}
	forced := textfmt.ShellWords(program, remote.RelayCommand, "--as", person.Name, "--role", string(person.Role))
	return `restrict,command="` + strings.ReplaceAll(forced, `"`, `\"`) + `" ` + key + " " + person.Name, nil
}

func readPublicKey(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(store.TextReader(file), maxKeyFile))
	if err != nil {
		return "", err
	}
	key, err := parsePublicKey(string(text))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// parsePublicKey returns a key's type and data, without its comment.
func parsePublicKey(text string) (string, error) {
	if strings.Contains(text, "PRIVATE KEY-----") || strings.HasPrefix(text, "PuTTY-User-Key-File") {
		return "", errors.New("this is a private key, which its owner must keep; ask for the .pub file beside it")
	}
	if strings.Contains(strings.TrimSpace(text), "\n") {
		return "", errors.New("this has several lines, and a public key is one")
	}
	fields := strings.Fields(text)
	if len(fields) < 2 || !isKeyOfType(fields[1], fields[0]) {
		return "", errors.New("this is not a public key, which is a line such as `ssh-ed25519 AAAA…`")
	}
	return fields[0] + " " + fields[1], nil
}

// isKeyOfType goes by RFC 4253: the data starts with the length of the type, and the type.
func isKeyOfType(encoded, keyType string) bool {
	// Whoever sent the key chose the type, which is printed as it is.
	if strings.Trim(keyType, "abcdefghijklmnopqrstuvwxyz0123456789@.-") != "" {
		return false
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	head := append(binary.BigEndian.AppendUint32(nil, uint32(len(keyType))), keyType...)
	return err == nil && len(data) > len(head) && bytes.HasPrefix(data, head)
}
