// A launch between its submission and its completion.
#pragma once

#include <memory>
#include <vector>

#include "cuda-sim/block.h"
#include "engine/launch.h"
#include "engine/occupancy.h"
#include "timing/kernel_on_sm.h"

namespace warpsim::engine {

struct RunningLaunch {
    u64 id = 0;
    Launch launch;
    std::unique_ptr<sim::Grid> grid;
    BlockFootprint footprint;
    Occupancy occupancy;
    timing::TimedKernel timed;  // Only `number` is set for a launch that is not timed.

    Cycle start = 0;        // On the timeline, before the launch's own cost.
    Cycle first_block = 0;  // When blocks may start.
    u64 blocks = 0, dispatched = 0, finished = 0;
    std::vector<u8> resident_on;  // By SM.
    std::vector<u32> sms_used;
    Cycle last_end = 0;
    f64 host_seconds = 0, serial_seconds = 0;
};

// A block's stay on an SM.
struct Placement {
    RunningLaunch* launch = nullptr;
    u64 index = 0;
    sim::WarpMask slots = 0;
    u32 sm = 0;
    Cycle time = 0;  // Its start, and then its end.
};

}  // namespace warpsim::engine
