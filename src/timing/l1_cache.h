// The L1 and shared memory, which are one array behind one pipe that the sub-cores share.
#pragma once

#include <memory>

#include "timing/kernel_on_sm.h"
#include "timing/memory_port.h"
#include "timing/tag_array.h"

namespace warpsim::timing {

class L1Cache {
public:
    struct Served {
        Cycle started = 0;  // When the pipe took it, and so had read its registers.
        Gathering result;   // Replies still need `reply_latency` more.
        bool left_the_sm = false;
    };

    L1Cache(const config::Config& config, MemoryPort& port);

    // Empties the cache, and gives it what shared memory leaves.
    void configure(u32 carveout_bytes);
    void prefetch(u32 line) { tags_.prefetch(set_of(line)); }
    void prefetch_queue() const { prefetch_all(queue_); }
    void invalidate() { tags_.clear(); }

    // The first cycle at which a sub-core may send it an instruction, or kNever if that is not known yet.
    Cycle accepts_at() const {
        const Queued& oldest = queue_[oldest_];
        return std::max(oldest.started,
                        oldest.sent ? port_.departure(oldest.last_request - config_.l1.queue_requests) : 0);
    }
    u32 reply_latency() const { return config_.l1.latency_cycles; }

    Served serve(const sim::Access& access, Cycle now, u32 pc, KernelOnSm& kernel);
    // Takes the pipe for an instruction, and returns when it starts.
    Cycle occupy(Cycle now, u32 cycles, KernelOnSm& kernel);
    // The fill of the last store or atomic that was sent.
    u32 last_write() const { return last_write_; }

private:
    // An instruction holds its place in the queue until it has started and its last request has room in the
    // port's.
    struct Queued {
        Cycle started = 0;
        u32 last_request = 0;
        bool sent = false;
    };

    u32 tag_cycles(std::span<const sim::LineAccess> lines) const;
    void serve_lines(const sim::Access& access, u32 tags, Served& served, u32 pc, KernelOnSm& kernel);
    void load(const sim::Access& access, Served& served, u32 pc, KernelOnSm& kernel);
    void store(const sim::Access& access, Cycle start, KernelOnSm& kernel);
    void update(const sim::Access& access, Served& served, KernelOnSm& kernel);
    u32 fetch(LineState& state, const sim::LineAccess& missing, Cycle start, KernelOnSm& kernel);
    u32 send(Request::Kind kind, const sim::LineAccess& line, Cycle start, KernelOnSm& kernel);
    u32 set_of(u32 line) const { return u32(u64{line * 0x9e3779b1} * tags_.sets() >> 32); }
    LineState& look_up(u32 line);

    const config::Config& config_;
    MemoryPort& port_;
    TagArray tags_;
    LineState fresh_;
    std::unique_ptr<Prefetcher> prefetcher_;
    HotVector<Queued> queue_;
    u32 oldest_ = 0, newest_ = 0;
    Cycle pipe_free_ = 0;
    u32 last_write_ = ~0U;
};

// Null for "none".
std::unique_ptr<Prefetcher> make_prefetcher(const config::L1& l1);

}  // namespace warpsim::timing
