#!/bin/sh
# Installs Conduit from an unpacked archive, or removes it. `make install` runs this too.
#
#   ./install.sh [uninstall]
#
# PREFIX is ~/.local, or /usr/local for root. DESTDIR is put before it, for staging.
set -eu
umask 022

fail() {
	echo "install: $*" >&2
	exit 1
}

if [ -z "${PREFIX:-}" ]; then
	if [ "$(id -u)" = 0 ]; then PREFIX=/usr/local; else PREFIX=$HOME/.local; fi
fi
# shellcheck disable=SC2088 # some shells leave the tilde of `make PREFIX=~/x` alone
case $PREFIX in
/*) ;;
'~' | '~/'*) PREFIX=$HOME${PREFIX#?} ;;
*) PREFIX=$PWD/$PREFIX ;;
esac
PREFIX=${PREFIX%/}
root=${DESTDIR:-}$PREFIX
link=$root/bin/conductor-board
doc=share/doc/conduit
shared='share/man/man1/conduit.1
share/bash-completion/completions/conduit
share/zsh/site-functions/_conduit
share/fish/vendor_completions.d/conduit.fish'

# put replaces a file by rename, so that a running server and its hooks always find a whole one.
put() {
	to=$root/$2
	{ mkdir -p "${to%/*}" && cp "$1" "$to.new$$" && chmod "$3" "$to.new$$" && mv -f "$to.new$$" "$to"; } || {
		rm -f "$to.new$$"
		fail "cannot write $to; choose a PREFIX of your own, or run this as root"
	}
}

link_is_ours() { [ "$(readlink "$link")" = conduit ]; }

# link_board neither replaces the original conductor-board nor hides it on the PATH.
link_board() {
	if link_is_ours; then
		return
	elif [ -e "$link" ] || [ -L "$link" ] || { [ -z "${DESTDIR:-}" ] && command -v conductor-board >/dev/null; }; then
		echo "A conductor-board is installed already, and is left alone; Conduit's is \`conduit board\`."
	else
		ln -s conduit "$link"
	fi
}

advise() {
	found=$(command -v conduit || true)
	case :$PATH: in
	*:"$PREFIX/bin":* | *:"$PREFIX/bin/":*)
		[ "$found" -ef "$root/bin/conduit" ] || echo "$found comes first on your PATH, and hides this one."
		;;
	*) echo "$PREFIX/bin is not on your PATH. Add to your shell's profile: export PATH=\"$PREFIX/bin:\$PATH\"" ;;
	esac
	case $PREFIX in
	/usr | /usr/local) ;;
	*) echo "For completion in zsh, add before compinit: fpath+=(\"$PREFIX/share/zsh/site-functions\")" ;;
	esac
	[ -z "$upgrade" ] || echo "If a server is running, \`conduit server restart\` moves it to this version; agents run on."
}

install_all() {
	# The Makefile has the binary and the rest in places of its own.
	from=${CONDUIT_FILES:-$(dirname "$0")}
	binary=${CONDUIT_BINARY:-$from/bin/conduit}
	[ -f "$binary" ] && [ -d "$from/$doc" ] || fail "$from is not an unpacked archive of Conduit; in a clone, run \`make install\`"
	[ ! "$from" -ef "$root" ] || fail "$root is the unpacked archive itself; choose another PREFIX"
	upgrade=$([ ! -e "$root/bin/conduit" ] || echo yes)
	put "$binary" bin/conduit 755
	rm -rf "${root:?}/$doc"
	for file in $shared $(cd "$from" && find $doc -type f); do
		put "$from/$file" "$file" 644
	done
	echo "Installed $root/bin/conduit."
	link_board
	[ -n "${DESTDIR:-}" ] || advise
}

uninstall_all() {
	[ -e "$root/bin/conduit" ] || [ -d "$root/$doc" ] || fail "Conduit is not in $root; give the PREFIX that it was installed with"
	for file in bin/conduit $shared $doc; do
		rm -rf "${root:?}/$file"
	done
	if link_is_ours; then rm "$link"; fi
	echo "Removed Conduit from $root. Settings and state are kept."
	[ -n "${DESTDIR:-}" ] || echo "A server that runs is not stopped, and its agents have lost their hook. To end them, install again and run \`conduit kill-server\`."
}

case $* in
'' | install) install_all ;;
uninstall) uninstall_all ;;
*) fail "usage: [PREFIX=DIR] [DESTDIR=DIR] $0 [uninstall]" ;;
esac
