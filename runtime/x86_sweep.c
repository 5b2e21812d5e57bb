#include <cpuid.h>
#include <immintrin.h>

#include "runtime/sweep.h"

#define AVX2 __attribute__((target("avx2")))

/* Each count's bucket as a bit. The high nibble decides unless it is zero, and then gives 0. */
AVX2 static __m256i bucket_bits(__m256i counts)
{
    const __m256i by_low = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16));
    const __m256i by_high = _mm256_broadcastsi128_si256(_mm_setr_epi8(
        0, 32, 64, 64, 64, 64, 64, 64, -128, -128, -128, -128, -128, -128, -128, -128));
    const __m256i nibble = _mm256_set1_epi8(0x0f);
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(counts, 4), nibble);

    return _mm256_max_epu8(_mm256_shuffle_epi8(by_low, _mm256_and_si256(counts, nibble)),
                           _mm256_shuffle_epi8(by_high, high));
}

AVX2 static __m256i unseen(const __m256i *counts, const __m256i *seen)
{
    return _mm256_andnot_si256(*seen, bucket_bits(*counts));
}

AVX2 static bool is_zero(__m256i value)
{
    return _mm256_testz_si256(value, value);
}

/* Four chunks at a time: which of them are set is too random for a branch each. */
AVX2 static bool sweep_avx2(uint8_t *slots, const uint8_t *seen, size_t size)
{
    const __m256i zero = _mm256_setzero_si256();
    bool found = false;

    for (size_t at = 0; at < size; at += 4 * sizeof(__m256i)) {
        __m256i *counts = (__m256i *)(slots + at);
        const __m256i *known = (const __m256i *)(seen + at);

        if (is_zero(counts[0] | counts[1] | counts[2] | counts[3]))
            continue;
        if (is_zero(unseen(counts, known) | unseen(counts + 1, known + 1) |
                    unseen(counts + 2, known + 2) | unseen(counts + 3, known + 3))) {
            counts[0] = counts[1] = counts[2] = counts[3] = zero;
            continue;
        }
        found = true;
        for (int i = 0; i < 4; i++)
            if (is_zero(unseen(counts + i, known + i)))
                counts[i] = zero;
    }
    return found;
}

/* Not __builtin_cpu_supports(), whose constructor would slow every start of the program. */
__attribute__((target("xsave"))) static bool has_avx2(void)
{
    const unsigned sse_and_avx_state = 6;
    unsigned a, b, c, d;

    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE) ||
        (_xgetbv(0) & sse_and_avx_state) != sse_and_avx_state)
        return false;
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}

sweep_function *sweep_best(void)
{
    return has_avx2() ? sweep_avx2 : sweep_portable;
}
