// Runs the commands in the docs, and checks what the text says of their results.
#include "docs/page_script.h"
#include "end-to-end/shell.h"

namespace warpsim {
namespace {

constexpr const char* kCycles = "gpc__cycles_elapsed.max";
constexpr const char* kInstructions = "smsp__inst_executed.sum";
constexpr const char* kL1HitRate = "l1tex__t_sector_hit_rate.pct";
constexpr const char* kDramReads = "dram__bytes_read.sum";

// The last launch of a run.
struct Kernel : stats::KernelStats {
    f64 operator[](std::string_view name) const { return metric(name).value(); }
    f64 active_threads() const { return (*this)["smsp__thread_inst_executed.sum"] / (*this)[kInstructions]; }
};

class Docs : public ShellTest {
protected:
    // The folder looks like a checkout that has been built.
    Docs() { output("mkdir build && ln -s $BUILD/bin build/bin && ln -s $SOURCE/src src"); }

    Kernel kernel(const std::string& file) const { return {launches(file).back()}; }
};

TEST_F(Docs, TheTutorialFindsWhatItSays) {
    expect(script_of("tutorial.md"), 0, "9 of 9 points finished");
    const std::string folder = "build/tutorial/";
    const Kernel naive = kernel(folder + "naive.json"), sorted = kernel(folder + "sorted.json");
    EXPECT_NEAR(naive["sm__warps_active.avg.pct_of_peak_sustained_active"], 100.0 * 4 / 64, 1);
    EXPECT_NEAR(naive.active_threads(), 16, 2);
    EXPECT_NEAR(naive["l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"] /
                    naive["l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"],
                16, 2);
    expect("cat " + folder + "naive.html", 0, "fingerprint = tables.slide(");
    EXPECT_GT(sorted.active_threads(), 24);
    EXPECT_LT(sorted[kInstructions], naive[kInstructions] / 2);
    EXPECT_NEAR(sorted[kCycles] / naive[kCycles], 0.5, 0.2);

    const auto point = [&](int l2_kib, const std::string& scheduler) {
        const std::string path =
            output(fmt::format("dirname $(grep -lx 'size_kib = {}' $(grep -l '\"{}\"' "
                               "{}study.sweep/points/*/finished/config.toml) | head -1)",
                               l2_kib, scheduler, folder));
        return kernel(path.substr(0, path.size() - 1) + "/stats.json");
    };
    const Kernel round_robin = point(320, "loose-round-robin"), greedy = point(320, "greedy-oldest");
    EXPECT_LT(round_robin[kL1HitRate], greedy[kL1HitRate] - 10);
    EXPECT_GT(round_robin[kDramReads], 2 * greedy[kDramReads]);
    EXPECT_GT(round_robin[kCycles], greedy[kCycles]);
    EXPECT_NEAR(point(5120, "greedy-oldest")[kCycles] / greedy[kCycles], 1, 0.1);

    const Kernel oldest = kernel(folder + "oldest-first.json");
    EXPECT_EQ(oldest.metrics, point(320, "oldest-first").metrics);
    EXPECT_NEAR(oldest[kL1HitRate], greedy[kL1HitRate], 8);
    EXPECT_NE(oldest[kCycles], greedy[kCycles]);
}

TEST_F(Docs, EachExamplePolicyChangesWhatItShould) {
    expect(script_of("extending.md", "A policy"), 0, "Test PASSED");
    const auto run_with = [&](const std::string& setting) {
        output(
            "warpsim run --plugin mine.so --stats s.json --set sm.count=1 --set l1.size_kib=64 "
            "--set shared_memory.max_kib=48 --set l1.replacement=lru --set " +
            setting + " -- sh -c 'cd / && rabin --kernel naive --packets 512'");
        return kernel("s.json");
    };
    const Kernel plain = run_with("l1.prefetcher=none");
    EXPECT_NE(run_with("sm.warp_scheduler=lowest-slot")[kCycles], plain[kCycles]);
    EXPECT_NE(run_with("l1.replacement=least-used")[kL1HitRate], plain[kL1HitRate]);
    constexpr const char* kL2Reads = "lts__t_sectors_srcunit_tex_op_read.sum";
    EXPECT_GT(run_with("l1.prefetcher=whole-line")[kL2Reads], plain[kL2Reads]);

    expect("warpsim config --plugin mine.so --set l2.replacement=least-used", 0, "\"least-used\"");
    expect("warpsim run --plugin least_used.cpp rabin", 1, "cannot load the plugin ./least_used.cpp");
}

TEST_F(Docs, APluginForOtherInterfacesIsRefused) {
    output(script_of("extending.md", "A policy"));
    expect(
        "g++ -std=c++20 -shared -fPIC -Isrc -Dpolicies_2=policies_0 whole_line.cpp -o old.so; "
        "warpsim run --plugin old.so rabin",
        1, "from this version's headers");
}

}  // namespace
}  // namespace warpsim
