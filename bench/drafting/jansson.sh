# shellcheck shell=bash disable=SC2034
PACKAGE=jansson SEEDS="$BENCH/seeds/json/*"
SOURCES='src/*.c' OPTIONS='-I_build/include -I_build/private_include -Isrc -DHAVE_CONFIG_H'
HEADERS=src/jansson.h OWN=test/ossfuzz/json_load_dump_fuzzer.cc OWN_PREFIX=17

configure() {
  cmake -S . -B _build -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF -DJANSSON_WITHOUT_TESTS=ON
  rm _build/include/jansson.h
}
