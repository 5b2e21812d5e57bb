# shellcheck shell=bash disable=SC2034
PACKAGE=unrtf SEEDS='tests/accents.rtf tests/braces.rtf tests/Turkish.rtf tests/font_size.rtf'
SOURCES='src/*.c' ARGUMENTS='-P outputs @@'
OPTIONS='-I_build -DHAVE_CONFIG_H -DPKGDATADIR="outputs"'
TESTS="srcdir=tests UNRTF='./unrtf -P outputs' sh tests/test_html.sh"
ALLOWED=(--text --vt --latex --rtf --simple --noremap --inline --nopict --dump --verbose --debug)

configure() {
  printf '#define %s 1\n' HAVE_{CTYPE,STDIO,STDLIB,STRING,UNISTD,MALLOC}_H >_build/config.h
  printf '#define %s\n' 'PACKAGE_VERSION "1"' ICONV_CONST >>_build/config.h
}
