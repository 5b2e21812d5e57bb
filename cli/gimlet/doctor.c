/* gimlet doctor: tries each part of this install on a tiny program, and says what works. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/build.h"
#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/errors.h"
#include "cli/gimlet/flags.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"

#define SEARCH_TIME (30 * SECOND)

/* Chance alone does not pass its three conditions, so a finding proves that coverage is seen. */
static const char patient[] = "#include <stdlib.h>\n"
                              "#include <unistd.h>\n"
                              "unsigned char *input;\n"
                              "int main(void)\n"
                              "{\n"
                              "    input = (unsigned char *)calloc(8, 1);\n"
                              "    if (read(0, input, 8) < 0 || input[0] != 'G')\n"
                              "        return 0;\n"
                              "    if (input[1] != 'i')\n"
                              "        return 0;\n"
                              "    if (input[2] != 'm')\n"
                              "        return 0;\n"
                              "#ifdef __SANITIZE_ADDRESS__\n"
                              "    return input[input[1] - 'a'];\n"
                              "#endif\n"
                              "    abort();\n"
                              "}\n";

struct clinic {
    char *folder, *tools;
    const volatile sig_atomic_t *interrupted;
};

struct check {
    const char *name;
    bool is_essential;
    int (*run)(const struct clinic *clinic, const struct check *check, struct error *error);
    const char *success;
    /* For a check that fuzzes: */
    const char *compiler, *kind;
    enum trace_method trace;
};

/* A failure's message is what the command printed. */
static int run_in_folder(const struct clinic *clinic, const char *command, struct error *error)
{
    const struct builder builder = {
        .command = command, .tools = clinic->tools, .interrupted = clinic->interrupted};
    char *log = path_join(clinic->folder, "log");
    int status = build_run(&builder, clinic->folder, log, error);
    struct buffer output = {0};
    struct error ignored;

    if (status < 0 && file_read_start(log, sizeof error->message, &output, &ignored) == 0 &&
        output.size)
        error_format(error, "%s", buffer_text(&output));
    buffer_free(&output);
    free(log);
    return status;
}

static int note_kind(void *kind, const struct finding *finding, bool is_new, struct error *error)
{
    (void)is_new;
    (void)error;
    buffer_assign(kind, text_bytes(finding->fault->kind));
    return 0;
}

static int fuzz(const struct clinic *clinic, enum trace_method trace, struct buffer *kind,
                struct error *error)
{
    char *argv[] = {path_join(clinic->folder, "patient"), NULL};
    char *out = path_join(clinic->folder, "out");
    const struct campaign_options options = {
        .target = {.argv = argv,
                   .timeout_ms = DEFAULT_TIMEOUT_MS,
                   .memory_mb = DEFAULT_MEMORY_MB,
                   .trace = trace},
        .folder = out,
        .time_limit = SEARCH_TIME,
        .run_limit = NO_RUN_LIMIT,
        .seed = 1,
        .without = {(char *[]){"minimizing,pinning"}, 1, 1},
        .stop_on_finding = true,
        .interrupted = clinic->interrupted,
        .listener = {.found = note_kind, .context = kind},
    };
    struct campaign *campaign = campaign_open(&options, error);
    int status = campaign ? campaign_run(campaign, error) : -1;

    campaign_close(campaign);
    folder_remove(out);
    free(out);
    free(argv[0]);
    return status;
}

static int check_fuzzing(const struct clinic *clinic, const struct check *check,
                         struct error *error)
{
    char *command = string_format("%s patient.c -o patient", check->compiler);
    struct buffer kind = {0};
    int status = run_in_folder(clinic, command, error);

    if (status == 0)
        status = fuzz(clinic, check->trace, &kind, error);
    if (status == 0 && strcmp(buffer_text(&kind), check->kind) != 0)
        status = error_set(error, "the program's bug is of the kind %s, but the fuzzer found %s",
                           check->kind, kind.size ? buffer_text(&kind) : "nothing");
    buffer_free(&kind);
    free(command);
    return status;
}

static int check_models(const struct clinic *clinic, const struct check *check, struct error *error)
{
    int status = 0;

    (void)clinic;
    (void)check;
    for (size_t kind = 0; status == 0 && kind < MODEL_KINDS; kind++) {
        struct model model;

        status = errors_load_model(&model, model_kind_names[kind], error);
        model_free(&model);
    }
    return status;
}

static int check_slurm(const struct clinic *clinic, const struct check *check, struct error *error)
{
    char *sbatch = path_find_program("sbatch");

    (void)check;
    if (!sbatch)
        return error_set(error, "sbatch is not on PATH; only gimlet cluster needs it");
    free(sbatch);
    /* Without a configuration, Slurm's programs would search the network for one. */
    if (!getenv("SLURM_CONF") && !file_exists("/etc/slurm/slurm.conf") &&
        !file_exists("/run/slurm/conf/slurm.conf"))
        return error_set(error, "sbatch is installed, but slurm.conf is not in its usual place\n"
                                "To have the controller checked, name that file in SLURM_CONF.");
    if (run_in_folder(clinic, "timeout 10 scontrol ping", error) < 0)
        return error_set(error, "its controller does not answer scontrol ping\n%s", error->message);
    return 0;
}

static const struct check checks[] = {
    {"plugin", true, check_fuzzing, "built a C program with " COMPILER ", and found its crash",
     "\"$CC\" -fplugin-arg-gimlet-model=none", "abort", TRACE_PLUGIN},
    {"ASan", true, check_fuzzing, "found a heap overflow through its report",
     "\"$CC\" -fplugin-arg-gimlet-model=none -fsanitize=address", "heap-buffer-overflow",
     TRACE_PLUGIN},
    {"model", true, check_models, .success = "the error classifiers load"},
    {"C++", false, check_fuzzing, "built a C++ program, and found its crash", "\"$CXX\" -x c++",
     "abort", TRACE_PLUGIN},
    {"traps", false, check_fuzzing, "found the crash in a build without the plugin", COMPILER,
     "abort", TRACE_TRAPS},
    {"PT", false, check_fuzzing, "found the crash through Intel PT", COMPILER, "abort", TRACE_PT},
    {"Slurm", false, check_slurm, .success = "its controller answers"},
};

static void print_row(const char *name, const char *state, const char *text)
{
    for (struct bytes rest = text_bytes(text), line; text_next_line(&rest, &line);) {
        struct buffer printable = {0};

        text_append_printable(&printable, line);
        printf("%-8s%-13s%s\n", name, state, buffer_text(&printable));
        buffer_free(&printable);
        name = state = "";
    }
    fflush(stdout);
}

static int examine(const struct clinic *clinic, struct error *error)
{
    char *source = path_join(clinic->folder, "patient.c");
    int status = file_replace(source, NULL, text_bytes(patient), error);
    const char *broken = NULL;

    free(source);
    for (size_t i = 0; status == 0 && i < COUNT_OF(checks); i++) {
        const struct check *check = &checks[i];
        bool works = check->run(clinic, check, error) == 0;

        if (*clinic->interrupted)
            return error_set(error, "interrupted");
        /* The remedy is to leave out a flag, which the doctor's user never gave. */
        if (!works && check->trace == TRACE_PT)
            *strchrnul(error->message, '\n') = '\0';
        if (works)
            print_row(check->name, "ok", check->success);
        else
            print_row(check->name, check->is_essential ? "FAILED" : "unavailable", error->message);
        if (!works && check->is_essential && !broken)
            broken = check->name;
    }
    if (broken)
        return error_set(error, "the %s check failed\nIts row above gives the cause.", broken);
    return status;
}

int command_doctor(char **argv)
{
    const struct syntax syntax = {
        .name = "doctor",
        .usage = "",
        .summary = "Builds and fuzzes a tiny program, and says what is available and why not. "
                   "Exits 2 if the\nplugin, ASan or the model does not work.",
    };

    flags_parse(&syntax, argv);

    const char *scratch = getenv("TMPDIR");
    char *parent = path_absolute(scratch && *scratch ? scratch : "/tmp");
    struct clinic clinic = {path_join(parent, "gimlet-doctor-XXXXXX"), home_path("bin"),
                            catch_interruptions()};
    struct error error;
    int status;

    if (mkdtemp(clinic.folder)) {
        status = examine(&clinic, &error);
        folder_remove(clinic.folder);
    } else {
        status = error_errno(&error, "cannot make a folder in %s, which TMPDIR chooses", parent);
    }
    free(parent);
    free(clinic.folder);
    free(clinic.tools);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
