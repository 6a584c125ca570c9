#!/bin/sh
# Makes the recordings here with espeak-ng and sox. No person's voice is in them.
set -eu
cd "$(dirname "$0")"
for phrase in "status" "what needs me" "read the gate" "approve it" "do not approve it" \
	"yes" "no wait" "reject it" "luna status" "tell me a joke"; do
	espeak-ng -s 210 --stdout "$phrase" |
		sox -D -t wav - -t raw -r 16000 -e signed -b 16 -c 1 -L "$(echo "$phrase" | tr ' ' -).pcm" \
			gain -3 silence 1 0.002 3% reverse silence 1 0.002 3% reverse
done
