#include "cuda-sim/program.h"

#include <algorithm>
#include <unordered_map>

#include "common/error.h"
#include "cuda-sim/executor.h"
#include "ir/purity.h"

namespace warpsim::sim {
namespace {

using Kind = ir::Operand::Kind;
constexpr Slot kTrueSlot = 0, kFalseSlot = 1, kDiscardedPredicateSlot = 2;
constexpr size_t kMostSteps = 255;

void run_past_the_end(Executor& executor, const Step&, LaneMask active) {
    executor.fault(FaultKind::InvalidProgramCounter, std::countr_zero(active),
                   "the kernel ran past its last instruction");
}

// Stands in for a pure instruction that has a guard, so that it can be part of a run. Its `mode` steps lie
// `offset` further on, after those of the whole kernel.
void take_guarded_steps(Executor& executor, const Step& step, LaneMask active) {
    active &= executor.registers.read_predicate(step.slots[0]);
    if (active != 0) executor.take_steps({&step + step.offset, step.mode}, active);
}

class Decoder {
public:
    Decoder(const ir::Kernel& kernel, const HandlerTable& handlers, std::vector<Step>& steps,
            std::vector<ir::Operand>& pool)
        : kernel_(kernel), handlers_(handlers), steps_(steps), pool_(pool) {}

    void add(const ir::Operation& operation) {
        const bool directed = operation.rounding != ir::Rounding::Nearest;
        if (directed) add({.opcode = ir::Opcode::SetRounding, .mode = u32(operation.rounding)});
        const ir::OpcodeInfo& row = ir::info(operation.opcode);
        Step step{handlers_[size_t(operation.opcode)],
                  operation.mode,
                  operation.offset,
                  operation.memory,
                  u8(operation.results.size()),
                  u8(operation.sources.size())};
        for (u32 i = 0; i < step.result_count; ++i) {
            step.slots[i] = slot(operation.results[i], ir::is_predicate(row.results, i));
        }
        for (u32 i = 0; i < step.source_count; ++i) {
            step.slots[step.result_count + i] = slot(operation.sources[i], ir::is_predicate(row.sources, i));
        }
        steps_.push_back(step);
        if (directed) add({.opcode = ir::Opcode::SetRounding, .mode = u32(ir::Rounding::Nearest)});
    }

    Slot slot(const ir::Operand& operand, bool predicate) {
        switch (operand.kind) {
            case Kind::Discard: return predicate ? kDiscardedPredicateSlot : Slot(kernel_.registers);
            case Kind::Register: return Slot(operand.value);
            case Kind::Predicate: return Program::predicate_slot(operand.value) + operand.negated;
            default:
                if (predicate) return (operand.value != 0) != operand.negated ? kTrueSlot : kFalseSlot;
                return pool_slot(operand);
        }
    }

private:
    Slot pool_slot(const ir::Operand& operand) {
        const u64 key = u64(operand.kind) << 40 | u64{operand.bank} << 32 | operand.value;
        const auto [entry, added] = pool_slots_.try_emplace(key, Slot(kPoolSlot + pool_.size()));
        if (added && pool_.size() == kPoolSlot) {
            fail("kernel {} has more than {} different constants, which is the limit", kernel_.name,
                 kPoolSlot);
        }
        if (added) pool_.push_back(operand);
        return entry->second;
    }

    const ir::Kernel& kernel_;
    const HandlerTable& handlers_;
    std::vector<Step>& steps_;
    std::vector<ir::Operand>& pool_;
    std::unordered_map<u64, Slot> pool_slots_;
};

}  // namespace

Program::Program(ir::Kernel kernel, const HandlerTable& handlers) : kernel_(std::move(kernel)) {
    ir::verify(kernel_);
    Decoder decoder(kernel_, handlers, steps_, pool_);
    std::vector<Step> guarded;
    for (const ir::Instruction& instruction : kernel_.code) {
        const size_t first = steps_.size();
        for (const ir::Operation& operation : instruction.operations) {
            if (operation.opcode != ir::Opcode::Nop) decoder.add(operation);
        }
        const std::span own = std::span(steps_).subspan(first);
        if (own.size() > kMostSteps) fail("`{}` takes more than {} operations", instruction.text, kMostSteps);
        for (Step& step : own) step.forced_lanes = instruction.uniform ? -1 : 0;
        const Slot guard = decoder.slot(instruction.guard, true);
        if (guard != kTrueSlot && ir::is_pure(instruction)) {
            const Step stand_in{
                take_guarded_steps, u32(own.size()), s32(guarded.size() - first), {}, 0, 1, 0, {guard}};
            guarded.insert(guarded.end(), own.begin(), own.end());
            steps_.resize(first);
            steps_.push_back(stand_in);
        }
        code_.push_back({nullptr, guard, u8(steps_.size() - first)});
    }
    steps_.push_back({run_past_the_end});
    code_.push_back({nullptr, kTrueSlot, 1});
    for (Step& step : steps_) step.offset += step.handler == take_guarded_steps ? s32(steps_.size()) : 0;
    steps_.insert(steps_.end(), guarded.begin(), guarded.end());

    const Step* next = steps_.data();
    for (DecodedInstruction& instruction : code_) {
        instruction.steps = next;
        next += instruction.step_count;
    }
    find_runs();
    add_prefetch_hints();
}

void Program::find_runs() {
    for (size_t pc = kernel_.code.size(); pc-- > 0;) {
        DecodedInstruction& decoded = code_[pc];
        if (!ir::is_pure(kernel_.code[pc])) continue;
        const DecodedInstruction& next = code_[pc + 1];
        const bool joins =
            next.run_instructions < kMostSteps && size_t{next.run_steps} + decoded.step_count <= kMostSteps;
        decoded.run_instructions = u8(1 + (joins ? next.run_instructions : 0));
        decoded.run_steps = u8(decoded.step_count + (joins ? next.run_steps : 0));
    }
}

void Program::add_prefetch_hints() {
    for (size_t pc = kernel_.code.size(); pc-- > 0;) {
        DecodedInstruction& decoded = code_[pc];
        if (ir::is_pure(kernel_.code[pc])) decoded.registers_ahead = code_[pc + 1].registers_ahead;
        const auto hint = [&](const ir::Operand& operand) {
            if (operand.kind == Kind::Register && operand.value < 64)
                decoded.registers_ahead |= u64{1} << operand.value;
        };
        for (const ir::Operation& operation : kernel_.code[pc].operations) {
            std::ranges::for_each(operation.sources, hint);
            std::ranges::for_each(operation.results, hint);
        }
        const std::vector<ir::Operation>& operations = kernel_.code[pc].operations;
        if (operations.size() == 1 && operations[0].memory.space <= ir::Space::Global &&
            (operations[0].opcode == ir::Opcode::Load || operations[0].opcode == ir::Opcode::Store)) {
            decoded.global_access = decoded.steps;
        }
    }
}

u32 Program::storage_registers() const {
    return value_registers() + ceil_div(u32{predicate_slot(kernel_.predicates)} / 2, kWarpSize);
}

}  // namespace warpsim::sim
