// The requests that a DRAM channel could serve next, as its scheduler sees them.
#pragma once

#include <algorithm>
#include <cwchar>
#include <span>

#include "common/hot_memory.h"

namespace warpsim::timing {

class DramQueue {
public:
    // The row of each request that may be served, oldest first. Rows of different banks differ.
    std::span<const u32> rows;
    u32 last_row = ~0U;
    double soonest = 0;  // No request that needs its row opened can start before this cycle.

    // The cycle at which a request could have the data bus. A row is taken to have been opened as early as it
    // could have been, while other banks had the bus.
    double start(size_t index) const {
        const Pending& request = pending_[index];
        const Bank& bank = banks_[request.bank];
        if (bank.open_row == rows[index]) return std::max(request.arrival, bus_free_);
        return std::max(std::max({request.arrival, bank.closed, next_activate_}) + activate_, bus_free_);
    }
    // The first request for `row` from index `from` on, or rows.size().
    size_t find(u32 row, size_t from = 0) const {
        const auto* words = reinterpret_cast<const wchar_t*>(rows.data());  // libc's search is vectorised.
        const wchar_t* found = std::wmemchr(words + from, wchar_t(row), rows.size() - from);
        return found == nullptr ? rows.size() : found - words;
    }

protected:
    struct Pending {
        double arrival;
        u32 fill;
        u16 bank;
        u8 bytes;
        bool awaited;
    };
    struct Bank {
        u32 open_row = ~0U;
        double activated = -1e9;
        double closed = 0;  // When it could open another row.
    };

    const Pending* pending_ = nullptr;  // Indexed as `rows` is.
    HotVector<Bank> banks_;
    double activate_ = 0, bus_free_ = 0, next_activate_ = 0;
};

}  // namespace warpsim::timing
