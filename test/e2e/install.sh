#!/usr/bin/env bash
# Installs the last commit outside the checkout, from `npm pack` and from a git URL, and uses each.
# It is no part of `npm test`, because it may compile SQLite three times.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Unoptimised, SQLite compiles several times faster.
export CFLAGS=-O0 CXXFLAGS=-O0

cat >"$work/patch.eml" <<'MAIL'
From: Ada Lovelace <ada@example.org>
Subject: [PATCH] port: rename a field
Message-ID: <rename@example.org>

--- a/port.c
+++ b/port.c
@@ -1 +1 @@
-int tbl_size;
+int num_ports;
MAIL

check() {
  mkdir "$work/$1"
  cd "$work/$1"
  echo '{}' >package.json
  npm install --no-audit --no-fund "$2"
  export PATCHTRAIL_DATA="$work/$1/data"
  node_modules/.bin/patchtrail import --list dev "$work/patch.eml"
  node_modules/.bin/patchtrail search --json removed:tbl_size | grep -F '"messageId":"rename@example.org"'
  echo "Installed from $1: imports and searches"
}

cd "$checkout"
commit=$(git rev-parse HEAD)
npm pack --silent --pack-destination "$work"
git clone --quiet --bare . "$work/patchtrail.git"
check pack "$work"/patchtrail-*.tgz
check git "git+file://$work/patchtrail.git#$commit"
