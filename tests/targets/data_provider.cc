/* Prints what seeded sequences of calls take from seeded inputs, to compare two headers by. */
#include <fuzzer/FuzzedDataProvider.h>

#include <iostream>
#include <random>

namespace
{

enum class Colour {
    red,
    green,
    blue,
    kMaxValue = blue
};

std::mt19937_64 dice(1);

template <typename Bytes> void show(const Bytes &bytes)
{
    for (auto byte : bytes)
        std::cout << +byte << ',';
}

template <typename T> void show_integers(FuzzedDataProvider &provider)
{
    T a = static_cast<T>(dice() >> dice() % 64), b = static_cast<T>(dice() >> dice() % 64);

    std::cout << +(dice() % 2 ? provider.ConsumeIntegral<T>()
                              : provider.ConsumeIntegralInRange(std::min(a, b), std::max(a, b)));
}

template <typename T> void show_reals(FuzzedDataProvider &provider)
{
    T width = dice() % 2 ? std::numeric_limits<T>::max() : 1000;
    T least = -width / T(1 + dice() % 3), most = width / T(1 + dice() % 3);

    std::cout << provider.ConsumeProbability<T>() << ' ';
    std::cout << provider.ConsumeFloatingPoint<T>() << ' ';
    std::cout << provider.ConsumeFloatingPointInRange(least, most);
}

void show_bytes(FuzzedDataProvider &provider, size_t count)
{
    std::array<char, 16> room{};

    switch (dice() % 24) {
    case 0:
        return show(provider.ConsumeRemainingBytes<char>());
    case 1:
        return show(provider.ConsumeRemainingBytesAsString());
    case 2 ... 5:
        return show(provider.ConsumeBytes<uint8_t>(count));
    case 6 ... 9:
        return show(provider.ConsumeBytesWithTerminator<char>(count, 'z'));
    case 10 ... 12:
        return show(provider.ConsumeBytesAsString(count));
    case 13 ... 15:
        return show(provider.ConsumeRandomLengthString());
    case 16 ... 20:
        return show(provider.ConsumeRandomLengthString(count));
    default:
        std::cout << provider.ConsumeData(room.data(), count);
        return show(room);
    }
}

void show_choices(FuzzedDataProvider &provider)
{
    static const int primes[] = {2, 3, 5, 7, 11}, alone[] = {1};

    std::cout << provider.ConsumeBool();
    std::cout << static_cast<int>(provider.ConsumeEnum<Colour>());
    std::cout << provider.PickValueInArray(primes);
    std::cout << provider.PickValueInArray(alone);
    std::cout << provider.PickValueInArray(std::array<int, 3>{{4, 5, 6}});
    std::cout << provider.PickValueInArray({7, 8});
}

} // namespace

int main()
{
    void (*const calls[])(FuzzedDataProvider &) = {
        show_integers<int8_t>,
        show_integers<uint8_t>,
        show_integers<int16_t>,
        show_integers<int32_t>,
        show_integers<uint32_t>,
        show_integers<int64_t>,
        show_integers<uint64_t>,
        show_reals<float>,
        show_reals<double>,
        show_reals<long double>,
        show_choices,
    };

    std::cout << std::hexfloat;
    for (int round = 0; round < 3000; round++) {
        std::vector<uint8_t> input(dice() % 100);

        for (uint8_t &byte : input)
            byte = dice() % 5 ? static_cast<uint8_t>(dice()) : '\\';

        FuzzedDataProvider provider(input.data(), input.size());

        for (int step = 0; step < 12; step++) {
            if (dice() % 3)
                calls[dice() % (sizeof calls / sizeof *calls)](provider);
            else
                show_bytes(provider, dice() % 16);
            std::cout << " left " << provider.remaining_bytes() << '\n';
        }
    }
}
