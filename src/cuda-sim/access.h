// What an instruction did to memory, as reported to the timing model and the trace.
#pragma once

#include <span>

#include "common/hot_memory.h"
#include "cuda-sim/step.h"

namespace warpsim::sim {

// The part of an access that falls in one 128-byte line. A sector mask has a bit for each 32 bytes of it.
struct LineAccess {
    u32 line = 0;   // The physical address over 128.
    u32 words = 0;  // A bit for each 4 bytes that a store covers.
    u8 sectors = 0;
    u8 passes = 0;  // Of an atomic: in each sector, the most lanes that update one address.
};

// The sectors that hold any of a line's `words`.
constexpr u8 sectors_with(u32 words) {
    return u8(u32((words & 0xff) != 0) | u32((words & 0xff00) != 0) << 1 | u32((words & 0xff0000) != 0) << 2 |
              u32((words >> 24) != 0) << 3);
}
constexpr u8 sectors_covered_by(u32 words) { return sectors_with(~words) ^ 0xf; }

// The work of the 32 banks, each of which serves one word in a wavefront.
struct BankUse {
    u32 wavefronts = 0;
    u32 conflicts = 0;  // The wavefronts that lanes in one bank added.
    u32 parts = 0;      // Of the warp, which the banks serve in turn.
    u32 cycles = 0;

    void operator+=(const BankUse& more) {
        wavefronts += more.wavefronts;
        conflicts += more.conflicts;
        parts += more.parts;
        cycles += more.cycles;
    }
};

struct Access {
    static constexpr u32 kMostLines = 8 * kWarpSize;
    enum class Kind : u8 { Load, Store, Atomic, Reduction, Prefetch, CopyAsync, Texture };

    Lanes low{}, high{};  // Each lane's address, in the instruction's space.
    LaneMask lanes = 0;
    Kind kind = Kind::Load;
    ir::MemoryMode mode;

    // A generic access may have several of these parts.
    BankUse shared;
    u32 line_wavefronts = 0;     // The L1 has the same banks.
    u32 constant_addresses = 0;  // The distinct ones, which the constant cache serves in turn.
    bool local = false;          // The lines are local memory.
    u32 line_count = 0;
    HotVector<LineAccess> line_storage = HotVector<LineAccess>(kMostLines);

    u64 address(u32 lane) const { return u64{high[lane]} << 32 | low[lane]; }
    std::span<const LineAccess> lines() const { return {line_storage.data(), line_count}; }
    void add_line(const LineAccess& line) {
        if (line_count < kMostLines) line_storage[line_count++] = line;
    }
};

constexpr std::string_view name(Access::Kind kind) {
    constexpr std::string_view kNames[] = {"read",     "write", "atomic update", "reduction",
                                           "prefetch", "copy",  "fetch"};
    return kNames[size_t(kind)];
}

}  // namespace warpsim::sim
