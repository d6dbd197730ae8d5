#include "engine/worker_pool.h"

#include <immintrin.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <utility>

#include "cuda-sim/float_environment.h"

namespace warpsim::engine {
namespace {

constexpr u64 kStop = ~u64{0}, kCountBits = 16;

// Phases are too close together to sleep between, but a thread that shares its core must give way.
template <typename Done>
bool spin_until(Done done) {
    constexpr u32 kPauses = 64, kYields = 400;
    for (u32 round = 0; round < kYields; ++round) {
        for (u32 pause = 0; pause < kPauses; ++pause) {
            if (done()) return true;
            _mm_pause();
        }
        sched_yield();
    }
    return false;
}

}  // namespace

u32 available_cores(const char* quota_file) {
    cpu_set_t allowed;
    const u32 cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : std::thread::hardware_concurrency();
    u64 quota = 0, period = 0;  // The quota is "max" if there is none.
    std::ifstream(quota_file) >> quota >> period;
    return quota == 0 || period == 0 ? cores : u32(std::min<u64>(cores, ceil_div(quota, period)));
}

WorkerPool::WorkerPool(u32 threads, u32 most_tasks) : threads_(threads), claims_(most_tasks) {}

WorkerPool::~WorkerPool() {
    announced_ = kStop;
    ++bell_;
    bell_.notify_all();
    for (std::thread& worker : workers_) worker.join();
}

// Workers inherit a full signal mask, so that the program's handlers run on its own threads.
void WorkerPool::start_workers() {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    for (u32 worker = 1; worker < threads_; ++worker)
        workers_.emplace_back([this, worker] { serve(worker); });
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void WorkerPool::run(u32 count, const std::function<void(u32)>& task) {
    if (workers_.empty() && threads_ > 1) start_workers();
    task_ = &task;
    unfinished_ = count;
    const u64 announced = ((announced_ >> kCountBits) + 1) << kCountBits | count;
    announced_ = announced;
    ++bell_;
    bell_.notify_all();
    take_tasks(0, announced);
    if (!spin_until([&] { return unfinished_ == 0; })) {
        for (u32 left = unfinished_; left != 0; left = unfinished_) unfinished_.wait(left);
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void WorkerPool::serve(u32 worker) {
    const sim::FloatEnvironment environment;
    for (u64 seen = 0; seen != kStop;) {
        const u32 bell = bell_;
        if (!spin_until([&] { return announced_ != seen; })) bell_.wait(bell);
        seen = announced_;
        if (seen != kStop) take_tasks(worker, seen);
    }
}

// A thread takes its own share from the front, and then the others' from the back.
void WorkerPool::take_tasks(u32 worker, u64 announced) {
    const u64 phase = announced >> kCountBits;
    const u32 count = announced % (1U << kCountBits);
    const u32 first = worker * count / threads_, own = (worker + 1) * count / threads_ - first;
    for (u32 turn = 0; turn < count; ++turn) {
        const u32 index = turn < own ? first + turn : (first + count - 1 - (turn - own)) % count;
        u64 last = claims_[index].phase.load(std::memory_order_relaxed);
        if (last >= phase || !claims_[index].phase.compare_exchange_strong(last, phase)) continue;
        try {
            (*task_)(index);
        } catch (...) {
            const std::lock_guard lock(failure_mutex_);
            failure_ = std::current_exception();
        }
        if (--unfinished_ == 0) unfinished_.notify_one();
    }
}

}  // namespace warpsim::engine
