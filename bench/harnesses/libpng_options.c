/* libpng_read.c, with the settings that its arguments name: each opens a blocker of that harness.
 */
#include <stdbool.h>

#include "png.h"

static void read_info_with_options(png_structp png, png_infop info);

#define png_read_info read_info_with_options
#include "libpng_read.c"
#undef png_read_info

static bool background, gamma_value, gray, checksums;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++) {
        background |= strcmp((*argv)[i], "--background") == 0;
        gamma_value |= strcmp((*argv)[i], "--gamma") == 0;
        gray |= strcmp((*argv)[i], "--gray") == 0;
        checksums |= strcmp((*argv)[i], "--checksums") == 0;
    }
    return 0;
}

static void read_info_with_options(png_structp png, png_infop info)
{
    static const png_color_16 color = {0, 10, 20, 30, 40};

    if (checksums)
        png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_WARN_DISCARD);
    png_read_info(png, info);
    if (background)
        png_set_background(png, &color, PNG_BACKGROUND_GAMMA_SCREEN, 0, 1.0);
    if (gamma_value)
        png_set_gamma(png, 2.2, 0.45455);
    if (gray)
        png_set_rgb_to_gray(png, PNG_ERROR_ACTION_NONE, -1, -1);
}
