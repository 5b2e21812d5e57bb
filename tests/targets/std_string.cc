// A puzzle: each kind of std::string comparison guards the next.
#include <cstdint>
#include <cstdlib>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const std::string password = "swordfish";
    const std::string text(reinterpret_cast<const char *>(data), size);

    if (size >= 32 && text.substr(0, 7) == "prelude" && text.substr(7, 9) == password &&
        text.compare(16, 6, "middle") == 0 && text.find("finale") != std::string::npos)
        abort();
    return 0;
}
