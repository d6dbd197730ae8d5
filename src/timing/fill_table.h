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

    // Each item has a `fill` and its `time`. Calls `wake(waiter, time)`, in no fixed order.
    template <typename Items, typename Wake>
    void complete(const Items& items, Wake wake) {
        lists_.clear();
        const auto follow = [&](u32 node, Cycle time) {
            if (node >= kNoMore) return;
            prefetch_line(&waiters_[node]);
            append(lists_, {time, node});
        };
        for (const auto& item : items) {
            Fill& fill = fills_[item.fill];
            const u32 others = std::exchange(fill.others, kDone);
            if (others != kNoneAtAll) wake(fill.first, item.time);
            fill.done = item.time;
            follow(others, item.time);
        }
        // A step along each list in turn, so that the host's misses overlap.
        for (size_t i = 0; i < lists_.size(); ++i) {
            const auto [time, node] = lists_[i];
            wake(waiters_[node].waiter, time);
            follow(waiters_[node].next, time);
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
    struct List {
        Cycle time;
        u32 node;
    };

    Ring<Fill> fills_;
    Pool<Node> waiters_;
    HotVector<List> lists_;
};

}  // namespace warpsim::timing
