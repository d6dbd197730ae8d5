#include <gmock/gmock.h>

#include <fstream>
#include <numeric>
#include <sstream>

#include "common/error.h"
#include "engine/check_config.h"
#include "engine/code_cache.h"
#include "engine/worker_pool.h"
#include "support/test_gpu.h"

namespace warpsim::testing {
namespace {

constexpr u32 kWords = 1 << 18;

// Each thread hops through the buffer. A racy kernel also writes where it has been, with stores and atomics.
ir::Kernel hopping_kernel(bool racy) {
    KernelBuilder code;
    Operand at = code.value(Opcode::MultiplyAdd, {code.special(ir::Special::BlockX), imm(128),
                                                  code.special(ir::Special::ThreadX)});
    for (u32 hop = 0; hop < 4; ++hop) {
        const Address address = code.word(code.value(Opcode::And, {at, imm(kWords - 1)}));
        const Operand seen =
            racy && hop == 2 ? code.atomic(address, ir::AtomicOp::Exchange, {at}) : code.load(address);
        if (racy && hop == 1) code.store(address, at);
        at = code.value(Opcode::MultiplyAdd, {at, imm(0x9e3779b2), seen});
    }
    return code.finish();
}

std::pair<std::vector<stats::Metric>, std::vector<u32>> run_racy(config::Mode mode, u32 threads) {
    TestGpu gpu({"sm.count=40"}, {.mode = mode, .threads = threads}, kWords);
    std::iota(gpu.buffer.begin(), gpu.buffer.end(), 0);
    return {gpu.run(hopping_kernel(true), 1100, 128).stats.metrics, gpu.words(kWords)};
}

TEST(Quanta, ARacyKernelGivesTheSameResultsAndCountersForAnyThreadCount) {
    for (const config::Mode mode : {config::Mode::kTiming, config::Mode::kFunctional}) {
        const auto expected = run_racy(mode, 1);
        EXPECT_TRUE(run_racy(mode, 2) == expected);
        EXPECT_TRUE(run_racy(mode, 5) == expected);
    }
}

TEST(Quanta, HalvingThemAllButKeepsTheCounters) {
    const auto run = [](u32 quantum) {
        TestGpu gpu({"simulation.quantum_cycles=" + std::to_string(quantum)}, {.threads = 1}, kWords);
        return gpu.run(hopping_kernel(false), 1100, 128).stats;
    };
    const stats::KernelStats whole = run(240), half = run(120);
    for (const char* name :
         {"gpc__cycles_elapsed.max", "lts__t_sectors_srcunit_tex_op_read.sum", "dram__bytes_read.sum"}) {
        EXPECT_NEAR(*half.metric(name) / *whole.metric(name), 1, 0.01) << name;
    }
}

TEST(Dispatch, AnEmptyKernelCostsItsLaunchAndItsBlocks) {
    TestGpu gpu({"instruction_cache.perfect=true"});
    const config::Launch& costs = gpu.config.launch;
    const engine::Completion one = gpu.run(KernelBuilder().finish());
    EXPECT_EQ(one.end, costs.start_cycles + 1 + gpu.config.l2.fence_cycles + costs.end_cycles);
    EXPECT_EQ(one.stats.metric("gpc__cycles_elapsed.max"),
              one.end + costs.profiler_cycles + costs.first_launch_cycles);
    const double many = *gpu.run(KernelBuilder().finish(), 10'001).stats.metric("gpc__cycles_elapsed.max");
    EXPECT_NEAR(many - one.end - costs.profiler_cycles, 10'000 * costs.dispatch_interval_cycles, 20);
}

ir::Kernel sleeping_kernel() {
    KernelBuilder code;
    code.emit(Opcode::Sleep, {}, {imm(10'000)});
    return code.finish();
}

TEST(Dispatch, KernelsOverlapWhileThereIsRoom) {
    const auto gap_between_ends = [](u32 threads) {
        TestGpu gpu({"sm.count=1", "sm.max_warps=32"});
        gpu.gpu.submit(gpu.launch_of(sleeping_kernel(), 1, threads));
        gpu.gpu.submit(gpu.launch_of(sleeping_kernel(), 1, threads));
        std::vector<Cycle> ends;
        while (!gpu.gpu.idle()) {
            for (const engine::Completion& completion : gpu.gpu.run_until(kNever))
                ends.push_back(completion.end);
        }
        return ends.at(1) - ends.at(0);
    };
    EXPECT_LT(gap_between_ends(512), 100);
    EXPECT_GT(gap_between_ends(1024), 19'800);
}

TEST(Dispatch, TheBlockSchedulerChoosesTheSm) {
    const auto sms_of_blocks = [](const std::string& scheduler) {
        TestGpu gpu({"sm.count=3", "launch.block_scheduler=" + scheduler});
        KernelBuilder code;
        code.store(code.word(code.special(ir::Special::BlockX)), code.special(ir::Special::Sm));
        gpu.run(code.finish(), 5, 1024);
        return gpu.words(5);
    };
    EXPECT_EQ(sms_of_blocks("round-robin"), (std::vector<u32>{0, 1, 2, 0, 1}));
    EXPECT_EQ(sms_of_blocks("packed"), (std::vector<u32>{0, 0, 1, 1, 2}));
}

TEST(Occupancy, IsLimitedByEachResource) {
    const config::Config config = config::load_config();
    ir::Kernel kernel;
    kernel.hardware_registers = 65;
    kernel.static_shared_bytes = 20'000;
    const engine::Occupancy limits =
        engine::occupancy(config, engine::footprint(config, kernel, 200, 10'000));
    EXPECT_EQ(limits.by_warps, 64 / 7);
    EXPECT_EQ(limits.by_registers, 4 * (16384 / (72 * 32)) / 7);
    EXPECT_EQ(limits.by_shared_memory, 228 * 1024 / 31'104);
    EXPECT_EQ(limits.blocks(), 4);
}

TEST(Occupancy, TheCarveoutIsWhatTheH100sDriverChooses) {
    const config::Config config = config::load_config();
    std::ifstream recording("../../recordings/micro/h100.txt");
    u32 checked = 0;
    for (std::string line; std::getline(recording, line);) {
        u32 threads = 0, bytes = 0, carveout = 0;
        if (!line.starts_with("profiler.carveout.")) continue;
        std::ranges::replace_if(line, [](char letter) { return std::isdigit(letter) == 0; }, ' ');
        std::istringstream(line) >> threads >> bytes >> carveout;
        const engine::BlockFootprint block = engine::footprint(config, ir::Kernel{}, threads, bytes);
        EXPECT_EQ(
            engine::carveout_bytes(config, block.shared_bytes, engine::occupancy(config, block).blocks(), -1),
            carveout)
            << line;
        ++checked;
    }
    EXPECT_EQ(checked, 72);
}

TEST(CheckConfig, NamesValuesThatDoNotFitTogether) {
    for (const std::string key : {"l2.slices=81", "dram.channels=100", "l1.size_kib=128", "l2.fetch_bytes=96",
                                  "l1.prefetcher=clever"}) {
        EXPECT_THAT([&] { engine::check_config(config::load_config("h100", {key})); },
                    ::testing::ThrowsMessage<Error>(::testing::StartsWith(key.substr(0, key.find('=')))));
    }
}

TEST(WorkerPool, HasNoMoreThreadsThanAContainersQuotaFills) {
    const std::string file = ::testing::TempDir() + "cpu.max." + std::to_string(getpid());
    const u32 all = engine::available_cores(file.c_str());
    const auto cores_under = [&](const char* quota) {
        std::ofstream(file) << quota;
        return engine::available_cores(file.c_str());
    };
    EXPECT_EQ(cores_under("max 100000\n"), all);
    EXPECT_EQ(cores_under("50000 100000\n"), 1);
    EXPECT_EQ(cores_under("150000 100000\n"), std::min(all, 2U));
    EXPECT_EQ(cores_under("900000000 100000\n"), all);
    std::remove(file.c_str());
}

TEST(WorkerPool, RunsEachTaskOnceAndPassesOnAnException) {
    engine::WorkerPool pool(4, 20);
    std::vector<u32> runs(20);
    for (u32 phase = 0; phase < 1000; ++phase) pool.run(1 + phase % 20, [&](u32 task) { ++runs[task]; });
    EXPECT_EQ(runs, values_of(20, [](u32 task) { return 50 * (20 - task); }));
    EXPECT_THROW(pool.run(8, [](u32 task) { task == 5 ? fail("task {}", task) : void(); }), Error);
}

}  // namespace
}  // namespace warpsim::testing
