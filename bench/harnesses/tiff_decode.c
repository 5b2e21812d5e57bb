/* Reads each image of a TIFF file as RGBA and as raw samples. Like tiffcp -i,
 * it goes on after a row or tile that cannot be read. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tiffio.h"

#define MAX_SIDE 512
#define MAX_BYTES (1 << 20)

struct input {
    const uint8_t *data;
    toff_t size, at;
};

static tmsize_t on_read(thandle_t handle, void *out, tmsize_t wanted)
{
    struct input *in = handle;

    if (in->at >= in->size)
        return 0;
    if ((toff_t)wanted > in->size - in->at)
        wanted = (tmsize_t)(in->size - in->at);
    memcpy(out, in->data + in->at, (size_t)wanted);
    in->at += (toff_t)wanted;
    return wanted;
}

static tmsize_t on_write(thandle_t handle, void *data, tmsize_t size)
{
    (void)handle;
    (void)data;
    (void)size;
    return -1;
}

static toff_t on_seek(thandle_t handle, toff_t offset, int whence)
{
    struct input *in = handle;

    in->at = offset + (whence == SEEK_CUR ? in->at : whence == SEEK_END ? in->size : 0);
    return in->at;
}

static int on_close(thandle_t handle)
{
    (void)handle;
    return 0;
}

static toff_t on_size(thandle_t handle)
{
    return ((struct input *)handle)->size;
}

static void read_image(TIFF *tiff)
{
    uint32_t width = 0, height = 0;
    int tiled = TIFFIsTiled(tiff);
    tmsize_t bytes = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);

    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    if (!width || !height || width > MAX_SIDE || height > MAX_SIDE || bytes <= 0 ||
        bytes > MAX_BYTES)
        return;

    uint32_t *raster = malloc(sizeof *raster * width * height);
    if (raster)
        TIFFReadRGBAImage(tiff, width, height, raster, 1);
    free(raster);

    void *samples = malloc((size_t)(tiled ? bytes : TIFFScanlineSize(tiff)));
    if (!samples)
        return;
    if (tiled)
        for (uint32_t i = 0; i < TIFFNumberOfTiles(tiff) && i < 64; i++)
            TIFFReadEncodedTile(tiff, i, samples, bytes);
    else
        for (uint32_t row = 0; row < height; row++)
            TIFFReadScanline(tiff, samples, row, 0);
    free(samples);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input in = {data, size, 0};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();

    if (!options)
        return 0;
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, 4 * MAX_BYTES);
    TIFF *tiff = TIFFClientOpenExt("input", "rm", &in, on_read, on_write, on_seek, on_close,
                                   on_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        return 0;
    int images = 0;
    do
        read_image(tiff);
    while (++images < 4 && TIFFReadDirectory(tiff));
    TIFFClose(tiff);
    return 0;
}
