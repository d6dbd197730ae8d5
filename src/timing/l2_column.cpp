#include "timing/l2_column.h"

#include <algorithm>

namespace warpsim::timing {
namespace {

using stats::Counter;
using Kind = Request::Kind;
constexpr size_t kPrefetchDistance = 8;

}  // namespace

L2Column::L2Column(const config::Config& config, const AddressMap& map, const PartitionLink& link, u32 index)
    : config_(config.l2),
      map_(map),
      link_(link),
      dram_latency_(config.dram.latency_cycles),
      fresh_{.valid = config.l2.perfect ? 0xfU : 0U},
      channels_(config.dram.channels / config_.slices),
      coalescer_(config.l2),
      counters_(2) {
    request_ticks_ = l2_ticks(config, config_.request_clocks);
    read_sector_ticks_ = l2_ticks(config, config_.read_sector_clocks);
    write_sector_ticks_ = l2_ticks(config, config_.write_sector_clocks);
    partial_write_ticks_ = l2_ticks(config, config_.partial_write_clocks);
    atomic_ticks_ = l2_ticks(config, config_.atomic_clocks);

    const u32 unit = config_.fetch_bytes / sim::kSectorBytes;
    for (u32 sectors = 0; sectors < fetched_with_.size(); ++sectors) {
        for (const u32 sector : SetBits(sectors))
            fetched_with_[sectors] |= ((1 << unit) - 1) << sector / unit * unit;
    }
    for (u32 sm = 0; sm < config.sm.count; ++sm) {
        // Each SM sees the columns at evenly spaced distances.
        sms_.push_back({u16((index + sm) % map.columns() * config_.distance_cycles / map.columns()),
                        u16(sm * config.sm.gpcs / config.sm.count),
                        u16(sm * config_.partitions / config.sm.count)});
    }

    const u32 lines = u32(u64{config_.size_kib} * 1024 / sim::kLineBytes / config_.slices);
    const u32 channels = channels_.value();
    for (u32 partition = 0; partition < config_.partitions; ++partition) {
        Slice slice{.tags = TagArray(lines, config_.ways,
                                     Registry<Replacement>::make(config_.replacement, "l2.replacement")),
                    .atomic_unit = AtomicUnit(config)};
        const u32 first = (partition * map.columns() + index) * channels;
        for (u32 channel = first; channel < first + channels; ++channel) {
            slice.channels.emplace_back(config, double(channel) / config.dram.channels);
        }
        slices_.push_back(std::move(slice));
    }
    set_count_ = Divisor(slices_[0].tags.sets());
    spare_writes_ = config_.dirty_ways < config_.ways ? set_count_.value() / channels : 0;
}

[[gnu::flatten]] void L2Column::run(Cycle begin, Cycle end, std::span<const Request> requests,
                                    Mailboxes<Reply>& replies) {
    fills_.forget_those_done_by(begin);
    std::array<u32, 2 * kPrefetchDistance> sets;
    u16 last_kernel = 0;
    for (const Request& request : requests) last_kernel = std::max(last_kernel, request.kernel);
    counters_of(last_kernel);
    for (size_t ahead = 0; ahead < requests.size() + kPrefetchDistance; ++ahead) {
        if (ahead < requests.size()) {
            const Request& coming = requests[ahead];
            const u32 set = sets[ahead % sets.size()] = set_of(coming);
            if (coming.kind == Kind::Read) coalescer_.prefetch(coming, sms_[coming.sm].gpc);
#pragma GCC unroll 2
            for (const u32 partition : {partition_of(coming), u32{coming.home}}) {
                slices_[partition].tags.prefetch(set);
                if (coming.kind == Kind::Write && coming.words != ~0U)
                    slices_[partition].tags.prefetch_for_store(set);
            }
        }
        if (ahead < kPrefetchDistance) continue;
        const size_t i = ahead - kPrefetchDistance;
        Visit visit{requests[i], sets[i % sets.size()], begin + requests[i].delay};
        serve(visit);
        reply(visit, replies);
    }

    done_.clear();
    for (Slice& slice : slices_) {
        for (DramChannel& channel : slice.channels) channel.advance(end, done_);
    }
    for (auto& [fill, time] : done_) {
        fills_.prefetch(fill);
        time += dram_latency_;
    }
    fills_.complete(done_, [&](const Waiter& waiter, Cycle filled) { send(waiter, filled, replies); });
}

bool L2Column::busy() const {
    return std::ranges::any_of(
        slices_, [](const Slice& slice) { return std::ranges::any_of(slice.channels, &DramChannel::busy); });
}

void L2Column::warm(const Request& request) {
    Visit visit{.request = request, .set = set_of(request), .arrival = 0, .timed = false};
    serve(visit);
}

void L2Column::preload(const Request& request) {
    Visit visit{.request = request, .set = set_of(request), .arrival = 0, .timed = false};
    LineState& line = look_up(visit, request.home);
    counters_of(request.kernel)[Counter::DramReadBytes] +=
        count_sectors(line.lacks(request.sectors)) * sim::kSectorBytes;
    line.valid |= request.sectors;
}

void L2Column::clear() {
    for (Slice& slice : slices_) slice.tags.clear();
}

void L2Column::collect(u32 kernel, stats::Counters& total) {
    if (kernel + 1 < counters_.size()) total += std::exchange(counters_[kernel + 1], {});
}

u32 L2Column::set_of(const Request& request) const {
    return spread(map_.index_in_slice(request.line) * config_.partitions + request.home, set_count_);
}

void L2Column::serve(Visit& visit) {
    switch (visit.request.kind) {
        case Kind::Read:
        case Kind::Fetch: return read(visit);
        case Kind::Write: return write(visit);
        default: return update(visit);
    }
}

void L2Column::read(Visit& visit) {
    const Request& request = visit.request;
    const u32 near = partition_of(request), sectors = count_sectors(request.sectors);
    LineState& line = look_up(visit, near);
    const u8 missing = line.lacks(request.sectors);
    if (missing == 0) await_fill(visit, line, request.sectors);
    const bool filling = visit.has_fill && fills_.done_at(visit.fill) > visit.arrival;
    const bool crosses = near != request.home && missing != 0;
    visit.far = near != request.home && filling;

    Resource& bank = slices_[near].bank;
    const Cycle answered = std::max(visit.arrival, bank.free_at()) + config_.coalescing_cycles +
                           (crosses ? config_.link_latency_cycles : 0);
    const u32 gpc = sms_[request.sm].gpc;
    if (missing != 0) {
        if (visit.timed) coalescer_.lead(request, gpc, answered);
    } else if (visit.timed && coalescer_.joins(request, gpc, visit.arrival, filling, answered)) {
        visit.ready = std::max(visit.arrival, bank.free_at());
        return;
    }
    occupy(visit, bank, std::max(request_ticks_, sectors * read_sector_ticks_));
    if (request.kind == Kind::Read) {
        count(visit, Counter::L2ReadSectors) += sectors;
        count(visit, Counter::L2ReadHits) += sectors - count_sectors(missing);
    }
    if (crosses) return copy_from_home(visit, line, missing);
    if (missing != 0) fetch(visit, line, request.sectors);
}

void L2Column::copy_from_home(Visit& visit, LineState& line, u8 missing) {
    const Request& request = visit.request;
    const u32 near = partition_of(request);
    const u8 copied = line.lacks(fetched_with_[missing]);
    cross_link(visit, near, count_sectors(copied));
    occupy(visit, slices_[request.home].bank,
           std::max(request_ticks_, count_sectors(copied) * read_sector_ticks_));
    LineState& original = look_up(visit, request.home);
    original.copied = true;
    fetch(visit, original, request.sectors | copied);
    line.valid |= copied;
    line.filling = original.filling;
    line.fill = original.fill;
}

void L2Column::write(Visit& visit) {
    const Request& request = visit.request;
    const u32 near = partition_of(request), sectors = count_sectors(request.sectors);
    const bool partial = request.sectors != sim::sectors_covered_by(request.words);
    count(visit, Counter::L2WriteSectors) += sectors;
    if (near != request.home) {
        slices_[near].tags.write(look_up(visit, near), request.words);
        cross_link(visit, request.home, sectors);
    }
    occupy(visit, slices_[request.home].bank,
           sectors * write_sector_ticks_ + (partial ? partial_write_ticks_ : 0));
    LineState& line = look_up(visit, request.home);
    slices_[request.home].tags.write(line, request.words);
    soil(visit, line);
    drop_copies(visit, line, near);
}

void L2Column::update(Visit& visit) {
    const Request& request = visit.request;
    const u32 sectors = count_sectors(request.sectors);
    count(visit, Counter::L2AtomicSectors) += sectors;
    if (partition_of(request) != request.home) cross_link(visit, request.home, sectors);
    Slice& home = slices_[request.home];
    const auto [start, had_line] = home.atomic_unit.serve(request, visit.arrival);
    visit.ready = std::max(visit.ready, start);
    occupy(visit, home.bank, had_line ? request_ticks_ : sectors * atomic_ticks_);
    // The slice works in order, so a backlog beyond what the unit holds stops reads and writes too.
    const Cycle backlog = home.atomic_unit.free_at();
    home.bank.hold_until(backlog - std::min<Cycle>(backlog, config_.atomic_latency_cycles));
    LineState& line = look_up(visit, request.home);
    fetch(visit, line, request.sectors);
    soil(visit, line);
    drop_copies(visit, line, request.home);
}

void L2Column::reply(const Visit& visit, Mailboxes<Reply>& replies) {
    const Request& request = visit.request;
    const u32 latency = config_.latency_cycles + sms_[request.sm].distance +
                        (visit.far ? config_.link_latency_cycles : 0) +
                        (request.kind >= Kind::Atomic ? config_.atomic_latency_cycles : 0);
    const Waiter waiter{visit.ready, request.fill, request.sm, request.kernel, latency};
    const Cycle filled = visit.has_fill ? fills_.done_at(visit.fill) : 0;
    if (filled == kNever) return fills_.wait(visit.fill, waiter);
    send(waiter, filled, replies);
}

void L2Column::send(const Waiter& waiter, Cycle filled, Mailboxes<Reply>& replies) const {
    HotVector<Reply>& box = replies[waiter.sm];
    prefetch_line(box.data() + box.size() + kHostLineBytes / sizeof(Reply));
    append(box, {std::max(waiter.earliest, filled) + waiter.latency, waiter.fill, waiter.kernel});
}

// Each resource queues the request from its arrival, so that a backlog at one does not hold up the others.
void L2Column::occupy(Visit& visit, Resource& resource, Ticks duration) const {
    if (visit.timed) visit.ready = std::max(visit.ready, resource.occupy(visit.arrival, duration));
}

void L2Column::cross_link(Visit& visit, u32 to, u32 sectors) {
    visit.far = true;
    count(visit, Counter::LinkSectors) += sectors;
    if (!visit.timed) return;
    slices_[to].flits_in += 1 + sectors;
    visit.ready = std::max(visit.ready, link_.free_at(to, visit.request.delay));
}

LineState& L2Column::look_up(Visit& visit, u32 partition) {
    const auto evict = [&](u32 line, LineState& state) {
        if (state.dirty != 0 && !config_.perfect) write_back(visit, partition, line, state);
    };
    return slices_[partition].tags.look_up(visit.set, visit.request.line, fresh_, evict);
}

void L2Column::fetch(Visit& visit, LineState& line, u8 sectors) {
    const u8 missing = line.lacks(fetched_with_[line.lacks(sectors)]);
    if (missing == 0) return await_fill(visit, line, sectors);
    line.valid |= missing;
    if (!visit.timed) return;
    line.filling |= missing;
    visit.await(send_to_dram(visit, visit.request.home, false, visit.request.line, missing));
    line.fill = visit.fill;
}

void L2Column::await_fill(Visit& visit, LineState& line, u8 sectors) const {
    if ((line.filling & sectors) == 0) return;
    const u32 fill = fills_.fill_of(line, visit.request.line);
    if (fills_.done_at(fill) == 0) {
        line.filling = 0;
    } else {
        visit.await(fill);
    }
}

// DRAM takes whole sectors with their error-correcting code, so one that is partly there is read first.
void L2Column::write_back(Visit& visit, u32 partition, u32 line, LineState& state) {
    const u8 dirty = state.dirty, incomplete = state.lacks(dirty);
    state.valid |= dirty;
    state.dirty = 0;
    if (!visit.timed) return;
    if (incomplete != 0) send_to_dram(visit, partition, false, line, incomplete);
    send_to_dram(visit, partition, true, line, dirty);
}

// A set holds only so many dirty lines, and fewer still that are incomplete. One more, and another is
// cleaned.
void L2Column::soil(Visit& visit, LineState& line) {
    const bool was_clean = line.dirty == 0;
    line.dirty |= visit.request.sectors;
    const bool incomplete = line.lacks(line.dirty) != 0;
    if ((!was_clean && !incomplete) || config_.perfect) return;
    const u32 home = visit.request.home;
    const auto clean = [&](u32 other, LineState& state) { write_back(visit, home, other, state); };
    TagArray& tags = slices_[home].tags;
    if (incomplete) {
        tags.keep_at_most(
            config_.partial_ways, visit.set, line,
            [](const LineState& state) { return state.lacks(state.dirty) != 0; }, clean);
    }
    if (was_clean) {
        tags.keep_at_most(
            config_.dirty_ways, visit.set, line, [](const LineState& state) { return state.dirty != 0; },
            clean);
    }
}

// A write that finds the queue full holds up the request that caused it.
u32 L2Column::send_to_dram(Visit& visit, u32 partition, bool write, u32 line, u8 sectors) {
    Slice& slice = slices_[partition];
    const u32 index = map_.index_in_slice(line);
    DramChannel& channel = slice.channels[index % channels_];
    const u32 bytes = count_sectors(fetched_with_[sectors]) * sim::kSectorBytes;
    const bool awaited = write && channel.write_queue_full(spare_writes_);
    // Any other write may wait indefinitely, and its fill would keep all later ones in the table.
    const u32 fill = !write || awaited ? fills_.open(line) : 0;
    if (awaited) visit.await(fill);
    count(visit, write ? Counter::DramWriteBytes : Counter::DramReadBytes) +=
        write ? count_sectors(sectors) * sim::kSectorBytes : bytes;
    channel.add(write, index / channels_, bytes, std::max(visit.arrival, slice.bank.free_at()), fill,
                awaited);
    return fill;
}

void L2Column::drop_copies(const Visit& visit, LineState& line, u32 spared_partition) {
    const u32 home = visit.request.home;
    const bool copied = line.copied != 0;
    line.copied = spared_partition != home;
    if (!copied) return;
    for (u32 partition = 0; partition < config_.partitions; ++partition) {
        if (partition != home && partition != spared_partition)
            slices_[partition].tags.erase(visit.set, visit.request.line);
    }
}

}  // namespace warpsim::timing
