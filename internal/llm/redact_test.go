package llm

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	filler := strings.Repeat("Ab3d", 9)
	// What stands between « and » must go, and all else stay.
	for _, marked := range []string{
		"export API_KEY=«abc» && make", `{"password": «"two words"», "user": "ann"}`, "client_secret: «xyz»", "PGPASSWORD=«x» psql",
		"AWS_SECRET_ACCESS_KEY = «a/b+c»", "postgres://ann:«p@ss»@db:5432/shop", "redis://:«pw»@cache", "https://h/x?a=1&key=«zzz»&b=2",
		"Authorization: Bearer «abcdefgh12»", "gh auth --token «abc» -v", "curl -u ann:«pw» https://h", "mysql -u root -p«pw» shop",
		"saw «sk-ant-" + filler + "».", "«ghp_" + filler + "»", "«AKIA" + strings.Repeat("X", 16) + "»", "«eyJ" + filler + "." + filler + ".sig»",
		"a\n«-----BEGIN RSA PRIVATE KEY-----\n" + filler + "\n-----END RSA PRIVATE KEY-----»\nb",
		"«-----BEGIN OPENSSH PRIVATE KEY-----\n" + filler + "»", "«" + filler + "\nAb==\n-----END PRIVATE KEY-----»",
		"if token == nil {", "max_tokens: 4096", "--- PASS: TestLogin", "Enter your password:\nnext line", "http://localhost:8080/a@b",
		"commit 4d97777c0ffee4d97777c0ffee4d97777c0ffee4", "the task-runner-with-a-very-long-name failed",
	} {
		want := marked
		if before, rest, secret := strings.Cut(marked, "«"); secret {
			_, after, _ := strings.Cut(rest, "»")
			want = before + redacted + after
		}
		if got := Redact(strings.NewReplacer("«", "", "»", "").Replace(marked)); got != want || Redact(got) != got {
			t.Errorf("%q became %q, then %q", marked, got, Redact(got))
		}
	}
}
