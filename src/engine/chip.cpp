#include "engine/chip.h"

#include <algorithm>

#include "common/clock.h"
#include "common/error.h"

namespace warpsim::engine {
namespace {

// Several tasks for each thread even out their loads.
constexpr u32 kSmGroupsPerThread = 12, kColumnGroupsPerThread = 5;
// With fewer instructions than this in a quantum, waking the workers costs more than they save.
constexpr u64 kWorkWorthThreads = 300;

u32 groups_for(u32 threads, u32 per_thread, u32 most) {
    return threads == 1 ? 1 : std::min(most, threads * per_thread);
}

}  // namespace

Chip::Chip(const config::Config& config, const sim::DeviceMemory& memory, sim::HostServices& services,
           u32 threads, Trace* trace)
    : config_(config),
      services_(services),
      trace_(trace),
      threads_(std::min(threads, config.sm.count)),
      quantum_(
          std::min({config.l2.latency_cycles, config.simulation.quantum_cycles, timing::kLongestQuantum})),
      groups_(groups_for(threads_, kSmGroupsPerThread, config.sm.count)),
      memory_system_(config, groups_.size(), groups_for(threads_, kColumnGroupsPerThread, config.l2.slices)),
      pool_(threads_, std::max<u32>(groups_.size(), memory_system_.column_groups() + threads_)) {
    cores_.reserve(config.sm.count);
    for (u32 sm = 0; sm < config.sm.count; ++sm) {
        cores_.emplace_back(config, memory, sm).executor.observer =
            trace != nullptr ? &trace->observer(sm) : nullptr;
        Group& group = groups_[group_of(sm)];
        if (group.end == 0) group.first = sm;
        group.end = sm + 1;
    }
}

u32 Chip::group_of(u32 sm) const { return sm * groups_.size() / config_.sm.count; }

void Chip::assign(const Placement& block) {
    if (block.launch->launch.timed) cores_[block.sm].enable_timing(memory_system_, group_of(block.sm));
    cores_[block.sm].assign(block);
    last_work_ += block.launch->footprint.warps;  // Or a launch's first quantum would have one thread.
}

void Chip::preload(const RunningLaunch& launch) {
    const timing::TimedKernel& kernel = launch.timed;
    const auto load = [&](u32 first_line, size_t bytes, const config::ReadOnlyCache& cache) {
        if (cache.perfect || !timing::second_level_holds(cache, bytes)) return;
        memory_system_.preload(kernel.number, first_line,
                               ceil_div(bytes, sim::kLineBytes) + cache.prefetch_lines);
    };
    load(kernel.code_line, kernel.code->code.size() * ir::kInstructionBytes, config_.instruction_cache);
    load(kernel.constant_line, launch.grid->bank(0).size(), config_.constant_cache);
}

void Chip::flush_caches() {
    memory_system_.clear();
    for (const Core& core : cores_) {
        if (core.timed_sm() != nullptr) core.timed_sm()->flush_caches();
    }
}

Cycle Chip::next_event() const {
    if (memory_system_.busy()) return 0;
    Cycle next = kNever;
    for (const Core& core : cores_) next = core.has_work() ? std::min(next, core.next_event()) : next;
    return next;
}

void Chip::run_tasks(u32 count, const std::function<void(u32)>& task) {
    const bool parallel = last_work_ >= kWorkWorthThreads, measured = parallel && parallel_seconds != nullptr;
    const f64 start = measured ? real_seconds() : 0;
    if (parallel && threads_ > 1) {
        pool_.run(count, task);
    } else {
        for (u32 index = 0; index < count; ++index) task(index);
    }
    if (measured) *parallel_seconds += real_seconds() - start;
}

void Chip::run_sms(Group& group, bool timed, Cycle begin) {
    group.work = group.most_work = 0;
    group.writes.clear();
    group.finished.clear();
    group.with_requests.clear();
    for (u32 sm = group.first; sm < group.end; ++sm) {
        Core& core = cores_[sm];
        if (!core.has_work()) continue;
        if (sm + 3 < group.end && last_work_ >= kWorkWorthThreads) prefetch(cores_[sm + 3]);
        if (timed && sm + 2 < group.end) cores_[sm + 2].prefetch_sm(memory_system_);
        if (timed && sm + 1 < group.end) cores_[sm + 1].prefetch_queues(memory_system_);
        try {
            const u64 work =
                timed ? core.run_timed(memory_system_, begin, begin + quantum_) : core.run_untimed(begin);
            group.work += work;
            group.most_work = std::max(group.most_work, work);
        } catch (sim::Fault& fault) {
            core.fault = std::move(fault);
        }
        if (!core.executor.writes.empty()) group.writes.push_back(&core.executor.writes);
        if (core.has_requests()) group.with_requests.push_back(&core);
        group.finished.insert(group.finished.end(), core.finished.begin(), core.finished.end());
        core.finished.clear();
    }
}

Cycle Chip::run_quantum(bool timed, Cycle begin, std::vector<Placement>& finished) {
    run_tasks(groups_.size(), [&](u32 group) { run_sms(groups_[group], timed, begin); });
    Cycle end = begin + quantum_;
    u64 work = 0;
    writes_.clear();
    for (const Group& group : groups_) {
        writes_.insert(writes_.end(), group.writes.begin(), group.writes.end());
        finished.insert(finished.end(), group.finished.begin(), group.finished.end());
        work += group.work;
        if (!timed) end = std::max(end, begin + group.most_work / config_.sm.sub_cores);
    }
    last_work_ = (last_work_ + work) / 2;

    // Each thread's own tasks are some columns and then a share of the commit.
    const u32 columns = timed ? memory_system_.column_groups() : 0;
    const u32 shares = last_work_ >= kWorkWorthThreads ? threads_ : 1, tasks = columns + shares;
    run_tasks(tasks, [&](u32 task) {
        const u32 share = task * shares / tasks;
        if ((task + 1) * shares / tasks == share) return memory_system_.run(task - share, begin, end);
        sim::PendingWrites::commit(writes_, share, shares);
    });

    if (timed) memory_system_.end_quantum(begin, end);
    if (trace_ != nullptr) trace_->write();
    for (const Group& group : groups_) {
        for (Core* core : group.with_requests) serve_requests(*core);
    }
    return end;
}

void Chip::serve_requests(Core& core) {
    if (core.executor.overrun) report_overrun(core);
    core.executor.serve_host_calls(services_);
    if (core.fault) throw sim::Fault(*core.fault);
    for (const auto& [access, written] : core.touched_lines)
        memory_system_.warm(core.executor.sm, access, written);
    core.touched_lines.clear();
}

void Chip::report_overrun(Core& core) {
    const auto [grid, message] = *std::exchange(core.executor.overrun, std::nullopt);
    if (std::ranges::find(overrun_kernels_, grid->name) != overrun_kernels_.end()) return;
    overrun_kernels_.push_back(grid->name);
    tell_user("warning: " + message +
              "\n  That is in the allocation's padding, so the kernel goes on, as it would on hardware.");
}

}  // namespace warpsim::engine
