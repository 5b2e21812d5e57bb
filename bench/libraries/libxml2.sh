# shellcheck shell=bash disable=SC2034
PACKAGE=libxml2 HARNESS=libxml2_parse SEEDS="$BENCH/seeds/xml/*"
SOURCES='SAX2.c buf.c chvalid.c dict.c encoding.c entities.c error.c globals.c hash.c list.c parser.c
  parserInternals.c pattern.c relaxng.c threads.c tree.c uri.c valid.c xinclude.c xmlIO.c xmlmemory.c
  xmlreader.c xmlregexp.c xmlsave.c xmlschemas.c xmlschemastypes.c xmlstring.c xmlunicode.c xpath.c'
OPTIONS='-I_build -Iinclude'
# Without XPointer only dead code calls it, but -O0 keeps that code.
LIBS=-Wl,--defsym=xmlXPtrAdvanceNode=0

configure() {
  cmake -S . -B _build -DLIBXML2_WITH_{C14N,CATALOG,DEBUG,DOCB,FTP,HTML,HTTP,ICONV,LEGACY,LZMA}=OFF \
    -DLIBXML2_WITH_{MODULES,PROGRAMS,PYTHON,SCHEMATRON,TESTS,WRITER,XPTR,ZLIB}=OFF
}
