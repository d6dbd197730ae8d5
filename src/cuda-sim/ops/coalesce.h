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
        for (u32 lane = 0; lane < kWarpSize; ++lane)
            matching[lane] &= ~set ^ u32(s32(wanted[lane] << to_top) >> 31);
    }
    return matching;
}

// The lanes whose value no earlier one of `lanes` has.
inline LaneMask first_occurrences(const Lanes& values, LaneMask lanes) {
    const u32 first = values[std::countr_zero(lanes)];
    u32 varying = 0;
    for (u32 lane = 0; lane < kWarpSize; ++lane)
        varying |= (values[lane] ^ first) & -u32(has_lane(lanes, lane));
    const Lanes same = lanes_matching(values, values, lanes, varying);
    return lanes & lanes_equal(each_lane([&](u32 lane) { return same[lane] & (kLaneBits[lane] - 1); }), 0);
}

// The words wanted from the fullest bank. With `merge`, lanes that want the same word share it.
inline u32 bank_conflict_degree(const Lanes& offsets, LaneMask lanes, bool merge) {
    if (merge && (lanes & ~in_line_of(offsets, std::countr_zero(lanes))) == 0) return 1;
    const Lanes words = each_lane([&](u32 lane) { return offsets[lane] / 4; });
    u32 banks = 0;
    for (u32 lane = 0; lane < kWarpSize; ++lane)
        banks |= u32(has_lane(lanes, lane)) << words[lane] % kWarpSize;
    if (std::popcount(banks) == std::popcount(lanes)) return 1;

    if (merge) lanes = first_occurrences(words, lanes);
    if (std::popcount(banks) == std::popcount(lanes)) return 1;
    const Lanes users = lanes_matching(each_lane([](u32 bank) { return bank; }), words, lanes, kWarpSize - 1);
    u32 most = 0;
    for (u32 bank = 0; bank < kWarpSize; ++bank) most = std::max(most, count_lanes(users[bank]));
    return most;
}

// The banks serve the first `parts` groups of `part_lanes` lanes in turn. A group with no active lane makes
// no wavefront, and takes a cycle unless conflicts hide it.
inline BankUse use_banks_in_parts(const Lanes& offsets, LaneMask lanes, u32 parts, u32 part_lanes,
                                  bool merge) {
    BankUse use{.parts = parts};
    for (u32 part = 0; part < parts; ++part) {
        const LaneMask group = lanes & kAllLanes >> (kWarpSize - part_lanes) << part * part_lanes;
        if (group == 0) continue;
        const u32 degree = bank_conflict_degree(offsets, group, merge);
        use.wavefronts += degree;
        use.conflicts += degree - 1;
    }
    use.cycles = std::max(parts, use.wavefronts);
    return use;
}

// Whether each active lane has the address of the one `distance` away, or that one is not active.
inline bool are_paired(const Lanes& offsets, LaneMask lanes, u32 distance) {
    const Lanes partners = permute(&offsets, each_lane([&](u32 lane) { return lane ^ distance; }));
    const LaneMask firsts = distance == 1 ? 0x55555555 : 0x33333333;
    return (lanes & lanes >> distance & firsts &
            lanes_where([&](u32 lane) { return offsets[lane] != partners[lane]; })) == 0;
}

// A part is the lanes whose data fills the banks once, or twice as many in a shared load by pairs of lanes.
inline BankUse use_banks(const Access& access, u32 bytes, LaneMask lanes, bool shared, bool merge) {
    if (bytes <= 4) return use_banks_in_parts(access.low, lanes, 1, kWarpSize, merge);
    const bool paired = shared && access.kind == Access::Kind::Load &&
                        (are_paired(access.low, lanes, 1) || are_paired(access.low, lanes, 2));
    const u32 parts = bytes / (paired ? 8 : 4);
    return use_banks_in_parts(access.low, lanes, parts, kWarpSize >> std::countr_zero(parts), merge);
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
