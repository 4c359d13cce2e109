#!/bin/sh
# Installs the packages that a make target needs and this machine lacks.
# Usage: setup.sh GROUP...   A group is packages/GROUP.txt together with packages/GROUP-*.txt.
# A line of those is a Debian package, then optionally the one architecture it is needed on.
set -eu
lists=$(dirname "$0")/packages
architecture=$(uname -m)

wanted=$(
  for group in "$@"; do
    for list in "$lists/$group.txt" "$lists/$group"-*.txt; do
      if [ -f "$list" ]; then cat "$list" && echo; fi
    done
  done | awk -v here="$architecture" '
    { sub(/\r$/, ""); sub(/#.*/, "") }
    NF && (NF == 1 || $2 == here) { print $1 }' | sort -u
)

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  echo "This system has no apt-get, so nothing was installed. If the build fails, install"
  echo "what your system calls these Debian packages:"
  echo "$wanted" | tr '\n' ' ' | fold -s -w 90 | sed 's/^/  /'
  echo
  exit 0
fi

installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
missing=$(echo "$wanted" | grep -vxF "$installed" | tr '\n' ' ')
[ -n "${missing% }" ] || exit 0

echo "Installing: $missing"
as_root=
if [ "$(id -u)" -ne 0 ]; then
  if ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. As root, run: apt-get install $missing" >&2
    exit 1
  fi
  as_root=sudo
fi
$as_root apt-get update -qq
# shellcheck disable=SC2086  # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
