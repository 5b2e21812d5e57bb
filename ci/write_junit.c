/* A test for the verdict, one for each finding, and a skipped one for each place that did not run.
 */
#include "ci/write.h"

#include <stdlib.h>

#include "ci/markup.h"
#include "ci/phrases.h"
#include "common/base/text.h"

struct suite {
    const struct verdict *verdict;
    struct buffer cases;
    struct buffer text; /* not escaped yet */
    uint32_t tests, failures, skipped;
};

/* Appends what is in `text` as part of an attribute, and then some markup. */
static void put(struct suite *suite, const char *markup)
{
    markup_flush(&suite->cases, &suite->text, MARKUP_XML_ATTRIBUTE);
    buffer_append_text(&suite->cases, markup);
}

static void open_case(struct suite *suite, const char *class)
{
    suite->tests++;
    buffer_printf(&suite->cases, "    <testcase classname=\"gimlet.%s\" name=\"", class);
}

static void write_change(struct suite *suite)
{
    open_case(suite, "change");
    phrase_programs(suite->verdict, &suite->text);
    put(suite, "\">\n");
    if (suite->verdict->result == RESULT_NOT_REACHED) {
        suite->failures++;
        put(suite, "      <failure type=\"not-reached\" message=\"no changed line ran\"/>\n");
    }
    put(suite, "      <system-out>");
    phrase_result(suite->verdict, &suite->text);
    buffer_append_text(&suite->text, ". ");
    phrase_reach(suite->verdict, &suite->text);
    put(suite, ".</system-out>\n    </testcase>\n");
}

static void write_finding(struct suite *suite, const struct judged *finding)
{
    open_case(suite, "findings");
    buffer_append_text(&suite->text, finding->id);
    put(suite,
        finding->fails ? "\">\n      <failure message=\"" : "\">\n      <skipped message=\"");
    buffer_printf(&suite->text, "%s: ", standing_name(finding->standing));
    phrase_finding(finding, &suite->text);
    if (finding->fails) {
        put(suite, "\" type=\"");
        buffer_append_text(&suite->text, judged_chief(finding)->kind);
    }
    put(suite, finding->fails ? "\">" : "\"/>\n      <system-out>");
    buffer_printf(&suite->text, "%s\nInput: ", judged_chief(finding)->report);
    phrase_input(suite->verdict, finding, &suite->text);
    markup_flush(&suite->cases, &suite->text, MARKUP_XML_CONTENT);
    put(suite,
        finding->fails ? "</failure>\n    </testcase>\n" : "</system-out>\n    </testcase>\n");
    suite->failures += finding->fails;
    suite->skipped += !finding->fails;
}

static void write_difference(struct suite *suite, enum difference_kind kind,
                             const struct difference *difference)
{
    bool fails = difference_fails(suite->verdict, kind, difference);

    open_case(suite, "differences");
    buffer_append_text(&suite->text, difference->id);
    put(suite, fails ? "\">\n      <failure message=\"" : "\">\n      <skipped message=\"");
    phrase_difference(suite->verdict, kind, difference, &suite->text);
    put(suite, "\"/>\n      <system-out>");
    buffer_printf(&suite->text, "Base: %s\nHead: %s\nInput: %s", difference->base, difference->head,
                  difference->input);
    markup_flush(&suite->cases, &suite->text, MARKUP_XML_CONTENT);
    put(suite, "</system-out>\n    </testcase>\n");
    suite->failures += fails;
    suite->skipped += !fails;
}

static void write_stretch(struct suite *suite, struct stretch stretch)
{
    open_case(suite, "lines");
    phrase_stretch(stretch, &suite->text);
    put(suite, "\">\n      <skipped message=\"");
    phrase_cause(suite->verdict, stretch, &suite->text);
    put(suite, "\"/>\n    </testcase>\n");
    suite->skipped++;
}

void verdict_write_junit(const struct verdict *verdict, struct buffer *out)
{
    struct suite suite = {.verdict = verdict};
    stretch_array stretches = {0};

    write_change(&suite);
    array_each(finding, &verdict->findings)
        write_finding(&suite, finding);
    differences_each(difference, kind, verdict)
        write_difference(&suite, kind, difference);
    stretches_unreached(verdict, &stretches);
    array_each(stretch, &stretches)
        write_stretch(&suite, *stretch);
    buffer_printf(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "  <testsuite name=\"gimlet\" tests=\"%u\" failures=\"%u\" errors=\"0\" "
                  "skipped=\"%u\" time=\"%.3f\">\n%s  </testsuite>\n</testsuites>\n",
                  suite.tests, suite.failures, suite.skipped, verdict->seconds,
                  buffer_text(&suite.cases));
    array_free(&stretches);
    buffer_free(&suite.cases);
    buffer_free(&suite.text);
}
