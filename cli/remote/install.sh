# Receives a binary of $size bytes on standard input, and puts it in place if its SHA-256 is
# $sum and it runs. Until then it has a hidden name, so a cut link leaves what was there.
fail() {
	echo "$1" >&2
	exit 1
}
if command -v sha256sum >/dev/null; then
	checksum=sha256sum
elif command -v shasum >/dev/null; then
	checksum='shasum -a 256'
else
	fail 'it has neither sha256sum nor shasum to check the copy with'
fi
[ -n "$HOME" ] || fail 'HOME is not set there'
dir=$HOME/.local/bin
[ ! -d "$dir/conduit" ] || fail "$dir/conduit is a directory"
mkdir -p "$dir" || exit
rm -f "$dir"/.conduit-part.* # of a copy that was killed
part=$dir/.conduit-part.$$
trap 'rm -f "$part"' EXIT
trap 'exit 1' HUP INT PIPE TERM
true >"$part" || exit

echo "${marker}ready"
head -c "$size" >"$part" || exit
got=$($checksum <"$part")
[ "${got%% *}" = "$sum" ] || fail 'the copy has another checksum than what was sent'
chmod 755 "$part" || exit
output=$("$part" version 2>&1 </dev/null) || fail "the copy does not run there: $output"
mv -f "$part" "$dir/conduit" || exit
echo "${marker}done"
exit
