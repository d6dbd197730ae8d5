#include "engine/dispatcher.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpsim::engine {

Dispatcher::Dispatcher(const config::Config& config)
    : config_(config),
      scheduler_(
          Registry<timing::BlockScheduler>::make(config.launch.block_scheduler, "launch.block_scheduler")),
      rooms_(config.sm.count,
             Room{~sim::WarpMask{0} >> (sim::kMostWarps - config.sm.max_warps), config.sm.max_blocks,
                  config.sm.registers, config.shared_memory.max_kib * 1024}) {}

void Dispatcher::add(RunningLaunch& launch) {
    const auto priority = [](const RunningLaunch* other) { return other->launch.priority; };
    waiting_.insert(std::ranges::upper_bound(waiting_, launch.launch.priority, {}, priority), &launch);
}

void Dispatcher::dispatch(std::span<Placement> finished, Cycle now, std::vector<Placement>& started) {
    // Without timing, each SM's blocks stay together, so that it goes on to neighbouring data.
    if (!finished.empty() && finished[0].launch->launch.timed)
        std::ranges::stable_sort(finished, {}, &Placement::time);
    for (const Placement& block : finished) {
        release(block);
        candidates_ = {block.sm};
        fill(std::max(now, block.time + config_.launch.dispatch_latency_cycles), started);
    }
    candidates_.clear();
    fill(now, started);
}

bool Dispatcher::fits(const RunningLaunch& launch, u32 sm) const {
    const Room& room = rooms_[sm];
    const BlockFootprint& block = launch.footprint;
    return launch.resident_on[sm] < launch.occupancy.blocks() && room.blocks != 0 &&
           u32(std::popcount(room.slots)) >= block.warps &&
           room.registers >= block.warps * block.registers_per_warp &&
           room.shared_bytes >= block.shared_bytes;
}

void Dispatcher::release(const Placement& block) {
    RunningLaunch& launch = *block.launch;
    Room& room = rooms_[block.sm];
    room.slots |= block.slots;
    ++room.blocks;
    room.registers += launch.footprint.warps * launch.footprint.registers_per_warp;
    room.shared_bytes += launch.footprint.shared_bytes;
    --launch.resident_on[block.sm];
    ++launch.finished;
    launch.last_end = std::max(launch.last_end, block.time);
}

void Dispatcher::fill(Cycle earliest, std::vector<Placement>& started) {
    while (!waiting_.empty()) {
        RunningLaunch& launch = *waiting_.front();
        if (std::exchange(surveyed_, launch.id) != launch.id) {
            candidates_.resize(rooms_.size());
            std::iota(candidates_.begin(), candidates_.end(), 0);
        }
        std::erase_if(candidates_, [&](u32 sm) { return !fits(launch, sm); });
        while (launch.dispatched < launch.blocks) {
            if (candidates_.empty()) return;
            const size_t choice = scheduler_->pick(candidates_) % candidates_.size();
            started.push_back(place(launch, candidates_[choice], earliest));
            if (!fits(launch, candidates_[choice]))
                candidates_.erase(candidates_.begin() + std::ptrdiff_t(choice));
        }
        waiting_.erase(waiting_.begin());
    }
}

Placement Dispatcher::place(RunningLaunch& launch, u32 sm, Cycle earliest) {
    Room& room = rooms_[sm];
    sim::WarpMask rest = room.slots;
    for (u32 warp = 0; warp < launch.footprint.warps; ++warp) rest &= rest - 1;
    const sim::WarpMask slots = std::exchange(room.slots, rest) ^ rest;
    --room.blocks;
    room.registers -= launch.footprint.warps * launch.footprint.registers_per_warp;
    room.shared_bytes -= launch.footprint.shared_bytes;
    ++launch.resident_on[sm];

    Cycle start = std::max(earliest, launch.first_block);
    if (launch.launch.timed) {
        const config::Launch& costs = config_.launch;
        const double sm_cycles = std::max<double>(costs.sm_dispatch_interval_cycles,
                                                  launch.footprint.warps * costs.warp_start_interval_cycles);
        start = distributor_.occupy(start, timing::to_ticks(costs.dispatch_interval_cycles));
        start = room.launcher.occupy(start, timing::to_ticks(sm_cycles));
    }
    return {&launch, launch.dispatched++, slots, sm, start};
}

}  // namespace warpsim::engine
