package git

import (
	"os"
	"path/filepath"
	"slices"
)

// AsConduit returns the repository for commits that are nobody's work. With a fixed author
// and time, the same files give the same commit.
func (r Repo) AsConduit() Repo {
	r.Env = slices.Clone(r.Env)
	if r.Env == nil {
		r.Env = os.Environ()
	}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		r.Env = append(r.Env, role+"_NAME=Conduit", role+"_EMAIL=conduit@localhost", role+"_DATE=@1000000000 +0000")
	}
	return r
}

// WithEmptyIndex returns the repository with an index of its own, which discard deletes.
func (r Repo) WithEmptyIndex() (_ Repo, discard func(), _ error) {
	folder, err := os.MkdirTemp("", "conduit-index-")
	if err != nil {
		return r, nil, err
	}
	r.Index = filepath.Join(folder, "index")
	r.Config = append(slices.Clip(r.Config), "core.splitIndex=false", "core.sparseCheckout=false", "core.ignoreStat=false", "core.hooksPath="+os.DevNull)
	return r, func() { _ = os.RemoveAll(folder) }, nil
}
