/*
 * Splits a harness's input into values. It has the interface of LLVM's header of this name, and
 * takes the same bytes for each value, so that harnesses and their corpora carry over.
 *
 * Bytes and strings come from the front of the input and numbers from its end, so that changing the
 * length of a string does not move the numbers. When the input runs out, strings are short and
 * numbers are their least value.
 */
#ifndef GIMLET_FUZZER_FUZZED_DATA_PROVIDER_H
#define GIMLET_FUZZER_FUZZED_DATA_PROVIDER_H

/* Harnesses rely on getting all of these from here. */
#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

class FuzzedDataProvider
{
  public:
    /* The input must outlive the provider. */
    FuzzedDataProvider(const uint8_t *data, size_t size) : front_(data), end_(data + size)
    {
    }

    size_t remaining_bytes() const
    {
        return static_cast<size_t>(end_ - front_);
    }

    /* Returns how many bytes it wrote. */
    size_t ConsumeData(void *destination, size_t count)
    {
        count = available(count);
        if (count)
            std::memcpy(destination, front_, count);
        front_ += count;
        return count;
    }

    /* These vectors have no spare room, so ASan sees an access just past the end. */
    template <typename T> std::vector<T> ConsumeBytes(size_t count)
    {
        return take_bytes<T>(count, 0);
    }

    template <typename T> std::vector<T> ConsumeBytesWithTerminator(size_t count, T terminator = 0)
    {
        std::vector<T> bytes = take_bytes<T>(count, 1);

        bytes.back() = terminator;
        return bytes;
    }

    template <typename T> std::vector<T> ConsumeRemainingBytes()
    {
        return ConsumeBytes<T>(remaining_bytes());
    }

    std::string ConsumeBytesAsString(size_t count)
    {
        const uint8_t *start = front_;

        front_ += available(count);
        return std::string(start, front_);
    }

    std::string ConsumeRemainingBytesAsString()
    {
        return ConsumeBytesAsString(remaining_bytes());
    }

    /* Two backslashes stand for one. A backslash and any other byte end the string. */
    std::string ConsumeRandomLengthString(size_t longest = SIZE_MAX)
    {
        std::string text;

        while (text.size() < longest && front_ != end_) {
            char next = static_cast<char>(*front_++);

            if (next == '\\' && front_ != end_ && *front_++ != '\\')
                break;
            text += next;
        }
        text.shrink_to_fit();
        return text;
    }

    /* Takes no more bytes than the range needs. Both ends are included. */
    template <typename T> T ConsumeIntegralInRange(T least, T most)
    {
        static_assert(std::is_integral<T>::value && sizeof(T) <= sizeof(uint64_t),
                      "the type must be an integer of at most 64 bits");
        if (least > most)
            std::abort();

        const uint64_t span = static_cast<uint64_t>(most) - static_cast<uint64_t>(least);
        uint64_t drawn = 0;

        for (uint64_t left = span; left && front_ != end_; left >>= CHAR_BIT)
            drawn = drawn << CHAR_BIT | *--end_;
        if (span != UINT64_MAX)
            drawn %= span + 1;
        return static_cast<T>(static_cast<uint64_t>(least) + drawn);
    }

    template <typename T> T ConsumeIntegral()
    {
        return ConsumeIntegralInRange<T>((std::numeric_limits<T>::min)(),
                                         (std::numeric_limits<T>::max)());
    }

    bool ConsumeBool()
    {
        return (ConsumeIntegral<uint8_t>() & 1) != 0;
    }

    /* The values must run from 0 to one that is named kMaxValue. */
    template <typename T> T ConsumeEnum()
    {
        static_assert(std::is_enum<T>::value, "the type must be an enumeration");
        return static_cast<T>(
            ConsumeIntegralInRange<uint32_t>(0, static_cast<uint32_t>(T::kMaxValue)));
    }

    /* From 0 to 1, both included. */
    template <typename T> T ConsumeProbability()
    {
        static_assert(std::is_floating_point<T>::value, "the type must be floating-point");
        typedef
            typename std::conditional<sizeof(T) <= sizeof(uint32_t), uint32_t, uint64_t>::type Bits;

        return static_cast<T>(ConsumeIntegral<Bits>()) / static_cast<T>(~Bits(0));
    }

    template <typename T> T ConsumeFloatingPointInRange(T least, T most)
    {
        if (least > most)
            std::abort();

        /* A span that the type cannot hold is halved, and a further byte chooses the half. */
        const bool is_wide =
            least < 0 && most > 0 && most > least + (std::numeric_limits<T>::max)();
        const T span = is_wide ? static_cast<T>(most / 2.0 - least / 2.0) : most - least;
        const T start = is_wide && ConsumeBool() ? least + span : least;

        return start + span * ConsumeProbability<T>();
    }

    template <typename T> T ConsumeFloatingPoint()
    {
        return ConsumeFloatingPointInRange<T>(std::numeric_limits<T>::lowest(),
                                              (std::numeric_limits<T>::max)());
    }

    template <typename T, size_t count> T PickValueInArray(const T (&values)[count])
    {
        return values[pick(count)];
    }

    template <typename T, size_t count> T PickValueInArray(const std::array<T, count> &values)
    {
        return values[pick(count)];
    }

    template <typename T> T PickValueInArray(std::initializer_list<const T> values)
    {
        return values.begin()[pick(values.size())];
    }

    /* A copy would hand the same bytes out twice. */
    FuzzedDataProvider(const FuzzedDataProvider &) = delete;
    FuzzedDataProvider &operator=(const FuzzedDataProvider &) = delete;

  private:
    size_t available(size_t wanted) const
    {
        return wanted < remaining_bytes() ? wanted : remaining_bytes();
    }

    template <typename T> std::vector<T> take_bytes(size_t count, size_t extra)
    {
        static_assert(sizeof(T) == 1, "the type must be one byte wide");
        std::vector<T> bytes(available(count) + extra);

        ConsumeData(bytes.data(), count);
        return bytes;
    }

    size_t pick(size_t count)
    {
        if (!count)
            std::abort();
        return ConsumeIntegralInRange<size_t>(0, count - 1);
    }

    const uint8_t *front_, *end_;
};

#endif
