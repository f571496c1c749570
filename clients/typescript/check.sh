#!/usr/bin/env bash
# Checks the TypeScript client against the binary in $KIDGLOVE, by default bin/kidglove.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
KIDGLOVE=$(realpath "${KIDGLOVE:-$here/../../bin/kidglove}")
[[ -x $KIDGLOVE ]] || { echo "$KIDGLOVE is missing: build it, or set KIDGLOVE" >&2 && exit 1; }
cd "$here"
# shellcheck source=/dev/null
source ../../scripts/node.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export KIDGLOVE KIDGLOVE_STATE_DIR=$scratch/state
export npm_config_audit=false npm_config_fund=false npm_config_prefer_offline=true npm_config_update_notifier=false

if grep -m1 '"resolved"' package-lock.json; then
	echo "package-lock.json names a registry: write it again with this folder's .npmrc" >&2
	exit 1
fi
rm -rf dist
npm ci --ignore-scripts
npm run --silent generate -- --check
npm run --silent lint &
lint=$!
npm run --silent types
npm test --silent
wait "$lint"

# As a user would: install the packed copy, then compile and run the README's examples.
npm pack --silent --pack-destination "$scratch"
mkdir "$scratch/project"
cd "$scratch/project"
echo '{}' >package.json
npm install "$scratch"/kidglove-*.tgz
{
	echo "import { KidgloveError } from 'kidglove';"
	awk '/^```/ { inside = $0 == "```ts"; next } inside' "$here/README.md"
} >hello.mts
"$here/node_modules/.bin/tsc" --noEmit --strict --module nodenext --target es2022 --skipDefaultLibCheck hello.mts
[[ $(node hello.mts) == $'6\n'"[ '华东', 42 ]" && -s totals.docx && $(cat notes/a.txt notes/b.txt) == $'hello\nagain\nHELLO' ]] ||
	{ echo "the README's example did not do what it says" >&2 && exit 1; }
echo "clients/typescript: ok"
