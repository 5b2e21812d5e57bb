#!/usr/bin/env bats
# A puzzle for each technique that gets through an input's structure, which fails without it.

load common

setup_file() {
  cd "$BATS_FILE_TMPDIR" && harness structures.c
}

# attempt PUZZLE SWITCHES_OFF
attempt() {
  rm -rf out
  run gimlet fuzz -i seeds -o out --seed 1 --runs "${RUNS:-30000}" --stop-on-crash \
    --without "constants,minimizing${OFF:-}$2" -- "$BATS_FILE_TMPDIR/program" "--$1"
}

# needs SWITCH PUZZLE
needs() {
  attempt "$2" ",$1"
  same "$2: $status" "$2: 0"
  attempt "$2" ''
  same "$2: $status $(findings | cut -d- -f1)" "$2: 1 abort"
}

@test "real numbers are solved, in binary and as text" {
  seed binary 'abcdefghijkl'
  needs encodings reals
  seed text '1.5'
  needs encodings decimal_real
}

@test "real numbers are solved where they need only be close" {
  seed binary 'abcdefghijklmnopqrst'
  needs encodings tolerance
}

@test "both halves of a 128-bit number are solved at once" {
  seed wide 'abcdefghijklmnop'
  needs comparisons wide
}

@test "operands are found in another case, in hexadecimal and in base64" {
  seed input 'abcdefghi'
  needs encodings folded
  seed input '0123456789abcdef'
  needs encodings hexadecimal
  seed input '1a2B3c'
  needs encodings hexadecimal_number
  seed input 'VGhlIHF1aWNrIGJyb3du'
  needs encodings base64
}

@test "a string is solved though the program xors or raises its bytes" {
  seed input 'the quick brown fox\0'
  needs encodings masked
}

@test "a field is solved though the program scales it or xors it" {
  seed zeros '\0\0\0\0\0\0\0\0'
  needs influence scaled
  needs influence xored
}

@test "nested lengths stay right as the innermost record grows" {
  seed records '\x0d\0\x0a\0\x07\0\x04\0wxyz....'
  needs lengths nested_lengths
  seed records '\0\0\0\x15\0\0\0\x11\0\0\0\x0d\0\0\0\x09vwxyz'
  needs lengths boxes
}

@test "lengths of one byte stay right, in an input with no zero" {
  seed values '\x30\x0c\x30\x0a\x30\x08\x30\x06\x30\x04wxyz'
  needs lengths short_lengths
}

@test "nested checksums are repaired, and the saved input needs no help" {
  seed sums '\x61\x41\xd8\xeb\xe2\xbc\x8b\x06abcdefghijklmnop'
  RUNS=100000 needs checksums nested_sums
  run -134 "$BATS_FILE_TMPDIR/program" --nested_sums out/findings/*/input
}

@test "a checksum is repaired where it is written in digits" {
  seed sum '0000068BBCE2abcdefghijklmnop'
  needs checksums hexadecimal_sum
  seed sum '000642736342abcdefghijklmnop'
  needs checksums octal_sum
}

@test "a hang behind a checksum is found" {
  seed sum '\xd5\xe5\x35\xceabcd'
  run -1 gimlet fuzz -i seeds -o out --seed 1 --runs 30000 --stop-on-crash --timeout 100 \
    -- "$BATS_FILE_TMPDIR/program" --hang_behind_sum
  same "$(findings | cut -d- -f1)" timeout
}

@test "a crash of a grown input is reported, even if it does not recur" {
  seed text abcd && touch fuse
  attempt long_once ''
  same "$(findings | cut -d- -f1)" abort
}

@test "an input grows past the usual limit, unless --max-len sets one" {
  seed nested '[[x]]'
  needs growth deep
  [ "$(wc -c <out/findings/*/input)" -ge 65536 ]
  same "$(find out/corpus -size +16k)" ''
  run -0 gimlet fuzz -i seeds -o limited --seed 1 --runs 30000 --max-len 16384 \
    -- "$BATS_FILE_TMPDIR/program" --deep
}

@test "the number of copies is bisected, which finds a limit that is wrong by one" {
  seed nested '[x]'
  needs limits limited
}

@test "one document is put inside another" {
  seed outer '<a></a>'
  seed inner "<p q='1'><r/>text<s></s>and<t/>more<u/>of<v/>it<w/>here</p>"
  OFF=,trimming needs groups embedded
}

@test "a piece is repeated with rising numbers" {
  seed keys ',k1,'
  needs groups,growth distinct
}
