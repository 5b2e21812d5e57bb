# What the benchmark's suites share. Source it from a script that has `set -euo pipefail`.
# shellcheck shell=bash disable=SC2034,SC2086 # Recipes hold lists of words and patterns.
#
# A *subject* is a file in libraries/ or regressions/. It sets PACKAGE, SOURCES, OPTIONS, LIBS, SEEDS
# and HARNESS, which is a name in harnesses/ or a path in the package, and may define configure(). An
# ordinary program has ARGS and perhaps SUFFIX instead of a harness. A regression also sets PATCH, the
# Debian patch that HEAD reverses, SITE, the functions in which its bug shows, and CLASS.
# A *flavour* is a way of compiling, and a *contender* is a file in contenders/.

BENCH=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
GIMLET_HOME=${GIMLET_HOME:-$BENCH/../build}
CACHE=${BENCH_CACHE:-$GIMLET_HOME/bench}
RESULTS=${BENCH_RESULTS:-$CACHE/results}
FIGURES=${BENCH_FIGURES:-$BENCH/figures}
METER=${BENCH_METER:-$GIMLET_HOME/bench/meter}
LLVM=19
# What Gimlet itself uses while it searches. The peers get the same.
PEER_ASAN_OPTIONS=allocator_may_return_null=1:detect_odr_violation=0:malloc_context_size=0
PEER_ASAN_OPTIONS+=:quarantine_size_mb=2:allocator_release_to_os_interval_ms=-1:detect_leaks=0
# Every contender runs on the same core. PIN= leaves them all to the scheduler.
read -ra PIN <<<"${PIN-taskset --cpu-list $(($(nproc) - 1))}"
TRIALS=${TRIALS:-5}
export PATH=$GIMLET_HOME/bin:$PATH LC_ALL=C
unset MAKEFLAGS CC CXX CFLAGS LDFLAGS ASAN_OPTIONS
shopt -s extglob
mkdir -p "$CACHE" "$RESULTS"

# Nothing is tuned on these, and the tables report them apart.
HELD_OUT=' libsndfile libxml2 pcre2 cjson-2 libpng-1 libsndfile-1 libxml2-1 libxml2-2 tiff-2 unzip-2 '

# recipe SUBJECT: loads its variables.
recipe() {
  local file=$BENCH/libraries/$1.sh
  [ -f "$file" ] || file=$BENCH/regressions/$1.sh
  OPTIONS='' LIBS='' PATCH='' HARNESS='' ARGS='' SUFFIX='' CLASS=memory
  # shellcheck disable=SC2317 # Called by prepare.
  configure() { :; }
  # shellcheck source=/dev/null
  . "$file"
}

# harness_source: that of the loaded recipe. An ordinary program has none.
harness_source() {
  case $HARNESS in
  '' | */*) echo "$HARNESS" ;;
  *) echo "$BENCH/harnesses/$HARNESS.c" ;;
  esac
}

all_cases() {
  basename -s .sh "$BENCH"/regressions/*.sh | xargs
}

git_as_benchmark() {
  git -c user.name=benchmark -c user.email=benchmark@example.invalid -c commit.gpgsign=false "$@"
}

commit_all() {
  git add --all --force -- . ':!.pc' ':!debian'
  git_as_benchmark commit --quiet --message "$1"
}

# Tests stay out of the commit, so that the diff cannot hand a fuzzer the crashing input.
reverse_patch() {
  git init --quiet --initial-branch=main
  printf '/%s/\n' .pc debian _build >>.git/info/exclude
  commit_all "$(head -n 1 debian/changelog)"
  git apply --reverse --whitespace=nowarn --exclude='test/*' --exclude='tests/*' \
    --exclude='result/*' "debian/patches/$PATCH"
  commit_all "Reverse $PATCH"
}

# prepare SUBJECT: makes $CACHE/SUBJECT/src, configured, and $CACHE/SUBJECT/seeds.
prepare() (
  set -e
  recipe "$1"
  [ ! -d "$CACHE/$1/seeds" ] || exit 0
  rm -rf "${CACHE:?}/$1"
  mkdir -p "$CACHE/$1/download/empty" "$CACHE/$1/new-seeds"
  cd "$CACHE/$1/download"
  [ -z "$PACKAGE" ] || { rmdir empty && "$BENCH/debian-source" "$PACKAGE"; }
  mv ./*/ ../src
  cd ../src
  rm -r ../download
  [ -z "$PATCH" ] || reverse_patch
  mkdir -p _build
  configure
  cp $SEEDS ../new-seeds/
  mv ../new-seeds ../seeds
) >&2

# flavour NAME: sets COMPILE, and MAIN to what gives a harness its main(). NAME is a compiler's,
# followed by any of -asan and -main (a plain main() that reads files or standard input).
flavour() {
  local plain_main=$BENCH/harnesses/replay_main.c
  MAIN=-fsanitize=fuzzer
  case ${1%%-*} in
  gimlet) COMPILE='gimlet-cc -O2' ;;
  release) COMPILE="$RELEASE_HOME/bin/gimlet-cc -O2" ;;
  libfuzzer) COMPILE="clang-$LLVM -O2 -fsanitize=fuzzer-no-link" ;;
  afl) COMPILE='env AFL_QUIET=1 afl-clang-lto -O2' ;;
  cmplog) COMPILE='env AFL_QUIET=1 AFL_LLVM_CMPLOG=1 afl-clang-lto -O2' ;;
  llvmcov) COMPILE="clang-$LLVM -O0 -fprofile-instr-generate -fcoverage-mapping" MAIN=$plain_main ;;
  gcov) COMPILE='gcc -O0 --coverage' MAIN=$plain_main ;;
  plain) COMPILE='gcc -O2' MAIN=$plain_main ;;
  esac
  [[ $1 != *-asan* ]] || COMPILE+=' -g -fsanitize=address'
  [[ $1 != *-main* ]] || MAIN=$plain_main
  [ -n "${HARNESS-unknown}" ] || MAIN=''
}

compile_sources() {
  local source
  for source in $SOURCES; do
    $COMPILE -w $OPTIONS "${@:2}" -c "$source" -o "$1/${source//\//-}.o" || return
  done
}

# Changes whenever Gimlet would compile a source differently.
tools_key() {
  cat "$GIMLET_HOME"/lib/gimlet/gcc-*/gimlet.so "$GIMLET_HOME"/share/gimlet/svm.model | cksum
}

# build SUBJECT FLAVOUR [FLAG]...: prints the path of the program. Objects are kept until the flags
# or the plugin change, in a folder that also holds the CPU seconds that they took, as "seconds".
build() (
  set -e
  local subject=$1 name=$2 key objects TIMEFORMAT='%U %S'
  shift 2
  prepare "$subject"
  recipe "$subject"
  flavour "$name"
  key=$({
    echo "$COMPILE $*"
    [[ $name != gimlet* ]] || tools_key
  } | cksum)
  objects=$CACHE/$subject/${name%%-*}-${key%% *}
  cd "$CACHE/$subject/src"
  if [ ! -f "$objects/seconds" ]; then
    echo "building $subject for $name" >&2
    mkdir -p "$objects"
    { time compile_sources "$objects" "$@" 2>&3; } 3>&2 2>"$objects/times"
    awk '{ print $1 + $2 }' "$objects/times" >"$objects/seconds"
  fi
  shopt -s nullglob
  # Gimlet's runtime may have changed. A peer's has not, and its link can take minutes.
  # shellcheck disable=SC2046 # There may be no harness.
  [[ $name != @(gimlet|release)* && $objects/$name -nt $(harness_source) ]] ||
    $COMPILE -w $OPTIONS "$@" $(harness_source) $MAIN "$objects"/*.o $LIBS -lm -o "$objects/$name" >&2
  echo "$objects/$name"
)

# replay_all PROGRAM FOLDER: in batches, so that an input that crashes costs few others their counts.
replay_all() {
  find "$2" -maxdepth 1 -type f -print0 |
    xargs -0 -r -n 250 sh -c 'timeout 60 "$@" || true' sh "$1" >/dev/null 2>&1
}

# with_counts SUBJECT FOLDER COMMAND...: runs the inputs in the subject's one gcov build, and then
# the command in a folder that holds the counts.
with_counts() {
  local program=$CACHE/$1/gcov-program
  [ -x "$program" ] || ln -sf "$(build "$1" gcov)" "$program"
  local objects counts
  objects=$(dirname "$(readlink "$program")") counts=$(mktemp -d)
  ln -s "$objects"/*.gcno "$counts"
  rm -f "$counts"/gcov-*
  GCOV_PREFIX=$counts GCOV_PREFIX_STRIP=99 replay_all "$program" "$2"
  (cd "$counts" && "${@:3}")
  rm -r "$counts"
}

# branches SUBJECT FOLDER: how many branches the inputs take, by llvm-cov.
branches() {
  local program counts
  program=$(program "$1" llvmcov) counts=$(mktemp -d)
  LLVM_PROFILE_FILE=$counts/%m.profraw replay_all "$program" "$2"
  "llvm-profdata-$LLVM" merge "$counts"/*.profraw -o "$counts/all"
  "llvm-cov-$LLVM" export --summary-only --instr-profile "$counts/all" \
    --ignore-filename-regex /harnesses/ "$program" | jq '.data[0].totals.branches.covered'
  rm -r "$counts"
}

# site_pattern CASE: matches a report that has a function of the case among its top frames.
site_pattern() {
  recipe "$1"
  echo "^ *#[0-4] (0x[0-9a-f]+ in )?(${SITE// /|})[ .]"
}

# once TABLE KEY COMMAND...: appends KEY and the command's output to $RESULTS/TABLE.tsv, unless the
# key is there. That is what lets a benchmark resume; remove the results to start afresh.
once() {
  # The command sees these, so they must not hide its variables.
  local once_file=$RESULTS/$1.tsv once_key=${2// /$'\t'} once_row
  ! grep -qs "^$once_key"$'\t' "$once_file" || return 0
  once_row=$("${@:3}") || return
  printf '%s\t%s\n' "$once_key" "${once_row// /$'\t'}" | tee -a "$once_file" >&2
}

# figures NAME: shows standard input, and keeps it as the section NAME of the page of figures.
figures() {
  mkdir -p "$FIGURES"
  tee "$FIGURES/$1.md"
}

# column TABLE KEY N: the Nth field of the rows that start with KEY.
column() {
  grep -s "^${2// /$'\t'}"$'\t' "$RESULTS/$1.tsv" | cut -f "$3" || true
}

# These read one number a line.
median() {
  sort -g | awk '{ v[NR] = $1 } END { if (NR) print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

spread() {
  sort -g | awk '{ v[NR] = $1 } END {
    if (NR == 1) printf "%g\n", v[1]
    if (NR > 1) printf "%g (%g to %g)\n", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[1], v[NR] }'
}

geometric_mean() {
  awk '{ sum += log($1) } END { if (NR) printf "%.3g\n", exp(sum / NR) }'
}

is_held_out() {
  [[ $HELD_OUT == *" $1 "* ]]
}

# row CELL...: a line of a Markdown table. header CELL... also prints the rule below it.
row() {
  printf '|%s\n' "$(printf ' %s |' "$@")"
}

header() {
  row "$@"
  printf '|%s\n' "$(printf -- '---|%.0s' "$@")"
}

# named SUBJECT: its name in a table.
named() {
  if is_held_out "$1"; then echo "$1 (held out)"; else echo "$1"; fi
}

# means LABEL FUNCTION SUBJECT...: a row of geometric means of the ratio that the function prints for
# a subject, if it prints one: over the subjects that were open to tuning, those held out, and all.
means() {
  local subject open=() held=()
  for subject in "${@:3}"; do
    if is_held_out "$subject"; then held+=("$($2 "$subject")"); else open+=("$($2 "$subject")"); fi
  done
  row "$1" "$(mean_of "${open[@]}")" "$(mean_of "${held[@]}")" "$(mean_of "${open[@]}" "${held[@]}")"
}

mean_of() {
  local values
  read -ra values <<<"$*"
  [ -z "${values[*]}" ] || echo "$(printf '%s\n' "${values[@]}" | geometric_mean), of ${#values[@]}"
}

ratio() {
  awk -v a="$1" -v b="$2" 'BEGIN { printf "%.4g\n", a / b }'
}

# contender NAME: loads fuzz_command, which sets COMMAND, CORPUS and FINDINGS (a pattern), and
# runs_done. See contenders/gimlet.sh.
contender() {
  # shellcheck source=/dev/null
  . "$BENCH/contenders/$1.sh"
}

# program SUBJECT FLAVOUR: as build, but links only once for each run of a suite.
PROGRAMS=$(mktemp -d)
trap 'rm -rf "$PROGRAMS"' EXIT
program() {
  [ -e "$PROGRAMS/$1-$2" ] || ln -s "$(build "$1" "$2")" "$PROGRAMS/$1-$2"
  readlink -e "$PROGRAMS/$1-$2"
}

# time_to_bug CASE CONTENDER SEED CAP [OPTION]...: prints the CPU seconds until a report names the
# case's function, or the cap, and 1 if one did.
time_to_bug() {
  local work cpu matched
  work=$(mktemp -d)
  prepare "$1"
  contender "$2"
  REPLAY=''
  fuzz_command "$1" -asan "$work" "$3" '' "${@:5}"
  "$METER" -u "$FINDINGS" ${REPLAY:+-r "$REPLAY"} -g "$(site_pattern "$1")" "$4" "$work/meter" \
    "${COMMAND[@]}" >"$work/log" 2>&1
  read -r cpu _ matched _ <"$work/meter"
  if [ "$matched" = 1 ]; then echo "$cpu 1"; else echo "$4 0"; fi
  rm -rf "$work"
}
