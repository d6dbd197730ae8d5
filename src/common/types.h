// Short names for the fixed-width types, as PTX spells them, and the shape of a warp.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace warpsim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
using f32 = float;
using f64 = double;

// A time or a duration in cycles of the SM clock.
using Cycle = u64;
constexpr Cycle kNever = ~Cycle{0};

// Bit N stands for lane N.
using LaneMask = u32;
constexpr u32 kWarpSize = 32;
constexpr LaneMask kAllLanes = ~LaneMask{0};

// On baseline x86-64 std::popcount is a call, and on few hosts does it vectorise.
constexpr u32 count_lanes(LaneMask lanes) {
    lanes -= lanes >> 1 & 0x55555555;
    lanes = (lanes & 0x33333333) + (lanes >> 2 & 0x33333333);
    lanes = (lanes + (lanes >> 4)) & 0x0f0f0f0f;
    lanes += lanes >> 8;
    return (lanes + (lanes >> 16)) & 63;
}

struct Dim3 {
    u32 x = 1, y = 1, z = 1;

    constexpr u64 count() const { return u64{x} * y * z; }
    constexpr Dim3 position_of(u64 index) const {
        return {u32(index % x), u32(index / x % y), u32(index / x / y)};
    }
    bool operator==(const Dim3&) const = default;
};

template <typename T, typename U>
constexpr T ceil_div(T value, U divisor) {
    return (value + divisor - 1) / divisor;
}

template <typename T, typename U>
constexpr T round_up(T value, U multiple) {
    return ceil_div(value, multiple) * multiple;
}

// `for (u32 lane : SetBits(mask))` visits the index of each set bit, lowest first.
template <typename Mask>
class SetBits {
public:
    constexpr explicit SetBits(Mask mask) : rest_(mask) {}
    constexpr SetBits begin() const { return *this; }
    constexpr SetBits end() const { return SetBits(0); }
    constexpr u32 operator*() const { return std::countr_zero(rest_); }
    constexpr void operator++() { rest_ &= rest_ - 1; }
    bool operator==(const SetBits&) const = default;

private:
    Mask rest_;
};

}  // namespace warpsim
