// A resident thread block: its warps, their storage, shared memory and barriers.
#pragma once

#include <array>
#include <string>

#include "common/hot_memory.h"
#include "common/zeroed_array.h"
#include "cuda-sim/grid.h"
#include "cuda-sim/paths.h"

namespace warpsim::sim {

// Bit N stands for the SM's warp slot N.
using WarpMask = u64;
constexpr u32 kMostWarps = 64, kBlockBarriers = 16;

class Block;

struct BarrierVotes {
    u32 threads = 0, in_favour = 0;
};

struct alignas(64) Warp {
    enum class State : u8 {
        Running,
        AwaitingCommit,  // Carries on in the next quantum.
        AtBarrier,
        Stuck,  // Its lanes wait for each other at different collectives.
        Exited,
    };

    Registers registers;
    const DecodedInstruction* code = nullptr;
    Block* block = nullptr;
    State state = State::Exited;
    u8 index = 0;  // in the block
    u8 slot = 0;   // in the SM
    Paths paths;
    Lanes* local = nullptr;  // Word N of every lane is at index N, as the hardware interleaves them.
    BarrierVotes votes;      // At the last barrier that it passed.
};

class Block : public Hot {
public:
    // Reuses the storage of the block that it last held. `slots` has a bit for each warp, and its lowest goes
    // to `first_warp`.
    void start(const Grid& grid, u64 linear_index, WarpMask slots, u32 first_warp);

    const Grid& grid() const { return *grid_; }
    u64 linear_index() const { return linear_index_; }
    Dim3 index() const { return index_; }
    std::span<Warp> warps() { return {warps_.data(), grid_->warps_per_block}; }
    std::span<const Warp> warps() const { return {warps_.data(), grid_->warps_per_block}; }
    std::byte* shared() { return reinterpret_cast<std::byte*>(shared_.data()); }
    bool finished() const { return live_warps_ == 0; }
    bool deadlocked() const { return live_warps_ != 0 && waiting_warps_ == live_warps_; }

    // These return the warps that go on from a barrier as a result. `warps_needed` is 0 for the whole block.
    WarpMask arrive(u32 barrier, u32 warps_needed);
    WarpMask arrive_and_wait(Warp& warp, u32 barrier, u32 warps_needed, BarrierVotes votes);
    WarpMask exit(Warp& warp);
    void give_up(Warp& warp);

    Dim3 thread_index(const Warp& warp, u32 lane) const;
    // A line for each path of each live warp, saying where it is and what it waits for.
    std::string describe_warps() const;

private:
    struct Barrier {
        u32 arrived = 0, needed = 0;
        u32 waiting = 0;  // A bit for each warp of the block.
        BarrierVotes votes;
    };
    WarpMask release_if_complete(u32 number);

    const Grid* grid_ = nullptr;
    u64 linear_index_ = 0;
    Dim3 index_;
    u32 live_warps_ = 0, waiting_warps_ = 0;
    u32 barriers_in_use_ = 0;
    HotVector<Warp> warps_;
    HotVector<Lanes> registers_, shared_;
    ZeroedArray<Lanes> local_;  // Most of a stack is never touched.
    std::array<Barrier, kBlockBarriers> barriers_{};
};

}  // namespace warpsim::sim
