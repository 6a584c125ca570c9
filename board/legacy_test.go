package board

import "testing"

func TestLegacyIDAndIndexAreOneCard(t *testing.T) {
	root := RootAt(t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(root.Begin(&Workflow{Name: "old", Steps: []Card{{Name: "fetch", Instruction: "Fetch it."}}}))
	// Each is what conductor-board does: it writes the one key that it is given.
	for _, write := range []struct {
		key   ID
		state State
	}{{"fetch", Running}, {"0", Pending}, {"0", Running}, {"fetch", Pending}, {"fetch", Done}} {
		file, err := ReadJSON[Status](root.StatusPath)
		check(err)
		file.Steps[write.key].State = write.state
		check(WriteJSON(root.StatusPath, file))

		check(root.Change(func(s *Status) error {
			if len(s.Steps) != 1 {
				t.Errorf("the run has %d cards", len(s.Steps))
			}
			return s.Log("fetch", "Seen.")
		}))
		file, err = ReadJSON[Status](root.StatusPath)
		check(err)
		if file.Steps["0"].State != write.state || file.Steps["fetch"].State != write.state {
			t.Errorf("after %v the file has %+v and %+v", write, file.Steps["0"], file.Steps["fetch"])
		}
	}
}
