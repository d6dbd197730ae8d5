// Which L2 slice and DRAM channel hold a line.
#pragma once

#include <memory>

#include "common/divisor.h"
#include "config/config.h"
#include "timing/policies.h"

namespace warpsim::timing {

// A column is one slice from each partition, with their DRAM channels. A line is only ever in its own column.
class AddressMap {
public:
    struct Place {
        u32 column, home;
    };

    explicit AddressMap(const config::L2& l2)
        : hash_(Registry<AddressHash>::make(l2.address_hash, "l2.address_hash")),
          slices_(l2.slices),
          columns_(l2.slices / l2.partitions),
          unit_shift_(std::countr_zero(l2.interleave_bytes / sim::kLineBytes)),
          turn_shift_(std::countr_zero(l2.interleave_turns)) {}

    u32 columns() const { return columns_.value(); }

    Place place(u32 line) const {
        const u32 share = share_of(line), slice = (share + hash_->rotation(share / slices_)) % slices_;
        return {slice % columns_, slice / columns_};
    }
    // Numbers the lines of one home slice densely.
    u32 index_in_slice(u32 line) const {
        const u32 turn = line >> (unit_shift_ + 1) & ((1U << turn_shift_) - 1);
        return (share_of(line) / slices_ << turn_shift_ | turn) << unit_shift_ |
               (line & ((1U << unit_shift_) - 1));
    }

private:
    // Two slices take units in turn a few times, and then the next two. This numbers what each got.
    u32 share_of(u32 line) const {
        const u32 unit = line >> unit_shift_;
        return unit >> (turn_shift_ + 1) << 1 | (unit & 1);
    }

    std::unique_ptr<AddressHash> hash_;
    Divisor slices_, columns_;
    u32 unit_shift_, turn_shift_;
};

// Maps `value` to one of `count` places so that neighbours never collide, and no stride favours a few.
inline u32 spread(u32 value, const Divisor& count) {
    return (value + (value / count * 0x9e3779b1 >> 12)) % count;
}

}  // namespace warpsim::timing
