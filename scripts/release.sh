#!/usr/bin/env bash
# Builds the release archives and their checksums into dist/, or into $DIST.
#
#   scripts/release.sh [VERSION [OS/ARCH]...]
#
# The same source, version and Go release give the same bytes on any machine.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
dist=${DIST:-$root/dist}
mkdir -p "$dist"
dist=$(cd "$dist" && pwd)
cd "$root"

version=${1:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
if [[ ! $version =~ ^[A-Za-z0-9][A-Za-z0-9.+-]*$ ]]; then
	echo "usage: scripts/release.sh [VERSION [OS/ARCH]...], as in: v1.0.0 linux/amd64" >&2
	exit 2
fi
targets=("${@:2}")
((${#targets[@]})) || targets=({linux,darwin,windows}/{amd64,arm64})

# No setting of this machine may reach the binaries.
export CGO_ENABLED=0 GOFLAGS=-mod=readonly GOEXPERIMENT='' GOAMD64=v1 GOARM64=v8.0 LC_ALL=C

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
go build -buildvcs=false -o "$stage/pack" ./scripts/pack

# licenses prints the licence of Go and of every module in the binary.
licenses() {
	{
		echo "Go $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/cortex | sort -u
	} | while read -r module dir; do
		for file in "$dir"/{LICENSE,LICENCE,COPYING,NOTICE}*; do
			[[ ! -f $file ]] || printf '== %s ==\n\n%s\n\n' "$module" "$(<"$file")"
		done
	done
}

archives=()
for target in "${targets[@]}"; do
	export GOOS=${target%/*} GOARCH=${target#*/}
	name=cortex_${version#v}_${GOOS}_$GOARCH
	mkdir "$stage/$name"
	go build -trimpath -buildvcs=false -ldflags "-s -w -buildid= -X cortex/internal/cli.version=$version" -o "$stage/$name/" ./cmd/cortex
	cp LICENSE README.md "$stage/$name/"
	licenses >"$stage/$name/THIRD_PARTY_LICENSES"
	[[ $GOOS == windows ]] && archive=$name.zip || archive=$name.tar.gz
	archives+=("$("$stage/pack" "$stage/$name" "$dist/$archive")")
done
printf '%s\n' "${archives[@]}" | tee "$dist/SHA256SUMS"
