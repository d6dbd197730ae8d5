// One of an SM's sub-cores: when its issue port, register banks and pipelines are next free.
#pragma once

#include <array>
#include <memory>
#include <utility>

#include "timing/issue_plan.h"
#include "timing/policies.h"

namespace warpsim::timing {

struct alignas(64) SubCore {
    // Returns how many cycles the whole sub-core stands still after the instruction.
    Cycle dispatch(u32 slot, const Issue& issue, Cycle now) {
        const std::array<u8, 2>& reads = issue.bank_reads[std::exchange(choice.last, slot) == slot ? 1 : 0];
        greedy = !issue.yields;
        // Each register bank gives one operand a cycle, and they must all come within the window.
        const Cycle even = std::max(bank_free[0], now) + reads[0],
                    odd = std::max(bank_free[1], now) + reads[1];
        bank_free = {even, odd};
        s64 late = s64(std::max(even, odd) - now) - issue.bank_window;
        // A double-precision instruction also takes the second cycle after its own, unless another follows it
        // there.
        if (issue.pipeline == ir::Pipeline::Fp64) {
            fp64_cycle = now + 2;
        } else if (now == fp64_cycle) {
            late = std::max<s64>(late, 1);
        }
        const Cycle still = std::max<s64>(late, issue.hold);
        issue_free = now + issue.issue_slots + still;
        return still;
    }

    // One of the `ready` warps, of which there are several.
    u32 pick(sim::WarpMask ready) {
        choice.ready = ready;
        choice.last_can_go_on = (ready >> choice.last & u64{greedy}) != 0;
        return scheduler->pick(choice);
    }

    sim::WarpMask warps = 0;
    WarpScheduler::Choice choice{};
    bool greedy = false;  // The last instruction did not yield.
    Cycle issue_free = 0, first_fma_half_free = 0, fp64_cycle = 0;
    std::array<Cycle, 2> bank_free{};
    std::unique_ptr<WarpScheduler> scheduler;
    std::array<Cycle, ir::kPipelineCount> pipeline_free{};
};

}  // namespace warpsim::timing
