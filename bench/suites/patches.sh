#!/bin/bash
# Undoes a library's Debian patches one by one, and compares the functions that gimlet patch names
# from each diff file alone with those that are new or whose fingerprints differ between the builds.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra libraries <<<"${SUBJECTS:-cjson expat libpng tiff libxml2}"

# link_program PROGRAM: compiles what is newer than its object, or everything after a header.
# shellcheck disable=SC2086 # Recipes hold lists of words and patterns.
link_program() {
  local source object header
  header=$(find . -name '*.h' -newer _objects/linked -print -quit)
  for source in $SOURCES; do
    object=_objects/$(basename "$source" .c).o
    [[ -z $header && $object -nt $source ]] || gimlet-cc -w $OPTIONS -c "$source" -o "$object" || return
  done
  touch _objects/linked
  gimlet-cc -w $OPTIONS -fsanitize=fuzzer "$BENCH/harnesses/$HARNESS.c" _objects/*.o $LIBS -lm -o "$1"
}

named() {
  gimlet patch --json "$@" -- _objects/new 2>/dev/null | jq -r '.functions[] | .file + ":" + .name' | sort -u
}

symbols() {
  nm --defined-only "_objects/$1" | awk 'tolower($2) == "t" { print $3 }' | sort -u
}

# compare PATCH: prints how many functions are named and differ, only differ, and are only named.
compare() {
  named "$1" >_objects/named
  patch --reverse --force --silent --strip=1 --no-backup-if-mismatch <"$1" >&2 && link_program _objects/old || return
  patch --force --silent --strip=1 --no-backup-if-mismatch <"$1" >&2
  { named /dev/null --old _objects/old && grep -wFf <(comm -23 <(symbols new) <(symbols old)) _objects/named; } | sort -u >_objects/differing
  patch --reverse --force --silent --strip=1 --no-backup-if-mismatch <"$1" >&2
  touch _objects/linked _objects/*.o
  mv _objects/old _objects/new
  comm -3 _objects/named _objects/differing | sed "s|^\t|missed |; t; s|^|extra |" | sed "s|^|$1: |" >&2
  for columns in -12 -13 -23; do comm "$columns" _objects/named _objects/differing | wc -l; done | xargs
}

# survey LIBRARY: prints the number of patches, and the sums of what compare() prints.
survey() (
  local name
  prepare "$1"
  recipe "$1"
  cp -rL "$CACHE/$1/src" "$PROGRAMS/$1"
  cd "$PROGRAMS/$1"
  mkdir _objects && touch _objects/linked
  link_program _objects/new || exit
  tac .pc/applied-patches | while read -r name; do
    compare "debian/patches/$name" || break
  done | awk '{ a += $1; b += $2; c += $3 } END { print NR, a, b, c }'
)

for library in "${libraries[@]}"; do
  once patches "$library" survey "$library"
done

printf '\n| Library | Patches | Named and differing | Differing, not named | Named, not differing |\n'
echo '|---|---|---|---|---|'
for library in "${libraries[@]}"; do
  echo "| $library | $(column patches "$library" 2- | sed 's/\t/ | /g') |"
done
