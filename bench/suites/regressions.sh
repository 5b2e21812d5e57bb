#!/bin/bash
# CPU seconds from the command's start until a regression's bug is on disk. A miss counts as the cap.
# Among the CONTENDERS, "aimed", "unaimed", "buried" and the names of --aim's methods are all Gimlet.
# TRIALS=0 prints what has been measured so far.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# The peers need a harness, and see only crashes.
raced_cases() {
  local subject
  for subject in $(all_cases); do
    (recipe "$subject" && [ "$CLASS" = memory ] && [ -n "$HARNESS" ] && echo "$subject") || true
  done | xargs
}

read -ra cases <<<"${SUBJECTS:-$(raced_cases)}"
read -ra contenders <<<"${CONTENDERS:-aimed buried unaimed libfuzzer value-profile afl}"
cap=${SECONDS_EACH:-60}

# A larger commit around the reversal, which also rewrites an assignment in every 150 lines of the
# source. Only the base differs, so the program is the one that the other contenders fuzz.
buried_diff() (
  local diff=$CACHE/$1/buried.diff copy=$PROGRAMS/buried source
  [ -s "$diff" ] || {
    recipe "$1"
    rm -rf "$copy"
    git clone --quiet "$CACHE/$1/src" "$copy"
    cd "$copy"
    git checkout --quiet HEAD~1
    # shellcheck disable=SC2086 # A list of patterns.
    for source in $SOURCES; do
      awk '/^[ \t]+[a-z_>.-]+ = .*;$/ && NR >= due { sub(/;$/, " + 0;"); due = NR + 150 } 1' "$source" >changed
      mv changed "$source"
    done
    git diff -R main >"$diff"
  }
  echo "$diff"
)

# trial CASE CONTENDER N
trial() {
  local repository=(--repo "$CACHE/$1/src")
  prepare "$1"
  case $2 in
  libfuzzer | value-profile | afl) time_to_bug "$1" "$2" "$3" "$cap" ;;
  release) time_to_bug "$1" release "$3" "$cap" "${repository[@]}" --patch HEAD ;;
  unaimed) time_to_bug "$1" gimlet "$3" "$cap" ;;
  buried) time_to_bug "$1" gimlet "$3" "$cap" "${repository[@]}" --patch "$(buried_diff "$1")" ;;
  *) time_to_bug "$1" gimlet "$3" "$cap" "${repository[@]}" --patch HEAD --aim "${2/#aimed/guided}" ;;
  esac
}

finds() {
  column regressions "$1" 5 | grep -c 1 || true
}

misses() {
  column regressions "$1" 5 | grep -c 0 || true
}

# Three misses make the median of five trials the cap, whatever the other two would bring.
is_settled() {
  (($(finds "$1") + $(misses "$1") >= 5 || $(misses "$1") >= 3))
}

times_table() {
  local subject name cells
  header 'CPU seconds' "${contenders[@]}"
  for subject in "${cases[@]}"; do
    cells=()
    for name in "${contenders[@]}"; do
      cells+=("$(column regressions "$subject $name" 4 | awk '{ printf "%.2g\n", $1 }' | spread)")
      cells[-1]+=", $(finds "$subject $name") of $(column regressions "$subject $name" 5 | wc -l) found"
      [[ ${cells[-1]} != *' of 0 found' ]] || cells[-1]='not run'
    done
    row "$(named "$subject")" "${cells[@]}"
  done
}

# lead CONTENDER CASE: for a case that either of the two found, in enough trials.
lead() {
  is_settled "$2 aimed" && is_settled "$2 $1" || return 0
  [ "$(finds "$2 aimed")$(finds "$2 $1")" = 00 ] ||
    ratio "$(column regressions "$2 $1" 4 | median)" "$(column regressions "$2 aimed" 4 | median)"
}

leads_table() {
  local name
  header 'Aimed is sooner, geometric mean of cases' 'Open to tuning' 'Held out' All
  for name in "${contenders[@]}"; do
    [ "$name" = aimed ] || means "than $name" "lead $name" "${cases[@]}"
  done
}

for ((n = 1; n <= TRIALS; n++)); do
  for subject in "${cases[@]}"; do
    for name in "${contenders[@]}"; do
      ((TRIALS > 5)) || ! is_settled "$subject $name" || continue
      once regressions "$subject $name $n" trial "$subject" "$name" "$n"
    done
  done
done

figures regressions <<END
## Time to a regression

The clock runs from the command's start until a report names the bug's function, under ASan. A miss counts
as the cap of $cap CPU seconds, so a lead over a contender that misses is a lower bound. \`aimed\` is
\`gimlet fuzz --patch HEAD\`, and \`buried\` the same with the reversal inside a commit that also rewrites an
assignment in every 150 lines. A ratio needs five trials, or three misses, which settle their
median.${RELEASE_NAME:+ The release is $RELEASE_NAME, aimed.}

$(times_table)

$(leads_table)
END
