package compile

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"conduit/board"
)

// compilerVersion is raised when the same prompts would give another plan.
const compilerVersion = "conduit-1"

// plan is what a compile makes, and an entry of the cache.
type plan struct {
	Steps         []board.Card  `json:"steps"`
	Decomposition decomposition `json:"decomposition"`
	Ordering      ordering      `json:"order"`
}

// defaultCacheDir is where compiled skills are kept, or "" if there is no such place.
func defaultCacheDir() string {
	if dir := os.Getenv("CONDUCTOR_CACHE_DIR"); dir != "" {
		return dir
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, board.Home, "cache", "skills")
	}
	return ""
}

// key covers everything that decides a plan, the prompts too.
func (c *compilation) key() string {
	parts := []string{
		c.skill.hash(), c.name, c.Model.Identity(), compilerVersion,
		composerPrompt, checkerPrompt, orderComposerPrompt, orderCheckerPrompt, orderAuditorPrompt,
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (c *compilation) cacheFile() string {
	if c.NoCache {
		return ""
	}
	return c.cacheEntry(c.key())
}

// cacheEntry is the file for a key, or "" if there is no cache.
func (c *compilation) cacheEntry(key string) string {
	dir := cmp.Or(c.CacheDir, defaultCacheDir())
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Base(key), "plan.json")
}

// loadCached takes the plan from the cache. A damaged entry is a miss.
func (c *compilation) loadCached() (hit bool) {
	if c.Force || c.cacheFile() == "" {
		return false
	}
	p, err := board.ReadJSON[plan](c.cacheFile())
	w := board.Workflow{Conductor: board.FormatVersion, Name: c.name, Description: c.name, Steps: p.Steps}
	if err != nil || len(p.Steps) == 0 || len(p.Steps) != len(p.Decomposition.Cards) || w.Validate() != nil {
		return false
	}
	c.plan = p
	return true
}

func (c *compilation) saveCached() {
	if path := c.cacheFile(); path != "" {
		if err := board.WriteJSON(path, c.plan); err != nil {
			c.say.Printf("The plan cannot be cached: %v", err)
		}
	}
}
