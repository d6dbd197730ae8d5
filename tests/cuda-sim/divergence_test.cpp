#include "cuda-sim/execution.h"

namespace warpsim::testing {
namespace {

WARPSIM_EXECUTION_SUITE(Divergence);

Operand active_lanes(KernelBuilder& code) {
    return code.emit(Opcode::Vote, {code.reg(), Operand::discard()}, {imm(0), imm(1)})
        .operations[0]
        .results[0];
}

TEST_P(Divergence, LanesThatLeaveALoopInTurnMeetAtItsEnd) {
    const Operand count = code.value(Opcode::Move, {imm(0)});
    code.emit(Opcode::ConvergeBegin);
    const u32 top = code.here();
    code.emit(Opcode::Add, {count}, {count, imm(1)});
    code.emit(Opcode::Yield);
    code.branch(code.compare(count, ir::kLess | ir::kEqual, thread), top);
    code.emit(Opcode::Converge);
    code.store(code.word(thread), code.value(Opcode::And, {count, active_lanes(code)}));
    run();
    EXPECT_EQ(gpu.words(32), values_of(32, [](u32 lane) { return lane + 1; }));
}

TEST_P(Divergence, AGuardInARunOfArithmeticSeesThePredicateOfThatMoment) {
    const Operand sum = code.value(Opcode::Add, {thread, imm(0)}),
                  guard = code.compare(sum, ir::kLess, imm(8));
    code.emit(Opcode::Add, {sum}, {sum, imm(100)}).guard = guard;
    code.emit(Opcode::CompareU32, {guard}, {sum, imm(104)}, ir::kLess).guard = guard;
    code.emit(Opcode::Add, {sum}, {sum, imm(1000)}).guard = negated(guard);
    code.emit(Opcode::Add, {sum}, {sum, imm(5)}).guard = code.compare(sum, ir::kLess, imm(0));
    code.store(code.word(thread), sum);
    run();
    for (u32 lane = 0; lane < kWarpSize; ++lane)
        EXPECT_EQ(gpu.buffer[lane], lane + (lane < 8 ? 100 : 0) + (lane < 4 ? 0 : 1000));
}

TEST_P(Divergence, LanesThatExitAreNotWaitedFor) {
    code.emit(Opcode::ConvergeBegin);
    const u32 skip = code.branch(code.compare(thread, ir::kLess, imm(8)));
    const Operand high = code.compare(thread, ir::kGreater, imm(15));
    code.emit(Opcode::Exit).guard = high;
    code.land(skip);
    code.emit(Opcode::Converge);
    code.store(code.word(thread), active_lanes(code));
    run();
    EXPECT_EQ(gpu.words(32), values_of(32, [](u32 lane) { return lane < 16 ? 0xffff : 0; }));
}

TEST_P(Divergence, ALaneThatSpinsOnALockDoesNotStarveItsHolder) {
    const Address lock = code.word(imm(0)), total = code.word(imm(1));
    code.emit(Opcode::ConvergeBegin);
    const u32 top = code.here();
    const Operand held = code.atomic(lock, ir::AtomicOp::CompareAndSwap, {imm(0), imm(1)});
    code.emit(Opcode::Yield);
    code.branch(code.compare(held, ir::kEqual, imm(1)), top);
    code.emit(Opcode::Converge);
    code.store(total, code.value(Opcode::Add, {code.load(total), imm(1)}));
    code.emit(Opcode::Fence, {}, {}, u32(ir::Scope::Device));
    code.store(lock, imm(0));
    run(3, 64);
    EXPECT_EQ(gpu.words(2), (std::vector<u32>{0, 192}));
}

TEST_P(Divergence, ShufflesOnBothSidesOfABranchExchangeValues) {
    const Operand result = code.reg(), tenfold = code.value(Opcode::MultiplyAdd, {thread, imm(10), imm(0)});
    const auto swap_halves = [&](Operand value) {
        code.emit(Opcode::Shuffle, {result, Operand::discard()}, {imm(kAllLanes), value, imm(16), imm(31)},
                  u32(ir::ShuffleMode::Butterfly));
    };
    const u32 to_low = code.branch(code.compare(thread, ir::kLess, imm(16)));
    swap_halves(tenfold);
    const u32 to_end = code.branch(imm(1));
    code.land(to_low);
    swap_halves(thread);
    code.land(to_end);
    code.store(code.word(thread), result);
    run();
    EXPECT_EQ(gpu.words(32),
              values_of(32, [](u32 lane) { return lane < 16 ? 10 * (lane + 16) : lane - 16; }));
}

TEST_P(Divergence, EachLaneFollowsItsOwnEntryOfAJumpTable) {
    code.emit(Opcode::BranchTable, {}, {code.value(Opcode::And, {thread, imm(3)})});
    code.kernel.jump_tables.emplace_back();
    for (u32 entry = 0; entry < 4; ++entry) {
        code.kernel.jump_tables[0].push_back(code.here());
        code.store(code.word(thread), imm(50 + entry));
        code.emit(Opcode::Exit);
    }
    run();
    EXPECT_EQ(gpu.words(32), values_of(32, [](u32 lane) { return 50 + lane % 4; }));
}

TEST_P(Divergence, ABarrierCountsThePredicatesOfAPartialWarp) {
    code.emit(Opcode::BarrierSync, {}, {imm(0), imm(0), code.compare(thread, ir::kGreater, imm(9))});
    const Operand count = code.reg();
    code.emit(Opcode::BarrierResult, {count, Operand::discard(), Operand::discard()});
    code.store(code.word(thread), count);
    run(1, 70);
    EXPECT_EQ(gpu.words(71), values_of(71, [](u32 index) { return index < 70 ? 60 : 0; }));
}

TEST_P(Divergence, WarpsAtDifferentBarriersAreListed) {
    const u32 skip = code.branch(code.compare(thread, ir::kLess, imm(32)));
    code.barrier(1);
    code.land(skip);
    code.barrier(2);
    expect_fault(sim::FaultKind::Deadlock, "warp 1: lanes 0xffffffff wait at barrier 1", 64);
}

TEST_P(Divergence, AnEndlessLoopStopsAtTheCycleLimit) {
    code.emit(Opcode::Sleep, {}, {imm(10'000)});
    code.branch(imm(1), 1);
    expect_fault(sim::FaultKind::CycleLimit, "warp 0: lanes 0xffffffff are running at 0x00");
}

TEST_P(Divergence, AWildJumpFaults) {
    code.emit(Opcode::BranchIndirect, {}, {imm(0x12340)});
    expect_fault(sim::FaultKind::InvalidProgramCounter, "0x12340");
}

TEST_P(Divergence, HostCallsHappenInLaneOrderAndReturnValues) {
    const Operand result = code.reg();
    code.emit(Opcode::HostCall, {result, Operand::discard()}, {thread, imm(0)},
              u32(ir::HostFunction::Malloc));
    code.store(code.word(thread), result);
    run(1, 3);
    EXPECT_EQ(gpu.host_call_arguments, (std::vector<u64>{0, 1, 2}));
    EXPECT_EQ(gpu.words(3), (std::vector<u32>{100, 101, 102}));
}

}  // namespace
}  // namespace warpsim::testing
