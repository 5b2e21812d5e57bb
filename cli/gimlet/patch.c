#include <stdio.h>
#include <stdlib.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/json.h"
#include "common/base/text.h"
#include "fuzzer/exec/executor.h"
#include "patchmap/load.h"
#include "patchmap/marks/listing.h"

struct patch_flags {
    const char *repository, *map_path, *old;
    bool as_json;
};

static int save_map(const struct marks *marks, const struct program *program, const char *path,
                    struct error *error)
{
    struct saved_patch saved = {0};
    struct buffer text = {0};

    marks_save(marks, program, &saved);
    saved_patch_write(&saved, &text);

    int status = file_replace(path, NULL, buffer_bytes(&text), error);

    buffer_free(&text);
    saved_patch_free(&saved);
    return status;
}

static int show(const struct patch_flags *flags, const struct change *change,
                const struct target *target, struct error *error)
{
    const struct program *program = &target->program;
    struct buffer out = {0};
    struct marks marks;
    int status = marks_open(&marks, change, program, error);

    if (status == 0 && flags->map_path)
        status = save_map(&marks, program, flags->map_path, error);
    if (status == 0 && !marks.list.count)
        say("%s touches no code in %s", change->name, target->options.argv[0]);
    if (status == 0 && flags->as_json)
        json_append(&out, listing_json(&marks, &program->map));
    else if (status == 0)
        listing_text(&marks, &program->map, &out);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
    marks_close(&marks);
    return status;
}

static struct target *open_program(char *const *argv, struct error *error)
{
    return target_inspect(&(struct target_options){.argv = argv,
                                                   .timeout_ms = DEFAULT_TIMEOUT_MS,
                                                   .only_reads = true,
                                                   .notices = say_notices},
                          error);
}

static int patch(const struct patch_flags *flags, const char *name, char **argv,
                 struct error *error)
{
    char *old_argv[] = {(char *)flags->old, NULL};
    struct change *change = change_load(name, flags->repository, error);
    struct target *target = change ? open_program(argv, error) : NULL;
    struct target *old = target && flags->old ? open_program(old_argv, error) : NULL;
    int status = -1;

    if (target && (old || !flags->old)) {
        change->notices = say_notices;
        change->old_program = old ? &old->program : NULL;
        status = show(flags, change, target, error);
    }
    target_close(old);
    target_close(target);
    change_free(change);
    return status;
}

int command_patch(char **argv)
{
    struct patch_flags flags = {0};
    const struct flag table[] = {
        {"--repo", "DIR", "the repository (default: the one around this folder)",
         .text = &flags.repository},
        {"--old", "OLD_PROGRAM", "the build before the change, to compare blocks with",
         .text = &flags.old},
        {"--json", NULL, "list them as JSON", .is_set = &flags.as_json},
        {"-o", "MAP", "save a patch map, for -fplugin-arg-gimlet-patch or --patch",
         .text = &flags.map_path},
        {0},
    };
    const struct syntax syntax = {
        "patch",
        "CHANGE [OPTION]... -- PROGRAM [ARG]...",
        "Lists the functions and blocks that a change touches. CHANGE is a commit, a range A..B "
        "or\n"
        "A...B, a diff file, or " WORK_TREE " for what is not committed yet.",
        {table},
        .least_operands = 1,
        .most_operands = 1,
        .takes_program = true,
    };
    struct parsed parsed = flags_parse(&syntax, argv);
    struct error error;
    int status = patch(&flags, parsed.operands.items[0], parsed.program, &error);

    array_free(&parsed.operands);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
