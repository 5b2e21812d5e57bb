#!/usr/bin/env bats
# An install: its files, its doctor, and what it says when GCC changes under it.

load common

MAJOR=$("$PLAIN_CC" -dumpversion | cut -d. -f1)

# in_checkout TARGET VARIABLE...: runs make on what is already built.
in_checkout() {
  make -s -C "$ROOT" -o all BUILD="$(realpath --relative-to="$ROOT" "$GIMLET_HOME")" CC="$PLAIN_CC" "$@"
}

# Installs, moves the result to $INSTALL, and puts it first on PATH.
install_and_move() {
  INSTALL="$PWD/my tools é"
  in_checkout install PREFIX="$PWD/first"
  mv first "$INSTALL"
  export PATH=$INSTALL/bin:$PATH PKG_CONFIG_PATH=$INSTALL/lib/pkgconfig
  cp "$TARGETS"/project/*.c .
}

# fake_slurm STATUS: a controller that is up (0) or down (1), in the place of any real one.
fake_slurm() {
  printf '#!/bin/sh\necho "Slurmctld says %s"; exit %s\n' "$1" "$1" >"$INSTALL/bin/scontrol"
  chmod 755 "$INSTALL/bin/scontrol"
  ln -sf scontrol "$INSTALL/bin/sbatch"
  export SLURM_CONF=/dev/null
}

# edit_plugin OLD NEW: as if it had been built for a GCC that has NEW, of the same length, for OLD.
edit_plugin() {
  local plugin=$INSTALL/lib/gimlet/gcc-$MAJOR/gimlet.so
  grep -qF -- "$1" "$plugin"
  LC_ALL=C sed -i "s|${1//./\\.}|$2|g" "$plugin"
}

@test "install copies all of the build below DESTDIR, readable by all, and uninstall removes it" {
  mkdir -p "stage's/usr/bin" && touch "stage's/usr/bin/gimlet-of-another"
  (umask 077 && in_checkout install DESTDIR="$PWD/stage's" PREFIX=/usr)
  while IFS= read -r name; do
    cmp "$GIMLET_HOME/$name" "stage's/usr/$name"
  done < <(cd "$GIMLET_HOME" && find bin lib share -type f \( ! -name gimlet.so -o -path "*-$MAJOR/*" \))
  same "$(find "stage's" ! -perm -004)" ''
  same "$(PKG_CONFIG_PATH="stage's/usr/lib/pkgconfig" pkg-config --modversion gimlet)" \
    "$("stage's/usr/bin/gimlet" --version | cut -d' ' -f2)"
  in_checkout uninstall DESTDIR="$PWD/stage's" PREFIX=/usr
  same "$(find "stage's" ! -type d)" "stage's/usr/bin/gimlet-of-another"
}

@test "a moved install passes its doctor, for an unprivileged user, in folders with spaces" {
  install_and_move
  fake_slurm 0
  local as_user=()
  if [ "$(id -u)" = 0 ]; then
    chmod o+x "$BATS_RUN_TMPDIR"
    as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
  fi
  mkdir -m 777 'scratch space'
  run -0 env TMPDIR="$PWD/scratch space" "${as_user[@]}" gimlet doctor
  for check in plugin ASan model C++ Slurm; do
    grep -F "$check " <<<"$output" | grep -E '^\S+ +ok '
  done
  for check in traps PT; do
    grep -E "^$check +(ok|unavailable) +\S" <<<"$output"
  done
  [[ $output != *--trace* ]]
  same "$(ls -A 'scratch space')" ''
}

@test "a moved install works through pkg-config" {
  install_and_move
  # shellcheck disable=SC2016 # For make to expand.
  make CC="$PLAIN_CC" CFLAGS='$(shell pkg-config --cflags gimlet)' library.o harness \
    LDLIBS='library.o $(shell pkg-config --libs gimlet)' LOADLIBES="'$INSTALL/lib/gimlet/libgimlet-main.a'"
  run -1 gimlet fuzz -o out --seed 1 --runs 20000 --stop-on-crash -- ./harness
}

@test "the doctor names what is broken, and exits 2" {
  install_and_move
  fake_slurm 1
  echo nonsense >"$INSTALL/share/gimlet/svm.model"
  rm "$INSTALL/lib/gimlet/gimlet-tracer"
  run -2 gimlet doctor
  grep -E '^plugin +ok' <<<"$output"
  grep -E '^model +FAILED .*svm.model' <<<"$output"
  grep -E '^Slurm +unavailable .*does not answer' <<<"$output"
  says 'Slurmctld says 1'
  grep -E '^traps +unavailable .*(gimlet-tracer is missing|without Zydis)' <<<"$output"

  rm "$INSTALL/lib/gimlet/gcc-$MAJOR/gimlet.so"
  run -2 gimlet doctor
  grep -E '^plugin +FAILED .*the plugin is missing' <<<"$output"
}

@test "a distribution's rebuild of the same GCC keeps the plugin" {
  install_and_move
  edit_plugin --prefix=/ --prefix=.
  gimlet-cc -c library.c
}

@test "after a minor upgrade, the field is named, with the command that rebuilds the plugin" {
  install_and_move
  local version
  version=$("$PLAIN_CC" -dumpfullversion)
  edit_plugin "$version" "${version%?}9"
  run -1 gimlet-c++ -c library.c
  says "this GCC's version is '$version', but the plugin was built for '${version%?}9'"
  [[ $output == *"make install-plugin PREFIX='$INSTALL' CC="*gcc* ]]
}

@test "after a major upgrade, the wrapper says so, until that GCC's plugin is installed as well" {
  install_and_move
  mv "$INSTALL/lib/gimlet/gcc-$MAJOR" "$INSTALL/lib/gimlet/gcc-10"
  run -2 gimlet-cc -c library.c
  says "the version of $PLAIN_CC is $("$PLAIN_CC" -dumpfullversion), but the plugin was built for GCC 10"
  says "make install-plugin PREFIX='$INSTALL' CC=$PLAIN_CC"

  "$ROOT/packaging/install" plugin "$INSTALL" "$GIMLET_HOME" "$MAJOR"
  gimlet-cc -c library.c
  "gimlet-c++-$MAJOR" -c library.c
  [ -f "$INSTALL/lib/gimlet/gcc-10/gimlet.so" ]
}

@test "the man page has every command and option, and no warnings" {
  groff -man -Tascii -P-cbou -ww -rLL=200n "$GIMLET_HOME/share/man/man1/gimlet.1" >page 2>warnings
  same "$(<warnings)" ''
  grep -F 'gimlet errors train --kind' page
  for command in $(gimlet --help | awk '/^  [a-z]/ { print $1 }'); do
    grep -x " *gimlet $command" page
    for option in $(gimlet "$command" --help | awk '/^  -/ { print $1 }'); do
      grep -qE -- "^ +$option\b" page
    done
  done
}

# completions WORD...: what Tab offers for the last word.
completions() {
  COMP_WORDS=(gimlet "$@") COMP_CWORD=$#
  _gimlet gimlet "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and choices, and leaves the rest to file names" {
  # shellcheck source=../../packaging/completion.bash
  . "$GIMLET_HOME/share/bash-completion/completions/gimlet"
  same "$(completions doc)" doctor
  same "$(completions errors tr)" train
  same "$(completions errors train --ki)" --kind
  same "$(completions fuzz -o out --stop)" --stop-on-crash
  same "$(completions fuzz --errors '')" 'off truncate auto'
  same "$(completions fuzz -o '')" ''
  same "$(completions fuzz -- ./program --)" ''
}

@test "make builds the disassembler again when Zydis comes or goes" {
  run -0 in_checkout --dry-run ZYDIS=$((!${HAVE_ZYDIS:-1})) \
    "$(realpath --relative-to="$ROOT" "$GIMLET_HOME")/obj/tool/tracer/code/x86_decode.o"
  says "-DHAVE_ZYDIS=$((!${HAVE_ZYDIS:-1}))"
}

@test "the help of gimlet ci starts with the usual options, and has none that it refuses" {
  run -0 gimlet ci --help
  same "$(sed '/^Further/q' <<<"$output" | awk '/^  -/ { print $1 }' | paste -sd ' ')" \
    '--time --base --build --program --accept'
  same "$(grep -cE '^  --(time|patch|trace) ' <<<"$output")" 1
}
