#include "engine/gpu.h"

#include <algorithm>
#include <deque>

#include "common/clock.h"
#include "common/error.h"
#include "common/text.h"
#include "cuda-sim/float_environment.h"
#include "engine/block_log.h"
#include "engine/check_config.h"
#include "engine/chip.h"
#include "engine/code_cache.h"
#include "engine/dispatcher.h"
#include "engine/metrics.h"
#include "engine/profiler.h"
#include "ir/printer.h"

namespace warpsim::engine {

class Gpu::Machine {
public:
    Machine(const config::Config& config, const config::RunOptions& options, sim::DeviceMemory& memory,
            sim::HostServices& services, std::function<void(const Progress&)> progress)
        : config_(config),
          options_(options),
          memory_(memory),
          services_(services),
          progress_(std::move(progress)),
          code_(config_) {
        check_config(config_);
        if (!options_.trace.file.empty()) trace_.emplace(options_.trace, config_.sm.count);
        if (options_.profile) profiler_.emplace(config_.sm.count);
        if (!options_.timeline.empty()) block_log_.emplace();
    }

    u64 submit(Launch launch);
    std::vector<Completion> run_until(Cycle limit);
    bool idle() const { return queued_.empty() && running_.empty(); }
    void note_write(u64 address, u64 bytes);

    Cycle now = 0;

private:
    bool flushes_caches() const { return options_.cache_control == config::CacheControl::kAll; }
    Chip& chip();
    bool may_start(const RunningLaunch& launch) const;
    void start_launches(Cycle horizon);
    void start(std::unique_ptr<RunningLaunch> launch);
    Cycle next_event();
    void step(std::vector<Completion>& completions);
    void check_cycle_limit();
    Completion complete(RunningLaunch& launch);
    void abort_all(const sim::Fault& fault, std::vector<Completion>& completions);
    void charge_host_time();

    const config::Config config_;
    const config::RunOptions options_;
    sim::DeviceMemory& memory_;
    sim::HostServices& services_;
    std::function<void(const Progress&)> progress_;
    CodeCache code_;
    std::optional<Trace> trace_;
    std::optional<Profiler> profiler_;
    std::optional<BlockLog> block_log_;
    std::optional<Chip> chip_;  // These two are made at first use, and again after a fault.
    std::optional<Dispatcher> dispatcher_;

    u64 next_id_ = 0, quanta_ = 0;
    std::deque<std::unique_ptr<RunningLaunch>> queued_;    // By earliest start.
    std::vector<std::unique_ptr<RunningLaunch>> running_;  // All timed, or none.
    std::vector<Placement> finished_, started_;
    f64 charged_until_ = 0, parallel_seconds_ = 0;  // The second counts from the first.
};

Chip& Gpu::Machine::chip() {
    if (!chip_) {
        chip_.emplace(config_, memory_, services_,
                      options_.threads != 0 ? options_.threads : available_cores(),
                      trace_ ? &*trace_ : nullptr);
        if (options_.serial_time) chip_->parallel_seconds = &parallel_seconds_;
        dispatcher_.emplace(config_);
        for (u32 sm = 0; profiler_ && sm < config_.sm.count; ++sm)
            profiler_->observe(chip_->core(sm).executor);
    }
    return *chip_;
}

u64 Gpu::Machine::submit(Launch launch) {
    auto running = std::make_unique<RunningLaunch>();
    running->id = next_id_;
    running->blocks = launch.grid.count();
    running->footprint =
        footprint(config_, launch.program->kernel(), launch.block.count(), launch.dynamic_shared_bytes);
    running->occupancy = occupancy(config_, running->footprint);
    if (running->occupancy.blocks() == 0 || launch.block.count() == 0) {
        fail("a block of kernel {} does not fit on an SM of this config", launch.name);
    }
    running->resident_on.resize(config_.sm.count);
    const sim::GridShape shape{launch.grid,
                               launch.block,
                               launch.dynamic_shared_bytes,
                               launch.stack_bytes,
                               launch.grid_sync_address,
                               u32(next_id_),
                               config_.sm.count,
                               config_.device.clock_mhz};
    running->grid =
        std::make_unique<sim::Grid>(*launch.program, launch.name, shape, launch.arguments, memory_);
    running->launch = std::move(launch);
    const auto earliest = [](const auto& each) { return each->launch.earliest_start; };
    const auto place = std::ranges::upper_bound(queued_, earliest(running), {}, earliest);
    queued_.insert(place, std::move(running));
    return next_id_++;
}

bool Gpu::Machine::may_start(const RunningLaunch& launch) const {
    return running_.empty() || (running_.size() < config_.launch.concurrent_kernels &&
                                running_[0]->launch.timed == launch.launch.timed);
}

void Gpu::Machine::start_launches(Cycle horizon) {
    while (!queued_.empty() && queued_.front()->launch.earliest_start <= horizon &&
           may_start(*queued_.front())) {
        start(std::move(queued_.front()));
        queued_.pop_front();
    }
}

void Gpu::Machine::start(std::unique_ptr<RunningLaunch> launch) {
    const auto number_is_taken = [&](const auto& other) {
        return other->timed.number == launch->timed.number;
    };
    while (std::ranges::any_of(running_, number_is_taken)) ++launch->timed.number;

    // The launch's fixed cost has been passing since it could start, while the last quantum ran on.
    const Cycle cost = config_.launch.start_cycles;
    launch->start = std::max(launch->launch.earliest_start, now - std::min(now, cost));
    launch->first_block = launch->start + cost;
    if (launch->launch.timed) {
        code_.prepare(*launch);
        if (profiler_) profiler_->start(*launch);
        if (block_log_) block_log_->start(*launch);
        if (flushes_caches() && running_.empty()) chip().flush_caches();
    }
    if (launch->launch.timed || launch->launch.warms_caches) chip().memory_system().apply_copies();
    chip();
    if (launch->launch.timed) chip().preload(*launch);
    dispatcher_->add(*launch);
    if (!launch->launch.timed) now = std::max(now, launch->first_block);
    running_.push_back(std::move(launch));
}

Cycle Gpu::Machine::next_event() {
    Cycle next =
        !queued_.empty() && may_start(*queued_.front()) ? queued_.front()->launch.earliest_start : kNever;
    if (running_.empty()) return next;
    next = std::min(next, running_[0]->launch.timed ? chip().next_event() : now);
    return next == kNever ? now : next;
}

std::vector<Completion> Gpu::Machine::run_until(Cycle limit) {
    const sim::FloatEnvironment environment;
    charged_until_ = real_seconds();
    std::vector<Completion> completions;
    try {
        while (completions.empty() && !idle()) {
            const Cycle next = std::max(now, next_event());
            now = std::max(now, std::min(next, limit));
            if (next > limit) break;
            step(completions);
        }
    } catch (const sim::Fault& fault) {
        abort_all(fault, completions);
    }
    charge_host_time();
    if (trace_ && !completions.empty()) trace_->flush();
    return completions;
}

void Gpu::Machine::step(std::vector<Completion>& completions) {
    const bool was_empty = running_.empty();
    start_launches(now);
    if (!was_empty) now = chip().run_quantum(running_[0]->launch.timed, now, finished_);
    started_.clear();
    dispatcher_->dispatch(finished_, now, started_);
    if (block_log_) block_log_->note(finished_, started_);
    finished_.clear();
    for (const Placement& block : started_) chip().assign(block);

    for (auto at = running_.begin(); at != running_.end();) {
        RunningLaunch& launch = **at;
        const auto drained = [&](u32 sm) { return chip().core(sm).has_drained(launch); };
        const bool ended = launch.finished == launch.blocks && std::ranges::all_of(launch.sms_used, drained);
        if (ended) completions.push_back(complete(launch));
        at = ended ? running_.erase(at) : at + 1;
    }
    check_cycle_limit();
    constexpr u64 kQuantaBetweenReports = 8;
    if (progress_ && !running_.empty() && ++quanta_ % kQuantaBetweenReports == 0) {
        const RunningLaunch& first = *running_[0];
        progress_({first.launch.name, first.finished, first.blocks, now - std::min(now, first.start)});
    }
}

void Gpu::Machine::check_cycle_limit() {
    constexpr size_t kMostLines = 64;
    for (const auto& launch : running_) {
        if (now < launch->start || now - launch->start <= options_.max_cycles) continue;
        std::string warps;
        for (const u32 sm : launch->sms_used) warps += chip().core(sm).describe_warps(*launch);
        const std::vector<std::string_view> lines = split(warps, '\n');
        std::string message =
            fmt::format("kernel {} is still running after {} cycles, the limit that --max-cycles sets",
                        launch->launch.name, options_.max_cycles);
        for (size_t i = 0; i < std::min(lines.size(), kMostLines); ++i)
            message += fmt::format("\n  {}", lines[i]);
        if (lines.size() > kMostLines) message += fmt::format("\n  and {} more", lines.size() - kMostLines);
        throw sim::Fault{sim::FaultKind::CycleLimit, message};
    }
}

Completion Gpu::Machine::complete(RunningLaunch& launch) {
    Totals totals;
    Cycle end = std::max(launch.last_end, launch.first_block) + config_.l2.fence_cycles;
    for (const u32 sm : launch.sms_used) {
        const timing::KernelOnSm& on_sm = chip().core(sm).retire(launch);
        totals.counters += on_sm.counters;
        if (!launch.launch.timed) continue;
        totals.counters[stats::Counter::SmActiveCycles] += on_sm.last_end - on_sm.first_start;
        totals.longest_sm = std::max(totals.longest_sm, on_sm.last_end - on_sm.first_start);
        end = std::max(end, on_sm.last_reply);
    }
    end += config_.launch.end_cycles;
    if (launch.launch.timed) {
        chip().memory_system().collect(launch.timed.number, totals.counters);
        for (u32 pipeline = 0; pipeline < ir::kPipelineCount; ++pipeline) {
            totals.counters[stats::Counter::Instructions] +=
                totals.counters[timing::counter_of(ir::Pipeline(pipeline))];
        }
        totals.elapsed = end - launch.start + config_.launch.profiler_cycles +
                         (flushes_caches() ? config_.launch.cold_start_cycles : 0) +
                         (launch.id == 0 ? config_.launch.first_launch_cycles : 0);
    }

    charge_host_time();
    if (options_.serial_time) {
        tell_user(fmt::format("launch {} took {:.6f} s, of which {:.6f} s are serial", launch.id,
                              launch.host_seconds, launch.serial_seconds));
    }
    return {launch.id, end,
            stats::KernelStats{.launch = launch.id,
                               .name = launch.launch.name,
                               .isa = std::string(ir::name(launch.launch.program->kernel().isa)),
                               .host_seconds = launch.host_seconds,
                               .grid = launch.launch.grid,
                               .block = launch.launch.block,
                               .start_cycle = launch.start,
                               .metrics = metrics_of(config_, launch, totals),
                               .profile = profiler_ ? profiler_->finish(launch) : std::nullopt},
            std::nullopt, block_log_ ? block_log_->finish(launch) : std::vector<stats::Activity>()};
}

void Gpu::Machine::abort_all(const sim::Fault& fault, std::vector<Completion>& completions) {
    const auto abort = [&](auto& launches) {
        for (const auto& launch : launches) {
            completions.push_back({launch->id,
                                   std::max(now, launch->launch.earliest_start),
                                   {.name = launch->launch.name},
                                   fault});
        }
        launches.clear();
    };
    chip_.reset();
    parallel_seconds_ = 0;
    if (profiler_) profiler_->abandon_launches();
    finished_.clear();
    abort(running_);
    abort(queued_);
}

// Launches that run together share the time that it takes to simulate them.
void Gpu::Machine::charge_host_time() {
    if (running_.empty()) return;
    const f64 time = real_seconds(), elapsed = time - std::exchange(charged_until_, time);
    const f64 serial = elapsed - std::exchange(parallel_seconds_, 0);
    for (const auto& launch : running_) {
        launch->host_seconds += elapsed / f64(running_.size());
        launch->serial_seconds += serial / f64(running_.size());
    }
}

void Gpu::Machine::note_write(u64 address, u64 bytes) {
    const sim::Region* region = memory_.find(address);
    if (flushes_caches() || options_.mode != config::Mode::kTiming || region == nullptr ||
        !region->on_device || bytes == 0)
        return;
    const u64 first = region->physical + address - region->address;
    chip().memory_system().note_copy(first / sim::kLineBytes,
                                     ceil_div(first % sim::kLineBytes + bytes, sim::kLineBytes));
}

Gpu::Gpu(const config::Config& config, const config::RunOptions& options, sim::DeviceMemory& memory,
         sim::HostServices& services, std::function<void(const Progress&)> progress)
    : machine_(std::make_unique<Machine>(config, options, memory, services, std::move(progress))) {}
Gpu::~Gpu() = default;
u64 Gpu::submit(Launch launch) { return machine_->submit(std::move(launch)); }
std::vector<Completion> Gpu::run_until(Cycle limit) { return machine_->run_until(limit); }
bool Gpu::idle() const { return machine_->idle(); }
Cycle Gpu::now() const { return machine_->now; }
void Gpu::note_write(u64 address, u64 bytes) { machine_->note_write(address, bytes); }

}  // namespace warpsim::engine
