noinst_LIBRARIES = liblibrary.a
liblibrary_a_SOURCES = library.c
noinst_PROGRAMS = program
program_SOURCES = harness.c
program_LDADD = liblibrary.a
program_LDFLAGS = -fsanitize=fuzzer
