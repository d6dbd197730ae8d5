// Each test times a few instructions with the clock register, and works out the answer from the config.
#include <gtest/gtest.h>

#include <functional>

#include "support/test_gpu.h"
#include "timing/issue_plan.h"
#include "timing/policies.h"

namespace warpsim::testing {
namespace {

using ir::Pipeline;
using ir::Space;
using Step = std::function<void(KernelBuilder& code, Operand chain, Operand thread)>;
const std::vector<std::string> kPerfectFetch = {"instruction_cache.perfect=true",
                                                "constant_cache.perfect=true", "tlb.miss_cycles=0",
                                                "l2.distance_cycles=0"};

// The cycles that each further `step` adds to a block's run, once the first few have warmed things up.
double cycles_per_step(const Step& step, u32 threads = kWarpSize, std::vector<std::string> settings = {}) {
    constexpr u32 kFew = 16, kMany = 144;
    settings.insert(settings.end(), kPerfectFetch.begin(), kPerfectFetch.end());
    const auto cycles = [&](u32 steps) {
        TestGpu gpu(settings);
        KernelBuilder code;
        code.kernel.dynamic_shared_offset = 4096;
        const Operand chain = code.value(Opcode::Move, {imm(0)}), thread = code.special(ir::Special::Lane);
        for (u32 i = 0; i < steps; ++i) step(code, chain, thread);
        code.emit(Opcode::Move, {chain}, {chain});
        return *gpu.run(code.finish(), 1, threads).stats.metric("sm__cycles_active.max");
    };
    return (cycles(kMany) - cycles(kFew)) / (kMany - kFew);
}

const config::Config& h100() {
    static const config::Config kConfig = config::load_config();
    return kConfig;
}

Step dependent(Pipeline pipeline) {
    return [=](KernelBuilder& code, Operand chain, Operand) {
        code.emit(Opcode::Move, {chain}, {chain}).pipeline = pipeline;
    };
}

Step independent(Pipeline pipeline) {
    return [=](KernelBuilder& code, Operand, Operand) {
        code.emit(Opcode::Move, {code.reg()}, {imm(1)}).pipeline = pipeline;
    };
}

TEST(Pipelines, HaveTheirLatencyAndInterval) {
    for (const Pipeline pipeline : {Pipeline::Alu, Pipeline::Fma, Pipeline::Fp64, Pipeline::Sfu}) {
        const config::Pipeline& expected = h100().pipelines[size_t(pipeline)];
        EXPECT_EQ(cycles_per_step(dependent(pipeline)), expected.latency_cycles);
        EXPECT_EQ(cycles_per_step(independent(pipeline)), expected.interval_cycles);
    }
    EXPECT_EQ(cycles_per_step(dependent(Pipeline::Fma), 32, {"pipeline.fma.latency_cycles=301"}), 301);
}

TEST(Pipelines, AreSharedByTheWarpsOfASubCoreOnly) {
    const u32 interval = h100().pipelines[size_t(Pipeline::Sfu)].interval_cycles;
    for (const char* name : {"greedy-oldest", "greedy-youngest", "loose-round-robin"}) {
        const std::string scheduler = std::string("sm.warp_scheduler=") + name;
        EXPECT_EQ(cycles_per_step(independent(Pipeline::Sfu), 4 * kWarpSize, {scheduler}), interval);
        EXPECT_EQ(cycles_per_step(independent(Pipeline::Sfu), 12 * kWarpSize, {scheduler}), 3 * interval);
    }
}

// The cycles on the right are the H100's for the same instructions, with no dependences between them.
TEST(Pipelines, ShareLanesAndTheWayIn) {
    const auto mix = [](const std::vector<Pipeline>& pipelines, u8 first_passes = 1) {
        return cycles_per_step([&](KernelBuilder& code, Operand, Operand) {
            for (u8 passes = first_passes; const Pipeline pipeline : pipelines) {
                ir::Instruction& instruction = code.emit(Opcode::Nop);
                instruction.pipeline = pipeline;
                instruction.passes = std::exchange(passes, 1);
            }
        });
    };
    using enum Pipeline;
    EXPECT_EQ(mix({Imad, Fma}), 2);
    EXPECT_EQ(mix({Imad, Fma, Fma}), 4);
    EXPECT_EQ(mix({Imad, Fma, Fma, Fma}), 4);
    EXPECT_EQ(mix({Imad, Alu}, 2), 4);
    EXPECT_EQ(mix({Imad, Alu, Alu}, 2), 6);
    EXPECT_EQ(mix({Imad, Fma, Fma}, 2), 6);
    EXPECT_EQ(mix({Fp64, Fma}), 2);
    EXPECT_EQ(mix({Fp64, Fma, Fma}), 4);
}

// Likewise, for FFMAs that read so many even and odd registers.
TEST(RegisterBanks, GiveOneOperandACycle) {
    using Reads = std::array<u8, 2>;
    const auto mix = [](const std::vector<Reads>& all) {
        return cycles_per_step([&](KernelBuilder& code, Operand, Operand) {
            for (const Reads& reads : all) {
                ir::Instruction& instruction = code.emit(Opcode::Nop);
                instruction.pipeline = Pipeline::Fma;
                instruction.control.bank_reads = instruction.control.bank_reads_after_switch = reads;
            }
        });
    };
    EXPECT_EQ(mix({{1, 1}}), 1);
    EXPECT_EQ(mix({{2, 1}}), 2);
    EXPECT_EQ(mix({{2, 0}, {0, 2}}), 2);
    EXPECT_EQ(mix({{2, 0}, {2, 0}, {0, 2}, {0, 2}}), 6);
    EXPECT_EQ(mix({{3, 0}, {0, 3}}), 3);
    EXPECT_EQ(mix({{2, 0}, {2, 0}, {2, 0}, {0, 0}, {0, 0}, {0, 0}}), 8);
}

TEST(Barriers, LetAWarpGoOnComputing) {
    const auto with_adds = [](u32 adds) {
        return cycles_per_step([=](KernelBuilder& code, Operand chain, Operand) {
            code.barrier();
            for (u32 i = 0; i < adds; ++i) code.emit(Opcode::Add, {chain}, {chain, imm(1)});
        });
    };
    EXPECT_EQ(with_adds(3), with_adds(0));
}

TEST(SharedMemory, TakesAPassEvenWithNoLaneActive) {
    const Step idle_load = [](KernelBuilder& code, Operand, Operand) {
        code.access(Opcode::Load, {code.reg()}, {imm(0)}, {}, {Space::Shared});
        code.kernel.code.back().guard = imm(0);
    };
    EXPECT_EQ(cycles_per_step(idle_load, 4 * kWarpSize), 4);
}

TEST(Match, WithNoLaneActiveCostsWhatOneValueDoes) {
    const auto second_match = [](bool active) {
        return cycles_per_step([=](KernelBuilder& code, Operand chain, Operand lane) {
            code.emit(Opcode::MatchAny, {chain}, {imm(kAllLanes), lane, chain});
            code.emit(Opcode::Move, {chain}, {imm(0)});
            ir::Instruction& match = code.emit(Opcode::MatchAny, {chain}, {imm(kAllLanes), chain, chain});
            if (!active) match.guard = imm(0);
        });
    };
    EXPECT_EQ(second_match(false), second_match(true));
}

TEST(Barriers, CostALatencyAndAnIntervalForEachWarp) {
    const config::Pipeline& barrier = h100().pipelines[size_t(Pipeline::Barrier)];
    const Step step = [](KernelBuilder& code, Operand, Operand) { code.barrier(); };
    for (const u32 warps : {1, 8, 32}) {
        EXPECT_EQ(cycles_per_step(step, warps * kWarpSize),
                  barrier.latency_cycles + warps * barrier.interval_cycles);
    }
}

TEST(SharedMemory, HasItsLatency) {
    const Step chase = [](KernelBuilder& code, Operand chain, Operand) {
        code.access(Opcode::Load, {chain}, {chain}, {}, {Space::Shared});
    };
    EXPECT_EQ(cycles_per_step(chase), h100().shared_memory.latency_cycles);
}

// The H100's figures, for lanes at consecutive addresses.
TEST(SharedMemory, WideLoadsAddLatencyForEachWavefrontAndPart) {
    const auto latency = [](u32 bytes, u32 lanes) {
        const Step chase = [=](KernelBuilder& code, Operand chain, Operand lane) {
            const Operand offset = code.value(Opcode::MultiplyAdd, {lane, imm(bytes), chain});
            std::vector<Operand> words = {chain, code.reg(), code.reg(), code.reg()};
            words.resize(bytes / 4);
            code.access(Opcode::Load, words, {offset}, {}, {Space::Shared, u8(bytes)});
        };
        return cycles_per_step(chase, lanes);
    };
    const double word = latency(4, 32);
    EXPECT_EQ(latency(8, 32), word + 3);
    EXPECT_EQ(latency(8, 16), word + 1);
    EXPECT_EQ(latency(16, 32), word + 9);
    EXPECT_EQ(latency(16, 8), word + 3);
}

TEST(SharedMemory, TakesOnePassForEachWordInTheFullestBank) {
    for (const auto& [stride_words, wavefronts] :
         {std::pair{0, 1}, {1, 1}, {2, 2}, {3, 1}, {8, 8}, {32, 32}}) {
        TestGpu gpu;
        KernelBuilder code;
        code.kernel.dynamic_shared_offset = 4096;
        code.load({code.value(Opcode::MultiplyAdd,
                              {code.special(ir::Special::Lane), imm(4 * stride_words), imm(0)})},
                  {Space::Shared});
        EXPECT_EQ(gpu.run(code.finish()).stats.metric("l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"),
                  wavefronts)
            << stride_words;
    }
}

// The buffer holds zeros, so each load gives the offset of the next.
Step chase_global(ir::Caching caching) {
    return [=](KernelBuilder& code, Operand chain, Operand) {
        const Operand low = code.value(Opcode::Add, {chain, Operand::constant(0, 0)});
        code.access(Opcode::Load, {chain}, {low, Operand::constant(0, 4)}, {},
                    {.space = Space::Global, .caching = caching});
    };
}

TEST(GlobalLoads, TakeTheLatencyOfTheCacheThatHits) {
    const u32 add = h100().pipelines[size_t(Pipeline::Alu)].latency_cycles, l1 = h100().l1.latency_cycles;
    EXPECT_EQ(cycles_per_step(chase_global(ir::Caching::Everywhere)), add + l1);
    EXPECT_EQ(cycles_per_step(chase_global(ir::Caching::L2Only)), add + l1 + h100().l2.latency_cycles);
}

TEST(GlobalLoads, AreCoalescedIntoSectors) {
    for (const auto& [stride_words, sectors] : {std::pair{0, 1}, {1, 4}, {2, 8}, {8, 32}, {100, 32}}) {
        TestGpu gpu;
        KernelBuilder code;
        const Address address = code.word(
            code.value(Opcode::MultiplyAdd, {code.special(ir::Special::Lane), imm(stride_words), imm(0)}));
        code.load(address);
        code.load(address);
        const stats::KernelStats stats = gpu.run(code.finish()).stats;
        EXPECT_EQ(stats.metric("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"), 2 * sectors);
        EXPECT_EQ(stats.metric("l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum"), sectors);
        EXPECT_EQ(stats.metric("lts__t_sectors_srcunit_tex_op_read.sum"), sectors);
    }
}

TEST(GlobalLoads, HitInAPerfectCacheOrBehindAPrefetcher) {
    const auto hits = [](const std::string& setting) {
        TestGpu gpu({setting});
        KernelBuilder code;
        for (u32 line = 0; line < 4; ++line) code.load(code.word(imm(32 * line)));
        return gpu.run(code.finish())
            .stats.metric("l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum");
    };
    EXPECT_EQ(hits("l1.prefetcher=none"), 0);
    EXPECT_EQ(hits("l1.prefetcher=next-line"), 2);
    EXPECT_EQ(hits("l1.perfect=true"), 4);
}

TEST(HostCopies, LeaveCleanLinesInTheL2) {
    TestGpu gpu({"l2.size_kib=160", "instruction_cache.perfect=true", "constant_cache.perfect=true"},
                {.threads = 1}, 1 << 18);
    KernelBuilder code;
    code.load(code.word(code.value(Opcode::MultiplyAdd, {code.special(ir::Special::BlockX), imm(1024),
                                                         code.special(ir::Special::ThreadX)})));
    const ir::Kernel kernel = code.finish();
    gpu.gpu.note_write(gpu.address, 4096);
    EXPECT_EQ(gpu.run(kernel, 1, 1024).stats.metric("dram__bytes_read.sum"), 0);
    EXPECT_EQ(gpu.run(kernel, 256, 1024).stats.metric("dram__bytes_write.sum"), 0);
}

TEST(GlobalStores, AreLimitedByTheirCredits) {
    const Step store = [](KernelBuilder& code, Operand, Operand) {
        code.store({Operand::constant(0, 0), Operand::constant(0, 4)}, imm(1));
    };
    const double cycles =
        cycles_per_step(store, kWarpSize,
                        {"l1.outstanding_writes=4", "l1.merge_window=0", "l1.queue_instructions=1",
                         "l1.queue_requests=0", "l2.partitions=1"});
    EXPECT_NEAR(cycles, h100().l2.latency_cycles / 4.0, 2);
}

TEST(GlobalStores, MergeWhileTheyWaitUnlessALoadComesBetween) {
    const auto sectors_written = [](bool loads) {
        TestGpu gpu({"l1.outstanding_writes=1", "instruction_cache.perfect=true"});
        KernelBuilder code;
        const Address flag = code.word(imm(0)), other = code.word(imm(64));
        for (u32 i = 0; i < 6; ++i) {
            code.store(flag, imm(i));
            if (loads) code.load(other, {.space = Space::Global, .caching = ir::Caching::L2Only});
        }
        return gpu.run(code.finish()).stats.metric("lts__t_sectors_srcunit_tex_op_write.sum");
    };
    EXPECT_LE(sectors_written(false), 2);
    EXPECT_EQ(sectors_written(true), 6);
}

// As profiler.store_merging on the H100: one FFMA apart they merge, and three apart they do not.
TEST(GlobalStores, MergeWhenTheyComeSoonEnough) {
    const auto sectors_written = [](u32 links) {
        TestGpu gpu({"instruction_cache.perfect=true", "tlb.miss_cycles=0"});
        KernelBuilder code;
        const Address flag = code.word(imm(0));
        const Operand chain = code.value(Opcode::Move, {imm(0)});
        for (u32 i = 0; i < 6; ++i) {
            code.store(flag, chain);
            for (u32 link = 0; link < links; ++link) code.emit(Opcode::AddF32, {chain}, {chain, chain});
        }
        return gpu.run(code.finish()).stats.metric("lts__t_sectors_srcunit_tex_op_write.sum");
    };
    EXPECT_LE(sectors_written(1), 2);
    EXPECT_EQ(sectors_written(3), 6);
}

TEST(InstructionCache, ChargesForEachNewLine) {
    TestGpu gpu;
    KernelBuilder code;
    for (u32 i = 0; i < 79; ++i) code.emit(Opcode::Nop).pipeline = Pipeline::Fma;
    const double stalls =
        *gpu.run(code.finish()).stats.metric("smsp__warps_issue_stalled_no_instruction.sum");
    EXPECT_EQ(stalls, 10 * h100().instruction_cache.first_miss_cycles - 9 * 8)
        << "each line comes while the last one runs";
}

// The example in docs/extending.md.
class LowestSlot : public timing::WarpScheduler {
    u32 pick(const Choice& choice) override { return std::countr_zero(choice.ready); }
};

TEST(WarpSchedulers, OneOfTheUsersOwnIsChosenByName) {
    Registry<timing::WarpScheduler>::add<LowestSlot>("lowest-slot");
    const auto first_warp_to_finish = [](const std::string& scheduler) {
        TestGpu gpu({"sm.sub_cores=1", "launch.warp_start_interval_cycles=0",
                     "sm.warp_scheduler=" + scheduler, "instruction_cache.perfect=true"});
        KernelBuilder code;
        for (u32 i = 0; i < 50; ++i) code.emit(Opcode::Nop).pipeline = Pipeline::Fma;
        const Operand clock = code.special(ir::Special::ClockLow);
        code.store(code.word(code.special(ir::Special::Warp)), clock);
        gpu.run(code.finish(), 1, 3 * kWarpSize);
        return std::ranges::min_element(gpu.buffer.first(3)) - gpu.buffer.begin();
    };
    EXPECT_EQ(first_warp_to_finish("lowest-slot"), 0);
    EXPECT_EQ(first_warp_to_finish("greedy-youngest"), 2);
}

// FMUL, an unrelated instruction with a stall of 3, then an FADD of the product.
std::vector<u16> stalls_with_fma_latency(u32 latency) {
    KernelBuilder code;
    code.kernel.isa = ir::Isa::Sass;
    const Operand product = code.value(Opcode::MultiplyF32, {imm(0), imm(0)});
    code.value(Opcode::Move, {imm(0)});
    code.value(Opcode::AddF32, {product, product});
    code.emit(Opcode::Exit);
    for (u32 index = 0; const u8 stall : {1, 3, 2, 5}) code.kernel.code[index++].control.stall = stall;
    return timing::stall_counts(
        code.kernel, config::load_config("h100", {"pipeline.fma.latency_cycles=" + std::to_string(latency)}));
}

TEST(StallCounts, FollowAChangedLatency) {
    EXPECT_EQ(stalls_with_fma_latency(4), (std::vector<u16>{1, 3, 2, 5}));
    EXPECT_EQ(stalls_with_fma_latency(10), (std::vector<u16>{1, 9, 2, 5}));
    EXPECT_EQ(stalls_with_fma_latency(2), (std::vector<u16>{1, 1, 2, 5}));
}

}  // namespace
}  // namespace warpsim::testing
