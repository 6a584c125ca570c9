package agent

import (
	"time"

	"conduit/internal/api"
)

// newsRecord is an api.News, as it is stored.
type newsRecord struct {
	Mark api.Mark  `json:"mark"`
	At   time.Time `json:"at"`
}

// nextNews is set by the end of a turn or a run, and cleared when the agent says that it
// works again, as its Mark is. Looking at the pane does not clear it.
func nextNews(news api.News, last *api.Agent, info api.Agent, now time.Time) api.News {
	switch {
	case last == nil:
	case info.Ending != "" && (info.Ending != last.Ending || info.State == api.Exited && last.State != api.Exited):
		return api.News{Mark: info.Ending, At: now}
	case info.Ending == "" && info.Exact && info.State == api.Running:
		return api.News{}
	}
	return news
}
