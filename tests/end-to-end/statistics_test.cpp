// What a run reports, and that no ending or child process loses any of it.
#include "end-to-end/shell.h"

namespace warpsim {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::SizeIs;

using Statistics = ShellTest;

TEST_F(Statistics, GoToStandardErrorAndLeaveTheProgramsOutputAndStatusAlone) {
    const regression::Outcome outcome = run("warpsim run squares launch 1 exit 7 2>errors");
    EXPECT_EQ(outcome.output, "1 4 9 16\n");
    EXPECT_EQ(outcome.exit_status, 7);
    EXPECT_THAT(output("cat errors"),
                ContainsRegex("launch 0: squares\\(int\\*, int\\)\n  grid 1, block 4,.*cycles"));
}

TEST_F(Statistics, DescribeEachLaunchInOrder) {
    output("warpsim run --isa ptx --stats s.json squares launch 3");
    const std::vector<stats::KernelStats> all = launches();
    ASSERT_THAT(all, SizeIs(3));
    EXPECT_EQ(all[2].launch, 2U);
    EXPECT_EQ(all[2].isa, "ptx");
    EXPECT_EQ(all[2].block, (Dim3{4, 1, 1}));
    EXPECT_GT(all[2].start_cycle, all[1].start_cycle);
    EXPECT_GT(all[2].host_seconds, 0);
}

TEST_F(Statistics, SerialTimeIsAllOfATinyLaunchAndPartOfALargeOne) {
    const auto seconds = [&](const std::string& command) {
        std::istringstream words(output("warpsim run --quiet --serial-time " + command +
                                        " 2>&1 | grep 'launch 0 took' | tr -cd ' .0-9'"));
        f64 launch = 0, whole = 0, serial = 0;
        EXPECT_TRUE(words >> launch >> whole >> serial);
        return std::pair(whole, serial);
    };
    const auto [tiny, tiny_serial] = seconds("squares launch 1");
    EXPECT_EQ(tiny_serial, tiny);
    const auto [large, large_serial] = seconds("saxpy small");
    EXPECT_GT(large_serial, 0);
    EXPECT_LT(large_serial, large);
}

TEST_F(Statistics, HaveARowForEachLaunchAsCsv) {
    EXPECT_EQ(output("warpsim run --quiet --stats s.csv squares launch 2 >/dev/null && cut -d, -f1-2 s.csv"),
              "launch,name\n0,\"squares(int*\n1,\"squares(int*\n");
}

TEST_F(Statistics, TimeOnlyTheChosenLaunches) {
    output("warpsim run --kernels 1 --stats s.json squares launch 3");
    std::vector<bool> timed;
    for (const stats::KernelStats& launch : launches())
        timed.push_back(launch.metric("gpc__cycles_elapsed.max") > 0);
    EXPECT_THAT(timed, testing::ElementsAre(false, true, false));
}

TEST_F(Statistics, SurviveACrashAndCtrlC) {
    EXPECT_EQ(run("exec warpsim run --stats s.json squares launch 2 crash").exit_status, 128 + SIGKILL);
    EXPECT_THAT(launches(), SizeIs(2));
    EXPECT_EQ(run("exec warpsim run --stats s.json squares launch 3 interrupt").exit_status, 128 + SIGINT);
    EXPECT_THAT(launches(), SizeIs(3));
}

TEST_F(Statistics, ReplaceAnOldFileEvenWithNoLaunches) {
    for (const std::string command : {"warpsim run true", "warpsim run squares", "linked-13"}) {
        output("export WARPSIM_STATS=s.json; warpsim run squares launch 1 && " + command);
        EXPECT_THAT(launches(), SizeIs(0)) << command;
    }
}

TEST_F(Statistics, ComeFromAProgramBehindAWrapperScriptThatChangesFolder) {
    workspace_.write("gpu.toml", "sm.count = 2");
    output(
        "mkdir inner; warpsim run --config gpu.toml --stats s.json sh -c 'cd inner && squares launch 2; "
        "true'");
    EXPECT_THAT(launches(), SizeIs(2));
}

TEST_F(Statistics, OfAChildGoToAFileOfItsOwn) {
    for (const std::string way : {"warpsim run squares", "linked-13"}) {
        expect("rm -f s.json; export WARPSIM_STATS=s.json; " + way +
                   " shell 'linked-13 launch 5' launch 1 fork launch 1 && mv s.*.json child.json",
               0, "belongs to another process");
        EXPECT_THAT(launches(), SizeIs(2));
        EXPECT_THAT(launches("child.json"), SizeIs(5));
    }
}

TEST_F(Statistics, OfAScriptsSecondProgramDoNotReplaceThoseOfItsFirst) {
    output(
        "warpsim run --stats s.json sh -c 'squares launch 2; squares launch 1' && mv s.*.json second.json");
    EXPECT_THAT(launches(), SizeIs(2));
    EXPECT_THAT(launches("second.json"), SizeIs(1));
}

TEST_F(Statistics, StayShortOnTheTerminalWithThousandsOfLaunches) {
    const std::string text = output("warpsim run --stats s.json squares launch 2000");
    EXPECT_LT(std::ranges::count(text, '\n'), 50);
    EXPECT_THAT(text, ContainsRegex("2,000 .* squares"));
    EXPECT_THAT(launches(), SizeIs(2000));
}

using Timeline = ShellTest;

TEST_F(Timeline, ShowsKernelsAndCopies) {
    const std::string text =
        output("warpsim run --timeline t.json.gz squares launch 2 >/dev/null 2>&1 && zcat t.json.gz");
    EXPECT_THAT(text, ContainsRegex("stream.*squares.*squares.*cop.*\n]\n$"));
}

using Trace = ShellTest;

TEST_F(Trace, ShowsSourceLinesAndMemoryAccesses) {
    const std::string text =
        output("warpsim run --quiet --isa ptx --trace t.txt squares launch 1 && cat t.txt");
    EXPECT_THAT(text, HasSubstr("squares.cu:"));
    EXPECT_THAT(text, HasSubstr("global"));
}

TEST_F(Trace, IsCompressedWhenItsNameSaysSo) {
    output(
        "for file in t.txt t.gz; do warpsim run --trace $file squares launch 1; done; test -s t.txt && zcat "
        "t.gz | cmp - t.txt");
}

TEST_F(Trace, KeepsEveryProgramOfAScriptAndNothingOfAnEarlierRun) {
    output("echo old >two.txt; warpsim run --quiet --trace one.txt squares launch 1");
    output("warpsim run --quiet --trace two.txt -- sh -c 'squares launch 1; squares launch 1'");
    output("test -s one.txt && cat one.txt one.txt | cmp - two.txt");
}

TEST_F(Trace, EachFilterLeavesSomeOfIt) {
    const auto bytes = [&](const std::string& filter) {
        return std::stoul(output("warpsim run --isa ptx --trace t.txt " + filter +
                                 " squares launch 2 >/dev/null 2>&1 && wc -c <t.txt"));
    };
    const u64 whole = bytes("");
    const u64 nothing = bytes("--trace-blocks 1");
    for (const char* filter : {"--trace-kernels 1", "--trace-threads 2", "--trace-instructions 0-1"}) {
        EXPECT_THAT(bytes(filter), testing::AllOf(testing::Gt(nothing), testing::Lt(whole))) << filter;
    }
}

}  // namespace
}  // namespace warpsim
