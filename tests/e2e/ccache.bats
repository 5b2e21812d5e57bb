#!/usr/bin/env bats
# Neither ccache nor make may keep an object after something that the plugin reads has changed.

load common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  mkdir home masquerade
  cp -r "$GIMLET_HOME"/{bin,lib,share} home
  ln -s "$(command -v ccache)" "masquerade/${PLAIN_CC##*/}"
  PATH=$PWD/home/bin:$PATH
  PLUGIN=$(PKG_CONFIG_PATH=home/lib/pkgconfig pkg-config --variable=plugin gimlet)
  export CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=/dev/null
  # Otherwise ccache takes no direct hits on files that are less than a second old.
  export CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
  cp "$TARGETS/project/library.c" .
  touch 'my list'
}

around_wrapper() { ccache gimlet-cc "$@"; }
inside_wrapper() { PATH=$PWD/masquerade:$PATH gimlet-cc "$@"; }
without_wrapper() { ccache "$PLAIN_CC" "-fplugin=$PLUGIN" "$@"; }

# compiles hit|miss WAY
compiles() {
  ccache --zero-stats >/dev/null
  "$2" -MMD -c library.c '-fplugin-arg-gimlet-overrides=my list'
  same "$(ccache --print-stats | awk '$2 && /^(direct|preprocessed)_cache_hit|^cache_miss/ { print $1 }' |
    sed 's/.*_//')" "$1"
}

sees_every_change() {
  local file
  compiles miss "$1"
  compiles hit "$1"
  for file in "$PLUGIN" home/share/gimlet/svm.model 'my list' library.c; do
    case $file in
    *.model) cp home/share/gimlet/lstm.model "$file" ;;
    *.c) echo '/* The classifier reads the source, not what the preprocessor leaves. */' >>"$file" ;;
    *) echo >>"$file" ;;
    esac
    echo "after a change to $file"
    compiles miss "$1"
    compiles hit "$1"
  done
}

@test "ccache around the wrapper" {
  sees_every_change around_wrapper
}

@test "ccache in the place of GCC, inside the wrapper" {
  [[ $PLAIN_CC != */* ]] || skip "the wrapper does not look GCC up on PATH"
  sees_every_change inside_wrapper
}

@test "ccache around plain GCC" {
  sees_every_change without_wrapper
}

@test "ccache without its direct mode" {
  CCACHE_NODIRECT=1 sees_every_change around_wrapper
}

@test "ccache in its depend mode" {
  CCACHE_DEPEND=1 sees_every_change around_wrapper
}

@test "make rebuilds an object when a file that a plugin argument names is newer" {
  echo '-include library.d' >Makefile
  make CC=gimlet-cc CFLAGS='-MMD -fplugin-arg-gimlet-overrides=my\ list' library.o
  make --question library.o
  touch -d '1 minute' 'my list'
  run -1 make --question library.o
}

@test "without ccache, the preprocessor's output is GCC's own" {
  same "$(gimlet-cc -E library.c)" "$("$PLAIN_CC" -g1 -E library.c)"
}
