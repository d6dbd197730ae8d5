// What happens to an SM's warps at each cycle of one quantum.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "cuda-sim/block.h"

namespace warpsim::timing {

constexpr u32 kLongestQuantum = 255;

class Wheel {
public:
    struct Slot {
        sim::WarpMask waking = 0;
        sim::WarpMask unthrottled = 0;  // Their pipeline comes free.
    };

    // It must be empty.
    void set_quantum(Cycle begin, Cycle end) {
        begin_ = begin;
        length_ = end - begin;
    }
    // No time may be before the quantum. Its end stands for any later cycle too.
    Slot& at(Cycle time) { return slots_[std::min(time - begin_, length_)]; }
    Slot take(Cycle time) { return std::exchange(slots_[time - begin_], {}); }
    // The first cycle from `from` on with anything, or `limit`. Searching costs less than keeping an index.
    Cycle next(Cycle from, Cycle limit) const {
        const Slot* slot = &slots_[from - begin_];
        for (const Slot* last = slot + (limit - from);
             slot != last && (slot->waking | slot->unthrottled) == 0;)
            ++slot;
        return begin_ + (slot - slots_.data());
    }

private:
    Cycle begin_ = 0, length_ = 0;
    std::array<Slot, kLongestQuantum + 1> slots_{};
};

}  // namespace warpsim::timing
