/* gimlet cluster: submits a campaign to Slurm, and looks on. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/gimlet/status.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/parallel/slurm.h"
#include "fuzzer/store/workers.h"
#include "patchmap/load.h"

#define JOB_FILE "cluster.json"

struct cluster {
    struct fuzz_flags flags;
    uint64_t tasks;
    string_array sbatch_options;
    bool waits, shows_status, cancels;

    struct store store;
    struct slurm_job job; /* its number is 0 if the folder has had none */
    char *team_name;
    struct workers team;
    struct slurm_tasks left;
    struct error task_error;
};

static int load_job(struct cluster *cluster, struct error *error)
{
    json_t *saved;

    if (store_load_json(&cluster->store, JOB_FILE, &saved, error) < 0)
        return -1;

    const char *team = json_string_value(json_object_get(saved, "team"));

    cluster->job.number = team ? (uint64_t)json_integer_value(json_object_get(saved, "job")) : 0;
    if (json_is_string(json_object_get(saved, "cluster")))
        snprintf(cluster->job.cluster, sizeof cluster->job.cluster, "%s",
                 json_string_value(json_object_get(saved, "cluster")));
    cluster->team_name = team ? string_copy(team) : NULL;
    json_decref(saved);
    return cluster->job.number ? slurm_count_tasks(&cluster->job, &cluster->left, error) : 0;
}

/* A task runs gimlet fuzz with all that was given here, but for the cluster's own flags. */
static void write_task_command(const struct cluster *cluster, const struct syntax *syntax,
                               char **argv, string_array *command)
{
    array_push(command, home_path("bin/gimlet"));
    array_push(command, string_copy("fuzz"));
    array_push(command, string_format("--team=%s", cluster->team_name));
    flags_copy_without(syntax, syntax->tables[0], argv, command);
}

static int check_campaign(struct cluster *cluster, struct error *error)
{
    const struct fuzz_flags *flags = &cluster->flags;
    struct campaign_options options = flags->options;
    struct change *change =
        flags->patch ? change_load(flags->patch, flags->repository, error) : NULL;

    options.change = change;

    int status = flags->patch && !change ? -1 : campaign_check(&options, error);

    change_free(change);
    return status;
}

static int submit(struct cluster *cluster, const struct syntax *syntax, char **argv,
                  struct error *error)
{
    if (cluster->left.running || cluster->left.waiting)
        return error_set(
            error, "job %" PRIu64 " is still fuzzing %s\nWait for it, or end it with --cancel.",
            cluster->job.number, cluster->store.root);
    free(cluster->team_name);
    cluster->team_name = NULL;
    if (check_campaign(cluster, error) < 0 ||
        !(cluster->team_name = workers_create(&cluster->store, error)) ||
        workers_open(&cluster->team, &cluster->store, cluster->team_name, error) < 0)
        return -1;

    char *folder = path_absolute(cluster->team.folder);
    struct slurm_request request = {folder,
                                    {0},
                                    cluster->sbatch_options,
                                    cluster->tasks,
                                    cluster->flags.options.jobs,
                                    cluster->flags.options.time_limit};

    write_task_command(cluster, syntax, argv, &request.command);

    int status = slurm_submit(&request, &cluster->job, error);

    if (status < 0)
        folder_remove(folder);
    string_array_free(&request.command);
    free(folder);
    if (status < 0)
        return -1;
    say("submitted job %" PRIu64 ", with %" PRIu64 " tasks", cluster->job.number, cluster->tasks);
    return store_save_json(&cluster->store, JOB_FILE,
                           json_pack("{s:i, s:I, s:s, s:o}", "format", CAMPAIGN_FORMAT, "job",
                                     (json_int_t)cluster->job.number, "team", cluster->team_name,
                                     "cluster", json_text(cluster->job.cluster)),
                           error);
}

static int take_record(void *context, enum record_kind kind, const char *text, struct error *error)
{
    struct cluster *cluster = context;
    struct finding_note note;

    (void)error;
    if (kind == RECORD_NOTICE)
        say("%s", text);
    else if (kind == RECORD_ERROR)
        error_format(&cluster->task_error, "a task failed: %s", text);
    else if (kind == RECORD_FINDING && workers_read_finding(text, &note))
        say("found %s/%s/report.txt", cluster->store.findings, note.id);
    return 0;
}

/* Slurm is asked first, so that once no task is left the journals are complete. */
static int look(struct cluster *cluster, struct error *error)
{
    return slurm_count_tasks(&cluster->job, &cluster->left, error) < 0 ||
                   workers_sync(&cluster->team, (struct record_listener){take_record, cluster},
                                error) < 0 ||
                   workers_save_totals(&cluster->team, &cluster->store, error) < 0
               ? -1
               : 0;
}

static bool has_ended(const struct cluster *cluster)
{
    return !cluster->left.running && !cluster->left.waiting;
}

/* Looks ever less often, to spare the controller. Ctrl-C leaves the job running. */
static int wait_for_end(struct cluster *cluster, struct error *error)
{
    const volatile sig_atomic_t *interrupted = catch_interruptions();
    uint64_t start = clock_now();

    while (!has_ended(cluster) && !*interrupted) {
        struct timespec pause =
            clock_timespec(MIN(SECOND / 2 + (clock_now() - start) / 30, 30 * SECOND));

        if (cluster->flags.options.stop_on_finding && cluster->team.totals.findings &&
            slurm_cancel(&cluster->job, error) < 0)
            return -1;
        status_show(&cluster->team.totals);
        nanosleep(&pause, NULL);
        if (look(cluster, error) < 0 && !*interrupted)
            return -1;
    }
    return 0;
}

static int conclude(const struct cluster *cluster, struct error *error)
{
    if (has_ended(cluster)) {
        status_summarize(&cluster->team.totals, cluster->store.root);
    } else {
        status_state(&cluster->team.totals);
        say("job %" PRIu64 " goes on, with %u tasks running and %u waiting", cluster->job.number,
            cluster->left.running, cluster->left.waiting);
    }
    if (*cluster->task_error.message)
        return error_set(error, "%s", cluster->task_error.message);
    if (has_ended(cluster) && !cluster->cancels &&
        cluster->team.totals.execs == cluster->team.before.execs)
        return error_set(error,
                         "no task of job %" PRIu64 " ran any input\nSee the logs in %s. Every node "
                         "must see Gimlet, the program and this folder at the same paths.",
                         cluster->job.number, cluster->team.folder);
    return cluster->team.totals.findings ? EXIT_FINDING : EXIT_CLEAN;
}

/* Returns the exit status, or -1. */
static int act(struct cluster *cluster, const struct syntax *syntax, char **argv,
               struct error *error)
{
    if (load_job(cluster, error) < 0 ||
        (cluster->tasks && submit(cluster, syntax, argv, error) < 0))
        return -1;
    if (cluster->tasks && !cluster->waits)
        return EXIT_CLEAN;
    if (!cluster->job.number)
        return error_set(error, "no job has been submitted for %s\nSubmit one with --tasks.",
                         cluster->store.root);
    if ((!cluster->tasks &&
         workers_open(&cluster->team, &cluster->store, cluster->team_name, error) < 0) ||
        (cluster->cancels && !has_ended(cluster) && slurm_cancel(&cluster->job, error) < 0) ||
        look(cluster, error) < 0 ||
        ((cluster->waits || cluster->cancels) && wait_for_end(cluster, error) < 0))
        return -1;
    return conclude(cluster, error);
}

int command_cluster(char **argv)
{
    struct cluster cluster = {0};
    const struct flag table[] = {
        {"--tasks", "N", "submit a job array of this many tasks", .number = &cluster.tasks,
         .least = 1, .most = 100000},
        {"--sbatch", "OPTION", "pass an option to sbatch; may be repeated",
         .texts = &cluster.sbatch_options},
        {"--wait", NULL, "show progress until the job ends, and exit as gimlet fuzz does",
         .is_set = &cluster.waits},
        {"--status", NULL, "show how the folder's job is going", .is_set = &cluster.shows_status},
        {"--cancel", NULL, "end the folder's job", .is_set = &cluster.cancels},
        {0},
    };
    const struct syntax syntax = {
        "cluster",
        "--tasks N -o DIR [OPTION]... -- PROGRAM [ARG]...",
        "Fuzzes on Slurm, in a folder that the nodes share. --wait, --status and --cancel also "
        "work\n"
        "later, with -o alone.",
        {table, cluster.flags.table, cluster.flags.target.table},
        .takes_program = true,
        .program_is_optional = true,
    };
    struct error error;

    fuzz_flags_init(&cluster.flags);

    char **program = flags_parse(&syntax, argv).program;

    fuzz_flags_finish(&cluster.flags, program);
    fuzz_flags_refuse_comparing(&cluster.flags, &syntax);
    if (!cluster.flags.options.folder)
        flags_refuse(&syntax, "-o is missing: name the campaign's folder");
    if (cluster.tasks ? !program || cluster.shows_status || cluster.cancels
                      : !cluster.waits && !cluster.shows_status && !cluster.cancels)
        flags_refuse(&syntax,
                     "give --tasks and a program, or one of --wait, --status and --cancel");
    store_init(&cluster.store, cluster.flags.options.folder, NULL);

    int status = act(&cluster, &syntax, argv, &error);

    workers_close(&cluster.team);
    store_free(&cluster.store);
    free(cluster.team_name);
    array_free(&cluster.sbatch_options);
    fuzz_flags_free(&cluster.flags);
    return status < 0 ? say_error(&error) : status;
}
