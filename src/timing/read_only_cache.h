// The instruction cache or the constant cache: two direct-mapped levels, the second filled from the L2.
#pragma once

#include "timing/kernel_on_sm.h"
#include "timing/memory_port.h"

namespace warpsim::timing {

inline bool second_level_holds(const config::ReadOnlyCache& cache, size_t bytes) {
    return bytes <= cache.size_kib * size_t{1024};
}

class ReadOnlyCache {
public:
    ReadOnlyCache(const config::ReadOnlyCache& config, MemoryPort& port);

    // Adds what a read of the byte at `offset` from `first_line` must wait for to `gathering`. `preloaded`
    // says that the launch has put it in the second level.
    void read(u32 first_line, u32 offset, bool preloaded, Cycle now, KernelOnSm& kernel,
              Gathering& gathering);
    void clear();

    bool first_level_holds(size_t bytes) const {
        return config_.perfect || bytes <= config_.first_level_kib * size_t{1024};
    }

private:
    struct Near {
        u64 tag = 0;
        Cycle ready = 0;
        bool used = false;
    };
    struct Far {
        u32 tag = 0, fill = 0;
    };
    Far& request(u32 line, Cycle now, KernelOnSm& kernel);

    const config::ReadOnlyCache& config_;
    MemoryPort& port_;
    HotVector<Near> near_;
    HotVector<Far> far_;  // Empty until used, as most kernels never miss the second level.
};

}  // namespace warpsim::timing
