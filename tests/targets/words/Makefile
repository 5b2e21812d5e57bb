# It names its compiler, and knows nothing of headers.
CC = gcc
CPPFLAGS = -Iinclude

words: tools/main.o libwords.a
	$(CC) $^ -o $@

libwords.a: src/words.o
	$(AR) rcs $@ $^

check: words
	$(CC) $(CPPFLAGS) tests/test_words.c libwords.a -o test_words && ./test_words
	printf 'open sesame' >secret.txt && ./words --level 3 secret.txt && rm secret.txt
