package preview

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conduit/internal/textfmt"
)

// Why a file exists nowhere else, with the likeliest to be work first.
const (
	modified   = "modified"
	untracked  = "untracked"
	unpushed   = "committed but not pushed"
	outsideGit = "outside git"
	ignored    = "ignored"
)

// describeDeletes counts the deleted files, and those of which git has no copy.
func (s *survey) describeDeletes() []string {
	var files, folders int
	var bytes int64
	byRepo, tops := map[string][]string{}, map[string]string{}
	for _, f := range s.Files {
		if f.Blobs != nil || f.Info == nil {
			continue
		}
		if f.Info.IsDir() {
			folders++
			continue
		}
		files++
		if f.Info.Mode().IsRegular() {
			bytes += f.Info.Size()
		}
		top := checkoutOf(filepath.Dir(f.Path), tops)
		byRepo[top] = append(byRepo[top], f.Path)
	}
	switch {
	case files == 0 && (s.Unfinished || s.Unlisted):
		return nil
	case files == 0 && folders > 0:
		return []string{"No files, only " + textfmt.Count(folders, "folder")}
	case files == 0 && (s.Unsure || s.Provisional):
		return []string{"No file is there yet; the command may first put some there"}
	case files == 0:
		return []string{"Nothing is there to delete"}
	case s.Unfinished:
		return []string{"At least " + textfmt.FilesAndBytes(files, bytes)}
	}
	amount, only := textfmt.FilesAndBytes(files, bytes), map[string][]string{}
	var notes []string
	for top, paths := range byRepo {
		note, err := s.sortOut(top, paths, only)
		if err != nil {
			s.Unsure = true
			return []string{fmt.Sprintf("%s; unknown how many exist nowhere else (%s)", amount, clip(err.Error()))}
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	slices.Sort(notes)
	return append(describeWorth(amount, only), notes...)
}

func describeWorth(amount string, only map[string][]string) []string {
	var names, kinds []string
	for _, why := range []string{modified, untracked, unpushed, outsideGit, ignored} {
		if n := len(only[why]); n > 0 {
			names, kinds = append(names, slices.Sorted(slices.Values(only[why]))...), append(kinds, textfmt.Thousands(n)+" "+why)
		}
	}
	verb := "exist"
	switch len(names) {
	case 0:
		return []string{amount + "; all are committed in git"}
	case 1:
		verb = "exists"
	}
	return []string{
		fmt.Sprintf("%s; %s %s nowhere else", amount, textfmt.Thousands(len(names)), verb),
		strings.Join(kinds, ", ") + ": " + examples(names),
	}
}

// checkoutOf returns the nearest folder with a .git, or "".
func checkoutOf(dir string, known map[string]string) string {
	top, ok := known[dir]
	if ok {
		return top
	}
	if hasGit(dir) {
		top = dir
	} else if dir != "/" {
		top = checkoutOf(filepath.Dir(dir), known)
	}
	known[dir] = top
	return top
}

// hasGit does not count an empty .git, which git ignores too. Codex's sandbox leaves one in /tmp.
func hasGit(dir string) bool {
	path := filepath.Join(dir, ".git")
	entries, err := os.ReadDir(path)
	return len(entries) > 0 || err != nil && exists(path)
}

// sortOut files a checkout's paths under why they exist nowhere else. It returns
// a line if the repository goes too.
func (s *survey) sortOut(top string, paths []string, only map[string][]string) (note string, err error) {
	if top == "" {
		for _, path := range paths {
			only[outsideGit] = append(only[outsideGit], s.short(path))
		}
		return "", nil
	}
	r, err := s.open(top)
	if err != nil {
		return "", err
	}
	scope := []string{":(literal)" + commonDir(paths)}
	tracked, err := r.tracked(scope)
	if err != nil {
		return "", err
	}
	others, err := r.others([]string{"--exclude-standard"}, scope)
	if err != nil {
		return "", err
	}
	slices.Sort(others)
	note, headIsLost, err := s.repositoryLoss(r)
	for _, path := range paths {
		name := strings.TrimPrefix(path, top+"/")
		_, isOther := slices.BinarySearch(others, name)
		file, isTracked := tracked[name]
		s.Files[s.listed[path]].Committed = isTracked && !file.added && note == ""
		why := ignored
		switch {
		case name == ".git" || strings.HasPrefix(name, ".git/"):
			if note != "" {
				continue // the note speaks for these
			}
			why = outsideGit
		case file.staged || file.edited:
			why = modified
		case isTracked && headIsLost:
			why = unpushed
		case isTracked:
			continue
		case isOther:
			why = untracked
		}
		only[why] = append(only[why], s.short(path))
	}
	return note, err
}

// repositoryLoss describes the history that goes if the objects are deleted.
func (s *survey) repositoryLoss(r repo) (note string, headIsLost bool, err error) {
	objects, err := r.line("rev-parse", "--git-path", "objects")
	path, _ := locate(under(r.top, objects))
	if _, goes := s.listed[path]; err != nil || !goes {
		return "", false, err
	}
	local, err := r.commits("--all", "--not", "--remotes")
	if err != nil {
		return "", false, err
	}
	note = fmt.Sprintf("Deletes the repository %s, with %s on no remote", clip(s.short(filepath.Dir(path))), textfmt.Count(len(local.titles), "commit"))
	head, _ := r.commits("HEAD", "--not", "--remotes") // there may be no commit yet
	return note, len(head.titles) > 0, nil
}

func commonDir(paths []string) string {
	dir := filepath.Dir(paths[0])
	for _, path := range paths {
		for dir != "/" && !strings.HasPrefix(path, dir+"/") {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}
