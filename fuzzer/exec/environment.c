#include "fuzzer/exec/environment.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/subreaper.h"

/* A sanitizer reads its options left to right, and reads the other variables too. So each variable
   becomes defaults, then the user's, then those that must hold. */
enum sanitizer {
    ASAN,
    LSAN,
    UBSAN,
    TSAN,
    SANITIZERS,
};

static const char *const sanitizer_variables[] = {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS",
                                                  "TSAN_OPTIONS"};

/* These go in ASAN_OPTIONS alone, where the user's come after them. A quarantine that outgrows the
 * processor's cache slows every run by a third. */
static const char quiet_defaults[] = "allocator_may_return_null=1:detect_odr_violation=0:"
                                     "malloc_context_size=0:quarantine_size_mb=2:"
                                     "allocator_release_to_os_interval_ms=-1";
static const char loud_defaults[] = "allocator_may_return_null=1:detect_odr_violation=0:"
                                    "fast_unwind_on_malloc=1:print_legend=0";

/* Other values for these would hide a report. */
static const char *const protected_options[] = {
    "halt_on_error=1",    "log_path=stderr",     "suppressions=",    "handle_segv=1",
    "handle_sigbus=1",    "handle_sigfpe=1",     "poison_heap=1",    "poison_partial=1",
    "report_globals=1",   "replace_str=1",       "replace_intrin=1", "intercept_memcmp=1",
    "intercept_strlen=1", "start_deactivated=0", "report_bugs=1",    "silence_unsigned_overflow=0",
};

/* Gimlet reads and symbolises the reports, and checks for leaks when it chooses. */
static const char mechanics[] = "abort_on_error=1:handle_abort=0:handle_sigill=0:symbolize=0:"
                                "color=never:print_summary=1:print_stacktrace=1:exitcode=1:"
                                "stack_trace_format='    #%n %p (%m+%o)':"
                                "strip_path_prefix=:use_sigaltstack=1:"
                                "report_error_type=1:leak_check_at_exit=0:sleep_before_dying=0";

/* A program that starts an editor or a pager would wait for a person, and seem to hang. */
static const struct {
    const char *variable, *command;
} unattended[] = {{"EDITOR", "true"}, {"VISUAL", "true"}, {"PAGER", "cat"}};

static bool defines(const char *assignment, const char *name)
{
    return text_starts_with(assignment, name) && assignment[strlen(name)] == '=';
}

static void list_user_options(enum sanitizer sanitizer, string_array *options)
{
    const char *at = getenv(sanitizer_variables[sanitizer]);

    while (at && *(at += strspn(at, ":, \t\r\n"))) {
        struct buffer option = {0};

        for (char quote = '\0'; *at && (quote || !strchr(":, \t\r\n", *at)); at++) {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? '\0' : *at;
            else
                buffer_append_byte(&option, (uint8_t)*at);
        }
        array_push(options, string_copy(buffer_text(&option)));
        buffer_free(&option);
    }
}

/* The user's file of leaks to pass over, or NULL. The caller frees it. */
static char *leak_suppressions(void)
{
    string_array options = {0};
    const char *name = "";

    list_user_options(LSAN, &options);
    array_each(option, &options)
        if (defines(*option, "suppressions"))
            name = strchr(*option, '=') + 1;

    char *path = *name && file_exists(name) ? path_absolute(name) : NULL;

    string_array_free(&options);
    return path;
}

/* Suppressions match names, so only then does LeakSanitizer take the time to look those up. */
static void append_leak_tracing(struct buffer *text, enum sanitizer sanitizer,
                                const struct target *target)
{
    char *suppressions = leak_suppressions();

    buffer_append_text(text, ":fast_unwind_on_malloc=0");
    if (suppressions || target->handshake.linked & LINKED_LEAK_SUPPRESSIONS)
        buffer_append_text(text, ":symbolize=1:symbolize_inline_frames=1");
    if (suppressions && sanitizer == LSAN)
        buffer_printf(text, ":suppressions=\"%s\"", suppressions);
    free(suppressions);
}

static char *merged(enum sanitizer sanitizer, const struct setup *setup,
                    const struct target *target)
{
    const char *users = getenv(sanitizer_variables[sanitizer]);
    struct buffer text = {0};

    buffer_printf(&text, "%s=", sanitizer_variables[sanitizer]);
    if (sanitizer == ASAN)
        buffer_append_text(&text, setup->quiet ? quiet_defaults : loud_defaults);
    buffer_printf(&text, ":%s:%s", users ? users : "", mechanics);
    for (size_t i = 0; i < COUNT_OF(protected_options); i++)
        buffer_printf(&text, ":%s", protected_options[i]);
    /* If the runtime hears of each report, the run can go on to whatever lies behind it. */
    if (sanitizer == UBSAN && target->trace == TRACE_PLUGIN &&
        !(target->handshake.linked & LINKED_UNHEARD_UBSAN))
        buffer_append_text(&text, ":halt_on_error=0:print_stacktrace=0");
    /* Without stacks of allocations, the leak detector sees nothing. */
    buffer_append_text(&text, setup->quiet ? ":detect_leaks=0" : ":malloc_context_size=30");
    if (setup->traces_leaks)
        append_leak_tracing(&text, sanitizer, target);
    return (char *)text.data;
}

void environment_build(string_array *variables, const struct setup *setup,
                       const struct target *target)
{
    for (char **assignment = environ; *assignment; assignment++) {
        bool replaced = defines(*assignment, CHANNEL_VARIABLE);

        for (size_t i = 0; i < COUNT_OF(sanitizer_variables); i++)
            replaced |= defines(*assignment, sanitizer_variables[i]);
        for (size_t i = 0; i < COUNT_OF(unattended); i++)
            replaced |= defines(*assignment, unattended[i].variable);
        if (!replaced)
            array_push(variables, string_copy(*assignment));
    }
    for (enum sanitizer sanitizer = 0; sanitizer < SANITIZERS; sanitizer++)
        array_push(variables, merged(sanitizer, setup, target));
    for (size_t i = 0; i < COUNT_OF(unattended); i++)
        array_push(variables,
                   string_format("%s=%s", unattended[i].variable, unattended[i].command));
    /* Otherwise each forked child would resolve the same symbols again. */
    if (!getenv("LD_BIND_NOW"))
        array_push(variables, string_copy("LD_BIND_NOW=1"));
    array_push(variables, string_format(CHANNEL_VARIABLE "=%d,%d,%d", FIRST_PASSED_FD,
                                        FIRST_PASSED_FD + 1, FIRST_PASSED_FD + 2));
    array_push(variables, NULL);
}

static bool could_hide_report(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(protected_options); i++) {
        const char *wanted = protected_options[i];

        if (strncmp(option, wanted, strcspn(wanted, "=") + 1) == 0)
            return strcmp(option, wanted) != 0;
    }
    return false;
}

static void explain_option(const struct notices *notices, enum sanitizer sanitizer,
                           const char *option)
{
    const char *value = strchrnul(option, '=') + 1;

    if (!could_hide_report(option) || (sanitizer == UBSAN && defines(option, "halt_on_error")))
        return;
    if (sanitizer != LSAN || !defines(option, "suppressions"))
        notice(notices, "ignoring the sanitizer option %s, which could hide a report", option);
    else if (file_exists(value))
        notice(notices, "the leaks that %s suppresses will not be reported", value);
    else
        notice(notices, "ignoring the leak suppressions in %s: there is no such file", value);
}

void environment_explain(const struct notices *notices)
{
    for (enum sanitizer sanitizer = 0; sanitizer < SANITIZERS; sanitizer++) {
        string_array options = {0};

        list_user_options(sanitizer, &options);
        array_each(option, &options)
            explain_option(notices, sanitizer, *option);
        string_array_free(&options);
    }
}

bool environment_declines_leaks(void)
{
    string_array options = {0};
    bool declined = false;

    list_user_options(ASAN, &options);
    list_user_options(LSAN, &options);
    array_each(option, &options)
        if (defines(*option, "detect_leaks"))
            declined = strchr("0fn", strchr(*option, '=')[1]) != NULL;
    string_array_free(&options);
    return declined;
}

bool environment_allows_huge_allocations(void)
{
    string_array options = {0};
    bool allowed = false;

    list_user_options(ASAN, &options);
    array_each(option, &options)
        if (defines(*option, "allocator_may_return_null"))
            allowed = !strchr("0fn", strchr(*option, '=')[1]);
    string_array_free(&options);
    return allowed;
}
