# shellcheck shell=bash disable=SC2034
PACKAGE=libtasn1-6 HARNESS=libtasn1_decode SEEDS="$BENCH/seeds/der/*"
SOURCES=$(echo lib/{ASN1,coding,decoding,element,errors,gstr,parser_aux,structure}.c)
OPTIONS='-DHAVE_CONFIG_H -DHAVE_SYS_TYPES_H -I_build -Ilib -Ilib/includes -idirafter lib/gl'

configure() {
  printf '#define %s\n' '_GNU_SOURCE 1' '_GL_INLINE static inline' '_GL_INLINE_HEADER_BEGIN' \
    '_GL_INLINE_HEADER_END' '_GL_ATTRIBUTE_PURE' '_GL_ATTRIBUTE_CONST' 'SIZEOF_UNSIGNED_INT 4' \
    'SIZEOF_UNSIGNED_LONG_INT 8' 'WORD_BIT 32' >_build/config.h
}
