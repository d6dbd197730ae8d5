// The timing of what an instruction may do besides arithmetic: fetch, memory, barriers, fences and exit.
#include <algorithm>

#include "timing/sm.h"

namespace warpsim::timing {

template <typename Visit>
void Sm::for_each_entry(const Continuation& continuation, Visit visit) {
    WarpState& state = warps_[continuation.slot];
    if (continuation.issue == nullptr) return visit(state.scoreboard[continuation.entry]);
    state.kernel->kernel.plan->for_each_result(*continuation.issue, [&](u16 entry) {
        if (entry != entry::kUnused) visit(state.scoreboard[entry]);
    });
}

void Sm::expect(const Gathering& gathering, Continuation continuation) {
    if (gathering.ticket == Gathering::kNoTicket) {
        return for_each_entry(
            continuation, [&](Readiness& entry) { entry.postpone({gathering.latest, continuation.reason}); });
    }
    continuation.generation = warps_[continuation.slot].generation;
    for_each_entry(continuation, [](Readiness& entry) { entry.expect_reply(); });
    port_.continue_with(gathering, continuation);
}

void Sm::receive(std::span<const Reply> replies) {
    for (const Reply& reply : replies) {
        KernelOnSm& on_sm = kernel(reply.kernel);
        --on_sm.unanswered;
        on_sm.last_reply = std::max(on_sm.last_reply, reply.time);
    }
    const auto prepare = [&](const Continuation& continuation) {
        prefetch_scoreboard(continuation.slot);
        prefetch_line(warps_[continuation.slot].warp);
    };
    port_.receive(replies, prepare, [&](const Continuation& continuation, Cycle time) {
        const WarpState& state = warps_[continuation.slot];
        if (continuation.generation != state.generation) return;
        const Readiness ready(time, continuation.reason);
        for_each_entry(continuation, [&](Readiness& entry) { entry.take_reply(ready); });
        replied_ |= sim::WarpMask{1} << continuation.slot;
    });
}

// Looks up the next instruction and its constant operands, until they are known to hit for good.
[[gnu::noinline]] void Sm::fetch(u32 slot) {
    WarpState& state = warps_[slot];
    if ((state.held_by >> entry::kFetch & 1) != 0) return;
    KernelOnSm& on_sm = *state.kernel;
    const TimedKernel& kernel = on_sm.kernel;
    const u32 pc = state.next->pc;
    if (pc >= kernel.code->code.size()) return;
    const Cycle now = std::max(state.accounted, begin_);
    const size_t code_bytes = kernel.code->code.size() * ir::kInstructionBytes;

    Gathering code, constants;
    instructions_.read(kernel.code_line, pc * ir::kInstructionBytes,
                       second_level_holds(config_.instruction_cache, code_bytes), now, on_sm, code);
    for (const ir::Operation& operation : kernel.code->code[pc].operations) {
        for (const ir::Operand& source : operation.sources) {
            if (source.kind != ir::Operand::Kind::Constant) continue;
            constants_.read(kernel.constant_line + source.bank * kBankLines, source.value, source.bank == 0,
                            std::max(now, code.latest), on_sm, constants);
        }
    }
    const auto has_come = [&](const Gathering& gathering) {
        return gathering.ticket == Gathering::kNoTicket && gathering.latest <= begin_;
    };
    on_sm.fetched[pc] = has_come(code) && has_come(constants) && instructions_.first_level_holds(code_bytes);
    expect(code, {.entry = entry::kFetch, .slot = u8(slot), .reason = Stall::Fetch});
    expect(constants, {.latency = config_.constant_cache.first_miss_cycles,
                       .entry = entry::kFetch,
                       .slot = u8(slot),
                       .reason = Stall::Constant});
    state.held_by |= 1 << entry::kFetch;
}

void Sm::follow_up(u32 slot, SubCore& sub_core, const Issue& issue, u32 effects, Cycle start, Cycle now) {
    WarpState& state = warps_[slot];
    if ((effects & sim::kAccessed) != 0) {
        access_memory(slot, issue, start);
    } else if (issue.uses_l1 && issue.role != Issue::Role::Fence && issue.special_passes == 0) {
        pass_through_l1(slot, issue, now);
    } else if (issue.sets_entries) {
        set_results(state, issue, start);
    }
    if ((effects & sim::kJumped) != 0 && issue.role == Issue::Role::Jump)
        state.wake = latest(state.wake, {now + issue.latency, Stall::Branch});
    if (issue.uses_l1 || (effects & sim::kAccessed) != 0) l1_accepts_at_ = l1_.accepts_at();
    // A pure instruction comes here only when it is observed, which must not change the timing.
    if (issue.uses_l1 && !issue.pure) first_turn_ = slot + 1;
    if ((effects & sim::kSwitched) != 0) state.wake = state.wake.delayed(config_.sm.switch_cycles);
    if (issue.role > Issue::Role::Match || (effects & (sim::kSlept | sim::kReleased | sim::kStopped)) != 0 ||
        (past_barrier_ >> slot & 1) != 0)
        return follow_up_rarer(slot, issue, effects, now);
    schedule(slot, sub_core, *state.next);
}

// Barriers, fences, sleep and exit.
[[gnu::noinline]] void Sm::follow_up_rarer(u32 slot, const Issue& issue, u32 effects, Cycle now) {
    WarpState& state = warps_[slot];
    if ((effects & sim::kSlept) != 0) {
        state.wake = latest(state.wake,
                            {now + u64{executor_.sleep_ns} * config_.device.clock_mhz / 1000, Stall::Sleep});
    }
    switch (issue.role) {
        case Issue::Role::Fence: fence(slot, issue, now); break;
        case Issue::Role::CommitCopies: state.copy_group = (state.copy_group + 1) % entry::kCopyGroups; break;
        case Issue::Role::WaitCopies:
            for (u32 age = issue.mode + 1; age < entry::kCopyGroups; ++age) {
                state.held_by |= 1 << (entry::kFirstCopyGroup +
                                       (state.copy_group + entry::kCopyGroups - age) % entry::kCopyGroups);
            }
            break;
        default: break;
    }

    if (issue.role == Issue::Role::Barrier) {
        past_barrier_ |= sim::WarpMask{1} << slot;
        released_[slot] = 0;
    }
    if ((effects & sim::kReleased) != 0) {
        const Cycle counted = std::max(now, shared_unit_free_[size_t(ir::Pipeline::Barrier)]);
        release(executor_.released,
                counted + config_.pipelines[size_t(ir::Pipeline::Barrier)].latency_cycles);
    }
    const sim::Warp::State doing = state.warp->state;
    if ((past_barrier_ >> slot & 1) != 0 &&
        (doing == sim::Warp::State::Running || doing == sim::Warp::State::AtBarrier)) {
        return state.next->pure ? schedule(slot) : leave_barrier(slot);
    }
    past_barrier_ &= ~(sim::WarpMask{1} << slot);
    return doing == sim::Warp::State::Running ? schedule(slot) : stop(slot, false, now);
}

// A shuffle, or a memory instruction that no lane carries out.
void Sm::pass_through_l1(u32 slot, const Issue& issue, Cycle now) {
    WarpState& state = warps_[slot];
    const Cycle start = l1_.occupy(now, 1, *state.kernel);
    ++state.kernel->counters[stats::Counter::SharedWavefronts];
    set_results(state, issue, start);
    if (issue.pipeline != ir::Pipeline::Memory) return;
    expect({.latest = start + config_.shared_memory.latency_cycles},
           {.issue = &issue, .slot = u8(slot), .reason = Stall::ShortScoreboard});
}

void Sm::access_memory(u32 slot, const Issue& issue, Cycle now) {
    const sim::Access& access = executor_.access;
    WarpState& state = warps_[slot];
    if (access.constant_addresses != 0 && access.line_count == 0) return load_constant(slot, issue, now);

    L1Cache::Served served = l1_.serve(access, now, executor_.pc, *state.kernel);
    drained_[slot] = served.started;
    state.scoreboard[issue.sources_read].postpone(
        {served.started + config_.sm.source_read_cycles, Stall::ShortScoreboard});
    if (access.kind >= sim::Access::Kind::Store && access.kind <= sim::Access::Kind::Reduction)
        state.last_write = l1_.last_write();
    const u32 filtering = access.kind == sim::Access::Kind::Texture ? issue.latency : 0;
    served.result.latest += filtering;
    const bool copies = access.kind == sim::Access::Kind::CopyAsync;
    expect(served.result, {.issue = copies ? nullptr : &issue,
                           .latency = l1_.reply_latency() + filtering,
                           .entry = u16(entry::kFirstCopyGroup + state.copy_group),
                           .slot = u8(slot),
                           .reason = served.left_the_sm ? Stall::LongScoreboard : Stall::ShortScoreboard});
}

// The constant cache serves one address at a time.
[[gnu::noinline]] void Sm::load_constant(u32 slot, const Issue& issue, Cycle now) {
    const sim::Access& access = executor_.access;
    WarpState& state = warps_[slot];
    const u32 first_line = state.kernel->kernel.constant_line + access.mode.bank * kBankLines;
    Gathering gathering{.latest = now};
    for (const u32 lane :
         SetBits(access.constant_addresses == 1 ? access.lanes & -access.lanes : access.lanes)) {
        constants_.read(first_line, access.low[lane], access.mode.bank == 0, now, *state.kernel, gathering);
    }
    const u32 latency = issue.latency + (access.constant_addresses - 1) *
                                            config_.pipelines[size_t(ir::Pipeline::Constant)].interval_cycles;
    gathering.latest += latency;
    expect(gathering,
           {.issue = &issue, .latency = latency, .slot = u8(slot), .reason = Stall::ShortScoreboard});
}

[[gnu::noinline]] void Sm::fence(u32 slot, const Issue& issue, Cycle now) {
    WarpState& state = warps_[slot];
    if (state.warp->state != sim::Warp::State::AwaitingCommit) {
        state.wake = latest(state.wake, {std::max(now, drained_[slot]) + issue.latency, Stall::Fence});
        return;
    }
    l1_.invalidate();
    Gathering acknowledged{.latest = now + (ir::Scope(issue.mode) == ir::Scope::System
                                                ? config_.l2.system_fence_cycles
                                                : config_.l2.fence_cycles)};
    port_.await(state.last_write, acknowledged);
    expect(acknowledged, {.entry = entry::kFence, .slot = u8(slot), .reason = Stall::Fence});
    state.held_by |= 1 << entry::kFence;
}

// The warp has come to an instruction that must wait for its barrier.
[[gnu::noinline]] void Sm::leave_barrier(u32 slot) {
    WarpState& state = warps_[slot];
    past_barrier_ &= ~(sim::WarpMask{1} << slot);
    if (state.warp->state == sim::Warp::State::AtBarrier) {
        wakes_[slot] = kNever;
        return;
    }
    state.wake = latest(state.wake, {released_[slot], Stall::Barrier});
    schedule(slot);
}

[[gnu::noinline]] void Sm::release(sim::WarpMask warps, Cycle time) {
    for (const u32 slot : SetBits(warps)) released_[slot] = time;
    for (const u32 slot : SetBits(warps & ~past_barrier_)) {
        leave_barrier(slot);
        warm_up(slot);
    }
}

[[gnu::noinline]] void Sm::stop(u32 slot, bool retries, Cycle now) {
    WarpState& state = warps_[slot];
    const sim::WarpMask bit = sim::WarpMask{1} << slot;
    wakes_[slot] = kNever;
    if (state.warp->state == sim::Warp::State::AwaitingCommit) {
        committing_ |= bit;
        retrying_ |= retries ? bit : 0;
    } else if (state.warp->state == sim::Warp::State::Exited) {
        ++state.generation;
        KernelOnSm& on_sm = *state.kernel;
        drained_[slot] =
            std::max({drained_[slot], now + 1, std::min(port_.departure(state.last_write), end_)});
        on_sm.counters[stats::Counter::WarpCycles] += drained_[slot];
        on_sm.counters[stats::Counter::StallDrain] += drained_[slot] - (now + 1);
        sim::Block& block = *state.warp->block;
        if (!block.finished()) return;
        Cycle end = 0;
        for (const sim::Warp& warp : block.warps()) end = std::max(end, drained_[warp.slot]);
        on_sm.last_end = std::max(on_sm.last_end, end);
        finished_->push_back({&block, end});
        --resident_blocks_;
    }
}

}  // namespace warpsim::timing
