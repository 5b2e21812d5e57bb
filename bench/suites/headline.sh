#!/bin/bash
# The share of bad commits that one gimlet ci catches, by class, and the share of their fixes that
# it passes. Each fix is judged in the folder of its bad commit, as a cache would keep it.
#
# SUBJECTS chooses cases. SECONDS_EACH, FIX_SECONDS and BASE_SECONDS are the budgets. LABEL names the
# version under test, which GIMLET_HOME holds. Logs and campaigns stay in $RESULTS/headline-LABEL/CASE.
# A case may set ALLOWED to the values of --option.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra cases <<<"${SUBJECTS:-$(all_cases)}"
table=headline${LABEL:+-$LABEL}
seconds=${SECONDS_EACH:-60} fix_seconds=${FIX_SECONDS:-60}

# So that an older release can be measured too.
has_option() {
  [[ $(gimlet ci --help) == *" $1 "* ]]
}

# How the commit was caught: "site" is a failing finding in the case's function, "reported" a
# difference of the case's class, and "elsewhere" any other failing finding.
# shellcheck disable=SC2016 # jq expands them.
outcome='
  def at_site: [.stack[:5][]?.function] | any(IN($site | split(" ")[]));
  def differences: {behavior: .behavior, slow: .slowdowns}[$class] // [];
  [(.findings | map(select(.fails))) as $failing
    | if $failing | any(at_site) then "site" elif differences != [] then "reported"
      elif $failing != [] then "elsewhere" else "no" end,
    .execs // 0, (.seconds // 0 | round), "\(.patch.reached)/\(.patch.blocks)"] | join(" ")'

# judge CASE SIDE SECONDS: prints the exit status, CPU seconds without the builds, how the commit was
# caught, runs, seconds of fuzzing, and changed blocks reached.
judge() {
  local work=$RESULTS/$table/$1 status=0 options=() TIMEFORMAT='%U %S'
  export BUILD_TIMES=$work/$2-build.times
  [ -z "$SUFFIX" ] || ! has_option --suffix || options=(--suffix "$SUFFIX")
  ! has_option --option || options+=("${ALLOWED[@]/#/--option=}")
  [ -z "${BASE_SECONDS:-}" ] || options+=(--base-time "$BASE_SECONDS")
  rm -f "$work/out/ci.json"
  touch "$BUILD_TIMES"
  # shellcheck disable=SC2086 # A list of words.
  { time gimlet ci --repo "$HEAD_TREE" --base HEAD~1 --build "'$BENCH/build-tree'" -i "$CACHE/$1/seeds" \
    -o "$work/out" --seed "${SEED:-1}" --time "$3" --stop-on-crash "${options[@]}" \
    -- _build/program $ARGS >"$work/$2.log" 2>&1 </dev/null || status=$?; } 2>"$work/$2.times"
  printf '%s %s ' "$status" "$(awk '{ sum += (FNR == NR ? 1 : -1) * ($1 + $2) }
    END { printf "%.1f", sum }' "$work/$2.times" "$BUILD_TIMES")"
  [ -f "$work/out/ci.json" ] || { echo 'no 0 0 -' && return; }
  cp "$work/out/ci.json" "$work/$2.json"
  jq -r --arg site "$SITE" --arg class "$CLASS" "$outcome" "$work/$2.json"
}

both_ways() (
  prepare "$1" || exit
  ALLOWED=()
  recipe "$1"
  has_option --sanitize || OPTIONS+=' -fsanitize=address'
  # One folder for a package lets its cases share objects.
  HEAD_TREE=$CACHE/$table/$PACKAGE CONFIGURED=$CACHE/$1/src/_build HARNESS_SOURCE=$(harness_source)
  TOOLS_KEY="$HEAD_TREE $(tools_key)" CCACHE_DIR=$CACHE/ccache
  export HEAD_TREE CONFIGURED HARNESS_SOURCE TOOLS_KEY CCACHE_DIR SOURCES OPTIONS LIBS
  rm -rf "$HEAD_TREE" "${RESULTS:?}/$table/$1"
  mkdir -p "$RESULTS/$table/$1"
  git clone --quiet "$CACHE/$1/src" "$HEAD_TREE" || exit
  echo /_build/ >>"$HEAD_TREE/.git/info/exclude"
  cd "$HEAD_TREE"
  printf '%s %s %s ' "$CLASS" "$seconds" "$(judge "$1" bad "$seconds")"
  git_as_benchmark revert --no-edit HEAD >/dev/null || exit
  echo "$fix_seconds $(judge "$1" fix "$fix_seconds")"
)

# Fields: case, class, then for the bad commit and for its fix the budget and what judge prints.
tables() {
  sort "$RESULTS/$table.tsv" | awk -F '\t' -v held_out="$HELD_OUT" '
    function count(group) { all[group]++; caught[group] += $6 != "no"; passed[group] += $11 == 0 }
    function show(group) {
      if (all[group])
        printf "| %s | %d of %d | %d of %d |\n", group, caught[group], all[group], passed[group], all[group]
    }
    {
      is_held = index(held_out, " " $1 " ")
      count($2); count(is_held ? "held out" : "not held out"); count("**all**")
      rows = rows sprintf("| %s%s | %s | %s | %s | %s | %s of %s | %s | %s | %s of %s |\n", $1,
        is_held ? " (held out)" : "", $2, $6, $4, $9, $8, $3, $5, $11, $12, $10)
    }
    END {
      print "| Class | Bad commits caught | Fixes passed |\n|---|---|---|"
      n = split("memory,tool,allocation,uninitialized,undefined,behavior,slow,not held out,held out,**all**", groups, ",")
      for (i = 1; i <= n; i++) show(groups[i])
      print "\n| Case | Class | Caught | Exit | Blocks reached | Seconds fuzzed | CPU seconds | Fix: exit | Fix: CPU seconds, of budget |"
      printf "|---|---|---|---|---|---|---|---|---|\n%s", rows
    }'
}

for subject in "${cases[@]}"; do
  once "$table" "$subject" both_ways "$subject"
done

figures "$table" <<END
## Bad commits caught${LABEL:+ by $LABEL}

Each case reverses one published fix in a Debian source package. \`gimlet ci --stop-on-crash\` judges
that commit once, and then the commit that fixes it. \`site\` means a failing finding in the function
that the fix names, \`elsewhere\` another failing finding, and \`reported\` a change of behaviour or a
slowdown, which is shown but does not fail the run. Budgets are wall time. The CPU seconds, which
leave out the builds but not the search for a finding on the base, show how much of a core each run
really had. The machine was shared.

$(tables)

The harnesses and seeds are general-purpose, but were written with knowledge of the fixes. A reversed
fix is smaller than most commits, and often only deletes lines. Package versions are not pinned.
END
