# shellcheck shell=bash disable=SC2034
# unace adds .ACE to a file name that has no dot.
PACKAGE=unace ARGS='t -y @@' SUFFIX=.ace SEEDS="$BENCH/seeds/ace/*"
PATCH=006_security-afl.patch CLASS=tool SITE='read_header'
SOURCES='globals.c uac_comm.c uac_crc.c uac_crt.c uac_dcpr.c uac_sys.c unace.c'
OPTIONS='-DUNIX -DCASEINSENSE -DLO_HI_BYTE_ORDER'
