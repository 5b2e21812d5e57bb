#include <stddef.h>

#ifdef DLOPEN
#include <dlfcn.h>

/* Only some inputs load the library, so it appears in the middle of the campaign. */
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    void *library = size && data[0] == 'l' ? dlopen(DLOPEN, RTLD_NOW) : NULL;

    if (!library)
        return 0;
    ((int (*)(const unsigned char *, size_t))dlsym(library, "library_parse"))(data, size);
    return dlclose(library);
}
#else
int library_parse(const unsigned char *data, size_t size);

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    return library_parse(data, size);
}
#endif
