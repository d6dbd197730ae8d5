// Replacement of the line that was used, or that arrived, longest ago. A line's state is its rank, from 0 for
// the newest.
#include <cstring>

#include "timing/policies.h"

namespace warpsim::timing {
namespace {

void make_newest(std::span<u8> ranks, u32 way) {
    using Sixteen = u8 __attribute__((vector_size(16), aligned(1)));
    const u8 old = ranks[way];
    if (ranks.size() == sizeof(Sixteen)) {
        auto& all = reinterpret_cast<Sixteen&>(ranks[0]);
        constexpr Sixteen kWays = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        all = (all - Sixteen(all <= old)) & ~Sixteen(kWays == u8(way));  // A comparison that holds is -1.
        return;
    }
    for (u8& rank : ranks) rank += rank <= old;
    ranks[way] = 0;
}

template <bool kHitsRenew>
class OldestFirst : public Replacement {
    void inserted(std::span<u8> ranks, u32 way) override { make_newest(ranks, way); }
    void hit(std::span<u8> ranks, u32 way) override {
        if (kHitsRenew) make_newest(ranks, way);
    }
    u32 victim(std::span<u8> ranks) override {
        return static_cast<u8*>(std::memchr(ranks.data(), int(ranks.size() - 1), ranks.size())) -
               ranks.data();
    }
};

const bool kAdded = Registry<Replacement>::add<OldestFirst<true>>("lru") &&
                    Registry<Replacement>::add<OldestFirst<false>>("fifo");

}  // namespace
}  // namespace warpsim::timing
