// Checks a warp's addresses, and sorts its lanes by address space and by allocation.
#pragma once

#include <fmt/core.h>

// The target's pragmas must come after every other header.
#include "cuda-sim/ops/transfer.h"

WARPSIM_BEGIN_TARGET

struct LanesBySpace {
    LaneMask global = 0, shared = 0, local = 0, constant = 0;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(const Executor& executor, FaultKind kind,
                                                          LaneMask lanes, std::string_view before,
                                                          std::string_view after) {
    const u32 lane = std::countr_zero(lanes);
    executor.fault(kind, lane, fmt::format("{}{}{}", before, executor.describe_access(lane), after));
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_misaligned(const Executor& executor,
                                                                     LaneMask lanes) {
    const u64 address = executor.access.address(std::countr_zero(lanes));
    const bool global =
        executor.access.mode.space <= ir::Space::Global && executor.memory.find(address) != nullptr;
    refuse(executor, FaultKind::MisalignedAddress, lanes, "misaligned ",
           global ? ", which is " + executor.memory.describe(address) : "");
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_range(const Executor& executor, LaneMask lanes,
                                                                ir::Space space, size_t limit) {
    if (space == ir::Space::Local && s32(executor.access.low[std::countr_zero(lanes)]) < 0) {
        refuse(executor, FaultKind::StackOverflow, lanes, "stack overflow: ",
               fmt::format(
                   ". A thread has {} bytes; raise that with cudaDeviceSetLimit(cudaLimitStackSize, ...)",
                   limit));
    }
    refuse(executor, FaultKind::IllegalAddress, lanes, "out-of-bounds ",
           fmt::format(", where that memory ends at {:#x}", limit));
}

[[gnu::always_inline]] inline LanesBySpace check_and_split(const Executor& executor, ir::MemoryMode mode,
                                                           LaneMask lanes) {
    const Access& access = executor.access;
    const u32 low_bits = mode.bytes - 1;
    const LaneMask misaligned =
        lanes & ~lanes_equal(each_lane([&](u32 lane) { return access.low[lane] & low_bits; }), 0);
    if (misaligned != 0) refuse_misaligned(executor, misaligned);
    switch (mode.space) {
        case ir::Space::Global: return {.global = lanes};
        case ir::Space::Shared: return {.shared = lanes};
        case ir::Space::Local: return {.local = lanes};
        case ir::Space::Constant: return {.constant = lanes};
        default: break;
    }
    const auto in = [&](u32 window) { return lanes & lanes_equal(access.high, window); };
    LanesBySpace split{0, in(ir::kSharedWindow), in(ir::kLocalWindow), in(ir::kParameterWindow)};
    split.global = lanes & ~(split.shared | split.local | split.constant);
    return split;
}

[[gnu::always_inline]] inline void check_range(const Executor& executor, LaneMask lanes, ir::Space space,
                                               size_t limit) {
    const Lanes& low = executor.access.low;
    const u32 last_byte = executor.access.mode.bytes - 1;
    const LaneMask outside =
        lanes & ~lanes_below(each_lane([&](u32 lane) { return low[lane] | last_byte; }), u32(limit));
    if (outside != 0) refuse_range(executor, outside, space, limit);
}

// Calls `body(window, group)` for the lanes of each window. There is one, unless lanes reach several
// allocations.
template <typename Body>
[[gnu::always_inline]] inline void for_each_window(Executor& executor, const Step& step, LaneMask lanes,
                                                   Body body) {
    const Access& access = executor.access;
    while (lanes != 0) {
        const Window window = executor.window_for(step, std::countr_zero(lanes), access.mode.bytes);
        const u32 last = u32(window.size - access.mode.bytes);
        const LaneMask group =
            lanes & lanes_equal(access.high, window.high) &
            lanes_up_to(each_lane([&](u32 lane) { return access.low[lane] - window.first; }), last);
        body(window, group);
        lanes &= ~group;
    }
}

WARPSIM_END_TARGET
