#!/bin/bash
# Starts httpd, kills its worker, asks again, stops it, and shows its logs.
# Usage: kill_a_worker.sh HTTPD
set -eu
logs=$(mktemp -d)

exec 3< <(exec "${1:?give the path of httpd}" -b 0 -p 1 -t 2:100 -l "$logs")
watchdog=$!
trap 'kill "$watchdog" 2>/dev/null || true; rm -r "$logs"' EXIT
read -r _ _ address <&3  # "listening on ADDRESS"

who_answers() { curl -q -fsS --noproxy '*' "http://$address/who" | cut -d ' ' -f 1; }
worker=$(who_answers)
echo "answered by process $worker"
sleep 1  # a worker that dies younger than this is not replaced at once
kill -KILL "$worker"
while kill -0 "$worker" 2>/dev/null; do sleep 0.01; done
echo "answered by process $(who_answers)"

kill -TERM "$watchdog"
wait "$watchdog"
cd "$logs"
tail error.log access.log
