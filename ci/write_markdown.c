#include "ci/write.h"

#include <stdlib.h>

#include "ci/markup.h"
#include "ci/phrases.h"
#include "common/base/text.h"

/* GitHub takes comments of up to 65,536 characters. */
enum {
    FINDINGS_SHOWN = 10,
    REPORT_SHOWN = 2500, /* bytes */
    DIFFERENCES_SHOWN = 5,
    STRETCHES_SHOWN = 40,
    CODE_SHOWN = 120, /* bytes */
};

struct page {
    const struct verdict *verdict;
    struct buffer *out;
    struct buffer text; /* not escaped yet */
};

/* Appends what is in `text`, and then some markup. */
static void put(struct page *page, const char *markup)
{
    markup_flush(page->out, &page->text, MARKUP_MARKDOWN);
    buffer_append_text(page->out, markup);
}

static void write_finding(struct page *page, const struct judged *finding)
{
    struct bytes report = text_bytes(judged_chief(finding)->report);
    const uint8_t *end = memrchr(report.data, '\n', MIN(report.size, REPORT_SHOWN));

    buffer_printf(page->out, "\n<details%s>\n<summary><b>%s</b>: ", finding->fails ? " open" : "",
                  standing_name(finding->standing));
    phrase_finding(finding, &page->text);
    put(page, "</summary>\n\nInput: <code>");
    phrase_input(page->verdict, finding, &page->text);
    put(page, "</code>\n\n<pre>\n");
    report.size = end ? (size_t)(end - report.data) : 0;
    markup_append(page->out, report, MARKUP_XML_CONTENT "`[]");
    put(page, "\n</pre>\n\n</details>\n");
}

static void write_difference(struct page *page, enum difference_kind kind,
                             const struct difference *difference)
{
    const char *const parts[][2] = {{"Base", difference->base},
                                    {"Head", difference->head},
                                    {"Input", difference->input},
                                    {"Id", difference->id}};

    put(page, "\n**");
    phrase_difference(page->verdict, kind, difference, &page->text);
    put(page, "**\n\n");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_printf(page->out, "- %s: <code>", parts[i][0]);
        buffer_append_text(&page->text, parts[i][1]);
        put(page, "</code>\n");
    }
}

static void write_stretch(struct page *page, struct stretch stretch)
{
    put(page, "| <code>");
    phrase_stretch(stretch, &page->text);
    put(page, "</code> | ");
    phrase_cause(page->verdict, stretch, &page->text);
    if (stretch.first->obstacle != NONE) {
        put(page, "<br><code>");
        buffer_printf(&page->text, "%.*s", CODE_SHOWN,
                      page->verdict->obstacles.items[stretch.first->obstacle].code);
        put(page, "</code>");
    }
    put(page, " |\n");
}

static void write_rest(struct page *page, uint32_t count, uint32_t shown)
{
    if (count > shown)
        buffer_printf(page->out, "\n%u more are in `ci.json`.\n", count - shown);
}

static void write_differences(struct page *page)
{
    uint32_t count = 0;

    differences_each(difference, kind, page->verdict) {
        if (!count)
            put(page, "\n### Differences from the base\n");
        if (count++ < DIFFERENCES_SHOWN)
            write_difference(page, kind, difference);
    }
    write_rest(page, count, DIFFERENCES_SHOWN);
    if (!phrase_agreement(page->verdict, &page->text))
        return;
    buffer_append_text(page->out, "\nThere was ");
    put(page, ".\n");
}

void verdict_write_markdown(const struct verdict *verdict, struct buffer *out)
{
    struct page page = {verdict, .out = out};
    stretch_array stretches = {0};

    put(&page, "## Gimlet\n\n**");
    phrase_result(verdict, &page.text);
    put(&page, ".**\n\n");
    if (phrase_blindness(verdict, &page.text))
        put(&page, ".\n\n");
    phrase_reach(verdict, &page.text);
    put(&page, ".\nProgram ");
    phrase_effort(verdict, &page.text);
    put(&page, verdict->findings.count ? ".\n\n### Findings\n" : ".\n");
    for (uint32_t i = 0; i < MIN(verdict->findings.count, FINDINGS_SHOWN); i++)
        write_finding(&page, &verdict->findings.items[i]);
    write_rest(&page, verdict->findings.count, FINDINGS_SHOWN);
    write_differences(&page);
    stretches_unreached(verdict, &stretches);
    if (stretches.count)
        put(&page, "\n### Changed code that did not run\n\n| Where | Why |\n|---|---|\n");
    for (uint32_t i = 0; i < MIN(stretches.count, STRETCHES_SHOWN); i++)
        write_stretch(&page, stretches.items[i]);
    write_rest(&page, stretches.count, STRETCHES_SHOWN);
    array_free(&stretches);
    buffer_free(&page.text);
}
