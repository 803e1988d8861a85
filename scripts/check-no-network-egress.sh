#!/usr/bin/env bash
# Shows from the import graph that the library cannot reach a network, and that
# the offline build holds none of Cortex's network code.
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0

# net/url and net/netip only parse text. os/exec could have another program connect.
network='^(net|net/(http|rpc|smtp|mail|textproto)(/.*)?|crypto/tls|log/syslog|os/exec|golang\.org/x/net/.*)$'
ours='^cortex/internal/(modelfetch|web|oauth|gateway|cloud|cloudclient|muse)(/.*)?$'

# imports OS PATTERN ARGS... prints the dependencies of `go list ARGS` that match.
imports() {
	local all
	all=$(GOOS=$1 go list -deps "${@:3}") || exit
	grep -E "$2" <<<"$all" || true
}

status=0
none() {
	local found
	found=$(imports "${@:2}")
	if [ -n "$found" ]; then
		printf 'FAIL %s on %s imports:\n%s\n' "$1" "$2" "$found"
		status=1
	else
		echo "ok   $1 on $2 imports no network code"
	fi
}

for os in linux darwin; do
	none "the library" "$os" "$network" .
done
for os in linux darwin windows; do
	none "the offline build" "$os" "$ours" -tags offline ./cmd/cortex
done

# The standard build has both kinds, so a pattern that finds neither is broken.
for pattern in "$network" "$ours"; do
	found=$(imports linux "$pattern" ./cmd/cortex)
	if [ -z "$found" ]; then
		echo "FAIL the pattern $pattern finds nothing in the standard build"
		status=1
	fi
done
exit "$status"
