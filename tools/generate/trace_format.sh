#!/bin/sh
# Usage: trace_format.sh HEADER OUTPUT. Writes the Python for a copy of src/weft/trace/format.hpp.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo 'int main() {}' | g++ -std=c++20 -g -fno-eliminate-unused-debug-types \
  -fno-eliminate-unused-debug-symbols -include "$1" -x c++ - -o "$scratch/program"
gdb -nx -batch -x "$(dirname "$0")/trace_format.py" "$scratch/program" >"$scratch/declared.py"
cp "$scratch/declared.py" "$2"
