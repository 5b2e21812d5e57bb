# shellcheck shell=bash disable=SC2034
recipe libtasn1
PATCH=0001-asn1_der_decoding2-optimize-_asn1_find_up-call-with-.patch
CLASS=slow SITE='_asn1_find_up asn1_der_decoding2'
