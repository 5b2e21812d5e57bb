# shellcheck shell=bash disable=SC2034
recipe expat
PATCH=expat-2.5.0-CVE-2024-8176.patch
SITE='processInternalEntity doContent appendAttributeValue storeEntityValue'
HARNESS=expat/fuzz/xml_parse_fuzzer.c SEEDS="$BENCH/seeds/entities/*"
OPTIONS+=' -DENCODING_FOR_FUZZING=UTF-8'
