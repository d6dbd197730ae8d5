// The options of a run. `warpsim run --NAME` and the variable WARPSIM_NAME are the same option.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/types.h"
#include "config/loader.h"
#include "config/selection.h"

namespace warpsim::config {

enum class Mode { kTiming, kFunctional };
enum class Isa { kAuto, kPtx, kSass };
enum class CacheControl { kNone, kAll };

struct TraceOptions {
    std::string file;        // Empty when off. A name ending in .gz is compressed.
    Selection kernels;       // Launch number from 0, or demangled name.
    Selection blocks;        // Linear index in the grid.
    Selection threads;       // Linear index in the block.
    Selection instructions;  // Index in the kernel, or opcode name.
};

struct RunOptions {
    std::string config = kDefaultConfig;
    std::vector<std::string> set;  // KEY=VALUE
    std::vector<std::string> plugins;
    Mode mode = Mode::kTiming;
    Isa isa = Isa::kAuto;
    u32 threads = 0;  // 0 means one for each core that the process may run on.
    CacheControl cache_control = CacheControl::kNone;
    std::string stats;
    TraceOptions trace;
    Cycle max_cycles = kNever;  // For each kernel.
    Selection kernels;  // The launches to time, by number from 0 or by name. The rest run functionally.
    bool warm_caches = false;  // Launches that are not timed still fill the caches.
    std::string timeline;
    bool quiet = false;
    bool serial_time = false;
    bool profile = false;  // Timed launches also get statistics for each instruction.
};

// Throws if a variable holds a bad value.
RunOptions run_options_from_environment();

struct RunOption {
    enum class Kind { kValue, kFlag, kList, kOutputFile };

    std::string_view name;  // "cache-control"
    Kind kind;
    std::string_view value_name;
    std::string_view help;
    void (*store)(RunOptions& options, std::string_view value);

    std::string variable() const;  // "WARPSIM_CACHE_CONTROL"
    // Calls `store`, and names the option as `given_as` in any error.
    void apply(RunOptions& options, std::string_view value, std::string_view given_as) const;
};
std::span<const RunOption> run_option_table();

// Separates the items of a list option in its variable.
constexpr char kListSeparator = ';';

}  // namespace warpsim::config
