#include "cli/gimlet/drive.h"

#include "cli/gimlet/status.h"
#include "cli/say.h"
#include "fuzzer/parallel/local_workers.h"

static volatile sig_atomic_t interrupted;

/* timeout(1) signals a process and then its group, so only an impatient Ctrl-C counts as a second.
 */
static void on_interruption(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (interrupted && number == SIGINT && info->si_code == SI_KERNEL)
        _exit(EXIT_TROUBLE);
    interrupted = 1;
}

const volatile sig_atomic_t *catch_interruptions(void)
{
    struct sigaction action = {.sa_sigaction = on_interruption, .sa_flags = SA_SIGINFO}, hangup;

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup it is ignored, and must stay so. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    return &interrupted;
}

static void show(void *context, const struct stats *stats)
{
    (void)context;
    status_show(stats);
}

static int announce(void *folder, const struct finding *finding, bool is_new, struct error *error)
{
    (void)error;
    status_announce(finding, is_new, folder);
    return 0;
}

int drive_campaign(struct campaign_options options, struct stats *stats, struct error *error)
{
    options.interrupted = catch_interruptions();
    if (!options.listener.progress)
        options.listener.progress = show;
    if (!options.listener.found) {
        options.listener.found = announce;
        options.listener.context = (void *)options.folder;
    }
    if (options.jobs > 1)
        return local_workers_run(&options, stats, error);

    struct campaign *campaign = campaign_open(&options, error);

    if (!campaign)
        return -1;

    int status = campaign_run(campaign, error);

    *stats = *campaign_stats(campaign);
    campaign_close(campaign);
    return status;
}
