package cli

import "testing"

func TestVersionComesFromTheBestSource(t *testing.T) {
	const commit, untouched = "1798239514 0123456789abcdef0123456789abcdef01234567 ", "%ct %H %(describe)"
	for _, test := range []struct{ how, stamped, exported, built, want string }{
		{"make", "v2.0.0", commit + "v1.0.0", "v3.0.0", "v2.0.0"},
		{"an export of a tag, inside another repository", "", commit + "v1.0.0", "v3.0.0", "v1.0.0"},
		{"an export with no tag", "", commit, "(devel)", "v0.0.0-20261225225834-0123456789ab"},
		{"an export by a git that cannot describe", "", commit + "%(describe)", "(devel)", "v0.0.0-20261225225834-0123456789ab"},
		{"go build in a clone", "", untouched, "v1.0.0+dirty", "v1.0.0+dirty"},
		{"a copy of the files", "", untouched, "(devel)", "devel"},
	} {
		if got := chooseVersion(test.stamped, test.exported, test.built); got != test.want {
			t.Errorf("%s: got %s, want %s", test.how, got, test.want)
		}
	}
}
