// A kernel decoded for execution, once for all its launches.
#pragma once

#include <vector>

#include "cuda-sim/step.h"
#include "cuda-sim/vector_target.h"
#include "ir/kernel.h"

namespace warpsim::sim {

struct DecodedInstruction {
    const Step* steps = nullptr;
    Slot guard = 0;
    u8 step_count = 0;
    // The pure instructions from here on, and their steps, which lie in a row.
    u8 run_instructions = 0, run_steps = 0;
    // For prefetching on the host: the registers from here to the next instruction that is not pure, and this
    // one's step, if it has a global address.
    u64 registers_ahead = 0;
    const Step* global_access = nullptr;
};

class Program {
public:
    // Throws an Error if the kernel is malformed or past a limit.
    explicit Program(ir::Kernel kernel, const HandlerTable& handlers = handlers_for());
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    const ir::Kernel& kernel() const { return kernel_; }
    // One longer than the kernel's code: the last entry faults, for a warp that runs off the end.
    const std::vector<DecodedInstruction>& code() const { return code_; }
    // The immediates and constants that operands name, in the order of their slots.
    const std::vector<ir::Operand>& pool() const { return pool_; }

    // A warp's storage holds its registers, one more for discarded results, and then its predicates.
    u32 value_registers() const { return kernel_.registers + 1; }
    u32 storage_registers() const;
    // Predicate 0 is always true, and 1 takes discarded results.
    static constexpr Slot predicate_slot(u32 index) { return Slot(2 * (index + 2)); }

private:
    void find_runs();
    void add_prefetch_hints();

    ir::Kernel kernel_;
    std::vector<Step> steps_;
    std::vector<DecodedInstruction> code_;
    std::vector<ir::Operand> pool_;
};

}  // namespace warpsim::sim
