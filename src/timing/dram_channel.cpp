#include "timing/dram_channel.h"

#include <algorithm>
#include <cmath>

#include "timing/address_map.h"

namespace warpsim::timing {

DramChannel::DramChannel(const config::Config& config, double phase)
    : scheduler_(Registry<DramScheduler>::make(config.dram.scheduler, "dram.scheduler")),
      lines_per_row_(config.dram.row_bytes / sim::kLineBytes),
      bank_count_(config.dram.banks),
      window_(config.dram.scheduler_window),
      write_batch_(config.dram.write_batch),
      refresh_groups_(config.dram.refresh_groups) {
    const config::Dram& dram = config.dram;
    const double cycles_per_ns = config.device.clock_mhz / 1000.0;
    byte_cycles_ =
        double(config.device.clock_mhz) / dram.clock_mhz * 8 / (2.0 * dram.channel_bits);  // double data rate
    activate_ = dram.activate_ns * cycles_per_ns;
    precharge_ = dram.precharge_ns * cycles_per_ns;
    row_cycle_ = dram.row_cycle_ns * cycles_per_ns;
    activate_interval_ = dram.activate_interval_ns * cycles_per_ns;
    turnaround_ = dram.turnaround_ns * cycles_per_ns;
    refresh_ = dram.refresh_ns * cycles_per_ns;
    refresh_interval_ = dram.refresh_interval_ns * cycles_per_ns;
    next_refresh_ = refresh_interval_ * (1 - phase);
    banks_.resize(dram.banks);
}

void DramChannel::Requests::remove(size_t index) {
    std::shift_right(&items[head], &items[head + index] + 1, 1);
    std::shift_right(&rows[head], &rows[head + index] + 1, 1);
    if (++head < 64 || 2 * head < items.size()) return;
    items.erase(items.begin(), items.begin() + std::ptrdiff_t(head));
    rows.erase(rows.begin(), rows.begin() + std::ptrdiff_t(head));
    head = 0;
}

void DramChannel::add(bool write, u32 line, u32 bytes, Cycle arrival, u32 fill, bool awaited) {
    const u32 row = line / lines_per_row_;
    Requests& requests = write ? writes_ : reads_;
    const u32 bank = spread(row, bank_count_);
    prefetch(banks_[bank]);
    append(requests.items, {double(arrival), fill, u16(bank), u8(bytes), awaited});
    awaited_writes_ += awaited;
    requests.rows.push_back(row);
}

// Writes go in batches, since each change of direction idles the bus. Reads get at least as long a turn.
void DramChannel::choose_direction() {
    const bool turn_is_over = served_in_turn_ >= write_batch_;
    const bool reads_wait = reads_.size() != 0 && reads_.items[reads_.head].arrival <= bus_free_;
    const bool batch_waits = writes_are_due();
    const bool changes = writing_ ? writes_.size() == 0 || (turn_is_over && (reads_wait || !batch_waits))
                                  : batch_waits && (!reads_wait || turn_is_over);
    if (!changes) return;
    writing_ = !writing_;
    served_in_turn_ = 0;
    bus_free_ += turnaround_;
}

// Each group of banks has its turn. Only the last round before `due` can still delay anything.
void DramChannel::refresh(double due) {
    next_refresh_ += std::floor((due - next_refresh_) / refresh_interval_) * refresh_interval_;
    for (size_t bank = refresh_group_; bank < banks_.size(); bank += refresh_groups_) {
        banks_[bank].open_row = ~0U;
        banks_[bank].closed = std::max(banks_[bank].closed - precharge_, next_refresh_) + refresh_;
    }
    refresh_group_ = (refresh_group_ + 1) % refresh_groups_;
    next_refresh_ += refresh_interval_ / refresh_groups_;
}

void DramChannel::advance(Cycle until, HotVector<Done>& done) {
    while (bus_free_ < double(until)) {
        choose_direction();
        Requests& requests = serving();
        if (requests.size() == 0) return;
        rows = std::span(requests.rows).subspan(requests.head, std::min<size_t>(requests.size(), window_));
        pending_ = &requests.items[requests.head];
        soonest = std::max(bus_free_, std::max(next_activate_, pending_->arrival) + activate_);
        const size_t index = std::min(scheduler_->pick(*this), rows.size() - 1);
        const double begin = start(index);
        if (begin >= double(until)) return;
        if (begin >= next_refresh_) {
            refresh(begin);
            continue;
        }

        const Pending& request = pending_[index];
        Bank& bank = banks_[request.bank];
        last_row = rows[index];
        if (bank.open_row != last_row) {
            // The bus may have been the limit, but activations run only a window ahead of it.
            bank.activated = std::max({request.arrival, bank.closed, next_activate_,
                                       begin - activate_ - window_ * activate_interval_});
            bank.open_row = last_row;
            next_activate_ = bank.activated + activate_interval_;
        }
        bus_free_ = begin + request.bytes * byte_cycles_;
        bank.closed = std::max(bus_free_ + precharge_, bank.activated + row_cycle_);
        if (!writing_ || request.awaited) append(done, {request.fill, Cycle(s64(bus_free_))});
        awaited_writes_ -= request.awaited;
        requests.remove(index);
        ++served_in_turn_;
    }
}

}  // namespace warpsim::timing
