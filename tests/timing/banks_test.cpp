// Shared memory's banks, against the H100's counters and cycles for seeded patterns.
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "cuda-sim/vector_target.h"
#include "support/test_gpu.h"

namespace warpsim::testing {
namespace {

struct Recorded {
    f64 conflicts = 0, wavefronts = 0, cycles = 0;
    std::string operation;
    u32 bytes = 0;
    LaneMask lanes = 0;
};

// The buffer starts with each lane's offset, or ~0 for a lane that is not active.
ir::Kernel kernel_for(const Recorded& access) {
    KernelBuilder code;
    code.kernel.dynamic_shared_offset = 8192;
    const Operand offset = code.load(code.word(code.special(ir::Special::Lane)));
    const Operand active = code.compare(offset, ir::kLess, imm(~0U));
    std::vector<Operand> words(access.bytes / 4);
    for (Operand& word : words) word = code.reg();
    ir::MemoryMode mode{.space = ir::Space::Shared, .bytes = u8(access.bytes)};
    if (access.operation == "load") {
        code.access(Opcode::Load, words, {offset}, {}, mode);
    } else if (access.operation == "store") {
        code.access(Opcode::Store, {}, {offset}, words, mode);
    } else {
        mode.atomic = ir::AtomicOp::CompareAndSwap;
        code.access(Opcode::Atomic, words, {offset}, std::vector(2 * words.size(), offset), mode);
    }
    code.kernel.code.back().guard = active;
    return code.finish();
}

void expect_the_h100s_figures(TestGpu& gpu, const std::string& line) {
    Recorded access;
    std::istringstream fields(line);
    fields >> access.conflicts >> access.wavefronts >> access.cycles >> access.operation >> access.bytes >>
        std::hex >> access.lanes >> std::dec;
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
        fields >> gpu.buffer[lane];
        if ((access.lanes >> lane & 1) == 0) gpu.buffer[lane] = ~0U;
    }
    ASSERT_TRUE(fields) << line;
    const stats::KernelStats stats = gpu.run(kernel_for(access)).stats;
    EXPECT_EQ(stats.metric("l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"), access.conflicts) << line;
    // Each of the H100's launches has one wavefront besides the access.
    EXPECT_EQ(stats.metric("l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"), access.wavefronts - 1) << line;
    if (access.operation == "cas") return;
    // Reading the lane and loading the offsets take a cycle each.
    EXPECT_NEAR(stats.metric("warpsim__l1tex_cycles_busy.sum").value_or(0) - 2, access.cycles, 0.3) << line;
}

TEST(Banks, ServeEveryRecordedPatternAsTheH100Does) {
    for (const std::string_view target : sim::supported_targets()) {
        TestGpu gpu({"sm.count=1"});
        gpu.target = target;
        std::ifstream recording("../../recordings/banks/h100.txt");
        u32 patterns = 0;
        for (std::string line; std::getline(recording, line);) {
            if (line.starts_with('#')) continue;
            expect_the_h100s_figures(gpu, line);
            ++patterns;
        }
        EXPECT_EQ(patterns, 500);
    }
}

}  // namespace
}  // namespace warpsim::testing
