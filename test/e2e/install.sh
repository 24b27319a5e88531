#!/usr/bin/env bash
# Tries the last commit as a user gets it: in a fresh clone, from `npm pack` and from a git URL.
# It uses the node and npm on the PATH. It is no part of `npm test`, because it installs four times.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill -- "-$server"; rm -rf "$work"' EXIT
# No step may need a compiler.
export CC=false CXX=false
PATCHTRAIL_PORT=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })")
export PATCHTRAIL_PORT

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

# Runs a command until it serves the example list, and reports the time since SECONDS was set to 0.
serve_example() {
  local label=$1 url="http://127.0.0.1:$PATCHTRAIL_PORT"
  shift
  # A process group of its own lets one signal stop npm and the server, as Ctrl-C does.
  : >"$work/log"
  set -m
  PATCHTRAIL_DATA="$work/no-archive" "$@" </dev/null >"$work/log" &
  server=$!
  set +m
  until grep -qF "$url/" "$work/log"; do
    kill -0 "$server" 2>/dev/null || { server= && cat "$work/log" && exit 1; }
    sleep 0.1
  done
  local seconds=$SECONDS
  curl -fsS --noproxy '*' "$url/api/v1/search?q=removed:tbl_size" | grep -F '"messageId"' >/dev/null
  kill -INT -- "-$server"
  wait "$server" || true
  server=
  echo "$label: serves the example after $seconds s"
}

check_package() {
  local label=$1
  shift
  mkdir "$work/$label"
  cd "$work/$label"
  echo '{}' >package.json
  SECONDS=0
  npm install --no-audit --no-fund "$@"
  serve_example "$label" node_modules/.bin/patchtrail run --example-if-empty
  export PATCHTRAIL_DATA="$work/$label/data"
  node_modules/.bin/patchtrail import --list dev "$work/patch.eml"
  node_modules/.bin/patchtrail search --json removed:tbl_size | grep -F '"messageId":"rename@example.org"' >/dev/null
}

echo "Node $(node --version), npm $(npm --version)"
commit=$(git -C "$checkout" rev-parse HEAD)
git clone --quiet --bare "$checkout" "$work/patchtrail.git"
git clone --quiet "$work/patchtrail.git" "$work/clone"
cd "$work/clone"
SECONDS=0
serve_example 'fresh clone' npm start
SECONDS=0
serve_example 'second start' npm start

npm pack --silent --pack-destination "$work" >/dev/null
check_package pack "$work"/patchtrail-*.tgz
# npm 12 installs from a git URL only when told to.
allow_git=
[ "$(npm config get allow-git)" != none ] || allow_git=--allow-git=root
check_package git $allow_git "git+file://$work/patchtrail.git#$commit"
