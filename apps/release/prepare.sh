#!/bin/sh
# Builds dist: the library for Node and for type checkers, and the CLI's bundle. npm runs this with no Bun on PATH.
root=$PWD
. apps/cli/bin/find-bun.sh
rm -rf dist && tsc -p tsconfig.build.json && "$bun" apps/release/bundle.ts
