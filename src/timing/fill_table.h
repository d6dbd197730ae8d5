// Outstanding requests to the next level of memory, and who waits for each: the miss status registers.
#pragma once

#include <utility>

#include "timing/pool.h"
#include "timing/ring.h"
#include "timing/tag_array.h"

namespace warpsim::timing {

template <typename Waiter>
class FillTable {
public:
    u32 open(u32 line) {
        Fill& fill = fills_.push();
        fill.line = line;
        fill.others = kNoneAtAll;
        return fills_.next() - 1;
    }

    // When its data comes: kNever until that is known, and 0 for a fill that has been forgotten.
    Cycle done_at(u32 fill) const { return fills_.holds(fill) ? fills_[fill].done_at() : 0; }

    // The fill that a line's state names, or if that has been forgotten, any number that done_at gives 0 for.
    u32 fill_of(const LineState& state, u32 line) const {
        const u32 fill = fills_.first() + (state.fill - fills_.first()) % (1U << LineState::kFillBits);
        return fills_.holds(fill) && fills_[fill].line == line ? fill : fills_.first() - 1;
    }

    // Only while done_at(fill) is kNever.
    void wait(u32 number, const Waiter& waiter) {
        Fill& fill = fills_[number];
        if (fill.others == kNoneAtAll) {
            fill.first = waiter;
            fill.others = kNoMore;
        } else {
            fill.others = waiters_.add({waiter, fill.others});
        }
    }

    void prefetch(u32 fill) const { prefetch_line(&fills_[fill]); }
    void prefetch_ends() const { fills_.prefetch_ends(); }

    template <typename Wake>
    void complete(u32 number, Cycle done, Wake wake) {
        Fill& fill = fills_[number];
        const u32 others = std::exchange(fill.others, kDone);
        if (others != kNoneAtAll) wake(fill.first);
        fill.done = done;
        for (u32 node = others; node < kNoMore; node = waiters_[node].next) {
            wake(waiters_[node].waiter);
            waiters_.remove(node);
        }
    }

    void forget_those_done_by(Cycle now) {
        while (!fills_.empty() && fills_[fills_.first()].done_at() <= now) fills_.pop();
    }

private:
    static constexpr u32 kNoMore = ~2U, kNoneAtAll = ~1U, kDone = ~0U;
    struct Fill {
        u32 line;
        u32 others;  // A list of the waiters after the first, or one of the above.
        union {
            Waiter first;
            Cycle done;
        };

        Cycle done_at() const { return others == kDone ? done : kNever; }
    };
    struct Node {
        Waiter waiter;
        u32 next;
    };

    Ring<Fill> fills_;
    Pool<Node> waiters_;
};

}  // namespace warpsim::timing
