#!/bin/sh
# Installs the packages that a make target needs and this machine lacks.
# Usage: setup.sh GROUP...   packages.txt lists the groups.
set -eu

wanted=$(awk -v groups=" $* " -v here="$(uname -m)" '
  { sub(/\r$/, ""); sub(/#.*/, "") }
  /^\[/ { chosen = index(groups, " " substr($1, 2, length($1) - 2) " "); next }
  chosen && NF && (NF == 1 || $2 == here) { print $1 }' "$(dirname "$0")/packages.txt" | sort -u)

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
# Slim images leave out /usr/share/doc, where State Threads has the examples that the tests build.
# shellcheck disable=SC2086  # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
  -o 'Dpkg::Options::=--path-include=/usr/share/doc/libst-dev/*' $missing
