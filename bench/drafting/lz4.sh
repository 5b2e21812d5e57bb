# shellcheck shell=bash disable=SC2034
PACKAGE=lz4 SEEDS='_build/*.lz4'
SOURCES='lib/lz4.c lib/lz4frame.c lib/lz4hc.c lib/xxhash.c' OPTIONS=-Ilib
HEADERS=lib/lz4frame.h
OWN='ossfuzz/decompress_frame_fuzzer.c ossfuzz/lz4_helpers.c ossfuzz/fuzz_data_producer.c'
OWN_SUFFIX=8

configure() {
  lz4 --quiet lib/LICENSE _build/license.lz4
  lz4 --quiet --content-size -BX lib/liblz4.pc.in _build/checked.lz4
}
