# shellcheck shell=bash disable=SC2034
PACKAGE=pcre2 HARNESS=pcre2_match SEEDS="$BENCH/seeds/regex/*"
SOURCES="_build/pcre2_chartables.c $(echo src/pcre2_{auto_possess,compile,context,extuni,find_bracket,match,match_data,newline,ord2utf,script_run,string_utils,study,tables,ucd,valid_utf,xclass}.c)"
OPTIONS='-I_build -Isrc -DHAVE_CONFIG_H -DPCRE2_CODE_UNIT_WIDTH=8 -DSUPPORT_UNICODE -DHAVE_MEMMOVE'

configure() {
  cp src/config.h.generic _build/config.h
  cp src/pcre2.h.generic _build/pcre2.h
  cp src/pcre2_chartables.c.dist _build/pcre2_chartables.c
}
