#include "fuzzer/stages/digits.h"

#include <string.h>

#include "common/base/memory.h"

enum {
    FEWEST_DIGITS = 3,
    MOST_DIGITS = 22, /* 64 bits in octal */
};

static const char *const alphabets[] = {"0123456789abcdef", "0123456789ABCDEF", "01234567",
                                        "0123456789"};

struct numeral {
    const char *alphabet;
    size_t start, size;
};

/* Fills the text, with zeros in front. Returns how many digits the number needs. */
static size_t spell(char text[MOST_DIGITS], uint64_t number, const char *alphabet)
{
    size_t base = strlen(alphabet), size = 0;

    memset(text, '0', MOST_DIGITS);
    for (; number; number /= base)
        text[MOST_DIGITS - ++size] = alphabet[number % base];
    return size;
}

static bool find(struct bytes input, uint64_t number, struct numeral *numeral)
{
    for (size_t i = 0; i < COUNT_OF(alphabets); i++) {
        char text[MOST_DIGITS];
        size_t size = spell(text, number, alphabets[i]);
        const uint8_t *found = memmem(input.data, input.size, text + MOST_DIGITS - size, size);

        if (found && size >= FEWEST_DIGITS) {
            *numeral = (struct numeral){alphabets[i], (size_t)(found - input.data), size};
            return true;
        }
    }
    return false;
}

bool digits_stand_in(struct bytes input, uint64_t number)
{
    struct numeral numeral;

    return find(input, number, &numeral);
}

bool digits_overwrite(struct buffer *input, uint64_t seen, uint64_t wanted)
{
    struct numeral numeral;
    char text[MOST_DIGITS];

    if (!find(buffer_bytes(input), seen, &numeral))
        return false;
    for (size_t needed = spell(text, wanted, numeral.alphabet); numeral.size < needed;
         numeral.size++)
        if (!numeral.start || input->data[--numeral.start] != '0')
            return false;
    memcpy(input->data + numeral.start, text + MOST_DIGITS - numeral.size, numeral.size);
    return true;
}
