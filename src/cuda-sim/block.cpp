#include "cuda-sim/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "ir/printer.h"
#include "ir/purity.h"

namespace warpsim::sim {

void Block::start(const Grid& grid, u64 linear_index, WarpMask slots, u32 first_warp) {
    grid_ = &grid;
    linear_index_ = linear_index;
    index_ = grid.shape.grid.position_of(linear_index);
    live_warps_ = grid.warps_per_block;
    waiting_warps_ = 0;
    for (const u32 number : SetBits(std::exchange(barriers_in_use_, 0))) barriers_[number] = {};

    const size_t registers = grid.program.storage_registers(), local_words = grid.local_bytes / sizeof(u32);
    const auto hold_at_least = [](auto& storage, size_t size) {
        storage.resize(std::max(size, storage.size()));
    };
    hold_at_least(warps_, live_warps_);
    hold_at_least(registers_, live_warps_ * registers);
    local_.hold_at_least(live_warps_ * local_words);
    hold_at_least(shared_, grid.shared_bytes / kLineBytes);

    const u64 threads = grid.shape.block.count();
    for (u32 index = first_warp; const u32 slot : SetBits(slots)) {
        Warp& warp = warps_[index];
        Lanes* values = &registers_[index * registers];
        LaneMask* predicates = values[grid.program.value_registers()].lane;
        predicates[0] = kAllLanes;
        warp.registers = Registers(values, predicates, grid.pool());
        warp.code = grid.program.code().data();
        warp.block = this;
        warp.state = Warp::State::Running;
        warp.index = u8(index);
        warp.slot = u8(slot);
        warp.paths.start(kAllLanes >> (kWarpSize - std::min<u64>(kWarpSize, threads - index * kWarpSize)));
        warp.local = local_.data() + index * local_words;
        index = index + 1 == live_warps_ ? 0 : index + 1;
    }
}

WarpMask Block::arrive(u32 barrier, u32 warps_needed) {
    barriers_in_use_ |= 1U << barrier;
    barriers_[barrier].needed = warps_needed;
    ++barriers_[barrier].arrived;
    return release_if_complete(barrier);
}

WarpMask Block::arrive_and_wait(Warp& warp, u32 barrier, u32 warps_needed, BarrierVotes votes) {
    barriers_[barrier].waiting |= 1U << warp.index;
    barriers_[barrier].votes.threads += votes.threads;
    barriers_[barrier].votes.in_favour += votes.in_favour;
    warp.state = Warp::State::AtBarrier;
    ++waiting_warps_;
    return arrive(barrier, warps_needed);
}

WarpMask Block::exit(Warp& warp) {
    warp.state = Warp::State::Exited;
    --live_warps_;
    WarpMask released = 0;
    for (const u32 number : SetBits(barriers_in_use_)) released |= release_if_complete(number);
    return released;
}

void Block::give_up(Warp& warp) {
    warp.state = Warp::State::Stuck;
    ++waiting_warps_;
}

WarpMask Block::release_if_complete(u32 number) {
    Barrier& barrier = barriers_[number];
    if (barrier.arrived < (barrier.needed != 0 ? barrier.needed : live_warps_)) return 0;
    WarpMask released = 0;
    for (const u32 index : SetBits(barrier.waiting)) {
        Warp& warp = warps_[index];
        warp.state = Warp::State::Running;
        warp.votes = barrier.votes;
        released |= WarpMask{1} << warp.slot;
        --waiting_warps_;
    }
    barrier = {};
    barriers_in_use_ &= ~(1U << number);
    return released;
}

Dim3 Block::thread_index(const Warp& warp, u32 lane) const {
    return grid_->shape.block.position_of(warp.index * kWarpSize + lane);
}

std::string Block::describe_warps() const {
    std::string text;
    for (const Warp& warp : warps()) {
        std::string at_barrier;
        for (const u32 number : SetBits(barriers_in_use_)) {
            if ((barriers_[number].waiting >> warp.index & 1) != 0)
                at_barrier = fmt::format("wait at barrier {},", number);
        }
        const auto add = [&](const Path& path) {
            if (path.lanes == 0) return;
            const std::string doing = !at_barrier.empty() ? at_barrier
                                      : path.wait == Path::Wait::Collective
                                          ? fmt::format("wait for lanes {:#010x} at", path.awaited)
                                      : path.wait == Path::Wait::Convergence ? "wait to reconverge at"
                                                                             : "are running at";
            const ir::Kernel& kernel = grid_->program.kernel();
            const bool waits = !at_barrier.empty() || path.wait != Path::Wait::Nothing;
            u32 pc = std::min<u32>(path.pc - waits, kernel.code.size() - 1);
            // A timed warp goes on past its barrier for as long as it only computes.
            while (!at_barrier.empty() && pc != 0 && ir::is_pure(kernel.code[pc])) --pc;
            text += fmt::format("\n  block ({},{},{}) warp {}: lanes {:#010x} {} {}", index_.x, index_.y,
                                index_.z, warp.index, path.lanes, doing, ir::describe(kernel, pc));
        };
        add({warp.paths.pc, warp.paths.active});
        for (const Path& path : warp.paths.parked()) add(path);
    }
    return text;
}

}  // namespace warpsim::sim
