#!/bin/sh
# Prints the checkout's version: its place after the latest tag or, before the first
# tag, what Go would call it.
set -eu
version=$(git describe --tags --match 'v[0-9]*' 2>/dev/null) ||
	version=$(TZ=UTC git log -1 --no-show-signature --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=v0.0.0-%cd-%h)
[ -z "$(git --no-optional-locks status --porcelain)" ] || version=$version+dirty
echo "$version"
