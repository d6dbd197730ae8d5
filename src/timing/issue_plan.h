// What the issue stage needs to know of each instruction, worked out once for a kernel.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "config/config.h"
#include "ir/kernel.h"
#include "timing/scoreboard.h"

namespace warpsim::timing {

struct alignas(64) Issue {
    // What it does besides going down its pipeline, whether or not any lane is active.
    enum class Role : u8 { Plain, Jump, Match, Barrier, Fence, CommitCopies, WaitCopies };
    static constexpr u32 kInlineWaits = 4, kInlineResults = 2;

    // Most instructions fit these, which are then read without a loop. The rest of each list is in the plan.
    std::array<u16, kInlineWaits> waits{};
    u16 guard_cycles = 0;  // The first wait is that much longer.
    std::array<u16, kInlineResults> results{entry::kUnused, entry::kUnused};
    u32 pc = 0;
    u8 more_wait_count = 0, more_result_count = 0;

    u16 sources_read = entry::kUnused;  // SASS's read barrier.
    u16 stall = 1;                      // Cycles before the warp may issue again.
    u16 interval = 1;                   // Cycles before the pipeline may.
    u16 latency = 1;
    u16 queue_cycles = 0;  // How much earlier it may issue, and wait in a queue.
    ir::Pipeline pipeline = ir::Pipeline::Alu;
    Role role = Role::Plain;
    Stall stall_reason = Stall::Wait, result_reason = Stall::Wait, busy_reason = Stall::MathThrottle;
    u8 issue_slots = 1;
    u8 hold = 0;            // Further cycles in which its sub-core may issue nothing else.
    u8 shared_cycles = 0;   // In a unit that the sub-cores share.
    u8 special_passes = 0;  // Of the L1's pipe, through which special registers come.
    u8 bank_window = 0;     // Cycles in which it must read its operands.
    std::array<std::array<u8, 2>, 2> bank_reads{};  // After another warp's instruction, and after its own.
    bool yields = false;
    bool uses_l1 = false;
    bool pure = false;  // Its timing needs nothing from the executor.
    // Most have neither of these, and skip the work.
    bool waits_in_unit = false;  // It may start later than it issues.
    bool sets_entries = false;
    bool shares_lanes = false;  // With IMAD, when it follows another of its pipeline.
    u8 mode = 0;                // Of a fence, or of a wait for copies.
    // Of the time that a busy pipeline holds a warp, the 128ths in which nothing issues to it.
    u8 throttled_share = 0;
};
static_assert(sizeof(Issue) == 64);

class IssuePlan {
public:
    IssuePlan(const ir::Kernel& kernel, const config::Config& config);

    // One more than the kernel's instructions, as sim::Program has.
    const std::vector<Issue>& code() const { return code_; }
    u32 scoreboard_entries() const { return entries_; }
    std::span<const u16> more_waits(const Issue& issue) const {
        return {waits_.data() + overflows_[issue.pc].waits, issue.more_wait_count};
    }
    std::span<const u16> more_results(const Issue& issue) const {
        return {results_.data() + overflows_[issue.pc].results, issue.more_result_count};
    }

    template <typename Visit>
    void for_each_result(const Issue& issue, Visit visit) const {
        for (const u16 result : issue.results) visit(result);
        if (issue.more_result_count == 0) return;
        for (const u16 result : more_results(issue)) visit(result);
    }

private:
    void store(Issue& issue, std::span<const u16> waits, std::span<const u16> results);

    std::vector<Issue> code_;
    struct Overflow {
        u32 waits, results;
    };
    std::vector<Overflow> overflows_;  // By instruction: where the rest of its lists start.
    std::vector<u16> waits_;
    std::vector<u16> results_;
    u32 entries_ = 0;
};

// Each SASS instruction's stall count for the config's latencies. They are the compiler's if the latencies
// are.
std::vector<u16> stall_counts(const ir::Kernel& kernel, const config::Config& config);

}  // namespace warpsim::timing
