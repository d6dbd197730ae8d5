// Runs the tasks of a phase on several threads.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "common/types.h"

namespace warpsim::engine {

// The cores that this process may run on, or as many as its container's share of their time would fill.
u32 available_cores(const char* quota_file = "/sys/fs/cgroup/cpu.max");

// A phase ends when its tasks are done, whoever did them. So a thread that the system has put aside holds
// nothing up unless it is in a task, and a forked child, which has no workers, does them all itself.
class WorkerPool {
public:
    WorkerPool(u32 threads, u32 most_tasks);
    ~WorkerPool();

    // Calls `task(index)` for each index below `count`, and rethrows an exception from one. A thread tends to
    // get the same indexes each time, so their data stays in its caches.
    void run(u32 count, const std::function<void(u32)>& task);

private:
    struct alignas(64) Claim {
        std::atomic<u64> phase;
    };
    void start_workers();
    void serve(u32 worker);
    void take_tasks(u32 worker, u64 announced);

    u32 threads_;
    std::vector<std::thread> workers_;
    std::vector<Claim> claims_;
    const std::function<void(u32)>* task_ = nullptr;
    std::mutex failure_mutex_;
    std::exception_ptr failure_;
    alignas(64) std::atomic<u64> announced_ = 0;  // The phase's number above its count of tasks.
    std::atomic<u32> bell_ = 0;  // Rung at each announcement, for workers that have gone to sleep.
    alignas(64) std::atomic<u32> unfinished_ = 0;
};

}  // namespace warpsim::engine
