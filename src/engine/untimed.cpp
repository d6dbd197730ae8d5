// A quantum without the timing model. Its length is counted in instructions, and each warp runs until it must
// wait.
#include "engine/core.h"

namespace warpsim::engine {
namespace {

constexpr u64 kQuantumInstructions = 1 << 15;
constexpr u64 kTurnInstructions = 512;      // After this many, a warp that spins lets the others run.
constexpr size_t kMostPendingWrites = 512;  // Keeps the writes of all SMs within the host's caches.
// Reading a clock passes as much time as this many instructions, so that a loop that waits for it is short.
constexpr u64 kClockReadInstructions = 2048;

// Whether a turn's last access looks for another SM's write, which cannot show before the commit.
bool polls(const sim::Access& access) {
    return access.kind == sim::Access::Kind::Load && access.mode.caching == ir::Caching::L2Only &&
           access.mode.space <= ir::Space::Global;
}

}  // namespace

bool Core::quantum_is_spent() const {
    return executed_ >= kQuantumInstructions || executor.writes.size() >= kMostPendingWrites;
}

u64 Core::run_untimed(Cycle begin) {
    executor.begin_quantum();
    has_new_blocks_ = false;
    begin_ = begin;
    executed_ = 0;
    resume_after_commit();
    // Blocks go to the back after their turn, so each gets one in some quantum.
    for (size_t turns = residents_.size(); turns != 0 && !quantum_is_spent(); --turns) {
        Resident& resident = residents_.front();
        if (!resident.block) start(resident);
        run_block(resident);
        if (resident.block->finished()) {
            finish(resident, begin_ + executed_ / config_.sm.sub_cores);
        } else {
            residents_.push_back(std::move(resident));
        }
        residents_.pop_front();
    }
    return executed_;
}

// A warp that waited behind an atomic goes first, before another can send the next one.
void Core::resume_after_commit() {
    const size_t count = committing_.size();
    for (size_t i = 0; i < count; ++i) {
        const Waiting waiting = committing_[i];
        waiting.warp->state = sim::Warp::State::Running;
        if (!waiting.retries) continue;
        Tally tally;
        run_warp(*waiting.warp, *waiting.launch, 1, tally);
        add_up(*waiting.launch, tally);
    }
    committing_.erase(committing_.begin(), committing_.begin() + std::ptrdiff_t(count));
}

[[gnu::flatten]] void Core::run_block(Resident& resident) {
    const std::span<sim::Warp> warps = resident.block->warps();
    const RunningLaunch& launch = *resident.placement.launch;
    Tally tally;
    size_t next = resident.next_warp;
    for (size_t skipped = 0; skipped < warps.size() && !quantum_is_spent();) {
        sim::Warp& warp = warps[next];
        if (++next == warps.size()) next = 0;
        const bool runs = warp.state == sim::Warp::State::Running;
        if (runs) run_warp(warp, launch, kTurnInstructions, tally);
        skipped = runs ? 0 : skipped + 1;
    }
    resident.next_warp = next;
    add_up(launch, tally);
}

void Core::add_up(const RunningLaunch& launch, const Tally& tally) {
    stats::Counters& counters = untimed_[launch.timed.number].counters;
    counters[stats::Counter::Instructions] += tally.instructions;
    counters[stats::Counter::ThreadInstructions] += tally.instructions * kWarpSize - tally.idle_lanes;
}

// If the warp is about to load from all over memory, starts the host on that and returns true. Evenly spaced
// lanes usually find their lines in the host's caches. Too few lanes to tell do as that load's last warp did.
bool Core::prefetch_gather(const sim::Warp& warp) {
    constexpr u32 kFar = 64 << 10;
    bool& gathers = gathers_[warp.paths.pc % gathers_.size()];
    const sim::Executor::ComingAccess coming = sim::Executor::coming_access(warp);
    if (coming.lanes == 0 || !coming.loads()) return false;
    if (const LaneMask others = coming.lanes & (coming.lanes - 1); (others & (others - 1)) != 0) {
        const u32 spread = coming.last() - coming.first(), first = std::countr_zero(coming.lanes);
        const u32 second = std::countr_zero(others), last = std::bit_width(others) - 1;
        gathers = spread + kFar > 2 * kFar &&
                  spread * (second - first) != ((*coming.low)[second] - coming.first()) * (last - first);
    }
    if (gathers) executor.prefetch_access(coming, [](u32) {});
    return gathers;
}

void Core::run_warp(sim::Warp& warp, const RunningLaunch& launch, u64 budget, Tally& tally) {
    executor.select(warp);
    executor.reports_accesses = launch.launch.warms_caches;
    executor.now = begin_ + u32(executed_) / sub_cores_;  // Reading it ends the turn.
    executor.access.mode.caching = ir::Caching::Everywhere;
    const u32 notable = sim::kStopped | sim::kResultPending | sim::kSlept | sim::kReadClock |
                        (launch.launch.warms_caches ? sim::kAccessed : 0U);
    u64 done = 0;
    while (done < budget) {
        const LaneMask idle = ~warp.paths.active;
        u32 count = executor.execute_run(), effects = 0;
        // Other warps run while the host fetches the data.
        const bool pauses = done + count != 0 && prefetch_gather(warp);
        if (!pauses) {
            effects = executor.execute();
            count += (effects & sim::kRetry) == 0;
        }
        done += count;
        if (idle != 0) tally.idle_lanes += u64{count} * count_lanes(idle);
        if (pauses) break;
        if ((effects & notable) == 0) continue;
        if (warp.state == sim::Warp::State::AtBarrier || warp.state == sim::Warp::State::Exited) break;
        if (!goes_on(warp, launch, effects & (notable | sim::kRetry))) break;
    }
    if (done >= kTurnInstructions && warp.state == sim::Warp::State::Running && polls(executor.access)) {
        warp.state = sim::Warp::State::AwaitingCommit;
        committing_.push_back({&warp, &launch, false});
    }
    executed_ += done;
    tally.instructions += done;
}

[[gnu::noinline]] bool Core::goes_on(sim::Warp& warp, const RunningLaunch& launch, u32 effects) {
    if ((effects & sim::kAccessed) != 0) {
        const bool written = executor.access.kind == sim::Access::Kind::Store;
        for (const sim::LineAccess& line : executor.access.lines()) touched_lines.push_back({line, written});
    }
    if ((effects & (sim::kResultPending | sim::kSlept)) != 0 && warp.state == sim::Warp::State::Running) {
        warp.state = sim::Warp::State::AwaitingCommit;
    }
    if ((effects & sim::kReadClock) != 0) executed_ += kClockReadInstructions;
    if (warp.state == sim::Warp::State::AwaitingCommit)
        committing_.push_back({&warp, &launch, (effects & sim::kRetry) != 0});
    return warp.state == sim::Warp::State::Running && (effects & sim::kReadClock) == 0;
}

}  // namespace warpsim::engine
