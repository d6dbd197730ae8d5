// The SMs and the memory system, advanced together one quantum at a time.
//
// No SM can affect another sooner than a trip to the L2 and back. So each runs alone for that long, with
// global memory read-only (the SM phase). Then their writes are committed and the memory system catches up
// (the memory phase). Neither phase's result depends on the order of its tasks, so threads change nothing but
// the speed.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/core.h"
#include "engine/trace.h"
#include "engine/worker_pool.h"

namespace warpsim::engine {

class Chip {
public:
    Chip(const config::Config& config, const sim::DeviceMemory& memory, sim::HostServices& services,
         u32 threads, Trace* trace);

    Core& core(u32 sm) { return cores_[sm]; }
    timing::MemorySystem& memory_system() { return memory_system_; }
    void assign(const Placement& block);
    void preload(const RunningLaunch& launch);
    void flush_caches();

    // The cycle at which a timed quantum next has work, which may be in the past.
    Cycle next_event() const;
    // Returns the quantum's end, and appends the blocks that finished. Throws the first SM's Fault.
    Cycle run_quantum(bool timed, Cycle begin, std::vector<Placement>& finished);

    // Set it to add up the host's time in the phases that threads share, or would if there were several.
    f64* parallel_seconds = nullptr;

private:
    struct alignas(64) Group {
        u32 first = 0, end = 0;
        // Gathered in the SM phase, so that the one thread that runs between phases need not visit every SM.
        u64 work = 0, most_work = 0;
        std::vector<sim::PendingWrites*> writes;
        std::vector<Placement> finished;
        std::vector<Core*> with_requests;
    };

    void run_sms(Group& group, bool timed, Cycle begin);
    void run_tasks(u32 count, const std::function<void(u32)>& task);
    void serve_requests(Core& core);
    void report_overrun(Core& core);
    u32 group_of(u32 sm) const;

    const config::Config& config_;
    sim::HostServices& services_;
    Trace* trace_;
    u32 threads_, quantum_;
    std::vector<Group> groups_;
    HotVector<Core> cores_;
    timing::MemorySystem memory_system_;
    WorkerPool pool_;
    u64 last_work_ = 0;
    std::vector<sim::PendingWrites*> writes_;
    std::vector<std::string> overrun_kernels_;
};

}  // namespace warpsim::engine
