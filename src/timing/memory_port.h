// An SM's connection to the crossbar: its TLB, bandwidth, credits, and who waits for each reply.
#pragma once

#include <array>
#include <optional>

#include "stats/counters.h"
#include "timing/address_map.h"
#include "timing/fill_table.h"
#include "timing/issue_plan.h"
#include "timing/messages.h"
#include "timing/resource.h"

namespace warpsim::timing {

// The replies that one instruction needs.
struct Gathering {
    static constexpr u32 kNoTicket = ~0U;

    Cycle latest = 0;  // Of those whose time is known.
    u32 ticket = kNoTicket;
};

// Which scoreboard entries to set when they have all come.
struct Continuation {
    const Issue* issue = nullptr;  // Its results, or if null, `entry`.
    u32 generation = 0, latency = 0;
    u16 entry = 0;
    u8 slot = 0;
    Stall reason = Stall::Wait;
    u32 missing = 0;
};

class MemoryPort {
public:
    MemoryPort(const config::Config& config, const AddressMap& map, u32 sm, Mailboxes<Request>& outbox);

    void limit_credits(u32 most) { credits_ = std::clamp(most, 1U, config_.l1.outstanding_requests); }

    // Queues a request that is ready to leave at `ready`, and returns the number of its fill.
    u32 send(Request request, Cycle ready, stats::Counters& counters);
    // Adds a store to an earlier one to its line that is open or still waits at `now`, and returns its fill.
    std::optional<u32> merge(const sim::LineAccess& store, Cycle now);
    void keep_open(u32 line, Cycle until) { recent_store(line).open_until = u32(until); }
    // When a request leaves: kNever while it waits for a credit, and 0 once it has left.
    Cycle departure(u32 fill) const {
        if (!queue_.holds(fill)) return 0;
        return fill - queue_.first() < stamped_ - queue_.first() ? queue_[fill].time : kNever;
    }
    bool has_unposted() const { return !queue_.empty(); }

    // Returns false if the fill is long done.
    bool await(u32 fill, Gathering& gathering) {
        const Cycle done = fills_.done_at(fill);
        if (done != kNever) {
            gathering.latest = std::max(gathering.latest, done);
            return done != 0;
        }
        if (gathering.ticket == Gathering::kNoTicket) gathering.ticket = tickets_.add({});
        ++tickets_[gathering.ticket].continuation.missing;
        fills_.wait(fill, gathering.ticket);
        return true;
    }

    bool await(const LineState& state, u32 line, Gathering& gathering) {
        return await(fills_.fill_of(state, line), gathering);
    }
    // For a gathering that has a ticket.
    void continue_with(const Gathering& gathering, Continuation continuation) {
        Ticket& ticket = tickets_[gathering.ticket];
        continuation.missing = ticket.continuation.missing;
        ticket = {gathering.latest, continuation};
    }

    // Calls `prepare(continuation)` and later `finish(continuation, time)` for each ticket that the replies
    // complete. Each pass starts the host on the data of the next, which it would otherwise wait for one miss
    // at a time.
    template <typename Prepare, typename Finish>
    void receive(std::span<const Reply> replies, Prepare prepare, Finish finish) {
        woken_.clear();
        fills_.complete(replies, [&](u32 ticket, Cycle time) {
            append(woken_, {time, ticket});
            prefetch_line(&tickets_[ticket]);
        });
        size_t finished = 0;
        for (const auto& [time, index] : woken_) {
            Ticket& ticket = tickets_[index];
            ticket.latest = std::max(ticket.latest, time + ticket.continuation.latency);
            if (--ticket.continuation.missing != 0) continue;
            prepare(ticket.continuation);
            woken_[finished++] = {ticket.latest, index};
        }
        for (const auto& [time, index] : std::span(woken_).first(finished)) {
            finish(tickets_[index].continuation, time);
            tickets_.remove(index);
        }
    }

    // Start the host on what the next quantum needs.
    void prefetch(std::span<const Reply> replies) const;
    void prefetch_queues() const;

    // After the replies have been received.
    void begin_quantum(Cycle begin);
    // Posts the requests that leave before `end`.
    void end_quantum(Cycle end);

private:
    struct Ticket {
        Cycle latest = 0;
        Continuation continuation;
    };
    static_assert(sizeof(Ticket) == 32);
    struct Queued {
        Request request;
        Cycle time;  // When it is ready, and once stamped, when it leaves.
    };
    struct RecentStore {
        u32 fill = 0;
        u32 open_until = 0;  // The low bits of a cycle.
        u32 sectors_before = 0;
    };
    void stamp_departures();
    RecentStore& recent_store(u32 line) { return recent_stores_[line * 0x9e3779b1 >> 26]; }

    const config::Config& config_;
    const AddressMap& map_;
    Mailboxes<Request>& outbox_;
    u16 sm_;
    u32 credits_, page_shift_;
    Ticks request_ticks_, write_sector_ticks_, read_sector_ticks_;

    Cycle begin_ = 0;
    Resource request_wire_, reply_wire_;
    Ring<Queued> queue_;  // Numbered as the fills are.
    u32 stamped_ = 0;
    Ring<u32> writes_;  // The fills of the last few.
    u32 stores_in_a_row_ = 0, stored_sectors_ = 0;
    std::array<RecentStore, 64> recent_stores_{};
    FillTable<u32> fills_;
    Pool<Ticket> tickets_;
    HotVector<Gathering> woken_;
    HotVector<u32> tlb_;  // Direct-mapped: each entry is a page plus one.
};

}  // namespace warpsim::timing
