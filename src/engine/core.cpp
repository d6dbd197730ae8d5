#include "engine/core.h"

#include <algorithm>

namespace warpsim::engine {

void Core::enable_timing(timing::MemorySystem& memory_system, u32 group) {
    if (!sm_)
        sm_ = std::make_unique<timing::Sm>(config_, memory_system.map(), executor,
                                           memory_system.requests_from(group));
}

void Core::assign(const Placement& block) {
    RunningLaunch& launch = *block.launch;
    const u32 number = launch.timed.number;
    if (number >= known_.size()) {
        known_.resize(number + 1);
        untimed_.resize(number + 1);
    }
    if (std::exchange(known_[number], &launch) == nullptr) {
        ++launches_;
        launch.sms_used.push_back(executor.sm);
        if (launch.launch.timed) {
            sm_->add_kernel(launch.timed);
        } else {
            untimed_[number].counters = {};
        }
    }
    residents_.push_back({block});
    has_new_blocks_ = true;
}

bool Core::has_drained(const RunningLaunch& launch) const {
    return !launch.launch.timed || sm_->kernel(launch.timed.number).unanswered == 0;
}

const timing::KernelOnSm& Core::retire(const RunningLaunch& launch) {
    const u32 number = launch.timed.number;
    known_[number] = nullptr;
    --launches_;
    return launch.launch.timed ? sm_->kernel(number) : untimed_[number];
}

Cycle Core::next_event() const {
    Cycle next = sm_ ? sm_->next_event() : kNever;
    if (!has_new_blocks_) return next;
    for (const Resident& resident : residents_) {
        if (!resident.block) next = std::min(next, resident.placement.time);
    }
    return next;
}

std::string Core::describe_warps(const RunningLaunch& launch) const {
    std::string text;
    for (const Resident& resident : residents_) {
        if (resident.placement.launch == &launch && resident.block) text += resident.block->describe_warps();
    }
    return text;
}

void Core::start(Resident& resident) {
    if (spare_blocks_.empty()) spare_blocks_.push_back(std::make_unique<sim::Block>());
    resident.block = std::move(spare_blocks_.back());
    spare_blocks_.pop_back();
    const Placement& block = resident.placement;
    // Neighbouring blocks start on different sub-cores, as a block's first warp often has the most to do.
    const u32 warps = block.launch->footprint.warps;
    const u32 turn = warps % sub_cores_ == 0 ? u32(std::countr_zero(block.slots)) / warps % sub_cores_ : 0;
    resident.block->start(*block.launch->grid, block.index, block.slots, turn == 0 ? 0 : warps - turn);
}

void Core::finish(Resident& resident, Cycle end) {
    resident.placement.time = end;
    finished.push_back(resident.placement);
    spare_blocks_.push_back(std::move(resident.block));
}

void Core::prefetch_sm(const timing::MemorySystem& memory_system) const {
    if (!was_busy()) return;
    prefetch(*sm_);
    memory_system.peek(executor.sm, [](std::span<const timing::Reply> replies) { prefetch_all(replies); });
}

void Core::prefetch_queues(const timing::MemorySystem& memory_system) const {
    if (!was_busy()) return;
    prefetch_line(executor.access.line_storage.data());
    sm_->prefetch_queues();
    memory_system.peek(executor.sm,
                       [&](std::span<const timing::Reply> replies) { sm_->prefetch_fills(replies); });
}

u64 Core::run_timed(timing::MemorySystem& memory_system, Cycle begin, Cycle end) {
    executor.begin_quantum();
    executor.reports_accesses = true;
    size_t received = 0;
    memory_system.deliver(executor.sm, [&](std::span<const timing::Reply> replies) {
        sm_->receive(replies);
        received += replies.size();
    });
    if (std::exchange(has_new_blocks_, false)) {
        for (Resident& resident : residents_) {
            if (resident.block) continue;
            start(resident);
            sm_->add_block(*resident.block, resident.placement.launch->timed.number, resident.placement.time);
        }
    }

    ended_.clear();
    executed_ = sm_->run(begin, end, ended_) + received;
    for (const auto& [block, time] : ended_) {
        const auto resident =
            std::ranges::find(residents_, block, [](const Resident& each) { return each.block.get(); });
        finish(*resident, time);
        residents_.erase(resident);
    }
    return executed_;
}

}  // namespace warpsim::engine
