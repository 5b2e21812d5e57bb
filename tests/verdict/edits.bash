# Seeded commits for checking the verdict against plain GCC. The tests and the benchmark share them.
# shellcheck shell=bash disable=SC2086,SC2016 # The lists are words, and the build is expanded later.
#
# The current folder is a repository with harness.c and a file "flags". EDITED lists the files that
# may be edited, COMPILED has the compiler's other arguments, CORPUS is a folder of inputs, and
# OBJECTS is a folder for the builds.

HARMFUL_KINDS=(operator constant type member macro table operator constant flag)
HARMLESS_KINDS=(rename move extract reformat)
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# pick SEED: one line of standard input.
pick() {
  awk -v seed="$1" '{ line[NR] = $0 } END { srand(seed); rand(); if (NR) print line[int(rand() * NR) + 1] }'
}

# substitute SEED LINE_PATTERN FROM TO: rewrites one line that matches both patterns.
substitute() {
  local place file line
  place=$(grep -HnE -- "$2" $EDITED | grep -vE '^[^:]*:[0-9]*: *(/?\*|//)' | grep -E -- "^[^:]*:[0-9]*:.*$3" | pick "$1")
  IFS=: read -r file line _ <<<"$place"
  [ -n "$place" ] && sed -Ei "${line}s@$3@$4@" "$file"
}

# harm KIND SEED: makes one edit that may bring a bug.
harm() {
  local rule from to number='\b[1-9][0-9]*\b'
  case $1 in
  operator)
    rule=$(printf '%s\n' ' < , <= ' ' > , >= ' ' >= , > ' ' \+ , - ' ' == , != ' ' != , == ' ' && , || ' | pick "$2")
    IFS=, read -r from to <<<"$rule"
    substitute "$2" '^ ' "$from" "${to//&/\\&}"
    ;;
  constant) substitute "$2" '^ .*[(;]' '([-+<>=] )[0-9]+\b' "\\1$(($2 % 3 * 40))" ;;
  type) substitute "$2" '^ +(size_t|int|unsigned int) [a-z_]+( =.*)?;' '(size_t|unsigned int|int) ' 'signed char ' ;;
  member) substitute "$2" '^ +[A-Za-z_ ]+ \*?[A-Za-z_]+(\[[0-9]+\])?;' '( size_t | int |\[[0-9]+\])' "$(pick "$2" <<<$' char \n[1]')" ;;
  macro) substitute "$2" '^# *define' "$number" "$(($2 % 2 ? 1 : 100000))" ;;
  table) substitute "$2" '^ +[^(;]*,[^(;]*,|\[.*\] = \{' '\b([0-9]+|0x[0-9A-Fa-f]+|[A-Z][A-Z_0-9]+),' '127,' ;;
  flag) pick "$2" <<<$'-funsigned-char\n-fpack-struct\n-fshort-enums\n-Dsize_t=short\n-Dcalloc(a,b)=malloc(a)\n-Dfree=(void)' >flags ;;
  esac
}

# Prints "FILE LINE NAME" for each static function whose heading is one line with plain parameters.
functions() {
  awk 'heading ~ /^static [^=;(]*\([^().[]*\)$/ && $0 == "{" {
         name = heading; sub(/\(.*/, "", name); sub(/.*[ *]/, "", name); print FILENAME, FNR - 1, name }
       { heading = $0 }' $EDITED | grep '^[^ ]*\.c '
}

# rewrite FILE LINE NAME move|extract: moves a function to the end, or puts its body in a new one.
rewrite() {
  awk -v at="$2" -v name="$3" -v how="$4" '
    NR == at { heading = $0; inside = 1; print heading ";"
               if (how == "extract") sub(name "\\(", name "_body(") }
    inside && how == "move" { moved = moved $0 "\n" }
    !inside || how == "extract" { print }
    inside && $0 == "}" {
      inside = 0
      if (how == "move") next
      list = heading; sub(/.*\(/, "", list); sub(/\)$/, "", list); names = ""
      for (i = 1; i <= split(list, parameter, ","); i++) {
        sub(/.*[ *]/, "", parameter[i])
        if (parameter[i] != "void") names = names (i > 1 ? ", " : "") parameter[i]
      }
      print "\n" heading "\n{\n    return " name "_body(" names ");\n}"
    }
    END { printf "%s", moved }' "$1" >"$1.new"
  mv "$1.new" "$1"
}

# tidy KIND SEED [PATTERN]: edits a function, by choice one that matches, and changes no behaviour.
tidy() {
  local file line name
  read -r file line name < <({ functions | grep -E " (${3:-.*})$" || functions; } | pick "$2")
  case $1 in
  rename) sed -Ei "/^ *#/!s/\\b$name\\b/${name}_$2/g; /^ *# *define/s/\\b$name\\b/${name}_$2/g" $EDITED ;;
  move | extract) rewrite "$file" "$line" "$name" "$1" ;;
  reformat) sed -Ei '/\\$/!s/^( +)/\1\1/; /[\\"'\''#]/!s/, /,\n    /' "$file" ;;
  esac
}

# plain_verdict: "broken" if the tree does not build, "fails" if the corpus does under ASan, or "ok".
plain_verdict() (
  export EDITED OBJECTS
  "$HERE/build" "${PLAIN_CC:-gcc}" plain -fsanitize=address harness.c "$HERE/plain_main.c" $COMPILED 2>/dev/null ||
    { echo broken && return; }
  # The whole corpus takes a fraction of a second.
  ulimit -t 5
  if find "$CORPUS" -type f -print0 | sort -z | xargs -0 ./plain >/dev/null 2>plain.log; then echo ok; else echo fails; fi
  rm plain
)

# gimlet_verdict SANITIZERS [OPTION]...: the exit status of gimlet ci for the edits in the tree.
gimlet_verdict() (
  export EDITED OBJECTS HERE
  rm -rf ../out
  status=0
  gimlet ci --base HEAD -i "$CORPUS" -o ../out --seed 1 --stop-on-crash "${@:2}" \
    --build '"$HERE/build" "$CC" fuzz '"-fsanitize=fuzzer,$1 harness.c $COMPILED" \
    -- ./fuzz >../ci.log 2>&1 </dev/null || status=$?
  echo $status
)

# try_harmful SEED: prints the kind, plain GCC's verdict and, if that is "fails", Gimlet's status.
try_harmful() {
  local kind=${HARMFUL_KINDS[$1 % ${#HARMFUL_KINDS[@]}]} plain=broken status=-
  git checkout --quiet .
  if harm "$kind" "$1" && ! git diff --quiet; then plain=$(plain_verdict); fi
  [ "$plain" != fails ] || status=$(gimlet_verdict address --runs 0 --base-time 1)
  echo "$kind $plain $status"
}

# try_harmless SEED PATTERN: prints the kind, Gimlet's status, its old findings, and all else it saw.
try_harmless() {
  local kind=${HARMLESS_KINDS[$1 % ${#HARMLESS_KINDS[@]}]} status
  git checkout --quiet .
  tidy "$kind" "$1" "$2"
  status=$(gimlet_verdict address,undefined --runs "${RUNS:-500}" --without minimizing)
  echo "$kind $status $(jq -r '"\(.existing | length) \(.new + .newly_reachable + .behavior + .slowdowns | length)"' ../out/ci.json 2>/dev/null || echo - -)"
}
