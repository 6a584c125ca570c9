package rules

import (
	"slices"
	"strings"
)

var databaseRules = []Rule{{
	ID:     "database.drop",
	Reason: "Drops a database, schema, table, column or collection, with the data in it.",
	effect: dropsData,
	forms: []string{
		"dropdb|pg_dropcluster *", "mysqladmin|mariadb-admin ... drop", "pg_restore -c|--clean -d|--dbname",
		"mongorestore --drop", "sqlite-utils drop-table", "cbt deletetable|deleteallrows", "couchbase-cli bucket-delete|bucket-flush",
		"influx bucket|org delete", "influxdb3 delete database|table",
	},
	Hold: []string{
		"dropdb shop", `psql -c "ALTER TABLE users DROP COLUMN email"`, "echo 'DROP SCHEMA app CASCADE' | psql",
		"mongosh --eval 'db.users.drop()'", "psql -c 'DO $$ BEGIN DROP TABLE t; END $$'",
		`python3 -c "import sqlite3; sqlite3.connect('a.db').execute('DROP TABLE t')"`,
	},
	Pass: []string{
		"psql -c 'DROP INDEX users_email'", "psql -c 'ALTER TABLE t ALTER c DROP NOT NULL'",
		"psql -c 'SELECT 1 -- DROP TABLE t'", "mongosh --eval 'db.users.dropIndex(\"a\")'",
	},
}, {
	ID:     "database.truncate",
	Reason: "Empties a table.",
	effect: truncates,
	Hold:   []string{"mysql shop -e'TRUNCATE orders'", "psql <<< 'truncate table a, b cascade'"},
	Pass:   []string{"mysql -e 'SELECT TRUNCATE(1.5, 0)'", "truncate -s 0 app.log"},
}, {
	ID:     "database.delete-all",
	Reason: "Deletes with no filter, so every row goes.",
	effect: deletesAll,
	forms:  []string{"influx delete !-p|--predicate", "etcdctl del --prefix|--from-key"},
	Hold: []string{
		"sqlite3 a.db 'DELETE FROM users'", "psql -c 'DELETE FROM users WHERE 1=1'", "mongosh --eval 'db.a.deleteMany({})'",
		"cypher-shell 'MATCH (n) DETACH DELETE n'", "rails runner 'User.delete_all'",
		"python manage.py shell -c 'User.objects.all().delete()'",
	},
	Pass: []string{
		"psql -c 'DELETE FROM users WHERE id = 7'", "psql -c 'EXPLAIN DELETE FROM users'",
		"mongosh --eval 'db.a.deleteMany({old: true})'", "rails runner 'User.where(spam: true).delete_all'",
	},
}, {
	ID:     "database.update-all",
	Reason: "Updates with no filter, so every row is overwritten.",
	effect: updatesAll,
	Hold: []string{
		"psql -c 'UPDATE users SET plan = (SELECT id FROM plans WHERE free)'",
		`mongosh --eval 'db.a.updateMany({}, {$set: {n: 0}})'`,
	},
	Pass: []string{"psql -c 'UPDATE users SET admin = true WHERE id = 1'", "psql -c 'SELECT * FROM jobs FOR UPDATE'"},
}, {
	ID:     "database.flush",
	Reason: "Erases every key or message in a store.",
	effect: flushes,
	forms: []string{
		"memflush|memcflush", "rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost",
		"kafka-topics|kafka-topics.sh --delete", "rpk topic delete", "celery purge", "nats stream|kv purge|rm|del",
	},
	Hold: []string{"redis-cli -n 2 flushdb async", "echo FLUSHALL | redis-cli", "rabbitmqctl purge_queue jobs"},
	Pass: []string{"redis-cli get flushall", "mysql -e 'FLUSH PRIVILEGES'"},
}, {
	ID:     "database.drop-index",
	Reason: "Deletes a search index or a document database over HTTP.",
	forms:  []string{"curl|http|xh"},
	when:   deletesOverHTTP,
	Hold:   []string{"curl -XDELETE localhost:9200/logs-2025"},
	Pass:   []string{"curl -X DELETE localhost:9200/logs/_doc/1", "curl -X DELETE localhost:3000/users"},
}}

const sqlClients = "psql pgcli mysql mariadb mycli mysqlsh sqlite sqlite3 litecli duckdb sqlcmd sqlplus usql cqlsh " +
	"clickhouse clickhouse-client cockroach snowsql snow trino presto spark-sql beeline hive influx cypher-shell " +
	"bq turso wrangler sqlite-utils dolt sql sqlcl isql osql tsql db2 vsql ysqlsh ycqlsh mssql-cli impala-shell crash"

// databaseEffects returns what c would do if it is a database client.
func (w *walker) databaseEffects(c *command, in Word) (effects effect) {
	var judge func(string) effect
	switch {
	case oneOf(c.tool, "redis-cli valkey-cli keydb-cli"):
		if args := c.operands("-h -p -a -n -u -s --user --pass --pattern --cluster"); len(args) > 0 {
			if oneOf(strings.ToLower(args[0].Value), "del unlink") && c.takesFound() {
				return flushes
			}
			in = joinWords(args, " ")
		}
		return redisEffects(in.Value)
	case oneOf(c.tool, "nc ncat telnet"):
		return redisEffects(in.Value)
	case oneOf(c.tool, "sqlite3 duckdb") && c.contains(":memory:"):
		return 0
	case oneOf(c.tool, "mongo mongosh"):
		judge = mongoEffects
	case oneOf(c.tool, sqlClients),
		c.tool == "curl" && (c.mentions(":8123") || c.mentions(":8086")), // ClickHouse, InfluxDB
		oneOf(c.tool, "manage.py rails prisma heroku supabase fly flyctl gcloud aws console wp drush typeorm pscale railway") &&
			c.contains("dbshell db dbconsole pg:psql connect execute-sql execute-statement start-query-execution dbal:run-sql doctrine:query:sql sql-query query shell"):
		judge = sqlEffects
	default:
		return 0
	}
	// Which option carries the statement differs by client, and no other argument looks like one.
	effects = judge(in.Value)
	for _, arg := range c.args {
		text := arg.Value
		if strings.HasPrefix(text, "--") && isCluster(text[1:lengthUntil(text, "=")]) {
			_, text, _ = strings.Cut(text, "=")
		} else if isFlag(text) && text[1] != '-' {
			text = text[2:]
		}
		file, _ := w.file(arg.with(text))
		w.spend(len(file.Value) / bytesPerStep)
		effects |= judge(text) | judge(file.Value)
	}
	if effects != 0 && c.has("--help", "--dry_run", "--dry-run") {
		return 0
	}
	return effects
}

// generatedSQL returns the start of the statements that a query prints, as in
// SELECT 'DROP TABLE ' || name, for when they are piped to a client.
func generatedSQL(c *command) Word {
	_, quoted, _ := strings.Cut(joinWords(c.args, " ").Value, "'")
	if start := quoted[:lengthUntil(quoted, "'")]; strings.HasSuffix(start, " ") {
		return Word{Value: start + "name"}
	}
	return Word{}
}

func redisEffects(commands string) effect {
	for line := range strings.Lines(commands) {
		if name, _, _ := strings.Cut(strings.TrimSpace(line), " "); oneOf(strings.ToLower(name), "flushall flushdb flush_all") {
			return flushes
		}
	}
	return 0
}

func mongoEffects(code string) (effects effect) {
	for call := range lex(code, javaScript).calls() {
		effects |= call.databaseEffect()
	}
	return effects
}

// databaseEffect knows the destructive methods of the common drivers and ORMs.
func (v invocation) databaseEffect() effect {
	unfiltered := len(v.args) == 0 || len(v.args) > 1 && v.args[0].is("{") && v.args[1].is("}")
	isModel := v.receiver != "" && ('A' <= v.receiver[0] && v.receiver[0] <= 'Z' || v.receiver == "all")
	switch {
	case oneOf(v.name, "dropDatabase drop_database dropCollection drop_collection drop_table dropTable"),
		v.name == "drop" && v.receiver != "" && len(v.args) == 0:
		return dropsData
	case v.name == "drop_all":
		return resetsSchema
	case oneOf(v.name, "flushall flushdb flushAll flushDb"):
		return flushes
	case oneOf(v.name, "deleteMany delete_many") && unfiltered,
		v.name == "remove" && unfiltered && len(v.args) > 0,
		oneOf(v.name, "delete_all destroy_all") && isModel,
		v.name == "delete" && v.receiver == "all":
		return deletesAll
	case oneOf(v.name, "updateMany update_many") && unfiltered, v.name == "update_all" && isModel:
		return updatesAll
	}
	return 0
}

// deletesOverHTTP knows Elasticsearch, OpenSearch and CouchDB by their ports.
func deletesOverHTTP(c *command) bool {
	if c.mentions("/_delete_by_query") && c.mentions("match_all") {
		return true
	}
	if method, _ := c.value("-X --request"); !strings.EqualFold(method.Value, "DELETE") && !c.contains("DELETE") {
		return false
	}
	return slices.ContainsFunc(c.args, func(arg Word) bool {
		_, name, ok := strings.Cut(arg.Value, ":9200/")
		if !ok {
			_, name, _ = strings.Cut(arg.Value, ":5984/")
		}
		return name != "" && !strings.Contains(strings.TrimSuffix(name, "/"), "/")
	})
}
