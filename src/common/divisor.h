// Division by a number that is fixed at run time, with one multiplication.
#pragma once

#include "common/types.h"

namespace warpsim {

// Exact for every 32-bit dividend, and every divisor but 0.
class Divisor {
public:
    explicit Divisor(u32 value) : reciprocal_(~u64{0} / value), value_(value) {}

    u32 value() const { return value_; }
    friend u32 operator/(u32 dividend, const Divisor& divisor) {
        __extension__ using Wide = unsigned __int128;
        return u32(Wide{divisor.reciprocal_} * (u64{dividend} + 1) >> 64);
    }
    friend u32 operator%(u32 dividend, const Divisor& divisor) {
        return dividend - dividend / divisor * divisor.value_;
    }

private:
    u64 reciprocal_;
    u32 value_;
};

}  // namespace warpsim
