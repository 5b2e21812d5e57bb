fuzz: harness.c
	$(CC) $(CFLAGS) -fsanitize=fuzzer harness.c -o $@
