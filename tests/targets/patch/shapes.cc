#include <cstddef>
#include <cstdint>
#include <vector>

namespace shapes
{

constexpr int corners = 4;

template <typename T> T twice(T value)
{
    return value * 2;
}

class box
{
  public:
    explicit box(int side) : sides(corners, side), depth{1}
    {
    }

    int area() const
    {
        return sides[0] * sides[1];
    }

    int area(int margin) const;

  private:
    std::vector<int> sides;
    int depth;
};

int box::area(int margin) const
{
    if (margin < 0)
        return 0;
    return area() + margin * depth;
}

} // namespace shapes

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *, size_t size)
{
    return shapes::box(shapes::twice(1)).area(int(shapes::twice(size))) < 0;
}
