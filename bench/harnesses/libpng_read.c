/* Reads an image row by row, expanded to 8 bits a channel. Checksums are ignored. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "png.h"

struct source {
    const uint8_t *data;
    size_t size;
};

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    struct source *source = png_get_io_ptr(png);

    if (size > source->size)
        png_error(png, "cut short");
    memcpy(to, source->data, size);
    source->data += size;
    source->size -= size;
}

static void on_error(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void read_image(png_structp png, png_infop info)
{
    static png_byte row[256 * 8];

    png_set_user_limits(png, 256, 256);
    png_set_chunk_malloc_max(png, 1 << 20);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);

    int passes = png_set_interlace_handling(png);

    png_read_update_info(png, info);
    for (uint32_t left = (uint32_t)passes * png_get_image_height(png, info); left; left--)
        png_read_row(png, row, NULL);
    png_read_end(png, info);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    struct source source = {data, size};

    png_set_read_fn(png, &source, read_bytes);
    if (!setjmp(png_jmpbuf(png)))
        read_image(png, info);
    png_destroy_read_struct(&png, &info, NULL);
    return 0;
}
