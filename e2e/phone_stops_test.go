package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These sentences fit on no narrow row.
const (
	tourTask  = "Reconcile yesterday's international settlements with the warehouse ledger"
	tourChat  = "Postpone the migration until everybody has acknowledged the maintenance window"
	tourWiki  = "Deployments happen automatically whenever continuous integration succeeds"
	tourReply = "Everything considered, nobody currently requires your immediate attention"
)

// stop is a screen of the tour.
type stop struct {
	name string
	// action opens it. With none, the keys go on from the stop before.
	action, keys string
	// box is the title of the box that holds what is to be read.
	box   string
	reads []string
	// hints must be in the hint bar, on one of its pages.
	hints []string
}

func texts(all ...string) []string { return all }

var panelStops = []stop{
	{"needs", "needs", "", "Needs you", texts("✗ broken failed", "shop"), texts("enter open")},
	{"palette", "palette", "", "Palette", texts("alice", "new agent", "detach"), texts("enter go")},
	{"projects", "projects", "", "Projects and agents", texts("All projects", "alice", "broken"), texts("enter go there")},
	{"help", "help", "", "Keys", texts("Every other key goes to the agent.", "talk to Luna"), nil},
	{"new-agent", "new-agent", "", "New agent", texts("elyra", "Name"), texts("enter start", "tab next field")},
	{"compare", "compare", "", "Compare", texts("and tick their kinds."), texts("q close")},
	{"trust", "trust", "", "Trust", texts("There is nothing to trust"), nil},
	{"rename", "rename", "", "Rename alice", texts("Name alice"), texts("enter accept")},
	{"stop", "stop", "", "Stop alice?", texts("and it can be restarted.", "y stop it", "n keep it"), nil},
	{"forget", "forget", "", "Forget alice?", texts("drops its scrollback.", "y forget it", "n keep it"), nil},
	{"supervisor", "supervisor", "", "Turn the Supervisor on?", texts("it only proposes.", "y turn on", "n leave off"), nil},
	{"timeline", "timeline", "", "Timeline", texts("alice"), texts("enter open", "r rewind")},
	{"check", "check", "", "Check", texts("Which command checks this project?"), texts("enter save and run")},
	{"usage", "usage", "", "Usage", texts("ely", "Total", "$0.25"), nil},
	{"luna", "keeper", "", "Luna", texts(tourReply), texts("enter ask")},
	{"chat", "chat", "", "Chat", texts(tourChat), texts("enter send")},
	{"activity", "activity", "", "Activity", texts("deploying"), texts("tab next filter")},
	{"scrollback", "scrollback", "", "", texts("scrollback", "I am alice"), texts("search", "select", "y copy")},
	{"shared", "shared", "", "Shared", texts("notes.txt"), texts("copy path")},

	{"wiki", "wiki", "", "Wiki", texts("deploying"), texts("open", "edit", "new", "search", "versions")},
	{"wiki-page", "", "Enter", "Wiki", texts(tourWiki), texts("edit", "versions")},
	{"wiki-versions", "", "h", "Versions", texts("user"), texts("back")},
	{"wiki-search", "wiki", "/ c o n t i n", "Wiki", texts("deploying"), texts("enter accept", "esc cancel")},

	{"files", "files", "", "Files", texts("internal/", "README.md", "new agent here"), texts("new agent here", "up")},
	{"files-ask", "", "R E A D Enter", "Ask about README.md", texts("Question", "shop/alice"), texts("enter send", "esc back")},

	{"settings", "settings", "", "Settings", texts("1 anthropic", "Supervisor"), texts("test", "remove")},
	{"settings-remove", "", "x", "Settings", texts("Remove it, and the secret stored for it?"), texts("y remove", "n keep")},
	{"settings-form", "", "n Enter", "rovider", texts("anthropic", "Models"), texts("enter save", "esc")},

	{"diff", "diff", "", "alice", texts("README.md", "Counts matter."), texts("c comment", "m merge", "M squash", "x remove", "r reload")},
	{"diff-files", "", "Tab", "alice", texts("total.go", "logo.png"), texts("tab its lines")},
	{"diff-comment", "", "Tab Down Down c", "alice", texts("Comment"), texts("enter keep", "esc cancel")},
	{"diff-again", "diff", "", "alice", texts("README.md"), nil},
	{"diff-merge", "", "m", "Merge into main?", texts("on main,", "y merge", "n cancel"), texts("y merge")},

	{"workflow", "workflow", "", "", texts("release-notes", "Group them by theme", "1/7"), texts("enter open", "p pause", "t timeline", "H history")},
	{"workflow-card", "", "Enter", "Group them", texts("Group the changes under three to five themes.", "Sorting."), texts("c comment", "q back")},
	{"workflow-comment", "", "c", "", texts("Comment"), texts("enter save", "esc cancel")},
	{"workflow-again", "workflow", "", "", texts("Running"), nil},
	{"workflow-timeline", "", "t", "", texts("Collect merged"), texts("t columns")},
	{"workflow-history", "", "H", "Past runs", texts("No run has ended yet."), texts("enter show", "q back")},
}

// elsewhere matches the actions that open no panel of the list above: they have
// no screen, or the tour comes to theirs by itself.
var elsewhere = regexp.MustCompile(`^((shell|focus|swap|resize|move)-.*|next|previous|last|detach|paste|deliver|restart|resume-all|auto-continue|attend|flag|layout|zoom|sidebar|voice|redraw|log)$`)

// prefixedKeys reads each action's key from the manual, which is written from the action table.
func prefixedKeys(t *testing.T) map[string]string {
	manual, err := os.ReadFile("../docs/keys.md")
	if err != nil {
		t.Fatal(err)
	}
	keys := map[string]string{}
	for _, table := range strings.Split(string(manual), "| After the prefix |")[1:] {
		table, _, _ = strings.Cut(table, "\n\n")
		for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)`.*\\| `([a-z0-9-]+)`[^|]*\\|$").FindAllStringSubmatch(table, -1) {
			keys[row[2]] = row[1]
		}
	}
	return keys
}

func TestPhoneTourCoversEveryAction(t *testing.T) {
	keys := prefixedKeys(t)
	if keys["help"] != "?" {
		t.Fatalf("the manual gives the keys %v", keys)
	}
	for action := range keys {
		if !elsewhere.MatchString(action) && !slices.ContainsFunc(panelStops, func(s stop) bool { return s.action == action }) {
			t.Errorf("the action %q has no stop on the tour of screens", action)
		}
	}
}
