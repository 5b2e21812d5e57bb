#!/usr/bin/env bats
# gimlet harness.

load common

# archive SOURCE [FLAG]...: builds it into library.a.
archive() {
  gimlet-cc -O1 "${@:2}" -c "$1" -o library.o
  ar rcs library.a library.o
}

notes() {
  cp "$TARGETS"/drafting/notes.[ch] .
  seed one 'name=value\nother=2\n'
}

# The limit is generous, so that a slow machine does the same search.
draft() {
  run gimlet harness --time 1000 -o draft.c "$@"
}

# calls: the library's functions in the draft, on one line.
calls() {
  grep -o '[ (!]notes_[a-z_]*(' draft.c | tr -d ' (!' | LC_ALL=C sort -u | paste -sd ' '
}

@test "a draft sets up, checks, uses and frees, and leaves out what is unsafe" {
  notes
  archive notes.c -fsanitize=address,undefined -DSAVED="\"$PWD/saved\""
  draft notes.h -i seeds -- library.a
  same "$status" 0
  same "$(calls)" 'notes_checksum notes_format notes_free notes_new notes_parse'
  says 'may write a file: notes_save calls fopen'
  says 'may run a command: run calls system'
  says 'notes_count_letters'
  [ ! -e saved ]
  grep -q 'NOTES_FLAG_COMMENTS | NOTES_FLAG_STRICT)) < 0)' <(tr -s ' \n' ' ' <draft.c)
  grep -qF '{NOTES_PLAIN, NOTES_UPPER, NOTES_KEYS}' draft.c
  gimlet-cc -O1 -Wall -Wextra -Werror -fsanitize=fuzzer,address,undefined draft.c library.a -o program
  gimlet fuzz -i seeds -o out --runs 20000 --seed 2 -- ./program
}

@test "--patch drafts for the changed function, even if every valid input crashes it" {
  notes
  commit base
  sed -i 's/size_t i = 1; i < book->size/size_t i = 1; i <= book->size/' notes.c
  commit 'read past the end'
  gimlet-cc -O1 -fsanitize=address -shared -fPIC notes.c -o libnotes.so
  draft notes.h -i seeds --patch HEAD -- libnotes.so
  same "$status" 0
  same "$(calls)" 'notes_checksum notes_free notes_new notes_parse'
  says 'heap-buffer-overflow in notes_checksum'
}

@test "the input arrives as a string, a FILE, a path or through a callback, with no seeds" {
  cat >forms.h <<'END'
#include <stdio.h>
int count_text(const char *text);
int count_stream(FILE *stream);
int count_file(const char *path);
int count_from(long (*read)(void *context, void *buffer, size_t size), void *context);
END
  cat >forms.c <<'END'
#include "forms.h"
#define COUNT(next) int n = 0; for (int c; (c = (next)) > 0;) \
    if (c == '{') n++; else if (c == '<') n += 2; else if (c == '=') n += 3; \
    else if (c == ',') n += 4; else if (c == '?') n += 5;
int count_text(const char *text) { COUNT(*text++) return n; }
int count_stream(FILE *stream) { COUNT(getc(stream)) return n; }
int count_file(const char *path) { FILE *f = fopen(path, "r"); COUNT(getc(f)) fclose(f); return n; }
int count_from(long (*read)(void *, void *, size_t), void *context)
{ char b; COUNT(read(context, &b, 1) ? b : 0) return n; }
END
  archive forms.c
  draft forms.h -- library.a
  same "$status" 0
  for call in 'count_text(text)' 'count_stream(file)' 'count_file(path)' 'count_from(read_input, NULL)'; do
    grep -qF "$call;" draft.c
  done
  gimlet-cc -Wall -Wextra -Werror -fsanitize=fuzzer draft.c library.a -o program
}

@test "the input arrives as text that is not const, or through a callback like fread" {
  cat >old.h <<'END'
int old_parse(char *text, char *error, int error_size);
int old_load(void *source, unsigned long (*fill)(void *, unsigned long, unsigned long, void *));
END
  cat >old.c <<'END'
int old_parse(char *text, char *error, int error_size)
{ for (; *text; text++) if (*text == '=') *text = 0; else if (*text == '{') return 1; return 0; }
int old_load(void *source, unsigned long (*fill)(void *, unsigned long, unsigned long, void *))
{ char b[2]; int n = 0; while (fill(b, 2, 1, source)) if (*b == '<') n++; else if (*b == '{') n--; else if (*b == 'a') n = 0; return n; }
END
  archive old.c -fsanitize=address
  draft old.h -I. -- library.a
  same "$status" 0
  grep -qF 'old_parse(text, (char *)output, sizeof output);' draft.c
  grep -qF 'old_load(NULL, read_input);' draft.c
  gimlet-cc -Wall -Wextra -Werror -fsanitize=fuzzer,address draft.c library.a -o program
}

@test "what the map cannot see is stopped before it writes, and nothing is overwritten" {
  echo 'int parse(const char *text, int length); int add(int a, int b);' >hidden.h
  printf '#include <stdio.h>\nvoid record(void) { fopen("%s/record", "w"); }\n' "$PWD" >plain.c
  cat >hidden.c <<'END'
void record(void);
int parse(const char *text, int length) { record(); return length && *text == '{'; }
int add(int a, int b) { return a + b; }
END
  "$PLAIN_CC" -c plain.c
  archive hidden.c
  echo precious >draft.c
  draft hidden.h -- library.a plain.o
  same "$status" 2
  says 'int parse(const char *text, int length)'
  says 'an attempt to use the network, a command or a file'
  says 'int add(int a, int b)'
  [ ! -e record ]
  same "$(cat draft.c)" precious
}

@test "of a C++ library, only what is extern \"C\" is called" {
  cat >mixed.h <<'END'
#ifdef __cplusplus
int twice(int value);
extern "C"
#endif
int words(const char *text, unsigned long size);
END
  cat >mixed.cc <<'END'
#include "mixed.h"
int twice(int value) { return 2 * value; }
int words(const char *text, unsigned long size)
{
    int *count = new int(0);
    for (unsigned long i = 0; i < size; i++)
        if (text[i] == ' ')
            ++*count;
    int result = *count;
    delete count;
    return result;
}
END
  gimlet-c++ -c mixed.cc
  draft mixed.h -- mixed.o
  same "$status" 0
  says "leaves out the library's 1 C++ function"
  grep -q 'words((const char \*)data, ' draft.c
}

@test "mistakes are named" {
  notes
  "$PLAIN_CC" -c notes.c -o plain.o
  echo 'class Book {};' >book.h
  echo 'int other(void);' >other.h
  while IFS='|' read -r arguments message; do
    # shellcheck disable=SC2086 # They are words.
    draft $arguments
    same "$status" 2
    says "$message"
  done <<'END'
missing.h -- plain.o|cannot find the header missing.h
notes.h -- missing.a|cannot find the library missing.a
notes.h -- notes.c|is not a library
notes.h -- plain.o|the library is not instrumented
notes.h -i nowhere -- plain.o|nowhere
book.h -- plain.o|the headers do not compile as C
other.h -- plain.o|defines no function that the headers declare
notes.h -o notes.h -- plain.o|notes.h is one of the inputs
notes.h|the library is missing
END
  [ ! -e draft.c ]
}

@test "a rare failure that no argument explains is the library's, and its call stays" {
  notes
  sed -i "s/^    \*at = '.0';/&\n    if (book->size == 3 \&\& book->text[0] == '!')\n        at[book->size + 1] = 0;/" notes.c
  archive notes.c -fsanitize=address
  seed rare '!=\n'
  for n in {1..8}; do seed "usual$n" "key=$n"; done
  draft notes.h -i seeds -- library.a
  same "$status" 0
  grep -q 'notes_format(' draft.c
  says 'heap-buffer-overflow in notes_format'
}

@test "the library is set up first, and a buffer may be given by its end" {
  echo 'void table_init(void); int weigh(const char *start, const char *end);' >table.h
  cat >table.c <<'END'
#include <stdlib.h>
static int *table;
void table_init(void) { table = calloc(256, sizeof *table); table['{'] = 1; }
int weigh(const char *start, const char *end)
{ int n = table[0]; for (; start < end; start++) if (table[*start & 255]) n++; return n; }
END
  archive table.c -fsanitize=address
  draft table.h -- library.a
  same "$status" 0
  grep -qF 'table_init();' draft.c
  grep -qF 'weigh((const char *)data, (const char *)data + size);' draft.c
}

@test "constants come from the examples, or from the nearest list of flags, and a late status is checked" {
  cat >reel.h <<'END'
#define REEL_BAD_HEAD 1
#define REEL_BAD_BODY 2
#define REEL_BAD_TAIL 3
#define REEL_STRICT 1
#define REEL_QUIET 2
enum { REEL_READ = 16, REEL_WRITE = 32 };
struct reel *reel_open(const char *data, unsigned long size, int mode, int options);
int reel_load(struct reel *reel, void (*progress)(int));
int reel_first(const struct reel *reel);
void reel_close(struct reel *reel);
END
  cat >reel.c <<'END'
#include <stdlib.h>
#include "reel.h"
struct reel { const char *data, *first; unsigned long size; };
struct reel *reel_open(const char *data, unsigned long size, int mode, int options)
{
    struct reel *reel = mode == REEL_READ && size && *data == 'R' ? malloc(sizeof *reel) : NULL;
    if (reel)
        *reel = (struct reel){data, NULL, size};
    return reel;
}
int reel_load(struct reel *reel, void (*progress)(int))
{
    for (unsigned long i = 0; i < reel->size; i++)
        if (reel->data[i] == '=' && !reel->first)
            reel->first = reel->data + i, progress(1);
        else if (reel->data[i] == ';' && reel->first)
            progress(2);
    return reel->first ? 1 : 0;
}
int reel_first(const struct reel *reel) { if (reel->first[-1] == 'a') return *reel->first; return 0; }
void reel_close(struct reel *reel) { free(reel); }
END
  echo 'reel_open(a, f(b, c), REEL_READ, 0); reel_open(a, b, REEL_WRITE, 0);' >example.c
  seed one 'Ra=1;' && seed two 'Rb=2;' && seed three 'R'
  archive reel.c -fsanitize=address
  draft reel.h -i seeds -- library.a
  same "$status" 0
  output=$(tr -s ' \n' ' ' <draft.c)
  says 'size, REEL_READ, choice[1] & (REEL_STRICT | REEL_QUIET));'
  says 'if (!reel_load(reel, on_progress)) goto release_reel; reel_first(reel);'
}

@test "a way of calling that only fuzzing shows to be misuse gives way to another" {
  echo 'int config_scan(const char *text, unsigned long size, int *(*on_error)(void), int *line);
        int config_count(const char *text, unsigned long size);' >config.h
  cat >config.c <<'END'
int config_count(const char *text, unsigned long size)
{
    int n = 0;
    for (unsigned long i = 0; i < size; i++)
        if (text[i] == '=') n++; else if (text[i] == ';') n--; else if (text[i] == '{') n = 0;
    return n;
}
int config_scan(const char *text, unsigned long size, int *(*on_error)(void), int *line)
{ return size > 1 && text[0] == '@' ? *on_error() : size ? config_count(text, size) : 0; }
END
  seed one 'a=1;' && seed two 'b={'
  archive config.c -fsanitize=address
  draft config.h -i seeds -- library.a
  same "$status" 0
  same "$(grep -o ' config_[a-z]*(' draft.c)" ' config_count('
}

@test "what deletes a part of an object is not its release, though the change hides the difference" {
  echo 'struct map *map_parse(const char *text); void map_put(struct map *map);
        void map_delete(struct map *map, const char *key);' >map.h
  cat >map.c <<'END'
#include <stdlib.h>
struct map { char first; };
struct map *map_parse(const char *text)
{
    struct map *map = *text == '{' ? malloc(1) : NULL;
    if (map)
        map[0].first = *text;
    return map;
}
void map_put(struct map *map) { free(map); }
void map_delete(struct map *map, const char *key) { if (*key == map->first) free(map); }
END
  commit base
  sed -i 's/map\[0\]/map[1]/' map.c
  commit overflow
  archive map.c -fsanitize=address
  draft map.h --patch HEAD -- library.a
  same "$status" 0
  grep -qF 'map_put(map);' draft.c
}
