#include "timing/l1_cache.h"

#include <algorithm>

namespace warpsim::timing {
namespace {

using stats::Counter;
using Kind = sim::Access::Kind;

// Each wavefront after the first delays the result by this much, though it holds the pipe for one cycle.
constexpr u32 kWavefrontLatency = 2;

}  // namespace

std::unique_ptr<Prefetcher> make_prefetcher(const config::L1& l1) {
    return l1.prefetcher == "none"
               ? nullptr
               : Registry<Prefetcher>::make(l1.prefetcher, "l1.prefetcher, unless \"none\",");
}

L1Cache::L1Cache(const config::Config& config, MemoryPort& port)
    : config_(config),
      port_(port),
      tags_(config.l1.size_kib * 1024 / sim::kLineBytes, config.l1.ways,
            Registry<Replacement>::make(config.l1.replacement, "l1.replacement")),
      fresh_{.valid = config.l1.perfect ? 0xfU : 0U},
      prefetcher_(make_prefetcher(config.l1)),
      queue_(config.l1.queue_instructions) {}

void L1Cache::configure(u32 carveout_bytes) {
    const u32 bytes = config_.l1.size_kib * 1024,
              lines = (bytes - std::min(bytes, carveout_bytes + config_.l1.reserved_kib * 1024)) /
                      sim::kLineBytes;
    tags_.reset(lines);
    port_.limit_credits(std::max(lines, config_.l1.ways));  // Each miss holds a line.
}

Cycle L1Cache::occupy(Cycle now, u32 cycles, KernelOnSm& kernel) {
    const Cycle start = std::max(now, pipe_free_);
    pipe_free_ = start + cycles;
    newest_ = std::exchange(oldest_, oldest_ + 1 == queue_.size() ? 0 : oldest_ + 1);
    queue_[newest_] = {start};
    kernel.counters[Counter::L1BusyCycles] += cycles;
    return start;
}

L1Cache::Served L1Cache::serve(const sim::Access& access, Cycle now, u32 pc, KernelOnSm& kernel) {
    const bool atomic = access.kind == Kind::Atomic || access.kind == Kind::Reduction;
    const u32 shared = access.shared.cycles;
    const u32 tags = tag_cycles(access.lines()), global = std::max(tags, access.line_wavefronts);
    Served served{.started = occupy(now, std::max(1U, shared + global), kernel), .left_the_sm = tags != 0};
    if (shared != 0) {
        kernel.counters[Counter::SharedWavefronts] += access.shared.wavefronts;
        kernel.counters[Counter::SharedConflicts] += access.shared.conflicts;
        served.result.latest = served.started + config_.shared_memory.latency_cycles +
                               kWavefrontLatency * (access.shared.wavefronts - 1) +
                               (access.shared.parts - 1) + (atomic ? config_.shared_memory.atomic_cycles : 0);
    }
    if (tags != 0) serve_lines(access, tags, served, pc, kernel);
    return served;
}

[[gnu::flatten, gnu::noinline]] void L1Cache::serve_lines(const sim::Access& access, u32 tags, Served& served,
                                                          u32 pc, KernelOnSm& kernel) {
    for (const sim::LineAccess& line : access.lines().subspan(1)) prefetch(line.line);
    const Cycle earliest =
        served.started + std::max(tags - 1, kWavefrontLatency * (std::max(access.line_wavefronts, 1U) - 1));
    const Cycle from_shared = std::exchange(served.result.latest, earliest);
    switch (access.kind) {
        case Kind::Store: store(access, served.started, kernel); break;
        case Kind::Atomic:
        case Kind::Reduction: update(access, served, kernel); break;
        default: load(access, served, pc, kernel);
    }
    served.result.latest = std::max(from_shared, served.result.latest + reply_latency());
}

// Each tag bank looks up one line a cycle. Folding the address spreads every power-of-two stride evenly.
u32 L1Cache::tag_cycles(std::span<const sim::LineAccess> lines) const {
    if (lines.size() <= 1) return lines.size();
    const u32 banks = config_.l1.tag_banks;
    std::array<u16, 32> uses{};
    u16 most = 0;
    for (const sim::LineAccess& line : lines) {
        u32 folded = line.line ^ line.line >> 16;
        folded ^= folded >> 8;
        folded ^= banks <= 16 ? folded >> 4 : 0;
        folded ^= banks <= 4 ? folded >> 2 : 0;
        most = std::max(most, ++uses[folded & (banks - 1)]);
    }
    return most;
}

LineState& L1Cache::look_up(u32 line) {
    return tags_.look_up(set_of(line), line, fresh_, [](u32, LineState&) {});
}

u32 L1Cache::send(Request::Kind kind, const sim::LineAccess& line, Cycle start, KernelOnSm& kernel) {
    ++kernel.unanswered;
    queue_[newest_].sent = true;
    return queue_[newest_].last_request = port_.send({.line = line.line,
                                                      .words = line.words,
                                                      .kernel = kernel.kernel.number,
                                                      .kind = kind,
                                                      .sectors = line.sectors,
                                                      .passes = line.passes},
                                                     start, kernel.counters);
}

u32 L1Cache::fetch(LineState& state, const sim::LineAccess& missing, Cycle start, KernelOnSm& kernel) {
    const u32 fill = send(Request::Kind::Read, missing, start, kernel);
    state.fill = fill;
    state.valid |= missing.sectors;
    state.filling |= missing.sectors;
    return fill;
}

void L1Cache::load(const sim::Access& access, Served& served, u32 pc, KernelOnSm& kernel) {
    u32 sectors = 0, misses = 0;
    for (const sim::LineAccess& line : access.lines()) {
        sectors += count_sectors(line.sectors);
        if (access.mode.caching == ir::Caching::L2Only && !access.local) {
            misses += count_sectors(line.sectors);
            port_.await(send(Request::Kind::Read, line, served.started, kernel), served.result);
            continue;
        }
        LineState& state = look_up(line.line);
        if ((state.filling & line.sectors) != 0 && !port_.await(state, line.line, served.result))
            state.filling = 0;
        const sim::LineAccess missing{.line = line.line, .sectors = state.lacks(line.sectors)};
        if (missing.sectors == 0) continue;
        misses += count_sectors(missing.sectors);
        port_.await(fetch(state, missing, served.started, kernel), served.result);
        if (prefetcher_ == nullptr) continue;
        const sim::LineAccess wanted = prefetcher_->missed(missing, pc);
        if (wanted.sectors == 0) continue;
        LineState& next = look_up(wanted.line);
        const u8 absent = next.lacks(wanted.sectors);
        if (absent != 0) fetch(next, {.line = wanted.line, .sectors = absent}, served.started, kernel);
    }

    if (access.kind == Kind::Prefetch) return;
    const bool texture = access.kind == Kind::Texture;
    kernel.counters[Counter::GlobalLoads] += !texture && !access.local;
    kernel.counters[texture        ? Counter::TextureSectors
                    : access.local ? Counter::LocalLoadSectors
                                   : Counter::GlobalLoadSectors] += sectors;
    kernel.counters[texture        ? Counter::TextureHits
                    : access.local ? Counter::LocalLoadHits
                                   : Counter::GlobalLoadHits] += sectors - misses;
}

// Stores allocate, and write through.
void L1Cache::store(const sim::Access& access, Cycle start, KernelOnSm& kernel) {
    kernel.counters[Counter::GlobalStores] += !access.local;
    for (const sim::LineAccess& line : access.lines()) {
        if (line.words != ~0U) tags_.prefetch_for_store(set_of(line.line));
    }
    for (const sim::LineAccess& line : access.lines()) {
        kernel.counters[access.local ? Counter::LocalStoreSectors : Counter::GlobalStoreSectors] +=
            count_sectors(line.sectors);
        tags_.write(look_up(line.line), line.words);
        const std::optional<u32> merged = port_.merge(line, start);
        last_write_ = merged ? *merged : send(Request::Kind::Write, line, start, kernel);
        port_.keep_open(line.line, pipe_free_ + config_.l1.merge_cycles);
    }
}

void L1Cache::update(const sim::Access& access, Served& served, KernelOnSm& kernel) {
    const auto kind =
        access.mode.type > ir::AtomicType::Signed ? Request::Kind::FloatAtomic : Request::Kind::Atomic;
    for (const sim::LineAccess& line : access.lines()) {
        tags_.erase(set_of(line.line), line.line);
        last_write_ = send(kind, line, served.started, kernel);
        if (access.kind == Kind::Atomic) port_.await(last_write_, served.result);
    }
}

}  // namespace warpsim::timing
