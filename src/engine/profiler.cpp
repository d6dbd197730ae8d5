#include "engine/profiler.h"

#include <algorithm>

#include "engine/listing.h"

namespace warpsim::engine {
namespace {

constexpr u64 kLaunchesInFull = 32;  // After these, a kernel's 64th, 128th and so on are profiled.
constexpr size_t kMostBins = 128;
constexpr u32 kSectorBytes = 32;

void add(stats::TimeBin& sum, const stats::TimeBin& bin) {
    sum.instructions += bin.instructions;
    sum.bytes += bin.bytes;
}

void double_bin_width(stats::Profile& profile) {
    std::vector<stats::TimeBin> wider(ceil_div(profile.bins.size(), 2));
    for (size_t i = 0; i < profile.bins.size(); ++i) add(wider[i / 2], profile.bins[i]);
    profile.bins = std::move(wider);
    profile.bin_cycles *= 2;
}

stats::TimeBin& bin_at(stats::Profile& profile, Cycle time) {
    while (time >= kMostBins * profile.bin_cycles) double_bin_width(profile);
    const size_t index = time >> std::countr_zero(profile.bin_cycles);
    if (index >= profile.bins.size()) profile.bins.resize(index + 1);
    return profile.bins[index];
}

void add(stats::Profile& sum, const stats::Profile& part) {
    for (size_t pc = 0; pc < part.instructions.size(); ++pc) {
        for (const auto field : stats::kInstructionCounts)
            sum.instructions[pc].*field += part.instructions[pc].*field;
    }
    while (sum.bin_cycles < part.bin_cycles) double_bin_width(sum);
    for (size_t i = 0; i < part.bins.size(); ++i) add(bin_at(sum, i * part.bin_cycles), part.bins[i]);
}

// Returns the sectors.
u32 count_access(const sim::Access& access, stats::InstructionCounts& counts) {
    counts.shared_wavefronts += access.shared.wavefronts;
    counts.shared_conflicts += access.shared.conflicts;
    u32 sectors = 0;
    for (const sim::LineAccess& line : access.lines()) sectors += std::popcount(line.sectors);
    const u32 packed = ceil_div(u32(std::popcount(access.lanes)) * access.mode.bytes, kSectorBytes);
    counts.sectors += sectors;
    counts.ideal_sectors += access.kind == sim::Access::Kind::Texture ? sectors : std::min(sectors, packed);
    return sectors;
}

}  // namespace

class alignas(kHostLineBytes) Profiler::SmObserver : public sim::Observer {
public:
    explicit SmObserver(std::map<u32, Gathering>& running) : running_(running) {}

    u32 execute(sim::Executor& executor) override {
        const u32 pc = executor.warp->paths.pc, threads = std::popcount(executor.warp->paths.active);
        const u32 effects = next != nullptr ? next->execute(executor) : executor.execute_unobserved();
        const sim::Grid& grid = executor.grid();
        const auto gathering = running_.find(grid.shape.id);
        if (gathering == running_.end() || (effects & sim::kRetry) != 0) return effects;

        stats::Profile& profile = gathering->second.by_sm[executor.sm].profile;
        if (profile.instructions.empty()) profile.instructions.resize(grid.program.kernel().code.size());
        stats::InstructionCounts& counts = profile.instructions[pc];
        const u32 slots = std::max<u32>(grid.program.kernel().code[pc].issue_slots, 1);
        ++counts.executions;
        counts.threads += threads;
        counts.stall_cycles += cycles_since_last_issue(executor, slots);
        const u32 sectors = (effects & sim::kAccessed) != 0 ? count_access(executor.access, counts) : 0;
        add(bin_at(profile, executor.now - std::min(executor.now, gathering->second.start)),
            {slots, sectors * kSectorBytes});
        return effects;
    }

    sim::Observer* next = nullptr;

private:
    struct Issue {
        u64 launch = kNever, block = 0;
        Cycle end = 0;
    };

    Cycle cycles_since_last_issue(const sim::Executor& executor, u32 slots) {
        const Issue issue{executor.grid().shape.id, executor.warp->block->linear_index(),
                          executor.now + slots};
        const Issue last = std::exchange(last_issues_[executor.warp->slot], issue);
        const bool same_warp = last.launch == issue.launch && last.block == issue.block;
        return same_warp ? executor.now - std::min(executor.now, last.end) : 0;
    }

    std::map<u32, Gathering>& running_;
    std::array<Issue, sim::kMostWarps> last_issues_;  // By slot.
};

Profiler::Profiler(u32 sms) {
    for (u32 sm = 0; sm < sms; ++sm) observers_.push_back(std::make_unique<SmObserver>(running_));
}

Profiler::~Profiler() = default;

void Profiler::observe(sim::Executor& executor) {
    SmObserver& observer = *observers_[executor.sm];
    observer.next = std::exchange(executor.observer, &observer);
}

void Profiler::start(const RunningLaunch& launch) {
    Code& code = codes_.try_emplace(launch.launch.program, Code{codes_.size()}).first->second;
    if (++code.launches > kLaunchesInFull && !std::has_single_bit(code.launches)) return;
    running_[launch.grid->shape.id] = {launch.start, std::vector<SmCounts>(observers_.size())};
}

std::optional<stats::Profile> Profiler::finish(const RunningLaunch& launch) {
    const auto gathering = running_.extract(launch.grid->shape.id);
    if (gathering.empty()) return std::nullopt;
    const ir::Kernel& kernel = launch.launch.program->kernel();
    Code& code = codes_.at(launch.launch.program);
    stats::Profile profile{.code = code.number};
    if (!std::exchange(code.listed, true)) profile.listing = listing_of(kernel);
    profile.instructions.resize(kernel.code.size());
    for (const SmCounts& part : gathering.mapped().by_sm) add(profile, part.profile);
    return profile;
}

}  // namespace warpsim::engine
