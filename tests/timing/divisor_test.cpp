#include "common/divisor.h"

#include <gtest/gtest.h>

#include <random>

namespace warpsim {
namespace {

TEST(Divisor, AgreesWithDivisionAroundEachMultiple) {
    std::mt19937 random(1);
    std::vector<u32> values = {1, 2, 3, 1U << 31, ~0U};
    for (u32 i = 0; i < 1000; ++i) values.push_back(std::max(1U, u32(random()) >> i % 32));
    for (const u32 value : values) {
        const u32 some = u32(random()) / value * value, last = ~0U / value * value;
        for (const u32 dividend : {0U, some - 1, some, some + 1, last - 1, last, ~0U}) {
            EXPECT_EQ(dividend / Divisor(value), dividend / value) << dividend << " / " << value;
            EXPECT_EQ(dividend % Divisor(value), dividend % value) << dividend << " % " << value;
        }
    }
}

}  // namespace
}  // namespace warpsim
