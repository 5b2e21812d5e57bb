# shellcheck shell=bash disable=SC2034
PACKAGE=libcbor SEEDS='examples/data/*.cbor'
SOURCES='src/*.c src/cbor/*.c src/cbor/internal/*.c' OPTIONS='-I_build -I_build/src -Isrc'
HEADERS=src/cbor.h OWN=oss-fuzz/cbor_load_fuzzer.cc

configure() {
  cmake -S . -B _build -DWITH_EXAMPLES=OFF -DSANITIZE=OFF -DCBOR_CUSTOM_ALLOC=ON
}
