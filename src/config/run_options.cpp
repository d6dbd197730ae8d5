#include "config/run_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/error.h"
#include "common/text.h"

namespace warpsim::config {
namespace {

constexpr u64 kMaxThreads = 1024;

// `names` is in the order of the enumeration.
template <typename Enum>
void choose(Enum& choice, std::string_view value, std::initializer_list<std::string_view> names) {
    const auto found = std::ranges::find(names, lower_case(value));
    if (found == names.end()) fail("it must be one of: {}", fmt::join(names, ", "));
    choice = Enum(found - names.begin());
}

bool is_on(std::string_view value) {
    const std::string word = lower_case(value);
    if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
    if (word == "0" || word == "false" || word == "no" || word == "off") return false;
    fail("it must be 1 or 0");
}

u64 count_up_to(u64 most, std::string_view value) {
    const u64 count = parse_count(value).value_or(0);
    if (count < 1 || count > most) fail("it must be a whole number from 1 to {}", most);
    return count;
}

Selection numbers(std::string_view value) {
    Selection selection(value);
    if (selection.has_names()) fail("it must be numbers and ranges, such as 0,32-63");
    return selection;
}

std::string file_ending_in(std::initializer_list<std::string_view> endings, std::string_view path) {
    const std::string lower = lower_case(path);
    if (std::ranges::none_of(endings, [&](std::string_view ending) { return lower.ends_with(ending); })) {
        fail("the file's name must end in {}", fmt::join(endings, " or "));
    }
    return std::string(path);
}

using enum RunOption::Kind;
using Text = std::string_view;

constexpr RunOption kOptions[] = {
    {"config", kValue, "NAME|FILE", "The GPU: a shipped config or a TOML file (default h100)",
     [](RunOptions& options, Text value) { options.config = value; }},
    {"set", kList, "KEY=VALUE", "Override one key of the config; may be repeated",
     [](RunOptions& options, Text value) { options.set.emplace_back(value); }},
    {"plugin", kList, "FILE.so", "Load policies of your own; may be repeated",
     [](RunOptions& options, Text value) { options.plugins.emplace_back(value); }},
    {"mode", kValue, "timing|functional", "Functional mode computes results without cycles (default timing)",
     [](RunOptions& options, Text value) { choose(options.mode, value, {"timing", "functional"}); }},
    {"isa", kValue, "auto|ptx|sass", "The code to run; auto takes SASS where it can (default auto)",
     [](RunOptions& options, Text value) { choose(options.isa, value, {"auto", "ptx", "sass"}); }},
    {"threads", kValue, "N", "Host threads (default: one for each core that the process may use)",
     [](RunOptions& options, Text value) { options.threads = count_up_to(kMaxThreads, value); }},
    {"cache-control", kValue, "none|all", "all empties the caches before each kernel (default none)",
     [](RunOptions& options, Text value) { choose(options.cache_control, value, {"none", "all"}); }},
    {"stats", kOutputFile, "FILE.json|FILE.csv", "Write every launch's counters, with the resolved config",
     [](RunOptions& options, Text value) { options.stats = file_ending_in({".json", ".csv"}, value); }},
    {"profile", kFlag, "", "Add counts for each instruction to the JSON statistics, for `warpsim report`",
     [](RunOptions& options, Text value) { options.profile = is_on(value); }},
    {"timeline", kOutputFile, "FILE.json[.gz]", "Write a timeline for Perfetto",
     [](RunOptions& options, Text value) {
         options.timeline = file_ending_in({".json", ".json.gz"}, value);
     }},
    {"kernels", kValue, "LIST",
     "Time only these launches (numbers from 0, ranges, names); run the rest functionally",
     [](RunOptions& options, Text value) { options.kernels = Selection(value); }},
    {"warm-caches", kFlag, "", "Let the launches that --kernels leaves out fill the caches",
     [](RunOptions& options, Text value) { options.warm_caches = is_on(value); }},
    {"max-cycles", kValue, "N", "Stop a kernel after this many cycles, and show where its warps are",
     [](RunOptions& options, Text value) { options.max_cycles = count_up_to(kNever / 4, value); }},
    {"trace", kOutputFile, "FILE[.gz]", "Log each executed instruction",
     [](RunOptions& options, Text value) { options.trace.file = value; }},
    {"trace-kernels", kValue, "LIST", "Trace only these launches (numbers from 0, ranges, names)",
     [](RunOptions& options, Text value) { options.trace.kernels = Selection(value); }},
    {"trace-blocks", kValue, "LIST", "Trace only these blocks (linear indices, ranges)",
     [](RunOptions& options, Text value) { options.trace.blocks = numbers(value); }},
    {"trace-threads", kValue, "LIST", "Trace only these threads of a block (linear indices, ranges)",
     [](RunOptions& options, Text value) { options.trace.threads = numbers(value); }},
    {"trace-instructions", kValue, "LIST", "Trace only these instructions (indices, ranges, opcode names)",
     [](RunOptions& options, Text value) { options.trace.instructions = Selection(value); }},
    {"serial-time", kFlag, "", "Print how much of each launch's host time more threads cannot shorten",
     [](RunOptions& options, Text value) { options.serial_time = is_on(value); }},
    {"quiet", kFlag, "", "Print no tables and no progress; errors still show",
     [](RunOptions& options, Text value) { options.quiet = is_on(value); }},
};

}  // namespace

std::span<const RunOption> run_option_table() { return kOptions; }

std::string RunOption::variable() const {
    std::string text = "WARPSIM_";
    for (const char letter : name) text += letter == '-' ? '_' : char(letter - 'a' + 'A');
    return text;
}

void RunOption::apply(RunOptions& options, std::string_view value, std::string_view given_as) const try {
    if (value.empty()) fail("it is empty");
    store(options, value);
} catch (const Error& error) {
    fail("bad value '{}' for {}: {}", value, given_as, error.what());
}

RunOptions run_options_from_environment() {
    RunOptions options;
    for (const RunOption& option : kOptions) {
        const std::string variable = option.variable();
        const char* value = std::getenv(variable.c_str());
        if (!value || !*value) continue;
        for (const Text item :
             option.kind == kList ? split(value, kListSeparator) : std::vector<Text>{value}) {
            option.apply(options, item, variable);
        }
    }
    if (options.profile && !lower_case(options.stats).ends_with(".json"))
        fail("--profile writes into the JSON statistics. Add --stats FILE.json");
    if (options.profile && options.mode != Mode::kTiming)
        fail("--profile needs the timing model. Leave out --mode functional");
    return options;
}

}  // namespace warpsim::config
