/* cmocka, with the headers that must come before it. */
#ifndef GIMLET_TESTS_UNIT_UNIT_H
#define GIMLET_TESTS_UNIT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("expected \"%s\" in \"%s\"", part, text);                                     \
    } while (0)

#endif
