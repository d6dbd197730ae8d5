// One DRAM channel: its banks, row buffers, data bus and refresh.
#pragma once

#include <memory>

#include "common/divisor.h"
#include "config/config.h"
#include "timing/policies.h"

namespace warpsim::timing {

class DramChannel : private DramQueue {
public:
    struct Done {
        u32 fill;
        Cycle time;  // When its last byte has crossed the bus.
    };

    // `phase`, from 0 to 1, staggers the channels' refreshes.
    DramChannel(const config::Config& config, double phase);

    // `line` numbers this channel's lines. Arrivals of each kind must be in order of time.
    void add(bool write, u32 line, u32 bytes, Cycle arrival, u32 fill, bool awaited = false);
    // Serves every request that can start before `until`, and appends reads and awaited writes to `done`.
    void advance(Cycle until, HotVector<Done>& done);

    // A few writes may wait indefinitely for more to join them, unless one is awaited.
    bool busy() const { return reads_.size() != 0 || writes_are_due(); }
    // `elsewhere` more can wait in the cache.
    bool write_queue_full(u32 elsewhere) const { return writes_.size() >= 2 * write_batch_ + elsewhere; }

private:
    struct Requests {
        HotVector<Pending> items;
        HotVector<u32> rows;
        size_t head = 0;

        size_t size() const { return items.size() - head; }
        void remove(size_t index);
    };

    bool writes_are_due() const { return writes_.size() >= write_batch_ || awaited_writes_ != 0; }
    void choose_direction();
    void refresh(double due);
    Requests& serving() { return writing_ ? writes_ : reads_; }

    std::unique_ptr<DramScheduler> scheduler_;
    Divisor lines_per_row_, bank_count_;
    u32 window_, write_batch_, refresh_groups_;
    double byte_cycles_, precharge_, row_cycle_, activate_interval_, turnaround_, refresh_, refresh_interval_;

    Requests reads_, writes_;
    bool writing_ = false;
    u32 served_in_turn_ = 0, awaited_writes_ = 0, refresh_group_ = 0;
    double next_refresh_;
};

}  // namespace warpsim::timing
