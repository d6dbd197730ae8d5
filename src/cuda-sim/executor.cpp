#include "cuda-sim/executor.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/printer.h"

namespace warpsim::sim {

void Executor::begin_quantum() {
    if (!writes.empty()) writes.clear();
    if (std::exchange(windows_generation_, memory.generation()) == memory.generation()) return;
    windows_ = {};
    windows_found_ = 0;
}

std::string Executor::locate(u32 lane, std::string_view what) const {
    const ir::Kernel& kernel = grid().program.kernel();
    const Dim3 block = warp->block->index(), thread = warp->block->thread_index(*warp, lane);
    return fmt::format("{}\n  in kernel {}\n  by block ({},{},{}) thread ({},{},{})\n  at {}", what,
                       grid().name, block.x, block.y, block.z, thread.x, thread.y, thread.z,
                       pc < kernel.code.size() ? ir::describe(kernel, pc) : "the end of the code");
}

void Executor::fault(FaultKind kind, u32 lane, std::string_view what) const {
    throw Fault{kind, locate(lane, what)};
}

void Executor::await_commit() {
    warp->state = Warp::State::AwaitingCommit;
    effects |= kStopped;
}

void Executor::retry_after_commit() {
    await_commit();
    warp->paths.pc = pc;
    effects = (effects & ~kAccessed) | kRetry;
}

void Executor::park(const Path& path) {
    warp->paths.park(path);
    effects |= kParked;
}

void Executor::exit(LaneMask lanes) {
    warp->paths.exit(lanes);
    effects |= kParked;
}

void Executor::note_release(WarpMask warps) {
    released = warps;
    effects |= (warps != 0 ? kReleased : 0U) | (warp->state != Warp::State::Running ? kStopped : 0U);
    check_for_deadlock();
}

void Executor::check_for_deadlock() const {
    if (!warp->block->deadlocked()) return;
    throw Fault{FaultKind::Deadlock,
                fmt::format("deadlock in kernel {}: every warp of a block waits for another{}", grid().name,
                            warp->block->describe_warps())};
}

void Executor::switch_path() {
    const bool yields = (effects & kYielded) != 0;
    effects &= ~(kYielded | kParked);
    Paths& paths = warp->paths;
    if (paths.alive == 0) return note_release(warp->block->exit(*warp));
    if (!paths.diverged()) return;
    complete_collectives();
    if (paths.active != 0) {
        if (yields && warp->state == Warp::State::Running && paths.yield()) effects |= kSwitched | kJumped;
    } else if (paths.resume()) {
        effects |= kSwitched | kJumped;
    } else {
        warp->block->give_up(*warp);
        note_release(0);
    }
}

std::string Executor::describe_access(u32 lane) const {
    const bool wide = access.mode.space <= ir::Space::Global;
    return fmt::format("{} of {} bytes at {} address {:#x}", name(access.kind), access.mode.bytes,
                       ir::name(access.mode.space), wide ? access.address(lane) : access.low[lane]);
}

const Window& Executor::find_window(const Step& step, u32 lane, u32 bytes) {
    constexpr u64 kWindowBytes = u64{1} << 32;
    const u64 address = access.address(lane);
    u8& hint = window_hints_[hint_index(step)];
    for (const Window& other : windows_) {
        if (other.holds(address, bytes)) return windows_[hint = u8(&other - windows_.data())];
    }
    const Region* region = memory.find(address);
    const auto report = [&] {
        return fmt::format("out-of-bounds {}, which is {}", describe_access(lane), memory.describe(address));
    };
    if (region == nullptr || address + bytes > region->address + region->padded_size) {
        fault(FaultKind::IllegalAddress, lane, report());
    }
    const bool in_padding = address + bytes > region->address + region->size;
    if (in_padding && !overrun) overrun = {&grid(), locate(lane, report())};

    const u64 origin = address / kWindowBytes * kWindowBytes, first = std::max(origin, region->address);
    const u64 end =
        std::min(origin + kWindowBytes, region->address + (in_padding ? region->padded_size : region->size));
    const u64 to_origin = origin - region->address;
    const Window window{u32(origin >> 32),
                        u32(first),
                        end - first,
                        reinterpret_cast<uintptr_t>(region->host) + to_origin,
                        u32((region->physical + to_origin) / kLineBytes),
                        u64{1} << region->serial % 64};
    if (in_padding) return padded_window_ = window;
    hint = u8(windows_found_++ % windows_.size());
    return windows_[hint] = window;
}

}  // namespace warpsim::sim
