# shellcheck shell=bash disable=SC2034
# shellcheck source=../libraries/expat.sh
. "$BENCH/libraries/expat.sh"
SOURCES+=' expat/xmlwf/xmlwf.c expat/xmlwf/xmlfile.c expat/xmlwf/codepage.c expat/xmlwf/unixfilemap.c'
ARGUMENTS=@@
ALLOWED=(-n -s -r -w -m -c -N -t -k '-d .' '-e UTF-16' '-e ISO-8859-1' '-b %d')
