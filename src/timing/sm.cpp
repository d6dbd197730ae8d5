#include "timing/sm.h"

#include <algorithm>

namespace warpsim::timing {
namespace {

using stats::Counter;

constexpr sim::WarpMask bit(u32 slot) { return sim::WarpMask{1} << slot; }

}  // namespace

Sm::Sm(const config::Config& config, const AddressMap& map, sim::Executor& executor,
       Mailboxes<Request>& outbox)
    : config_(config),
      executor_(executor),
      sub_cores_(config.sm.sub_cores),
      port_(config, map, executor.sm, outbox),
      l1_(config, port_),
      instructions_(config.instruction_cache, port_),
      constants_(config.constant_cache, port_) {
    for (SubCore& sub_core : sub_cores_) {
        sub_core.scheduler = Registry<WarpScheduler>::make(config.sm.warp_scheduler, "sm.warp_scheduler");
        sub_core.choice.ages = ages_;
        sub_core.choice.older = older_;
    }
    for (u32 slot = 0; slot < sim::kMostWarps; ++slot) {
        sub_core_numbers_[slot] = u8(slot % sub_cores_.size());
        sub_core_of(slot).warps |= bit(slot);
    }
}

KernelOnSm& Sm::add_kernel(const TimedKernel& kernel) {
    if (resident_blocks_ == 0) l1_.configure(kernel.carveout_bytes);
    constants_.clear();
    make_room_in_scoreboards(kernel.plan->scoreboard_entries());
    if (kernel.number >= kernels_.size()) kernels_.resize(kernel.number + 1);
    kernels_[kernel.number] = std::make_unique<KernelOnSm>();
    kernels_[kernel.number]->kernel = kernel;
    kernels_[kernel.number]->fetched.resize(kernel.plan->code().size());
    latest_kernel_ = kernels_[kernel.number].get();
    return *latest_kernel_;
}

void Sm::make_room_in_scoreboards(size_t entries) {
    scoreboard_entries_ = entries;
    if (entries <= scoreboard_stride_) return;
    const size_t stride = round_up(entries, kHostLineBytes / sizeof(Readiness));
    HotVector<Readiness> larger(stride * warps_.size());
    for (size_t slot = 0; slot < warps_.size(); ++slot) {
        std::copy_n(warps_[slot].scoreboard, scoreboard_stride_, &larger[slot * stride]);
        warps_[slot].scoreboard = &larger[slot * stride];
    }
    scoreboards_ = std::move(larger);
    scoreboard_stride_ = stride;
}

void Sm::prefetch_queues() const {
    prefetch_all(sub_cores_);
    prefetch(*latest_kernel_);
    port_.prefetch_queues();
    l1_.prefetch_queue();
}

void Sm::add_block(sim::Block& block, u32 kernel_number, Cycle start) {
    KernelOnSm& on_sm = kernel(kernel_number);
    on_sm.first_start = std::min(on_sm.first_start, start);
    ++resident_blocks_;
    sim::WarpMask slots = 0;
    for (const sim::Warp& warp : block.warps()) slots |= bit(warp.slot);
    for (sim::WarpMask& older : older_) older &= ~slots;
    for (sim::Warp& warp : block.warps()) {
        WarpState& state = warps_[warp.slot];
        state.warp = &warp;
        state.kernel = &on_sm;
        std::fill_n(state.scoreboard, on_sm.kernel.plan->scoreboard_entries(), Readiness());
        state.accounted = start + Cycle(warp.index * config_.launch.warp_start_interval_cycles);
        state.wake = {state.accounted, Stall::Wait};
        on_sm.counters[Counter::WarpCycles] -= state.accounted;  // Its end is added when it exits.
        state.held_by = state.copy_group = 0;
        follow_executor(state);
        ages_[warp.slot] = ++warps_started_;
        older_[warp.slot] = ~slots;
        unknown_ |= bit(warp.slot);
        replied_ |= bit(warp.slot);
    }
}

u32 Sm::run(Cycle begin, Cycle end, HotVector<FinishedBlock>& finished) {
    thread_local Wheel wheel;  // Empty between quanta, so the SMs of one thread can share it.
    wheel.set_quantum(begin, end);
    wheel_ = &wheel;
    finished_ = &finished;
    begin_ = begin;
    end_ = end;
    try {
        if (begin_quantum()) issue_all();
    } catch (...) {
        wheel = {};
        throw;
    }
    later_ |= wheel.take(end).waking;

    port_.end_quantum(end);
    next_event_ = (ready_ | committing_) != 0 || port_.has_unposted() ? end : kNever;
    for (const u32 slot : SetBits(next_event_ == end ? 0 : later_))
        next_event_ = std::min(next_event_, wakes_[slot]);
    return std::exchange(issued_, 0);
}

// Returns whether any warp may issue in it.
bool Sm::begin_quantum() {
    for (const SubCore& sub_core : sub_cores_) prefetch_line(sub_core.scheduler.get());
    port_.begin_quantum(begin_);
    l1_accepts_at_ = l1_.accepts_at();
    sim::WarpMask waking = 0;
    for (const u32 slot : SetBits(later_)) waking |= wakes_[slot] < end_ ? bit(slot) : 0;
    later_ &= ~waking;
    const sim::WarpMask replied = unknown_ & std::exchange(replied_, 0);
    unknown_ &= ~replied;

    // Of the warps that queue for the L1, few get their turn.
    const sim::WarpMask due = waking | replied | (ready_ & ~(l1_accepts_at_ > begin_ ? wanting_l1_ : 0));
    for (const u32 slot : SetBits(due)) {
        prefetch_line(warps_[slot].warp);
        prefetch_scoreboard(slot);
    }
    for (const u32 slot : SetBits(throttled_)) {
        const Cycle free = sub_core_of(slot).pipeline_free[size_t(warps_[slot].next->pipeline)];
        wheel_->at(std::max(free, begin_)).unthrottled |= bit(slot);
    }
    for (const u32 slot : SetBits(waking)) wheel_->at(std::max(wakes_[slot], begin_)).waking |= bit(slot);
    for (const u32 slot : SetBits(replied)) schedule(slot);

    // A warp that starts with arithmetic is warmed as it issues. That spreads the prefetches, and skips the
    // warps that never get a turn.
    cold_ = ~sim::WarpMask{0};
    for (const u32 slot : SetBits(due & ~unknown_)) {
        if (!warps_[slot].next->pure) prefetch_registers(slot);
    }
    for (const u32 slot : SetBits(~cold_)) prefetch_access(*warps_[slot].warp);
    if (committing_ == 0) return (waking | ready_ | replied | throttled_) != 0;
    resume_after_commit();
    return true;
}

// A warp that waited behind an atomic goes first, before another can send the next one.
void Sm::resume_after_commit() {
    const sim::WarpMask retrying = std::exchange(retrying_, 0);
    for (const u32 slot : SetBits(std::exchange(committing_, 0))) {
        WarpState& state = warps_[slot];
        state.warp->state = sim::Warp::State::Running;
        state.wake = latest(state.wake, {begin_, Stall::Fence});
        if ((retrying & bit(slot)) != 0) {
            execute(slot, sub_core_of(slot), begin_);
        } else {
            schedule(slot);
        }
    }
}

[[gnu::flatten, gnu::noinline]] void Sm::issue_all() {
    for (Cycle now = begin_; now < end_;) {
        const Wheel::Slot events = wheel_->take(now);
        ready_ |= events.waking;
        throttled_ &= ~events.unthrottled;
        issue_cycle(now);
        if (eligible(++now) != 0) continue;
        now = wheel_->next(now, std::min(end_, (ready_ & ~throttled_) != 0 ? l1_accepts_at_ : kNever));
    }
}

inline void Sm::issue_cycle(Cycle now) {
    const int first_turn = int(first_turn_);
    for (sim::WarpMask rest = eligible(now); rest != 0;) {
        u32 slot = (std::countr_zero(std::rotr(rest, first_turn)) + first_turn) % sim::kMostWarps;
        SubCore& sub_core = sub_core_of(slot);
        const sim::WarpMask candidates = rest & sub_core.warps;
        rest ^= candidates;
        if (sub_core.issue_free > now) continue;
        if ((candidates & (candidates - 1)) != 0) slot = sub_core.pick(candidates);
        ready_ &= ~bit(slot);
        wanting_l1_ &= ~bit(slot);
        issue(slot, sub_core, now);
        if (l1_accepts_at_ > now) rest &= ~wanting_l1_;
    }
}

inline void Sm::account(WarpState& state, const Issue& issue, Cycle pipeline_free, Cycle now) {
    stats::Counters& counters = state.kernel->counters;
    counters[counter_of(issue.pipeline)] += issue.issue_slots;
    if (issue.pipeline == ir::Pipeline::Tensor) [[unlikely]] {
        counters[Counter::TensorBusyCycles] += issue.interval;
    }
    counters[Counter::ThreadInstructions] += state.threads * issue.issue_slots;
    const Cycle woke = state.wake.time(),
                throttled = (std::clamp(pipeline_free, woke, now) - woke) * issue.throttled_share / 128;
    counters[counter_of(state.wake.reason())] += woke - state.accounted;
    counters[counter_of(issue.busy_reason)] += throttled;
    counters[Counter::StallNotSelected] += now - woke - throttled;
    state.accounted = now + 1;
    ++issued_;
}

void Sm::throttle(SubCore& sub_core, ir::Pipeline pipeline, Cycle until) {
    const sim::WarpMask warps = wanting_[size_t(pipeline)] & sub_core.warps;
    sub_core.pipeline_free[size_t(pipeline)] = until;
    throttled_ |= warps;
    wheel_->at(until).unthrottled |= warps;
}

inline void Sm::occupy(u32 slot, SubCore& sub_core, const Issue& issue, Cycle now) {
    WarpState& state = warps_[slot];
    account(state, issue,
            std::max(sub_core.pipeline_free[size_t(issue.pipeline)], issue.uses_l1 ? l1_accepts_at_ : 0),
            now);
    state.wake = {now + issue.stall + sub_core.dispatch(slot, issue, now), issue.stall_reason};
    state.held_by = 0;
}

// Returns when it starts.
inline Cycle Sm::enter_pipeline(u32 slot, SubCore& sub_core, const Issue& issue, u32 passes, Cycle now) {
    if (issue.waits_in_unit) return enter_unit(slot, sub_core, issue, passes, now);
    throttle(sub_core, issue.pipeline, now + Cycle{passes} * issue.interval);
    if (issue.shares_lanes) {
        // Each half takes twice the interval.
        const Cycle done =
            now + issue.interval + config_.pipelines[size_t(ir::Pipeline::Fma)].interval_cycles;
        if (sub_core.first_fma_half_free <= now) {
            sub_core.first_fma_half_free = done;
        } else if (sub_core.pipeline_free[size_t(ir::Pipeline::Imad)] <= now) {
            throttle(sub_core, ir::Pipeline::Imad, done);
        }
    }
    return now;
}

// For a unit that the sub-cores share, or that has a queue.
Cycle Sm::enter_unit(u32 slot, SubCore& sub_core, const Issue& issue, u32 passes, Cycle now) {
    Cycle& shared_free = shared_unit_free_[size_t(issue.pipeline)];
    const Cycle own_free = sub_core.pipeline_free[size_t(issue.pipeline)] + issue.queue_cycles;
    Cycle start = std::max(now, std::max(shared_free, own_free));
    if (issue.shared_cycles != 0) shared_free = start + Cycle{passes} * issue.shared_cycles;
    const Cycle done = start + Cycle{passes} * issue.interval;
    throttle(sub_core, issue.pipeline, std::max(done, now + 1 + issue.queue_cycles) - issue.queue_cycles);
    if (issue.special_passes == 0) return start;

    // A thread's index lies in shared memory.
    KernelOnSm& on_sm = *warps_[slot].kernel;
    on_sm.counters[Counter::SharedWavefronts] += issue.special_passes - 1;
    start = std::max(start, l1_.occupy(now, issue.special_passes, on_sm));
    l1_accepts_at_ = l1_.accepts_at();
    return start;
}

void Sm::set_results(WarpState& state, const Issue& issue, Cycle start) {
    const Readiness result(start + issue.latency, issue.result_reason);
    state.kernel->kernel.plan->for_each_result(issue,
                                               [&](u16 entry) { state.scoreboard[entry].postpone(result); });
    if (issue.sources_read == entry::kUnused) return;
    state.scoreboard[issue.sources_read].postpone(
        {start + config_.sm.source_read_cycles, Stall::ShortScoreboard});
}

inline void Sm::issue(u32 slot, SubCore& sub_core, Cycle now) {
    WarpState& state = warps_[slot];
    const Issue& issue = *state.next;
    wanting_[size_t(issue.pipeline)] &= ~bit(slot);
    if (is_cold(slot)) [[unlikely]] {
        prefetch_registers(slot);
    }
    if (!issue.pure || executor_.observer != nullptr) return execute(slot, sub_core, now);

    occupy(slot, sub_core, issue, now);
    const Cycle start = enter_pipeline(slot, sub_core, issue, 1, now);
    if (issue.sets_entries) set_results(state, issue, start);
    const Issue& next = *(state.next = &issue + 1);
    if (!next.pure) {
        catch_up(state);
        if ((past_barrier_ & bit(slot)) != 0) return leave_barrier(slot);
    }
    schedule(slot, sub_core, next);
}

// Issues an instruction whose timing depends on what it does.
[[gnu::flatten, gnu::noinline]] void Sm::execute(u32 slot, SubCore& sub_core, Cycle now) {
    WarpState& state = warps_[slot];
    const Issue& issue = *state.next;
    executor_.select(*state.warp);
    executor_.now = now;
    const u32 effects = executor_.execute();
    if ((effects & sim::kRetry) != 0) return stop(slot, true, now);
    occupy(slot, sub_core, issue, now);
    follow_executor(state);
    const u32 passes = (effects & sim::kAccessed) != 0    ? executor_.access.constant_addresses
                       : issue.role == Issue::Role::Match ? std::exchange(executor_.matched_values, 1)
                                                          : 1;
    Cycle start = enter_pipeline(slot, sub_core, issue, std::max(passes, 1U), now);
    if (issue.role == Issue::Role::Match) start += Cycle{passes - 1} * config_.sm.match_cycles;
    follow_up(slot, sub_core, issue, effects, start, now);
    if (wakes_[slot] < end_) warm_up(slot);
}

void Sm::follow_executor(WarpState& state) {
    state.next = &state.kernel->kernel.plan->code()[state.warp->paths.pc];
    const LaneMask active = state.warp->paths.active;
    state.threads = u8(active == kAllLanes ? kWarpSize : count_lanes(active));
}

// Pure instructions execute together once they have all issued. The host predicts that far better than one
// instruction of each warp in turn, and fetches the registers once.
[[gnu::flatten, gnu::noinline]] void Sm::catch_up(WarpState& state) {
    executor_.select(*state.warp);
    while (state.warp->paths.pc != state.next->pc) executor_.execute_run();
    prefetch_access(*state.warp);
}

// The SMs together are far larger than the host's caches, so a warp's registers have usually left them since
// the last quantum. This starts fetching them, while other warps issue.
void Sm::prefetch_registers(u32 slot) {
    const sim::Warp& warp = *warps_[slot].warp;
    const u64 wanted = warp.code[warp.paths.pc].registers_ahead;
    if (is_cold(slot)) {
        cold_ &= ~bit(slot);
        prefetched_[slot] = 0;
        prefetch_line(warp.registers.predicates());
    }
    for (const u32 index : SetBits(wanted & ~prefetched_[slot]))
        prefetch(warp.registers.destination(sim::Slot(index)));
    prefetched_[slot] |= wanted;
}

void Sm::prefetch_access(const sim::Warp& warp) {
    executor_.prefetch_access(sim::Executor::coming_access(warp), [&](u32 line) { l1_.prefetch(line); });
}

[[gnu::flatten, gnu::noinline]] void Sm::schedule(u32 slot) {
    schedule(slot, sub_core_of(slot), *warps_[slot].next, begin_);
}

void Sm::schedule(u32 slot, const SubCore& sub_core, const Issue& next, Cycle earliest) {
    WarpState& state = warps_[slot];
    if (state.kernel->fetched[next.pc] == 0) [[unlikely]] {
        fetch(slot);
    }

    Readiness wake = latest(state.wake, state.scoreboard[next.waits[0]].delayed(next.guard_cycles));
    const auto wait = [&](u32 entry) { wake = latest(wake, state.scoreboard[entry]); };
#pragma GCC unroll 4
    for (const u16 entry : std::span(next.waits).subspan<1>()) wait(entry);
    if ((next.more_wait_count | state.held_by) != 0) [[unlikely]] {
        for (const u16 entry : state.kernel->kernel.plan->more_waits(next)) wait(entry);
        for (const u32 entry : SetBits(state.held_by)) wait(entry);
    }
    if (!wake.known()) {
        unknown_ |= bit(slot);
        wakes_[slot] = kNever;
        return;
    }
    state.wake = wake;
    wanting_[size_t(next.pipeline)] |= bit(slot);
    wanting_l1_ |= sim::WarpMask{next.uses_l1} << slot;
    const Cycle time = std::max(wake.time(), sub_core.pipeline_free[size_t(next.pipeline)]);
    wakes_[slot] = time;
    wheel_->at(std::max(time, earliest)).waking |= bit(slot);
}

}  // namespace warpsim::timing
