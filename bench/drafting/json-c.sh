# shellcheck shell=bash disable=SC2034
PACKAGE=json-c SEEDS="$BENCH/seeds/json/*"
SOURCES='arraylist.c debug.c json_*.c linkhash.c printbuf.c random_seed.c strerror_override.c'
OPTIONS='-I_build -I. -D_GNU_SOURCE'
HEADERS=_build/json.h OWN=fuzz/tokener_parse_ex_fuzzer.cc

configure() {
  cmake -S . -B _build -DBUILD_TESTING=OFF -DDISABLE_EXTRA_LIBS=ON
  # As packaged, the harness does not compile.
  sed -i 's/jobj/obj/; s/to_json_string(obj, /to_json_string_ext(obj, /' "$OWN"
}
