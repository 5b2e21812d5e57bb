/* Each condition that leads into error handling says "site", once for each way in. */
// clang-format off
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return report_error("a requirement failed");                                           \
    } while (0)

enum status {
    STATUS_OK,
    STATUS_BAD_INPUT,
};

int report_error(const char *message);
enum status read_record(int *value);
int total;

int chain(int kind)
{
    if (kind == 1)
        total += 3;
    else if (kind < 0) /* site */
        return report_error("invalid kind");
    else if (kind == 7) /* site */
        total *= 5;
    else
        return report_error("unsupported kind");
    return 0;
}

int either(const char *text, const char *end)
{
    if (text == NULL     /* site */
        || *text == 0    /* site */
        || *end != 0x3b) /* site */
        return report_error("malformed text");
    return 0;
}

int both(const char *text, const char *end)
{
    if (*text == 0x22
        && *end != 0x22) /* site */
        return report_error("unterminated string");
    return 0;
}

int through_macro(int size)
{
    REQUIRE(size > 0); /* site */
    return total / size;
}

int with_label(size_t size)
{
    char *buffer = (char *)malloc(size);

    if (!buffer) /* site */
        goto fail;
    if (size > 9)
        total++;
    free(buffer);
    return 0;
fail:
    if (total)
        puts("giving up");
    return -1;
}

enum status in_loop(int count)
{
    enum status status = STATUS_OK;

    for (int i = 0; i < count; i++) {
        status = read_record(&total);
        if (status != STATUS_OK) /* site */
            break;
        status = read_record(&count);
        if (!(status == STATUS_OK || i == 0)) /* site */
            break;
        if (total == 5)
            continue;
        total++;
    }
    return status;
}

void plain_return(int size)
{
    if (size < 0) { /* site */
        report_error("negative size is invalid");
        return;
    }
    if (size == 3)
        return;
    total = size;
}

int one_line(int a) { if (a == 2) total++; else if (a > 9) return report_error("bad"); return 0; } /* site */

int report_error(const char *message)
{
    return fputs(message, stderr) - 1000;
}

enum status read_record(int *value)
{
    return scanf("%d", value) == 1 ? STATUS_OK : STATUS_BAD_INPUT;
}

int main(void)
{
    return 0;
}
