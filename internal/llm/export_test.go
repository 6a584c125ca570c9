package llm

import "time"

// SetMinBackoff shortens the first back-off, for a test that waits for it.
func (c *Client) SetMinBackoff(d time.Duration) { c.minBackoff = d }

// SpokenWords is spokenWords.
var SpokenWords = spokenWords
