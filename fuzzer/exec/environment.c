#include "fuzzer/exec/environment.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/formats/protocol.h"
#include "fuzzer/exec/subreaper.h"

/* A sanitizer reads its options left to right, and reads the other variables too. So each variable
   becomes defaults, then the user's, then those that must hold. */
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
                                "stack_trace_format=DEFAULT:strip_path_prefix=:use_sigaltstack=1:"
                                "report_error_type=1:leak_check_at_exit=0:sleep_before_dying=0";

static char *merged(const char *variable, bool quiet)
{
    const char *users = getenv(variable);
    struct buffer text = {0};

    buffer_printf(&text, "%s=", variable);
    if (variable == sanitizer_variables[0])
        buffer_append_text(&text, quiet ? quiet_defaults : loud_defaults);
    buffer_printf(&text, ":%s:%s", users ? users : "", mechanics);
    for (size_t i = 0; i < COUNT_OF(protected_options); i++)
        buffer_printf(&text, ":%s", protected_options[i]);
    /* Without stacks of allocations, the leak detector sees nothing. */
    buffer_append_text(&text, quiet ? ":detect_leaks=0" : ":malloc_context_size=30");
    return (char *)text.data;
}

static bool defines(const char *assignment, const char *name)
{
    return text_starts_with(assignment, name) && assignment[strlen(name)] == '=';
}

void environment_build(string_array *variables, bool quiet)
{
    for (char **assignment = environ; *assignment; assignment++) {
        bool replaced = defines(*assignment, CHANNEL_VARIABLE);

        for (size_t i = 0; i < COUNT_OF(sanitizer_variables); i++)
            replaced |= defines(*assignment, sanitizer_variables[i]);
        if (!replaced)
            array_push(variables, string_copy(*assignment));
    }
    for (size_t i = 0; i < COUNT_OF(sanitizer_variables); i++)
        array_push(variables, merged(sanitizer_variables[i], quiet));
    /* Otherwise each forked child would resolve the same symbols again. */
    if (!getenv("LD_BIND_NOW"))
        array_push(variables, string_copy("LD_BIND_NOW=1"));
    array_push(variables, string_format(CHANNEL_VARIABLE "=%d,%d,%d", FIRST_PASSED_FD,
                                        FIRST_PASSED_FD + 1, FIRST_PASSED_FD + 2));
    array_push(variables, NULL);
}

static void list_user_options(string_array *options)
{
    for (size_t i = 0; i < COUNT_OF(sanitizer_variables); i++) {
        const char *at = getenv(sanitizer_variables[i]);

        for (size_t length; at && *at; at += length + (at[length] != '\0')) {
            length = strcspn(at, ":, \t\r\n");
            array_push(options, memory_copy(at, length));
        }
    }
}

void environment_explain(const struct notices *notices)
{
    string_array options = {0};

    list_user_options(&options);
    array_each(option, &options) {
        for (size_t i = 0; i < COUNT_OF(protected_options); i++) {
            const char *wanted = protected_options[i];

            if (strncmp(*option, wanted, strcspn(wanted, "=") + 1) == 0 &&
                strcmp(*option, wanted) != 0)
                notice(notices, "ignoring the sanitizer option %s, which could hide a report",
                       *option);
        }
    }
    string_array_free(&options);
}

bool environment_declines_leaks(void)
{
    string_array options = {0};
    bool declined = false;

    list_user_options(&options);
    array_each(option, &options)
        if (defines(*option, "detect_leaks"))
            declined = strchr("0fn", strchr(*option, '=')[1]) != NULL;
    string_array_free(&options);
    return declined;
}
