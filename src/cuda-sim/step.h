// An ir::Operation in the form that executes: its handler chosen, and its operands resolved to slots.
#pragma once

#include <array>

#include "ir/instruction.h"

namespace warpsim::sim {

// One register: a word for each lane.
struct alignas(64) Lanes {
    u32 lane[kWarpSize];

    u32& operator[](u32 index) { return lane[index]; }
    u32 operator[](u32 index) const { return lane[index]; }
};

// A value's slot is a register number or, with kPoolSlot set, an index into the launch's pool of immediates
// and constants. A predicate's slot is twice its number, plus one to negate it.
using Slot = u16;
constexpr Slot kPoolSlot = 0x8000;

class Executor;
struct Step;
using Handler = void (*)(Executor& executor, const Step& step, LaneMask active);
using HandlerTable = std::array<Handler, ir::kOpcodeCount>;

struct alignas(64) Step {
    Handler handler = nullptr;
    u32 mode = 0;
    s32 offset = 0;
    ir::MemoryMode memory;
    u8 result_count = 0, source_count = 0;
    s8 forced_lanes = 0;                          // -1 in a uniform instruction, which runs on all lanes.
    std::array<Slot, ir::kMostOperands> slots{};  // Results, then sources.

    Slot result(u32 index) const { return slots[index]; }
    Slot source(u32 index) const { return slots[result_count + index]; }
};
static_assert(sizeof(Step) == 64);

// The operands of one warp.
class Registers {
public:
    Registers() = default;
    Registers(Lanes* values, LaneMask* predicates, const Lanes* pool)
        : origins_{reinterpret_cast<uintptr_t>(values),
                   reinterpret_cast<uintptr_t>(pool) - kPoolSlot * sizeof(Lanes)},
          predicates_(predicates) {}

    const Lanes& read(Slot slot) const {
        size_t wide = slot;
        asm("" : "+r"(wide));  // Or GCC shifts 16 bits, and then widens them again.
        return reinterpret_cast<const Lanes*>(origins_[wide / kPoolSlot])[wide];
    }
    Lanes& destination(Slot slot) const { return reinterpret_cast<Lanes*>(origins_[0])[slot]; }
    LaneMask read_predicate(Slot slot) const { return predicates_[slot / 2] ^ -LaneMask(slot % 2); }
    const LaneMask* predicates() const { return predicates_; }
    void write_predicate(Slot slot, LaneMask value, LaneMask active) const {
        LaneMask& predicate = predicates_[slot / 2];
        predicate = (predicate & ~active) | (value & active);
    }

private:
    std::array<uintptr_t, 2> origins_{};  // Where slot 0 would lie, so that no read needs a branch.
    LaneMask* predicates_ = nullptr;
};

}  // namespace warpsim::sim
