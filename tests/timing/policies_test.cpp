#include <gmock/gmock.h>

#include "common/error.h"
#include "timing/tag_array.h"

namespace warpsim::timing {
namespace {

u32 pick(const std::string& name, sim::WarpMask ready, u32 last, bool last_can_go_on) {
    const std::vector<u64> ages = {5, 2, 9, 7, 1};
    return Registry<WarpScheduler>::make(name, "test")->pick({ready, last, last_can_go_on, ages});
}

TEST(WarpSchedulers, GreedyOnesStayUntilTheWarpStalls) {
    EXPECT_EQ(pick("greedy-oldest", 0b1111, 3, true), 3);
    EXPECT_EQ(pick("greedy-oldest", 0b0111, 3, false), 1);
    EXPECT_EQ(pick("greedy-youngest", 0b1011, 2, false), 3);
    EXPECT_EQ(pick("greedy-youngest", 0b0111, 2, false), 0) << "a warp that yields gives way";
}

TEST(WarpSchedulers, TheOldestBlocksWarpsTakeTurns) {
    const std::vector<sim::WarpMask> older = {0b10110, 0, 0, 0b10110, 0};
    const auto scheduler = Registry<WarpScheduler>::make("oldest-block", "test");
    EXPECT_EQ(scheduler->pick({0b11111, 0, true, {}, older}), 0);
    EXPECT_EQ(scheduler->pick({0b11111, 1, false, {}, older}), 2);
    EXPECT_EQ(scheduler->pick({0b11111, 2, false, {}, older}), 4);
    EXPECT_EQ(scheduler->pick({0b11111, 4, false, {}, older}), 1);
    EXPECT_EQ(scheduler->pick({0b01001, 1, false, {}, older}), 3);
}

TEST(WarpSchedulers, RoundRobinMovesOnAndWrapsAround) {
    EXPECT_EQ(pick("loose-round-robin", 0b11011, 1, true), 3);
    EXPECT_EQ(pick("loose-round-robin", 0b10010, 4, true), 1);
}

TEST(Registry, ListsTheChoicesForAnUnknownName) {
    EXPECT_THAT(
        [] { Registry<DramScheduler>::make("best", "dram.scheduler"); },
        ::testing::ThrowsMessage<Error>("dram.scheduler is \"best\", but must be one of: fcfs, fr-fcfs"));
}

// Fills a set with lines 0, 1, ..., uses line 0 again, and returns the line that the next one evicts.
u32 victim(const std::string& policy, u32 ways) {
    TagArray tags(ways, ways, Registry<Replacement>::make(policy, "test"));
    std::vector<u32> evicted;
    const auto use = [&](u32 line, LineState fresh) {
        return tags.look_up(0, line, fresh, [&](u32 other, LineState state) {
            EXPECT_EQ(state.dirty, 1);
            evicted.push_back(other);
        });
    };
    for (u32 line = 0; line < ways; ++line) use(line, {.dirty = 1});
    EXPECT_EQ(use(0, {}).dirty, 1);
    use(ways, {.dirty = 1});
    EXPECT_EQ(evicted.size(), 1);
    EXPECT_EQ(use(evicted.at(0), {}).dirty, 0);
    return evicted[0];
}

TEST(Replacement, EvictsByThePolicyAtAnyAssociativity) {
    for (const u32 ways : {2, 5, 16, 24, 64}) {
        EXPECT_EQ(victim("lru", ways), 1);
        EXPECT_EQ(victim("fifo", ways), 0);
        EXPECT_LT(victim("random", ways), ways);
    }
}

}  // namespace
}  // namespace warpsim::timing
