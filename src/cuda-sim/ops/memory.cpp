// The meaning of the memory operations.
#include "cuda-sim/ops/spaces.h"

WARPSIM_BEGIN_TARGET
namespace {

constexpr Handler Load = load_registers, Store = store_registers;

void Atomic(Executor& executor, const Step& step, LaneMask active) {
    begin_access(executor, step, step.result_count != 0 ? Access::Kind::Atomic : Access::Kind::Reduction,
                 active);
    update(executor, step, active);
}

// A prefetch of a bad address is not a fault.
void Prefetch(Executor& executor, const Step& step, LaneMask active) {
    begin_access(executor, step, Access::Kind::Prefetch, active);
    Access& access = executor.access;
    for_each_line(access.low, executor.reports_accesses ? active : 0, [&](u32 leader, LaneMask) {
        const u64 address = access.address(leader);
        if (const Region* region = executor.memory.find(address)) {
            access.add_line(
                {.line = u32((region->physical + address - region->address) / kLineBytes), .sectors = 0xf});
        }
    });
}

// An SM sees its own writes at once, so only wider scopes have anything to wait for.
void Fence(Executor& executor, const Step& step, LaneMask) {
    if (ir::Scope(step.mode) != ir::Scope::Block) executor.await_commit();
}

void CopyAsync(Executor& executor, const Step& step, LaneMask active) {
    const Lanes& sizes = executor.registers.read(step.source(3));
    Lanes words[4] = {};
    begin_access(executor, step, Access::Kind::CopyAsync, active);
    Access& access = executor.access;
    access.mode.space = ir::Space::Global;
    const LaneMask whole = lanes_where([&](u32 lane) { return sizes[lane] >= step.memory.bytes; });
    if (!load(executor, step, active & whole, {words, words + 1, words + 2, words + 3})) return;

    // A short copy may end at its allocation's last byte, so it is read one byte at a time.
    const u32 whole_lines = access.line_count;
    access.mode.bytes = 1;
    for (u32 byte = 0; byte < step.memory.bytes; ++byte) {
        const LaneMask lanes = active & ~whole & lanes_where([&](u32 lane) { return sizes[lane] > byte; });
        if (lanes == 0) break;
        Lanes value{};
        access.line_count = whole_lines;
        if (!load(executor, step, lanes, {&value})) return;
        for (u32 lane = 0; lane < kWarpSize; ++lane) words[byte / 4][lane] |= value[lane] << byte % 4 * 8;
        set_addresses(executor, access.low, access.high, 1);
    }

    access.mode = step.memory;
    access.mode.space = ir::Space::Shared;
    set_addresses(executor, executor.registers.read(step.source(2)), Lanes{}, 0);
    store(executor, step, active, {words, words + 1, words + 2, words + 3});
}

// The copies have already happened, so these matter to the timing model alone.
void CommitCopies(Executor&, const Step&, LaneMask) {}
constexpr Handler WaitCopies = CommitCopies;

}  // namespace

void install_memory(HandlerTable& table) {
#include "ir/opcodes/memory.inc"
}

WARPSIM_END_TARGET
