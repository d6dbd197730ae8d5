// Moves a warp's words between registers and lines of memory. Lanes that share a line move together.
#pragma once

#include "cuda-sim/ops/bind.h"

WARPSIM_BEGIN_TARGET

// The registers of one access, lowest word first.
using Destinations = std::array<Lanes*, 8>;
using Values = std::array<const Lanes*, 8>;

// Below this many lanes in a line, moving them one by one is quicker.
constexpr int kLanesWorthAVector = 4;

inline u32 line_start(u32 offset) { return offset & ~(kLineBytes - 1); }

inline LaneMask in_line_of(const Lanes& offsets, u32 leader) {
    return lanes_equal(each_lane([&](u32 lane) { return line_start(offsets[lane]); }),
                       line_start(offsets[leader]));
}

// Whether each lane's word follows that of the lane before, counting those that are not active.
inline bool are_consecutive(const Lanes& offsets, LaneMask lanes) {
    const u32 leader = std::countr_zero(lanes), origin = offsets[leader] - 4 * leader;
    return (lanes & lanes_where([&](u32 lane) { return offsets[lane] != origin + 4 * lane; })) == 0;
}

// Calls `body(count)` with the number of words in an access as a constant, so that loops over them unroll.
template <typename Body>
[[gnu::always_inline]] inline void with_words(u32 bytes, Body&& body) {
    if (bytes <= 4) return body(std::integral_constant<u32, 1>());
    if (bytes == 8) return body(std::integral_constant<u32, 2>());
    if (bytes == 16) return body(std::integral_constant<u32, 4>());
    body(std::integral_constant<u32, 8>());
}

// Memory whose offsets are plain distances from one address.
struct Flat {
    uintptr_t origin;

    explicit Flat(uintptr_t address) : origin(address) {}
    explicit Flat(const void* first) : origin(reinterpret_cast<uintptr_t>(first)) {}
    const std::byte* operator()(u32 offset) const {
        return reinterpret_cast<const std::byte*>(origin + offset);
    }
};

// Reads for every lane, the inactive ones at an active one's address. With no branch to mispredict, the host
// overlaps all the misses.
[[gnu::always_inline]] inline void gather_scattered(Flat memory, const Lanes& offsets, LaneMask lanes,
                                                    u32 words, const Destinations& to) {
    const u32 spare = offsets[std::countr_zero(lanes)];
    const Lanes safe = each_lane([&](u32 lane) {
        const u32 own = offsets[lane];
        return (has_lane(lanes, lane) ? own : spare) & ~3U;
    });
    // A lane at the start of one of the host's lines may be walking through an array.
    const Lanes in_line = each_lane([&](u32 lane) { return offsets[lane] % u32{kHostLineBytes}; });
    for (const u32 lane : SetBits(lanes & lanes_equal(in_line, 0)))
        prefetch_line(memory(offsets[lane]) + kHostLineBytes);
    for (u32 word = 0; word < words; ++word) {
        const Flat shifted(memory.origin + 4 * word);
        write(*to[word],
              each_lane([&](u32 lane) { return *reinterpret_cast<const u32*>(shifted(safe[lane])); }), lanes);
    }
}

[[gnu::always_inline]] inline void gather(const Lanes& offsets, LaneMask lanes, ir::MemoryMode mode,
                                          const Destinations& to, Flat memory) {
    with_words(mode.bytes, [&](auto words) {
        LaneMask rest = lanes;
        while (rest != 0) {
            const u32 leader = std::countr_zero(rest);
            const LaneMask group = rest & in_line_of(offsets, leader);
            if (std::popcount(group) < kLanesWorthAVector) break;
            const std::byte* line = memory(line_start(offsets[leader]));
            for (u32 word = 0; word < words; ++word) {
                write(*to[word], permute(line, each_lane([&](u32 lane) { return offsets[lane] / 4 + word; })),
                      group);
            }
            if (group == rest) return;
            rest &= ~group;
        }
        if (std::popcount(rest) > kLanesWorthAVector)
            return gather_scattered(memory, offsets, rest, words, to);
        for (const u32 lane : SetBits(rest)) {
            const std::byte* from = memory(offsets[lane] & ~3U);
            for (u32 word = 0; word < words; ++word) std::memcpy(&(*to[word])[lane], from + 4 * word, 4);
        }
    });
    if (mode.bytes >= 4) return;
    const u32 spare_bits = 32 - 8 * mode.bytes, keep = mode.sign_extend ? ~0U : ~0U >> spare_bits;
    write(*to[0], each_lane([&](u32 lane) {
        return u32(s32((*to[0])[lane] >> offsets[lane] % 4 * 8 << spare_bits) >> spare_bits) & keep;
    }),
          lanes);
}

// Of lanes that store to one address the lowest wins, so it goes last. Reversing the mask first is faster
// than searching it from the top.
template <typename Body>
[[gnu::always_inline]] inline void in_store_order(LaneMask lanes, Body body) {
    if (std::has_single_bit(lanes)) return body(std::countr_zero(lanes));
    lanes = __builtin_bswap32(lanes);
    lanes = (lanes & 0x0f0f0f0f) << 4 | (lanes >> 4 & 0x0f0f0f0f);
    lanes = (lanes & 0x33333333) << 2 | (lanes >> 2 & 0x33333333);
    lanes = (lanes & 0x55555555) << 1 | (lanes >> 1 & 0x55555555);
    for (const u32 bit : SetBits(lanes)) body(kWarpSize - 1 - bit);
}

// Writes lanes that all fall in one line, and marks the bytes.
[[gnu::always_inline]] inline void scatter_line(std::byte* line, const Lanes& offsets, LaneMask lanes,
                                                u32 bytes, const Values& from, WrittenBytes& written) {
    if (bytes < 4) {
        in_store_order(lanes, [&](u32 lane) {
            const u32 offset = offsets[lane] % kLineBytes;
            for (u32 byte = 0; byte < bytes; ++byte) {
                line[offset + byte] = std::byte((*from[0])[lane] >> 8 * byte);
                written.by_byte[offset % 4 + byte] |= 1U << offset / 4;
            }
        });
        return;
    }
    if (bytes == 4 && std::popcount(lanes) >= kLanesWorthAVector && are_consecutive(offsets, lanes)) {
        const u32 leader = std::countr_zero(lanes), shift = offsets[leader] / 4 - leader;
        const u32 words = std::rotl(lanes, int(shift % kWarpSize));
        write(*reinterpret_cast<Lanes*>(line),
              permute(from[0], each_lane([&](u32 word) { return word - shift; })), words);
        written.add_words(words);
        return;
    }
    with_words(bytes, [&](auto words) {
        u32 firsts = 0;
        in_store_order(lanes, [&](u32 lane) {
            const u32 offset = offsets[lane] % kLineBytes;
            for (u32 word = 0; word < words; ++word)
                std::memcpy(line + offset + 4 * word, &from[word]->lane[lane], 4);
            firsts |= 1U << offset / 4;
        });
        written.add_words(firsts * ((1U << words) - 1));
    });
}

// Calls `body(leader, group)` for the lanes of each line, in the order of their first lanes.
template <typename Body>
[[gnu::always_inline]] inline void for_each_line(const Lanes& offsets, LaneMask lanes, Body body) {
    while (lanes != 0) {
        const u32 leader = std::countr_zero(lanes);
        const LaneMask group = lanes & in_line_of(offsets, leader);
        // As a branch, a lone lane lets the host start on the next before the comparison has finished.
        if (group == (lanes & -lanes)) {
            body(leader, 1U << leader);
            lanes &= lanes - 1;
        } else {
            body(leader, group);
            lanes &= ~group;
        }
    }
}

WARPSIM_END_TARGET
