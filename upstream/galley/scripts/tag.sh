#!/bin/sh
# Tags the current commit as the given version.
set -eu
git tag --annotate "v$1" --message "Release $1"
