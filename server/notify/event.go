package notify

import (
	"cmp"
	"encoding/json"
	"os"
	"time"

	"conduit/internal/attention"
	"conduit/store/config"
)

// event is what the command is given.
type event struct {
	Event   string              `json:"event"`
	Host    string              `json:"host"`
	Time    time.Time           `json:"time"`
	Message string              `json:"message"`
	Waiting []attention.Waiting `json:"waiting"`
}

func newEvent(kind, summary string, waiting []attention.Waiting) event {
	host, _ := os.Hostname() // without one the message says "your machine"
	return event{kind, host, time.Now(), "Conduit on " + cmp.Or(host, "your machine") + ": " + summary, waiting}
}

// waitingEvent redacts before the summary truncates the text, since a truncated secret
// is no longer recognised.
func waitingEvent(waiting []attention.Waiting, redact func(string) string) event {
	for i := range waiting {
		waiting[i].Text = redact(waiting[i].Text)
	}
	return newEvent("waiting", attention.Summary(waiting), waiting)
}

// encode gives one line in either format, since `curl -d @-` drops newlines.
func (e event) encode(format config.EventFormat) ([]byte, error) {
	if format != config.EventJSON {
		return []byte(e.Message + "\n"), nil
	}
	line, err := json.Marshal(e)
	return append(line, '\n'), err
}
