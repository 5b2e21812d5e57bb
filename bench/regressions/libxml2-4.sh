# shellcheck shell=bash disable=SC2034
recipe libxml2
PATCH=CVE-2022-49043.patch CLASS=allocation SITE='xmlXIncludeAddNode xmlXIncludeErr'
HARNESS=libxml2_validate SOURCES+=' xpointer.c' LIBS=''

configure() {
  cmake -S . -B _build -DLIBXML2_WITH_{C14N,CATALOG,DEBUG,DOCB,FTP,HTML,HTTP,ICONV,LEGACY,LZMA}=OFF \
    -DLIBXML2_WITH_{MODULES,PROGRAMS,PYTHON,SCHEMATRON,TESTS,WRITER,ZLIB}=OFF
}
