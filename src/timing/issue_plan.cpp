#include "timing/issue_plan.h"

#include <algorithm>

#include "ir/purity.h"

namespace warpsim::timing {
namespace {

using ir::Opcode;
using ir::Pipeline;
using Kind = ir::Operand::Kind;

const ir::Operation& last_operation(const ir::Instruction& instruction) {
    static const ir::Operation kNothing;
    return instruction.operations.empty() ? kNothing : instruction.operations.back();
}

bool has_fixed_latency(const config::Config& config, const ir::Instruction& instruction) {
    return config.pipelines[size_t(instruction.pipeline)].compiled_cycles != 0;
}

bool reads_thread_index(const ir::Operation& operation) {
    return operation.opcode == Opcode::ReadSpecial && ir::Special(operation.mode) <= ir::Special::ThreadZ;
}

Issue::Role role_of(const ir::Instruction& instruction) {
    switch (last_operation(instruction).opcode) {
        case Opcode::BarrierSync:
        case Opcode::BarrierArrive: return Issue::Role::Barrier;
        case Opcode::Fence: return Issue::Role::Fence;
        case Opcode::CommitCopies: return Issue::Role::CommitCopies;
        case Opcode::WaitCopies: return Issue::Role::WaitCopies;
        case Opcode::Branch:
        case Opcode::BranchIndirect:
        case Opcode::BranchTable:
        case Opcode::Exit: return Issue::Role::Jump;
        case Opcode::MatchAny:
        case Opcode::MatchAll: return Issue::Role::Match;
        default: return Issue::Role::Plain;
    }
}

// A sub-core sends a memory instruction's address and data to the L1 one register at a time.
u32 registers_sent(const ir::Operation& operation) {
    const bool short_address = operation.memory.space > ir::Space::Global;
    return u32(std::max<size_t>(operation.sources.size(), 2) - short_address);
}

// What it takes of the register banks, of its sub-core's one way into the pipelines, and of a shared unit.
void describe_dispatch(const ir::Instruction& instruction, const config::Config& config, Issue& issue) {
    constexpr u32 kMostOperands = 3;
    const ir::Control& control = instruction.control;
    issue.bank_reads = {control.bank_reads_after_switch, control.bank_reads};
    const u32 operands = std::min<u32>(issue.bank_reads[0][0] + issue.bank_reads[0][1], kMostOperands);
    issue.bank_window = u8(std::clamp(config.sm.operand_buffer_cycles, operands, 255U));

    // A wide product stops every fixed-latency pipeline of its sub-core during its second pass.
    const u32 interval = config.pipelines[size_t(issue.pipeline)].interval_cycles;
    const bool wide = issue.pipeline == Pipeline::Imad && instruction.passes > issue.issue_slots;
    issue.hold = u8(wide ? std::min(interval, 255U) : 0);

    if (issue.pipeline == Pipeline::Special || issue.pipeline == Pipeline::Constant) {
        issue.shared_cycles = u8(std::min(ceil_div<u32>(issue.interval, config.sm.sub_cores), 255U));
        issue.interval = issue.shared_cycles;
    } else if (issue.pipeline == Pipeline::Barrier) {
        issue.shared_cycles = u8(std::min<u32>(issue.interval, 255));
    }
    issue.waits_in_unit = issue.shared_cycles != 0 || issue.queue_cycles != 0;
    issue.shares_lanes = issue.pipeline == Pipeline::Fma && config.sm.imad_shares_fma_lanes;
}

Issue describe(const ir::Instruction& instruction, const config::Config& config, u16 stall) {
    const ir::Operation& operation = last_operation(instruction);
    const Issue::Role role = role_of(instruction);
    // The unit that goes through a constant load's addresses also goes through a match's values.
    const Pipeline pipeline = role == Issue::Role::Match ? Pipeline::Constant : instruction.pipeline;
    const config::Pipeline& timing = config.pipelines[size_t(pipeline)];
    const u32 passes =
        pipeline == Pipeline::Memory ? registers_sent(operation) : std::max<u32>(instruction.passes, 1);
    const u32 extra_passes = pipeline == Pipeline::Memory ? 0 : passes - 1;
    Issue issue;
    issue.pipeline = pipeline;
    issue.role = role;
    issue.mode = u8(std::min<u32>(operation.mode, entry::kCopyGroups - 2));
    issue.issue_slots = std::max<u8>(instruction.issue_slots, 1);
    // A warp that yields cannot have the next cycle.
    issue.stall = std::max<u16>(stall, issue.issue_slots + (stall != 0 && instruction.control.yield ? 1 : 0));
    issue.interval = u16(std::min(passes * timing.interval_cycles, 0x7fffU));
    issue.throttled_share =
        u8(pipeline >= Pipeline::Memory ? 128 : 128 * (issue.interval - 1) / issue.interval);
    issue.latency = u16(timing.latency_cycles + std::min(extra_passes * timing.interval_cycles, 0x7fffU));
    issue.yields = instruction.control.yield;
    issue.result_reason = has_fixed_latency(config, instruction) ? Stall::Wait : Stall::ShortScoreboard;
    issue.uses_l1 =
        pipeline == Pipeline::Memory || pipeline == Pipeline::Shuffle || pipeline == Pipeline::Texture;
    issue.pure = ir::is_pure(instruction);
    if (pipeline == Pipeline::Special && !instruction.uniform) {
        issue.special_passes = reads_thread_index(operation) ? 2 : 1;
        issue.uses_l1 = true;
    }
    if (pipeline == Pipeline::Sfu)
        issue.queue_cycles = u16(config.sm.sfu_queue_instructions * timing.interval_cycles);
    if (issue.uses_l1) {
        const bool shared = pipeline == Pipeline::Shuffle || pipeline == Pipeline::Special ||
                            operation.memory.space == ir::Space::Shared;
        issue.busy_reason = shared ? Stall::MioThrottle : Stall::LgThrottle;
    }
    if (operation.opcode == Opcode::Converge) {
        issue.stall = std::max(issue.stall, issue.latency);
        issue.stall_reason = Stall::Branch;
    }
    if (role == Issue::Role::Jump && stall == 0) issue.stall = u16(config.sm.branch_stall_cycles);
    describe_dispatch(instruction, config, issue);
    return issue;
}

// Finds the scoreboard entries that each instruction waits for and sets.
class Dependences {
public:
    Dependences(const ir::Kernel& kernel, const config::Config& config)
        : config_(config),
          sass_(kernel.isa == ir::Isa::Sass),
          registers_(kernel.registers),
          values_(kernel.registers + kernel.predicates) {
        for (const ir::Instruction& instruction : kernel.code) {
            for (const ir::Operation& operation : instruction.operations) {
                // SASS has barriers, but an atomic's result is written late and so must never be read early.
                const bool tracked = !sass_ || (operation.opcode == Opcode::Atomic &&
                                                operation.memory.space != ir::Space::Shared);
                for (const ir::Operand& result : operation.results) {
                    Value* value = find(result);
                    if (value == nullptr || !tracked) continue;
                    if (value->entry == 0) value->entry = entries++;
                    value->arrives_late |= !has_fixed_latency(config, instruction);
                }
            }
        }
    }

    void analyse(const ir::Instruction& instruction, Issue& issue) {
        waits.clear();
        results.clear();
        if (sass_) add_barriers(instruction.control, issue);
        wait_for(find(instruction.guard));
        if (!sass_ && !waits.empty()) issue.guard_cycles = u16(config_.sm.guard_cycles);
        for (const ir::Operation& operation : instruction.operations) {
            for (const ir::Operand& source : operation.sources) wait_for(find(source));
            for (const ir::Operand& result : operation.results) {
                const Value* value = find(result);
                if (value == nullptr || value->entry == 0) continue;
                if (value->arrives_late) wait_for(value);
                if (sass_ && operation.opcode != Opcode::Atomic) continue;
                if (std::ranges::find(results, value->entry) == results.end())
                    results.push_back(value->entry);
            }
        }
    }

    u16 entries = entry::kFirstFree;
    std::vector<u16> waits;
    std::vector<u16> results;

private:
    struct Value {
        u16 entry = 0;
        bool arrives_late = false;
    };

    Value* find(const ir::Operand& operand) {
        if (operand.kind == Kind::Register) return &values_[operand.value];
        return operand.kind == Kind::Predicate ? &values_[registers_ + operand.value] : nullptr;
    }

    void wait_for(const Value* value) {
        if (value == nullptr || value->entry == 0) return;
        if (std::ranges::find(results, value->entry) != results.end()) return;  // made within the instruction
        if (std::ranges::find(waits, value->entry) == waits.end()) waits.push_back(value->entry);
    }

    void add_barriers(const ir::Control& control, Issue& issue) {
        for (const u32 barrier : SetBits(control.wait_mask & ((1U << entry::kBarriers) - 1))) {
            waits.push_back(entry::kFirstBarrier + barrier);
        }
        if (control.write_barrier < entry::kBarriers)
            results.push_back(entry::kFirstBarrier + control.write_barrier);
        if (control.read_barrier < entry::kBarriers)
            issue.sources_read = entry::kFirstBarrier + control.read_barrier;
    }

    const config::Config& config_;
    bool sass_;
    u32 registers_;
    std::vector<Value> values_;
};

}  // namespace

IssuePlan::IssuePlan(const ir::Kernel& kernel, const config::Config& config) {
    const std::vector<u16> stalls =
        kernel.isa == ir::Isa::Sass ? stall_counts(kernel, config) : std::vector<u16>(kernel.code.size());
    Dependences dependences(kernel, config);
    for (size_t index = 0; index < kernel.code.size(); ++index) {
        Issue issue = describe(kernel.code[index], config, stalls[index]);
        dependences.analyse(kernel.code[index], issue);
        store(issue, dependences.waits, dependences.results);
        issue.pc = index;
        code_.push_back(issue);
    }
    code_.emplace_back().pc = kernel.code.size();
    overflows_.emplace_back();
    entries_ = dependences.entries;
}

void IssuePlan::store(Issue& issue, std::span<const u16> waits, std::span<const u16> results) {
    const auto split = [](auto items, auto& inline_items, auto& overflow, u32& first, u8& count) {
        const size_t kept = std::min(items.size(), inline_items.size());
        std::ranges::copy(items.first(kept), inline_items.begin());
        first = overflow.size();
        count = u8(std::min<size_t>(items.size() - kept, 255));
        overflow.insert(overflow.end(), items.begin() + kept, items.end());
    };
    Overflow& firsts = overflows_.emplace_back();
    issue.sets_entries = !results.empty() || issue.sources_read != entry::kUnused;
    split(waits, issue.waits, waits_, firsts.waits, issue.more_wait_count);
    split(results, issue.results, results_, firsts.results, issue.more_result_count);
}

}  // namespace warpsim::timing
