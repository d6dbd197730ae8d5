// One L2 slice from each partition, and their DRAM channels.
//
// An SM sends every request to the slice in its own partition. If the line's home is in another, that slice
// keeps a copy. Times here leave out the fixed latencies, which each reply gets at the end, so a column can
// run to the end of the quantum that the SMs have just run.
#pragma once

#include <span>

#include "stats/counters.h"
#include "timing/address_map.h"
#include "timing/atomic_unit.h"
#include "timing/dram_channel.h"
#include "timing/fill_table.h"
#include "timing/messages.h"
#include "timing/partition_link.h"
#include "timing/read_coalescer.h"
#include "timing/tag_array.h"

namespace warpsim::timing {

class L2Column {
public:
    L2Column(const config::Config& config, const AddressMap& map, const PartitionLink& link, u32 index);

    // Serves a quantum's requests, which are in order of time, and whatever DRAM can do before `end`.
    void run(Cycle begin, Cycle end, std::span<const Request> requests, Mailboxes<Reply>& replies);
    bool busy() const;
    // The flits that it has sent towards a partition since the last call.
    u32 take_flits(u32 partition) { return std::exchange(slices_[partition].flits_in, 0); }

    // Leaves the lines as the request would, at no cost in time.
    void warm(const Request& request);
    // Likewise in the line's home alone, and counts what DRAM gives.
    void preload(const Request& request);
    void clear();
    // Adds what a kernel did here to `total`, and forgets it.
    void collect(u32 kernel, stats::Counters& total);

private:
    struct Slice {
        TagArray tags;
        AtomicUnit atomic_unit;
        Resource bank;
        u32 flits_in = 0;
        HotVector<DramChannel> channels;
    };
    struct Waiter {
        Cycle earliest;  // The reply's time if the data were there.
        u32 fill;
        u16 sm, kernel;
        u32 latency;
    };
    // The request being served.
    struct Visit {
        const Request& request;
        u32 set;
        Cycle arrival;
        Cycle ready = 0;  // When the last resource that it needs takes it.
        bool far = false;
        bool has_fill = false;
        u32 fill = 0;
        bool timed = true;

        void await(u32 other) {
            has_fill = true;
            fill = other;
        }
    };

    void serve(Visit& visit);
    void read(Visit& visit);
    void copy_from_home(Visit& visit, LineState& line, u8 missing);
    void write(Visit& visit);
    void update(Visit& visit);
    void reply(const Visit& visit, Mailboxes<Reply>& replies);
    void send(const Waiter& waiter, Cycle filled, Mailboxes<Reply>& replies) const;

    void occupy(Visit& visit, Resource& resource, Ticks duration) const;
    void cross_link(Visit& visit, u32 to, u32 sectors);
    void soil(Visit& visit, LineState& line);
    LineState& look_up(Visit& visit, u32 partition);
    void fetch(Visit& visit, LineState& line, u8 sectors);
    void await_fill(Visit& visit, LineState& line, u8 sectors) const;
    void write_back(Visit& visit, u32 partition, u32 line, LineState& state);
    u32 send_to_dram(Visit& visit, u32 partition, bool write, u32 line, u8 sectors);
    void drop_copies(const Visit& visit, LineState& line, u32 spared_partition);
    u32 set_of(const Request& request) const;
    u32 partition_of(const Request& request) const { return sms_[request.sm].partition; }
    // Makes room for them if the kernel is new here.
    stats::Counters& counters_of(u32 kernel) {
        if (kernel + 1 >= counters_.size()) counters_.resize(kernel + 2);
        return counters_[kernel + 1];
    }
    u64& count(const Visit& visit, stats::Counter counter) {
        return counters_[visit.timed ? visit.request.kernel + 1 : 0][counter];
    }

    const config::L2& config_;
    const AddressMap& map_;
    const PartitionLink& link_;
    u32 dram_latency_;
    Ticks request_ticks_, read_sector_ticks_, write_sector_ticks_, partial_write_ticks_, atomic_ticks_;
    std::array<u8, 16> fetched_with_{};  // The sectors that DRAM gives for each mask that is asked for.
    struct SmPlace {
        u16 distance, gpc, partition;
    };
    HotVector<SmPlace> sms_;
    LineState fresh_;
    Divisor channels_, set_count_{1};  // Of a slice.
    u32 spare_writes_ = 0;  // A set that keeps some ways clean has room for one more line to wait for DRAM.
    ReadCoalescer coalescer_;

    HotVector<Slice> slices_;
    FillTable<Waiter> fills_;
    HotVector<stats::Counters> counters_;  // The first takes what is not timed.
    HotVector<DramChannel::Done> done_;
};

}  // namespace warpsim::timing
