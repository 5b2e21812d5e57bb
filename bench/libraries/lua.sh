# shellcheck shell=bash disable=SC2034
PACKAGE=lua5.4 HARNESS=lua_run SEEDS="$BENCH/seeds/lua/*"
SOURCES='src/l[a-t]*.c src/lundump.c src/lutf8lib.c src/lvm.c src/lzio.c' OPTIONS='-I_build -Isrc'

configure() {
  echo '#define DEB_HOST_MULTIARCH "none"' >_build/lua5.4-deb-multiarch.h
}
