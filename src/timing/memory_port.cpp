#include "timing/memory_port.h"

namespace warpsim::timing {

MemoryPort::MemoryPort(const config::Config& config, const AddressMap& map, u32 sm,
                       Mailboxes<Request>& outbox)
    : config_(config),
      map_(map),
      outbox_(outbox),
      sm_(u16(sm)),
      credits_(config.l1.outstanding_requests),
      page_shift_(std::countr_zero(config.tlb.page_kib * (1024 / sim::kLineBytes))),
      request_ticks_(to_ticks(config.crossbar.request_cycles)),
      write_sector_ticks_(to_ticks(config.crossbar.write_sector_cycles)),
      read_sector_ticks_(to_ticks(config.crossbar.read_sector_cycles)),
      tlb_(config.tlb.entries) {}

u32 MemoryPort::send(Request request, Cycle ready, stats::Counters& counters) {
    const u32 page = request.line >> page_shift_;
    if (std::exchange(tlb_[page & (tlb_.size() - 1)], page + 1) != page + 1) {
        ++counters[stats::Counter::TlbMisses];
        ready += config_.tlb.miss_cycles;
    }
    request.sm = sm_;
    request.fill = fills_.open(request.line);

    const bool stores = request.kind == Request::Kind::Write;
    stores_in_a_row_ = stores ? stores_in_a_row_ + 1 : 0;
    if (stores) {
        recent_store(request.line) = {request.fill, 0, stored_sectors_};
        stored_sectors_ += count_sectors(request.sectors);
    }
    queue_.push() = {request, ready};
    stamp_departures();
    return request.fill;
}

std::optional<u32> MemoryPort::merge(const sim::LineAccess& store, Cycle now) {
    const auto [fill, open_until, sectors_before] = recent_store(store.line);
    const u32 distance = queue_.next() - fill;
    if (stored_sectors_ - sectors_before > config_.l1.merge_window || !queue_.holds(fill))
        return std::nullopt;
    Request& waiting = queue_[fill].request;
    if (waiting.line != store.line || waiting.kind != Request::Kind::Write) return std::nullopt;
    const u32 more_sectors = count_sectors(store.sectors & ~waiting.sectors);
    const bool open = s32(open_until - u32(now)) > 0;
    if (!open && (distance > std::min(stores_in_a_row_, config_.l1.merge_requests) || more_sectors != 0 ||
                  departure(fill) <= now))
        return std::nullopt;
    if (departure(fill) != kNever) request_wire_.occupy(now, more_sectors * write_sector_ticks_);
    stored_sectors_ += more_sectors;
    waiting.sectors |= store.sectors;
    waiting.words |= store.words;
    return fill;
}

// A request takes the credit of the one that went `credits_` before it. A read also books the reply wire as
// it leaves: that gives the same bandwidth as queueing the replies, which do not come back in order.
void MemoryPort::stamp_departures() {
    for (; stamped_ != queue_.next(); ++stamped_) {
        auto& [request, time] = queue_[stamped_];
        const bool writes = request.kind == Request::Kind::Write;
        const bool reuses_write_credit = writes && writes_.size() == config_.l1.outstanding_writes;
        const Cycle credit = std::max(fills_.done_at(stamped_ - credits_),
                                      reuses_write_credit ? fills_.done_at(writes_[writes_.first()]) : 0);
        if (credit == kNever) return;
        if (reuses_write_credit) writes_.pop();
        if (writes) writes_.push() = stamped_;
        const u32 sectors = count_sectors(request.sectors);
        time = std::max({time, credit, begin_});
        Ticks duration = request_ticks_;
        if (request.kind <= Request::Kind::Fetch) {
            time = reply_wire_.occupy(time, sectors * read_sector_ticks_);
        } else {
            // Whole sectors need no byte mask, and so no flit of their own for the header.
            const bool whole = sim::sectors_covered_by(request.words) == request.sectors;
            duration = sectors * write_sector_ticks_ + (whole ? 0 : request_ticks_);
        }
        time = request_wire_.occupy(time, duration);
    }
}

void MemoryPort::prefetch(std::span<const Reply> replies) const {
    for (const Reply& reply : replies) fills_.prefetch(reply.fill);
}

void MemoryPort::prefetch_queues() const {
    fills_.prefetch_ends();
    queue_.prefetch_ends();
    writes_.prefetch_ends();
    prefetch_line(tlb_.data());
    tickets_.prefetch_free();
    prefetch_line(woken_.data());
}

void MemoryPort::begin_quantum(Cycle begin) {
    begin_ = begin;
    fills_.forget_those_done_by(begin);
    stamp_departures();
}

void MemoryPort::end_quantum(Cycle end) {
    for (; queue_.first() != stamped_ && queue_[queue_.first()].time < end; queue_.pop()) {
        const auto& [request, time] = queue_[queue_.first()];
        prefetch_line(&queue_[queue_.first() + 8]);
        const AddressMap::Place place = map_.place(request.line);
        HotVector<Request>& box = outbox_[place.column];
        prefetch_line(box.data() + box.size() + kHostLineBytes / sizeof(Request));
        Request& posted = append(box, request);
        posted.delay = u16(time - begin_);
        posted.home = u8(place.home);
    }
}

}  // namespace warpsim::timing
