// One SM's share of a quantum: its executor and blocks, run with the timing model or without.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "cuda-sim/executor.h"
#include "engine/running_launch.h"
#include "timing/memory_system.h"
#include "timing/sm.h"

namespace warpsim::engine {

class alignas(64) Core {
public:
    Core(const config::Config& config, const sim::DeviceMemory& memory, u32 index)
        : executor(memory, index), config_(config), sub_cores_(config.sm.sub_cores) {}

    // Between quanta.
    void enable_timing(timing::MemorySystem& memory_system, u32 group);
    timing::Sm* timed_sm() const { return sm_.get(); }
    void assign(const Placement& block);
    // Whether every request that the launch sent from here has been answered.
    bool has_drained(const RunningLaunch& launch) const;
    // What the launch did here. Afterwards the core knows nothing of it.
    const timing::KernelOnSm& retire(const RunningLaunch& launch);
    bool has_work() const { return launches_ != 0; }
    Cycle next_event() const;
    std::string describe_warps(const RunningLaunch& launch) const;

    // The SM phase. It returns the instructions executed, or for a timed quantum, a measure like it.
    u64 run_timed(timing::MemorySystem& memory_system, Cycle begin, Cycle end);
    // These start the host on a timed quantum's state: first the SM, and a while later what that points to.
    void prefetch_sm(const timing::MemorySystem& memory_system) const;
    void prefetch_queues(const timing::MemorySystem& memory_system) const;
    u64 run_untimed(Cycle begin);

    sim::Executor executor;
    // What a quantum leaves for the engine.
    std::vector<Placement> finished;
    std::optional<sim::Fault> fault;
    struct TouchedLine {
        sim::LineAccess access;
        bool written;
    };
    std::vector<TouchedLine> touched_lines;
    bool has_requests() const {
        return fault || executor.overrun || executor.has_host_calls() || !touched_lines.empty();
    }

private:
    struct Resident {
        Placement placement;
        std::unique_ptr<sim::Block> block;  // Null until it starts.
        u32 next_warp = 0;
    };

    // Whether the last quantum did enough for prefetching to pay.
    bool was_busy() const { return executed_ >= 8 && sm_; }
    void start(Resident& resident);
    void finish(Resident& resident, Cycle end);

    // In untimed.cpp.
    struct Tally {
        u64 instructions = 0, idle_lanes = 0;
    };
    void resume_after_commit();
    void run_block(Resident& resident);
    bool prefetch_gather(const sim::Warp& warp);
    void run_warp(sim::Warp& warp, const RunningLaunch& launch, u64 budget, Tally& tally);
    bool goes_on(sim::Warp& warp, const RunningLaunch& launch, u32 effects);
    void add_up(const RunningLaunch& launch, const Tally& tally);
    bool quantum_is_spent() const;

    const config::Config& config_;
    Divisor sub_cores_;
    std::unique_ptr<timing::Sm> sm_;
    u32 launches_ = 0;
    std::vector<const RunningLaunch*> known_;  // By number.
    std::vector<timing::KernelOnSm> untimed_;  // Likewise.
    std::deque<Resident> residents_;
    bool has_new_blocks_ = false;
    std::vector<std::unique_ptr<sim::Block>>
        spare_blocks_;  // The last one freed is still in the host's cache.
    HotVector<timing::Sm::FinishedBlock> ended_;

    struct Waiting {
        sim::Warp* warp;
        const RunningLaunch* launch;
        bool retries;
    };
    std::vector<Waiting> committing_;
    std::array<bool, 128> gathers_{};  // By the low bits of a load's pc.
    Cycle begin_ = 0;
    u64 executed_ = 0;
};

}  // namespace warpsim::engine
