// Sums up a warp's addresses for the timing model: sectors of global memory, and conflicts in shared memory.
#pragma once

#include "cuda-sim/ops/transfer.h"

WARPSIM_BEGIN_TARGET

// Calls `body(group)` for the lanes of each distinct value.
template <typename Body>
void for_each_value(const Lanes& values, LaneMask lanes, Body body) {
    while (lanes != 0) {
        const u32 value = values[std::countr_zero(lanes)];
        const LaneMask group = lanes & lanes_equal(values, value);
        body(group);
        lanes &= ~group;
    }
}

// For each lane N, those of `lanes` whose value agrees with wanted[N] in all of `bits`. It takes a step for
// each bit, and not for each lane.
inline Lanes lanes_matching(const Lanes& wanted, const Lanes& values, LaneMask lanes, u32 bits) {
    Lanes matching = each_lane([&](u32) { return lanes; });
    for (const u32 bit : SetBits(bits)) {
        const u32 to_top = 31 - bit;
        const LaneMask set = sign_mask(each_lane([&](u32 lane) { return values[lane] << to_top; }));
        for (u32 lane = 0; lane < kWarpSize; ++lane) matching[lane] &= ~set ^ u32(s32(wanted[lane] << to_top) >> 31);
    }
    return matching;
}

// The lanes whose value no earlier one of `lanes` has.
inline LaneMask first_occurrences(const Lanes& values, LaneMask lanes) {
    const u32 first = values[std::countr_zero(lanes)];
    u32 varying = 0;
    for (u32 lane = 0; lane < kWarpSize; ++lane) varying |= (values[lane] ^ first) & -u32(has_lane(lanes, lane));
    const Lanes same = lanes_matching(values, values, lanes, varying);
    return lanes & lanes_equal(each_lane([&](u32 lane) { return same[lane] & (kLaneBits[lane] - 1); }), 0);
}

// Each of the 32 banks serves one word in a wavefront. With `merge`, lanes that want the same word share it.
inline u32 bank_conflict_degree(const Lanes& offsets, LaneMask lanes, bool merge) {
    if (merge && (lanes & ~in_line_of(offsets, std::countr_zero(lanes))) == 0) return 1;
    const Lanes words = each_lane([&](u32 lane) { return offsets[lane] / 4; });
    u32 banks = 0;
    for (u32 lane = 0; lane < kWarpSize; ++lane) banks |= u32(has_lane(lanes, lane)) << words[lane] % kWarpSize;
    if (std::popcount(banks) == std::popcount(lanes)) return 1;

    if (merge) lanes = first_occurrences(words, lanes);
    if (std::popcount(banks) == std::popcount(lanes)) return 1;
    const Lanes users = lanes_matching(each_lane([](u32 bank) { return bank; }), words, lanes, kWarpSize - 1);
    u32 most = 0;
    for (u32 bank = 0; bank < kWarpSize; ++bank) most = std::max(most, count_lanes(users[bank]));
    return most;
}

// A wavefront carries one word for each lane, or two when neighbouring lanes load from one shared address.
inline u32 count_wavefronts(const Access& access, const Lanes& offsets, LaneMask lanes, bool shared,
                            bool merge) {
    u32 words = access.mode.bytes / 4;
    if (words > 1 && shared && access.kind == Access::Kind::Load) {
        const Lanes neighbours = permute(&offsets, each_lane([](u32 lane) { return lane ^ 1; }));
        if ((lanes & lanes_where([&](u32 lane) { return offsets[lane] != neighbours[lane]; })) == 0)
            words /= 2;
    }
    return std::max(words, bank_conflict_degree(offsets, lanes, merge));
}

// Adds the lines of a load to the access. `line_origin` is the physical line of offset 0.
inline void report_lines(Access& access, const Lanes& offsets, LaneMask lanes, u32 line_origin) {
    const LaneMask odd = lanes_where([&](u32 lane) { return (offsets[lane] & kSectorBytes) != 0; });
    const LaneMask upper = lanes_where([&](u32 lane) { return (offsets[lane] & 2 * kSectorBytes) != 0; });
    for_each_line(offsets, lanes, [&](u32 leader, LaneMask group) {
        const u32 sectors = u32((group & ~upper & ~odd) != 0) | u32((group & ~upper & odd) != 0) << 1 |
                            u32((group & upper & ~odd) != 0) << 2 | u32((group & upper & odd) != 0) << 3;
        access.add_line({.line = line_origin + offsets[leader] / kLineBytes, .sectors = u8(sectors)});
    });
}

inline LineAccess stored_line(u32 line, const WrittenBytes& written) {
    return {line, written.whole_words(), sectors_with(written.touched_words())};
}

WARPSIM_END_TARGET
