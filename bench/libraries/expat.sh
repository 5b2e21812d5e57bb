# shellcheck shell=bash disable=SC2034
PACKAGE=expat HARNESS=expat_parse SEEDS="$BENCH/seeds/xml/*"
SOURCES='expat/lib/xmlparse.c expat/lib/xmlrole.c expat/lib/xmltok.c'
OPTIONS='-I_build -Iexpat/lib -DHAVE_EXPAT_CONFIG_H'

configure() {
  cmake -S expat -B _build -DEXPAT_BUILD_{DOCS,EXAMPLES,TESTS,TOOLS}=OFF
  # Debian's patches test its value, and CMake gives it none.
  sed -i 's/^#define XML_DTD$/& 1/' _build/expat_config.h
}
