#!/bin/bash
# A bare gimlet ci in Debian's sources: a planted bug, its mend, and what the tests' seeds are worth.
# PROJECTS and SEEDED choose packages, and TIME is the seconds of fuzzing.
# OPTIMIZE=-O0 makes the builds three times as fast.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

TIME=${TIME:-60}
[ -z "${OPTIMIZE:-}" ] || export CFLAGS=$OPTIMIZE CXXFLAGS=$OPTIMIZE
PROJECTS=${PROJECTS-json-c expat libxml2 lz4 libsndfile cjson libonig}
SEEDED=${SEEDED-expat cjson libonig}
# The file and the function in which the bug is planted. Only some syntax leads to each.
declare -A SITES=(
  ['json-c']='json_object.c json_object_new_double_s'
  [expat]='expat/lib/xmlparse.c doCdataSection'
  [libxml2]='parser.c xmlParseCDSect'
  [lz4]='lib/lz4frame.c LZ4F_decodeHeader'
  [libsndfile]='src/aiff.c aiff_read_header'
  [cjson]='cJSON.c utf16_literal_to_utf8'
  [libonig]='src/regparse.c prs_cc'
)
# The harness that this release ships does not compile.
declare -A CONFIGS=(['json-c']='program = json_parse @@')

# enter PACKAGE: makes a repository of its sources, and goes there.
enter() {
  local folder=$CACHE/projects/$1 download=$CACHE/projects/download/$1
  mkdir -p "$download"
  compgen -G "$download/*/" >/dev/null || (cd "$download" && "$BENCH/debian-source" "$1" >&2)
  rm -rf "$folder"
  cp -a "$download"/*/ "$folder"
  cd "$folder"
  rm -rf .pc debian
  [ -z "${CONFIGS[$1]:-}" ] || printf '[gimlet]\n%s\n' "${CONFIGS[$1]}" >.gimlet.conf
  git init --quiet --initial-branch=main
  git add --all --force
  git_as_benchmark commit --quiet --message base
}

# insert FILE FUNCTION STATEMENT: commits it as the first statement of that function.
insert() {
  awk -v name="$2" -v statement="$3" '
    $0 ~ "^([a-zA-Z].*[ *])?" name " ?\\(" { inside = 1 }
    inside && /\{/ { sub(/\{/, "{ " statement); inside = 0 }
    /; *$/ { inside = 0 }
    { print }' "$1" >"$1.new"
  mv "$1.new" "$1"
  git_as_benchmark commit --quiet --all --message "$3"
}

# judge LOG [OPTION]...: prints the exit status, and the seconds by the clock and of CPU.
judge() {
  local TIMEFORMAT='%R %U %S' taken status=0
  taken=$({ time gimlet ci --seed 1 "${@:2}" >"$RESULTS/projects-$1.log" 2>&1; } 2>&1) || status=$?
  awk -v status="$status" '{ printf "%d %.0f %.0f\n", status, $1, $2 + $3 }' <<<"$taken"
}

planted_row() {
  local file function caught first passed wall second
  read -r file function <<<"${SITES[$1]}"
  enter "$1"
  insert "$file" "$function" 'char *volatile planted = __builtin_malloc(1); planted[1] = 0; __builtin_free(planted);'
  read -r caught _ first < <(judge "$1-bug" --time "$TIME" --stop-on-crash)
  grep -qs "$function" .gimlet/findings/*/report.txt || caught=
  sed -i 's/planted\[1\]/planted[0]/' "$file"
  git_as_benchmark commit --quiet --all --message mend
  read -r passed wall second < <(judge "$1-mend" --time "$TIME")
  echo >"$RESULTS/projects-$1.planted" "| $1 | $([ "$caught" = 1 ] && echo yes || echo no) | $first | $passed | $second | $((wall - TIME)) |"
}

# reached LOG [OPTION]...: changed lines that ran in 5 s, from an empty corpus.
reached() {
  find .gimlet -mindepth 1 -maxdepth 1 ! -name build ! -name .gitignore -exec rm -rf {} + 2>/dev/null || true
  judge "$@" --time 5 --no-base --check none >/dev/null
  jq -r '[.lines[].status] | "\(map(select(. == "reached")) | length) of \(length)"' .gimlet/ci.json
}

seeded_row() {
  local file=${SITES[$1]% *}
  if [ -e "$RESULTS/projects-$1.planted" ]; then cd "$CACHE/projects/$1"; else enter "$1"; fi
  sed -i -E 's/^( +|\t+)(break;|return [^;]*;)$/\1{ __asm__(""); \2 }/' "$file"
  git_as_benchmark commit --quiet --all --message 'Touch each break and return'
  local seeded
  seeded=$(reached "$1-seeded")
  echo >"$RESULTS/projects-$1.seeded" "| $1 | $(reached "$1-unseeded" --no-tests) | $seeded |"
}

report() {
  cat <<END
## Projects with no configuration

A bare \`gimlet ci --time $TIME\` in Debian's sources, on $(nproc) cores, once each${CFLAGS:+, with \`CFLAGS=$CFLAGS\`}.
One commit plants a heap overflow at the start of a function, and the next mends it. CPU seconds
include the fuzzing. Only json-c, whose harness does not compile, has a \`.gimlet.conf\`, with
\`${CONFIGS[json-c]}\`.

| Package | Bug caught | First run, CPU s | Exit status of the mend | The mend, CPU s | Its wall s beyond \`--time\` |
|---|---|---|---|---|---|
END
  cat "$RESULTS"/projects-*.planted 2>/dev/null || true
  printf '\nThe load average at the end was %s.\n' "$(cut -d ' ' -f 3 /proc/loadavg)"
  compgen -G "$RESULTS/projects-*.seeded" >/dev/null || return 0
  cat <<END

Changed lines that ran in the first 5 s, for a commit that touches each \`break\` and \`return\` of one
file. Both columns have the project's corpus folders, dictionaries and sample files.

| Package | With \`--no-tests\` | With seeds from the tests |
|---|---|---|
END
  cat "$RESULTS"/projects-*.seeded
}

for package in $PROJECTS; do (planted_row "$package"); done
for package in $SEEDED; do (seeded_row "$package"); done
report | figures projects
