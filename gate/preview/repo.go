package preview

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"conduit/internal/git"
)

const maxGitOutput = 64 << 20

// repo asks git questions, in a way that runs none of the repository's programs.
type repo struct {
	ctx context.Context
	git git.Repo
	top string
}

func (s *survey) open(dir string) (repo, error) {
	r := repo{ctx: s.ctx, git: git.Offline(dir, append([]string{}, s.env...))}
	r.git.Limit = maxGitOutput
	// To compare a file, git passes it through its filter. The environment can
	// turn off one with any name, which -c cannot.
	filters, err := r.fields("config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	if err != nil && !git.Exited(err, 1) {
		return r, err
	}
	r.git.Env = append(r.git.Env, fmt.Sprint("GIT_CONFIG_COUNT=", len(filters)))
	for i, key := range filters {
		r.git.Env = append(r.git.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	r.top, err = r.git.Top(s.ctx)
	return r, err
}

func (r repo) line(verb string, args ...string) (string, error) {
	return r.git.Line(r.ctx, verb, args...)
}

func (r repo) fields(verb string, args ...string) ([]string, error) {
	return r.git.Fields(r.ctx, verb, args...)
}

func (r repo) commit(revision string) (string, error) {
	hash, ok := r.git.Commit(r.ctx, revision)
	if !ok {
		return "", fmt.Errorf("%s is not a commit here yet", clip(revision))
	}
	return hash, nil
}

// indexed is a file in the index.
type indexed struct {
	blob string
	// staged differs from HEAD in the index, and edited from the index on disk.
	staged, edited bool
	// added means that HEAD does not have it.
	added bool
}

// tracked returns the files of the index by their paths from the top.
func (r repo) tracked(pathspecs []string) (map[string]indexed, error) {
	entries, err := r.fields("ls-files", append([]string{"-z", "--stage", "-v", "--full-name", "--"}, pathspecs...)...)
	if err != nil {
		return nil, err
	}
	files := map[string]indexed{}
	for _, entry := range entries {
		about, name, _ := strings.Cut(entry, "\t")
		if f := strings.Fields(about); len(f) == 4 && f[1] != git.Gitlink { // tag, mode, blob, stage
			// Git does not look at a file with another tag, such as assume-unchanged.
			files[name] = indexed{blob: f[2], edited: f[0] != "H" && exists(r.top+"/"+name)}
		}
	}
	// Status would run git in each submodule, with that one's filters.
	changes, err := r.fields("status", append([]string{"-z", "--porcelain", "--no-renames", "--untracked-files=no", "--ignore-submodules=all", "--"}, pathspecs...)...)
	for _, change := range changes {
		if file, ok := files[change[min(3, len(change)):]]; ok {
			file.staged = change[0] != ' '
			file.added = change[0] == 'A'
			file.edited = file.edited || change[1] != ' '
			files[change[3:]] = file
		}
	}
	return files, err
}

// others lists untracked paths from the top. A folder's ends in a slash.
func (r repo) others(options, pathspecs []string) ([]string, error) {
	return r.fields("ls-files", slices.Concat([]string{"-z", "--others", "--full-name"}, options, []string{"--"}, pathspecs)...)
}

// span is a range of commits.
type span struct {
	// titles are a short hash and a subject each, newest first.
	titles []string
	// bases are the commits just outside it.
	bases []string
}

func (r repo) commits(revisions ...string) (span, error) {
	out, err := r.line("rev-list", slices.Concat([]string{"--boundary", "--format=%m%H %h %s"}, revisions, []string{"--"})...)
	var found span
	for line := range strings.SplitSeq(out, "\n") {
		switch hash, title, _ := strings.Cut(line, " "); {
		case strings.HasPrefix(hash, "-"):
			found.bases = append(found.bases, hash[1:])
		case strings.HasPrefix(hash, ">"):
			found.titles = append(found.titles, title)
		}
	}
	return found, err
}

// changedBetween returns the files that differ between two commits, each with its blob in the first.
func (r repo) changedBetween(from, to string) (map[string]string, error) {
	diff, err := r.fields("diff-tree", "-z", "-r", "--raw", "--no-renames", from, to)
	if err != nil {
		return nil, err
	}
	return oldBlobs(diff)
}

// oldBlobs reads a raw diff. A file that the old side lacks has an empty blob.
func oldBlobs(diff []string) (map[string]string, error) {
	blobs := map[string]string{}
	for pair := range slices.Chunk(diff, 2) {
		var mode, newMode, blob string
		if _, err := fmt.Sscanf(pair[0], ":%s %s %s", &mode, &newMode, &blob); err != nil || len(pair) < 2 {
			return nil, fmt.Errorf("git printed the diff %q", pair)
		}
		if mode == "000000" {
			blob = ""
		}
		blobs[pair[1]] = blob
	}
	return blobs, nil
}
