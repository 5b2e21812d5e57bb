#!/bin/bash
# Debian's own djpeg and tiffinfo, without the plugin: the speed of warm traps, what guidance is
# worth, and traps and PT decoding against single-stepping. PARTS chooses among those.
set -euo pipefail
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

read -ra subjects <<<"${SUBJECTS:-djpeg tiffinfo}"
read -ra parts <<<"${PARTS:-speed guidance steps}"
seconds=${SECONDS_EACH:-60}
runs=${RUNS_EACH:-2000}

# seed SUBJECT: prints the path of its one seed, a small image that Debian's own tools make.
seed() {
  local folder=$CACHE/binary/$1 picture=$CACHE/binary/picture.ppm
  if [ ! -s "$folder/seed" ]; then
    mkdir -p "$folder"
    awk 'BEGIN { printf "P6 16 16 255\n"; for (i = 0; i < 768; i++) printf "%c", 33 + i * i % 200 }' \
      >"$picture"
    case $1 in
    djpeg) cjpeg -outfile "$folder/seed" "$picture" ;;
    tiffinfo) ppm2tiff "$picture" "$folder/seed" ;;
    esac
  fi
  echo "$folder/seed"
}

bare_seconds() {
  local input TIMEFORMAT='%U %S'
  input=$(mktemp -p /dev/shm)
  cp "$(seed "$1")" "$input"
  { time LD_BIND_NOW=1 LD_PRELOAD=$GIMLET_HOME/bench/bare-forkserver.so BARE_RUNS=$runs \
    BARE_INPUT=$input "$1" "$input" &>/dev/null; } 2>&1 | awk '{ print $1 + $2 }'
  rm "$input"
}

# speed SUBJECT: prints the runs a second under warm traps and a bare forkserver, and their ratio.
speed() {
  local traps bare
  traps=$("$GIMLET_HOME/bench/warm-traps" "$runs" "$(seed "$1")" "$1" @@) || return
  bare=$(bare_seconds "$1")
  echo "$(ratio "$runs" "$traps") $(ratio "$runs" "$bare") $(ratio "$bare" "$traps")"
}

# campaign SUBJECT guided|blind N: prints the edges and the runs.
campaign() {
  local work options=()
  work=$(mktemp -d)
  [ "$2" = guided ] || options=(--without keeping)
  "$METER" "$seconds" "$work/meter" gimlet fuzz -i "$(dirname "$(seed "$1")")" -o "$work/out" \
    --seed "$3" --trace traps "${options[@]}" -- "$1" @@ >"$work/log" 2>&1
  jq -r '"\(.edges.covered) \(.execs)"' "$work/out/stats.json"
  rm -rf "$work"
}

# against_steps SUBJECT WHAT
against_steps() {
  "$GIMLET_HOME/tests/against-steps" "$2" "$(seed "$1")" "$1" @@ || true
}

trial_speed() {
  once binary-speed "$1 $2" speed "$1"
}

trial_guidance() {
  once binary-edges "$1 guided $2" campaign "$1" guided "$2"
  once binary-edges "$1 blind $2" campaign "$1" blind "$2"
}

trial_steps() {
  once binary-decoding "$1 $2" against_steps "$1" speed
}

show_speed() {
  echo "$1, runs a second: warm traps $(column binary-speed "$1" 3 | spread)," \
    "bare forkserver $(column binary-speed "$1" 4 | spread), ratio $(column binary-speed "$1" 5 | spread)"
}

show_guidance() {
  local guided blind
  guided=$(column binary-edges "$1 guided" 4) blind=$(column binary-edges "$1 blind" 4)
  echo "$1, edges: guided $(spread <<<"$guided"), keeping no inputs $(spread <<<"$blind")," \
    "ratio $(ratio "$(median <<<"$guided")" "$(median <<<"$blind")")"
}

show_steps() {
  echo "$1, PT decoding in MB/s: walk $(column binary-decoding "$1" 4 | spread)," \
    "libipt's blocks $(column binary-decoding "$1" 5 | spread), ratio $(column binary-decoding "$1" 6 | spread)"
  against_steps "$1" traps | sed "s/^/$1, traps for a /"
}

for part in "${parts[@]}"; do
  for ((n = 1; n <= TRIALS; n++)); do
    for subject in "${subjects[@]}"; do
      "trial_$part" "$subject" "$n"
    done
  done
  for subject in "${subjects[@]}"; do
    "show_$part" "$subject"
  done
done
