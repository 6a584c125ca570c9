package preview

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"conduit/gate/rules"
)

// client is how a database's program is told where to connect.
type client struct {
	// These name options, and then environment variables.
	host, port, name          string
	hostEnv, portEnv, nameEnv string
	// valued are its other options that take a value.
	valued string
	// operand is set if the first operand is the database or its URL.
	operand bool
	// file is set if the database is a file.
	file bool
}

var (
	postgres = client{
		host: "-h --host", port: "-p --port", name: "-d --dbname", hostEnv: "PGHOST", portEnv: "PGPORT", nameEnv: "PGDATABASE", operand: true,
		valued: "-c --command -f --file -U --username -v --set --variable -o --output -P --pset -F -R -L -T --maintenance-db",
	}
	mysql = client{
		host: "-h --host", port: "-P --port", name: "-D --database", hostEnv: "MYSQL_HOST", portEnv: "MYSQL_TCP_PORT", operand: true,
		valued: "-e --execute -u --user -S --socket -p",
	}
	mongo = client{
		host: "--host", port: "--port", operand: true,
		valued: "--eval -u --username -p --password -f --file --authenticationDatabase --authenticationMechanism --tlsCAFile --tlsCertificateKeyFile --tlsCertificateKeyFilePassword",
	}
	redis      = client{host: "-h", port: "-p", name: "-n -u", valued: "-a --pass --user"}
	clickhouse = client{host: "-h --host", port: "--port", name: "-d --database", valued: "-q --query -u --user --password"}
	sqlServer  = client{host: "-S", name: "-d", hostEnv: "SQLCMDSERVER", nameEnv: "SQLCMDDBNAME", valued: "-Q -q -U -P -i"}
	sqlite     = client{operand: true, file: true}

	databaseClients = map[string]client{
		"psql": postgres, "pgcli": postgres, "dropdb": postgres, "mysql": mysql, "mariadb": mysql, "mycli": mysql,
		"mongosh": mongo, "mongo": mongo, "redis-cli": redis, "valkey-cli": redis, "clickhouse-client": clickhouse,
		"sqlcmd": sqlServer, "sqlite3": sqlite, "litecli": sqlite, "duckdb": sqlite,
	}
)

// address is all that is ever shown of a connection.
type address struct{ host, port, name string }

var errAddress = errors.New("the database's address is only known when it runs")

var (
	loneVariable = lazyRegexp(`^\$\{?(\w+)\}?$`)
	plainWord    = lazyRegexp(`^[\pL\pN_./:,\[\]\\ -]*$`)
	// setting is one key=value of a libpq connection string.
	setting = lazyRegexp(`(\w+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|\S)*)`)
)

// lazyRegexp compiles on first use, since every command pays for initialisation.
func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func (s *survey) database(call rules.Call, c client) (string, error) {
	var args []string
	for _, word := range call.Args[1:] {
		if match := loneVariable().FindStringSubmatch(word.Value); match != nil && !word.Known {
			value, _ := s.getenv(call, match[1]) // left as written, it is refused below
			word.Value = cmp.Or(value, word.Value)
		}
		// After a bare -p mysql asks for the password, and the next word is not it.
		if c != mysql || word.Value != "-p" {
			args = append(args, word.Value)
		}
	}
	a := parse(args, strings.Join([]string{c.host, c.port, c.name, c.valued}, " "))
	name := a.value(c.name)
	if name == "" && c.operand && len(a.operands) > 0 {
		name = a.operands[0]
	}
	if c.file {
		if name == "" || !plainWord().MatchString(name) || call.Dir == "" {
			return "", errAddress
		}
		return "Database file " + clip(s.short(under(call.Dir, name))), nil
	}
	at, unknown := readAddress(name)
	fill := func(value, options, variable string) string {
		if value = cmp.Or(value, a.value(options)); value == "" && variable != "" {
			var err error
			value, err = s.getenv(call, variable)
			unknown = cmp.Or(unknown, err)
		}
		if !plainWord().MatchString(value) {
			unknown = errAddress
		}
		return clip(value)
	}
	host, port, name := fill(at.host, c.host, c.hostEnv), fill(at.port, c.port, c.portEnv), fill(at.name, "", c.nameEnv)
	if port != "" && !strings.Contains(host, ":") {
		host = cmp.Or(host, "localhost") + ":" + port
	}
	const unnamed = "not named (the client's default)"
	return fmt.Sprintf("Host %s, database %s", cmp.Or(host, unnamed), cmp.Or(name, unnamed)), unknown
}

// readAddress reads a URL, a libpq connection string or a plain name.
func readAddress(text string) (at address, err error) {
	switch {
	case strings.Contains(text, "://") && !strings.Contains(text, " "):
		return readURL(text)
	case !strings.Contains(text, "="):
		if host, name, ok := strings.Cut(text, "/"); ok {
			return address{host: host, name: name}, nil
		}
		return address{name: text}, nil
	}
	settings := url.Values{}
	for _, match := range setting().FindAllStringSubmatch(text, -1) {
		settings.Set(match[1], strings.Trim(match[2], "'"))
	}
	return at.with(settings), nil
}

func (at address) with(settings url.Values) address {
	return address{cmp.Or(settings.Get("host"), at.host), cmp.Or(settings.Get("port"), at.port), cmp.Or(settings.Get("dbname"), at.name)}
}

func readURL(text string) (address, error) {
	u, err := url.Parse(text)
	// An @ past the host means a password with an unescaped character, part of which was taken for the host.
	if err != nil || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return address{}, errAddress
	}
	return address{host: u.Host, name: strings.TrimPrefix(u.Path, "/")}.with(u.Query()), nil
}
