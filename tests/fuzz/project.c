/* What gimlet ci reads of a project: its settings, sources and build scripts, and its own logs. */
#include "tests/fuzz/harness.h"

#include <git2.h>

#include "ci/project/build/link_harness.h"
#include "ci/project/build/recipe.h"
#include "ci/project/build/steps.h"
#include "ci/project/config_file.h"
#include "ci/project/seeds/command_lines.h"
#include "ci/project/seeds/conventions.h"
#include "ci/project/tree/definitions.h"
#include "ci/project/tree/mirror.h"
#include "fuzzer/exec/allowed_options.h"

/* libgit2 reads all the system's certificates whenever it starts, so it is kept running. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    git_libgit2_init();
    return 0;
}

static void read_logs(struct bytes input)
{
    struct observations seen = {0};
    command_line_array lines = {0};
    struct steps steps = {0};

    steps_parse(&steps, input, "/tree");
    steps_free(&steps);
    buffer_assign(&seen.log, input);
    observations_parse(&seen);
    command_lines_find(&seen, "/", "/", &lines);
    command_lines_free(&lines);
    observations_free(&seen);
}

/* The input is the tree's one file, and also the list of what an earlier run copied. */
static void read_tree(struct bytes input, char *name, enum build_system system, struct error *error)
{
    const struct tree tree = {".", .files = {&name, 1, 1}};
    struct mirror_plan plan = {0};
    string_array found = {0};

    put_file(name, input);
    macro_values_find(&tree, name, &found);
    lean_options_find(&tree, system, &found);
    mirror_plan(&plan, &tree, input, error);
    mirror_plan_free(&plan);
    string_array_free(&found);
}

/* The input is an --option, and then the arguments of a saved test case. */
static void read_options(struct bytes input, struct error *error)
{
    char *text = memory_copy(input.data, input.size);
    size_t used = MIN(strlen(text) + 1, input.size);
    allowed_option_array allowed = {0};
    struct extras extras = {0};
    struct choice choice;

    extras.arguments_size = (uint32_t)MIN(input.size - used + 1, sizeof extras.arguments);
    memcpy(extras.arguments, text + used, extras.arguments_size - 1);
    if (allowed_options_parse(&allowed, &(string_array){&text, 1, 1}, error) == 0) {
        choice_read(&choice, &allowed, &extras);
        choice_write(&choice, &allowed, &extras);
        require(choice_read(&choice, &allowed, &extras), "only allowed options are written");
    }
    allowed_options_free(&allowed);
    free(text);
}

static void fuzz(struct bytes input, struct error *error)
{
    setting_array settings = {0};
    struct buffer dictionary = {0};

    config_parse(input, "input", &settings, error);
    settings_free(&settings);
    provisions_parse_options(&(struct provisions){0}, input, &dictionary);
    buffer_free(&dictionary);
    text_defines(input, "name");
    read_logs(input);
    read_options(input, error);
    /* Each call of sscanf() measures all the rest of the text, which is slow under ASan. */
    input.size = MIN(input.size, 4096);
    read_tree(input, "CMakeLists.txt", SYSTEM_CMAKE, error);
    read_tree(input, "meson.options", SYSTEM_MESON, error);
}
