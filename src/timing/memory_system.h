// Everything beyond the SMs: the crossbar's mailboxes, the L2 and DRAM.
#pragma once

#include <deque>

#include "timing/l2_column.h"

namespace warpsim::timing {

// SMs and columns are each split into consecutive groups, which run in parallel. Messages are read in the
// order of their groups, so the results do not depend on how many there are.
class MemorySystem {
public:
    MemorySystem(const config::Config& config, u32 sm_groups, u32 column_groups);

    const AddressMap& map() const { return map_; }
    u32 column_groups() const { return groups_.size(); }
    Mailboxes<Request>& requests_from(u32 sm_group) { return requests_[sm_group]; }

    // In the SM phase: hands over the SM's replies, and forgets them.
    template <typename Receive>
    void deliver(u32 sm, Receive receive) {
        for (Group& group : groups_) {
            if (group.replies[sm].empty()) continue;
            receive(group.replies[sm]);
            group.replies[sm].clear();
        }
    }

    // The same, but keeps them.
    template <typename Visit>
    void peek(u32 sm, Visit visit) const {
        for (const Group& group : groups_) visit(group.replies[sm]);
    }

    // The memory phase.
    void run(u32 column_group, Cycle begin, Cycle end);

    // The rest is for between phases.
    void end_quantum(Cycle begin, Cycle end);
    // Whether the next quantum has replies to deliver or DRAM to advance.
    bool busy() const;
    void warm(u32 sm, const sim::LineAccess& access, bool write);
    // A copy leaves clean lines in the L2. Only the last few ranges can still be there, so they are applied
    // on demand.
    void note_copy(u32 first_line, u32 lines);
    void apply_copies();
    // A launch brings its code and parameters in before its first block starts.
    void preload(u32 kernel, u32 first_line, u32 lines);
    void clear();
    void collect(u32 kernel, stats::Counters& total);

private:
    struct alignas(64) Group {
        u32 first_column = 0, end_column = 0;
        Mailboxes<Reply> replies;
        HotVector<Request> sorted;
        HotVector<u32> bucket_starts;
        bool busy = false;    // DRAM has work left.
        bool worked = false;  // It may have replied in the last phase.
    };
    struct Range {
        u32 first, lines;
    };
    void sort_requests(Group& group, u32 column, u32 quantum);

    const config::Config& config_;
    AddressMap map_;
    PartitionLink link_;
    HotVector<L2Column> columns_;
    HotVector<Mailboxes<Request>> requests_;
    HotVector<Group> groups_;
    std::deque<Range> copies_;
    u64 copied_lines_ = 0;
};

}  // namespace warpsim::timing
