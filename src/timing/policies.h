// The parts of the model that a config chooses by name. Each choice is one file under policies/.
#pragma once

#include <span>

#include "common/hot_memory.h"
#include "common/registry.h"
#include "cuda-sim/access.h"
#include "cuda-sim/block.h"
#include "timing/dram_queue.h"

namespace warpsim::timing {

// `sm.warp_scheduler`. Each sub-core has its own.
class WarpScheduler : public Hot {
public:
    struct Choice {
        sim::WarpMask ready;                   // Two or more warp slots.
        u32 last;                              // The slot that issued last.
        bool last_can_go_on;                   // It is ready, and its last instruction did not yield.
        std::span<const u64> ages;             // By slot. A warp that started later has a higher number.
        std::span<const sim::WarpMask> older;  // By slot: the warps of blocks that came before its own.
    };

    virtual ~WarpScheduler() = default;
    virtual u32 pick(const Choice& choice) = 0;
};

// `launch.block_scheduler`.
class BlockScheduler {
public:
    virtual ~BlockScheduler() = default;
    // Returns an index into `sms`, the SMs that have room, in ascending order.
    virtual size_t pick(std::span<const u32> sms) = 0;
};

// `l1.replacement` and `l2.replacement`. It keeps a byte of its own for each way of a set, which starts as 0.
class Replacement : public Hot {
public:
    virtual ~Replacement() = default;
    virtual void inserted(std::span<u8> states, u32 way) = 0;
    virtual void hit(std::span<u8> states, u32 way) = 0;
    // The way to evict from a full set.
    virtual u32 victim(std::span<u8> states) = 0;
};

// `l1.prefetcher`.
class Prefetcher {
public:
    virtual ~Prefetcher() = default;
    // Called for each line that a load misses. Returns what else to fetch; no sectors means nothing.
    virtual sim::LineAccess missed(const sim::LineAccess& miss, u32 pc) = 0;
};

// `l2.address_hash`. Memory is dealt to the slices in stripes, a unit to each, and this says which slice
// starts each stripe, modulo their number.
class AddressHash {
public:
    virtual ~AddressHash() = default;
    virtual u32 rotation(u32 stripe) const = 0;
};

// `dram.scheduler`. Each channel has its own.
class DramScheduler : public Hot {
public:
    using Queue = DramQueue;

    virtual ~DramScheduler() = default;
    virtual size_t pick(const Queue& queue) = 0;
};

}  // namespace warpsim::timing
