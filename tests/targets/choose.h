/* One program holds many small harnesses, and its argument --NAME chooses among them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int harness(const uint8_t *data, size_t size);

struct choice {
    const char *name;
    harness *run;
};

#define HARNESS(name) static int name(const uint8_t *data, size_t size)
#define CHOICE(name)                                                                               \
    {                                                                                              \
        "--" #name, name                                                                           \
    }

#define CHOOSE_AMONG(...)                                                                          \
    static harness *chosen;                                                                        \
    int LLVMFuzzerInitialize(int *argc, char ***argv)                                              \
    {                                                                                              \
        static const struct choice choices[] = {__VA_ARGS__};                                      \
        for (int i = 1; i < *argc; i++)                                                            \
            for (size_t j = 0; j < sizeof choices / sizeof choices[0]; j++)                        \
                if (strcmp((*argv)[i], choices[j].name) == 0)                                      \
                    chosen = choices[j].run;                                                       \
        if (!chosen)                                                                               \
            exit(fputs("name a harness\n", stderr) ? 3 : 4);                                       \
        return 0;                                                                                  \
    }                                                                                              \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)                                   \
    {                                                                                              \
        return chosen(data, size);                                                                 \
    }
