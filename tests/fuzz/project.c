/* What gimlet ci reads of a project: its settings, its sources, and the logs of its commands. */
#include "tests/fuzz/harness.h"

#include "ci/project/build/steps.h"
#include "ci/project/config_file.h"
#include "ci/project/seeds/command_lines.h"
#include "ci/project/seeds/conventions.h"
#include "ci/project/tree/definitions.h"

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
}
