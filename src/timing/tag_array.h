// The tags of a set-associative cache of 128-byte lines with 32-byte sectors. It holds no data.
#pragma once

#include <emmintrin.h>

#include <memory>

#include "common/hot_memory.h"
#include "timing/policies.h"

namespace warpsim::timing {

// One word, so that a set of 16 fills one of the host's cache lines.
struct LineState {
    static constexpr u32 kFillBits = 18;

    u32 valid : 4 = 0, dirty : 4 = 0;
    u32 filling : 4 = 0;       // Valid sectors whose data may not have come yet.
    u32 copied : 1 = 0;        // Another partition may hold a copy.
    u32 partial : 1 = 0;       // Stores have covered part of a sector.
    u32 fill : kFillBits = 0;  // The low bits of the last fill that was asked for.

    u8 lacks(u8 sectors) const { return sectors & ~valid; }
};

class TagArray {
public:
    TagArray(u32 most_lines, u32 ways, std::unique_ptr<Replacement> replacement);

    // Empties it, and sets how much of it is in use.
    void reset(u32 lines);
    void clear();
    u32 sets() const { return sets_; }

    // The line's state. If it is absent, `evict(line, state)` sees what makes room, and it starts as `fresh`.
    template <typename Evict>
    LineState& look_up(u32 set, u32 line, LineState fresh, Evict evict) {
        u32* const held = tags(set);
        auto* const states = reinterpret_cast<LineState*>(held + stride_);
        const std::span<u8> order = ranks(set);
        u32 way = way_of(held, line + 1);
        if (way < order.size()) {
            replacement_->hit(order, way);
            return states[way];
        }
        way = way_of(held, 0);
        if (way >= order.size()) {
            way = std::min(replacement_->victim(order), ways_ - 1);
            evict(held[way] - 1, states[way]);
        }
        held[way] = line + 1;
        replacement_->inserted(order, way);
        used_ = true;
        return states[way] = fresh;
    }
    void erase(u32 set, u32 line) {
        const u32 way = way_of(tags(set), line + 1);
        if (way >= ways_) return;
        tags(set)[way] = 0;
        state(set, way) = {};
    }
    // A sector becomes valid once stores have covered all its words.
    void write(LineState& line, u32 words) {
        if (line.lacks(sim::sectors_with(words) & ~sim::sectors_covered_by(words)) != 0)
            words = add_partial(line, words);
        line.valid |= sim::sectors_covered_by(words);
    }
    // If over `most` lines of a set pass `test`, calls `shed(line, state)` for the one that follows `newest`.
    template <typename Test, typename Shed>
    void keep_at_most(u32 most, u32 set, const LineState& newest, Test test, Shed shed) {
        const LineState* const states = &state(set, 0);
        u32 count = 0;
        for (u32 first = 0; first < stride_; first += kGroup) {
            for (u32 way = 0; way < kGroup; ++way) count += test(states[first + way]);
        }
        if (count <= most) return;
        u32 way = &newest - states;
        do {
            way = way + 1 == ways_ ? 0 : way + 1;
        } while (!test(states[way]));
        shed(tags(set)[way] - 1, state(set, way));
    }
    void prefetch(u32 set) {
        prefetch_line(tags(set));
        prefetch_line(tags(set) + stride_);
        prefetch_line(ranks(set).data());
    }
    void prefetch_for_store(u32 set) {
        if (!covered_.empty()) prefetch_line(&covered_[&tags(set)[stride_] - words_.data()]);
    }

private:
    static constexpr u32 kGroup = 16;  // Tags that are compared at once.

    // A set's tags, each its line plus one or 0 for none, and then their states.
    u32* tags(u32 set) { return &words_[size_t{set} * 2 * stride_]; }
    LineState& state(u32 set, u32 way) { return reinterpret_cast<LineState&>(tags(set)[stride_ + way]); }
    std::span<u8> ranks(u32 set) { return {&ranks_[size_t{set} * ways_], ways_}; }
    u32 add_partial(LineState& line, u32 words);
    u32 way_of(const u32* held, u32 tag) const {
        const __m128i wanted = _mm_set1_epi32(int(tag));
        for (u32 first = 0;; first += kGroup) {
            const auto* four = reinterpret_cast<const __m128i*>(held + first);
            const auto eight = [&](u32 at) {
                return _mm_packs_epi32(_mm_cmpeq_epi32(four[at], wanted),
                                       _mm_cmpeq_epi32(four[at + 1], wanted));
            };
            const u32 matches = _mm_movemask_epi8(_mm_packs_epi16(eight(0), eight(2)));
            if (matches != 0) return first + std::countr_zero(matches);
            if (first + kGroup == stride_) return stride_;
        }
    }

    u32 ways_, stride_, sets_;
    bool used_ = false;
    std::unique_ptr<Replacement> replacement_;
    HotVector<u32> words_;
    HotVector<u8> ranks_;
    HotVector<u32> covered_;  // Indexed as the states are: the words written in each partial line. Empty
                              // until there is one.
};

}  // namespace warpsim::timing
