# shellcheck shell=bash disable=SC2034
PACKAGE=libsndfile HARNESS=ossfuzz/sndfile_fuzzer.cc SEEDS="$BENCH/seeds/sound/*"
SOURCES='src/!(test_*|*_test|new|windows).c src/@(ALAC|G72x|GSM610)/!(*_test).c'
# Without __SSE2__ no file reads immintrin.h, which would take most of the time.
OPTIONS='-U__SSE2__ -I_build -Iinclude -Isrc' LIBS=-lstdc++

configure() {
  local on='CPU_IS_LITTLE_ENDIAN|HAVE_(BYTESWAP_H|DECL_S_IRGRP|ENDIAN_H|FSYNC|FTRUNCATE|GETTIMEOFDAY'
  on+='|INTTYPES_H|LRINTF?|SSIZE_T|STDBOOL_H|STDINT_H|SYS_TIME_H|SYS_TYPES_H|UNISTD_H)'
  sed -E -e "s/^#cmakedefine01 ($on)\$/#define \\1 1/" -e 's/^#cmakedefine01 (.*)/#define \1 0/' \
    -e '/^#cmakedefine /d' -e 's/^@SIZEOF_(WCHAR_T|FLOAT|INT)_CODE@/#define SIZEOF_\1 4/' \
    -e 's/^@SIZEOF_SHORT_CODE@/#define SIZEOF_SHORT 2/' -e 's/^@(SIZEOF_.*)_CODE@/#define \1 8/' \
    -e '/^@/d' src/config.h.cmake >_build/config.h
}
