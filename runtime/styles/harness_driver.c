/*
 * Runs a harness. Under the fuzzer it runs the inputs that it is given. By hand it replays files,
 * or hands libFuzzer's command line to the gimlet program.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/formats/protocol.h"
#include "runtime/dead_stack.h"
#include "runtime/entry.h"
#include "runtime/styles/harness_driver.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));
/* The wrapper defines it when it links: where gimlet was then. */
extern const char __gimlet_program_path[] __attribute__((weak));

const bool __gimlet_has_harness = true;

static void *allocate(void *old, size_t size)
{
    void *memory = realloc(old, size);

    if (!memory && size) {
        fputs("gimlet: no memory for the input\n", stderr);
        _exit(2);
    }
    return memory;
}

/* The copy has the exact size, so that ASan sees a read just past the end. */
static int run(harness_function *harness, const uint8_t *data, size_t size)
{
    /* ASan lets a program read one byte of an empty allocation, but not past a full one. */
    uint8_t *copy = allocate(NULL, size ? size : 8);
    int result = harness(size ? memcpy(copy, data, size) : copy + 8, size);

    free(copy);
    return result;
}

static bool replay(harness_function *harness, const char *path)
{
    FILE *file = fopen(path, "rb");
    uint8_t *data = NULL;
    size_t size = 0;

    for (size_t room = PAGE; file && !feof(file) && !ferror(file); room *= 2) {
        data = allocate(data, room);
        size += fread(data + size, 1, room - size, file);
    }

    bool readable = file && !ferror(file);

    if (!readable)
        fprintf(stderr, "gimlet: cannot read %s: %s\n", path, strerror(errno));
    if (file)
        fclose(file);
    if (readable)
        run(harness, data, size);
    free(data);
    return readable;
}

static bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool wants_fuzzing(int argc, char **argv)
{
    int files = 0;

    for (int i = 1; i < argc; i++) {
        /* The limits that a flag sets need the fuzzer's watchdog. "--" flags are the harness's. */
        if (argv[i][0] == '-' ? argv[i][1] != '-' : is_folder(argv[i]))
            return true;
        files += argv[i][0] != '-';
    }
    return files == 0;
}

static int hand_over(int argc, char **argv)
{
    char **arguments = allocate(NULL, ((size_t)argc + 4) * sizeof *arguments);
    char self[PATH_LIMIT] = "";

    arguments[0] = "gimlet";
    arguments[1] = "libfuzzer";
    arguments[2] = readlink("/proc/self/exe", self, sizeof self - 1) > 0 ? self : argv[0];
    memcpy(arguments + 3, argv + 1, (size_t)argc * sizeof *arguments);
    execvp(arguments[0], arguments);
    if (__gimlet_program_path)
        execv(__gimlet_program_path, arguments);
    free(arguments);
    fputs("gimlet: fuzzing needs the gimlet program, and it is not on PATH\n"
          "        Add its folder to PATH, or name input files to replay them.\n",
          stderr);
    return 2;
}

int LLVMFuzzerRunDriver(int *argc, char ***argv, harness_function *harness)
{
    if (!__gimlet_attached() && wants_fuzzing(*argc, *argv))
        return hand_over(*argc, *argv);
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(argc, argv);
    if (__gimlet_start()) {
        for (bool rejected = false;;) {
            size_t size;
            const uint8_t *data = __gimlet_next(&size, rejected);

            rejected = run(harness, data, size) == -1;
        }
    }
    for (int i = 1; i < *argc; i++)
        if ((*argv)[i][0] != '-' && !replay(harness, (*argv)[i]))
            return 2;
    wipe_dead_stack();
    return 0;
}
