#!/bin/sh
# Looks for what a make target needs, and installs what is missing if apt can.
# Usage: setup.sh GROUP... [--optional GROUP...]   packages.txt lists the groups.
# shellcheck disable=SC2086  # lists are split into words on purpose
# shellcheck disable=SC2317  # the tests are called from packages.txt
set -eu
here=$(dirname "$0")
PYTHON=$(sh "$here/python.sh")

stop() { printf '%s\n' "$@" >&2; exit 1; }

case $(uname -s) in
  Linux) ;;
  Darwin) stop "Weft needs Linux. On macOS, open this folder in VS Code and choose" \
               "\"Reopen in Container\". docs/installing.md has that, and plain Docker." ;;
  *) stop "Weft needs Linux. On Windows, run \`wsl --install -d Debian\` and clone it there." \
          "docs/installing.md has that, and a dev container for any system." ;;
esac

# The tests that packages.txt names.
program() { set -- $1; command -v "$1"; }
version() { "$1" --version | grep "$2"; }
module() { "$PYTHON" -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))"; }
header() { ${CXX:-c++} -std=c++20 -E -include "$1" -x c++ /dev/null; }
links_with() { echo 'int main(void) { return 0; }' | "$@" -x c - -o "$scratch/program"; }
links() { links_with ${CC:-cc} "$@"; }
exists() { [ -e "$1" ]; }
font() { fc-list "$1" | grep .; }
on() { [ "$(uname -m)" != "$1" ] || { shift; "$@"; }; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The lines of those groups, and of the groups that they include.
lines() {
  awk -v wanted="$*" '
    { sub(/ *#.*/, "") }
    /^\[/ {
      group = substr($1, 2, length($1) - 2)
      text[group] = ""
      for (i = 2; i <= NF; i++) text[group] = text[group] text[$i]
      next
    }
    NF { text[group] = text[group] $0 "\n" }
    END {
      for (i = split(wanted, names); i > 0; i--) {
        if (!(names[i] in text)) { print "packages.txt has no group " names[i] >"/dev/stderr"; exit 1 }
        printf "%s", text[names[i]]
      }
    }' "$here/packages.txt"
}

# The packages of those groups whose tests fail, on one line.
lacking() {
  listed=$(lines "$@") || exit
  echo "$listed" | sort -u | while read -r package test; do
    eval "$test" </dev/null >/dev/null 2>&1 || echo "$package"
  done | uniq | xargs
}

# The same names, as apt knows them.
for_apt() {
  gcc=$(apt-cache show gcc 2>/dev/null | sed -n 's/^Version: [0-9]*:\([0-9]*\).*/\1/p' | head -n 1)
  echo "$@" | sed "s/-@GCC@/${gcc:+-$gcc}/g"
}

install() {
  echo "Installing: $(for_apt "$@")"
  $as_root apt-get update -qq || return
  # Slim images leave out /usr/share/doc, where State Threads has the examples that the tests build.
  # shellcheck disable=SC2046
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    --no-remove -o 'Dpkg::Options::=--path-include=/usr/share/doc/libst-dev/*' $(for_apt "$@")
}

groups="$*"
needed=${groups%%--optional*}
optional=${groups#"$needed"}
optional=${optional#--optional}
as_root=
[ "$(id -u)" -eq 0 ] || as_root=sudo
can_install() { program apt-get >/dev/null && program "${as_root:-env}" >/dev/null; }

missing=$(lacking $needed)
if [ -n "$missing" ] && can_install; then
  install $missing || true  # What counts is whether they are there now.
  missing=$(lacking $needed)
fi
if [ -n "$missing" ]; then
  case " $missing" in *" python3"*) echo "The Python in use is $PYTHON; PYTHON= names another." >&2 ;; esac
  stop "This needs what Debian calls: $(for_apt $missing)" \
       "Install that with your system's package manager. Without root, conda has the course's tools:" \
       "  conda env create -f tools/setup/environment.yml && conda activate weft" \
       "docs/installing.md has more."
fi

missing=$(lacking $optional)
if [ -n "$missing" ]; then
  # Nobody is asked for a password for the sake of what is optional.
  { can_install && ${as_root:+sudo -n} true 2>/dev/null && install $missing; } ||
    echo "Going on without $(for_apt $missing), which is optional."
fi
