// Executes warp instructions for one SM. It knows what they compute, and nothing of when.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cuda-sim/access.h"
#include "cuda-sim/block.h"
#include "cuda-sim/fault.h"
#include "cuda-sim/host_services.h"
#include "cuda-sim/pending_writes.h"

namespace warpsim::sim {

// What an instruction did besides computing, as bits.
enum Effect : u32 {
    kAccessed = 1,         // `access` describes it.
    kJumped = 2,           // The warp does not go on to the next instruction.
    kSwitched = 4,         // Other lanes run now.
    kStopped = 8,          // The warp's state is no longer Running.
    kRetry = 16,           // It did nothing, and must be the first to run after the commit.
    kReleased = 32,        // `released` left a barrier; this warp may be among them.
    kSlept = 64,           // For `sleep_ns`.
    kResultPending = 128,  // Its results are written at the commit, and must not be used before.
    kReadClock = 256,
};

// The part of a region that shares an address's high word, so that lanes need only their low word.
struct Window {
    u32 high = 0, first = 0;
    u64 size = 0;
    uintptr_t host_origin = 0;  // These two are for a low word of 0.
    u32 line_origin = 0;
    u64 region_bit = 0;

    bool holds(u64 address, u32 bytes) const {
        return address >> 32 == high && u64{u32(address) - first} + bytes <= size;
    }
    std::byte* host(u32 low) const { return reinterpret_cast<std::byte*>(host_origin + low); }
};

// Stands between a scheduler and the executor, to see each instruction.
class Observer {
public:
    virtual ~Observer() = default;
    virtual u32 execute(Executor& executor) = 0;
};

class Executor {
public:
    Executor(const DeviceMemory& memory, u32 sm) : memory(memory), sm(sm) {}

    void select(Warp& chosen) {
        warp = &chosen;
        registers = chosen.registers;
    }

    // Executes the selected warp's next instruction, and returns its Effects. Throws a Fault.
    u32 execute() { return observer == nullptr ? execute_unobserved() : observer->execute(*this); }

    u32 execute_unobserved() {
        Paths& paths = warp->paths;
        const DecodedInstruction& instruction = warp->code[pc = paths.pc++];
        const LaneMask active = paths.active & registers.read_predicate(instruction.guard);
        if (active == 0) return 0;
        take_steps({instruction.steps, instruction.step_count}, active);
        return effects == 0 ? 0 : settle();
    }

    // Executes the next instructions that only compute, and returns how many.
    u32 execute_run() {
        Paths& paths = warp->paths;
        const DecodedInstruction& first = warp->code[paths.pc];
        if (observer == nullptr) {
            paths.pc += first.run_instructions;
            take_steps({first.steps, first.run_steps}, paths.active);
        } else {
            for (u32 left = first.run_instructions; left != 0; --left) execute();
        }
        return first.run_instructions;
    }

    // The global load or store that a warp executes next, for prefetching on the host.
    struct ComingAccess {
        const Step* step = nullptr;
        const Lanes* low = nullptr;  // Without the step's offset.
        LaneMask lanes = 0;          // None if the next instruction is something else.

        bool loads() const { return step->result_count != 0; }
        u32 first() const { return (*low)[std::countr_zero(lanes)]; }
        u32 last() const { return (*low)[std::bit_width(lanes) - 1]; }
    };
    static ComingAccess coming_access(const Warp& warp) {
        const DecodedInstruction& next = warp.code[warp.paths.pc];
        if (next.global_access == nullptr) return {};
        return {next.global_access, &warp.registers.read(next.global_access->source(0)),
                warp.paths.active & warp.registers.read_predicate(next.guard)};
    }

    // Starts the host on the data that it loads, and calls `visit` with the physical lines that it can tell.
    template <typename Visit>
    void prefetch_access(const ComingAccess& coming, Visit visit) const {
        if (coming.lanes == 0) return;
        const Window& window = last_window(*coming.step);
        const bool coalesced = coming.last() - coming.first() < 4 * kLineBytes;
        if (coalesced && coming.loads()) {
            const std::byte* data = window.host(coming.first() + coming.step->offset);
            prefetch_line(data + kHostLineBytes);
            prefetch_line(data + kLineBytes - 1);
        }
        for (const u32 lane : SetBits(coalesced ? coming.lanes & -coming.lanes : coming.lanes)) {
            const u32 low = (*coming.low)[lane] + coming.step->offset;
            if (coming.loads()) prefetch_line(window.host(low));
            visit(window.line_origin + low / kLineBytes);
        }
    }

    // Between quanta, once the writes are committed.
    bool has_host_calls() const { return !host_calls_.empty(); }
    void serve_host_calls(HostServices& services);
    // Forgets the quantum's writes, and regions that were freed.
    void begin_quantum();

    // The rest is for handlers.
    void take_steps(std::span<const Step> steps, LaneMask active) {
        for (const Step& step : steps) step.handler(*this, step, active | LaneMask(s32{step.forced_lanes}));
    }
    const Grid& grid() const { return warp->block->grid(); }
    [[noreturn]] void fault(FaultKind kind, u32 lane, std::string_view what) const;
    void await_commit();
    void await_result() { effects |= kResultPending; }
    void retry_after_commit();
    void request_yield() { effects |= kYielded; }
    void park(const Path& path);
    void exit(LaneMask lanes);
    void note_release(WarpMask warps);
    void queue_host_call(const Step& step, LaneMask lanes);
    // The window that holds a lane's address in `access`, and `bytes` after it. Faults if there is none.
    const Window& window_for(const Step& step, u32 lane, u32 bytes) {
        const Window& window = last_window(step);
        return window.holds(access.address(lane), bytes) ? window : find_window(step, lane, bytes);
    }
    // Such as "read of 4 bytes at global address 0x...".
    std::string describe_access(u32 lane) const;

    Registers registers;  // Of the selected warp.
    Warp* warp = nullptr;
    Observer* observer = nullptr;
    u32 pc = 0;  // Of the instruction that is executing.
    u32 effects = 0;
    Cycle now = 0;                  // What the clock registers read.
    bool reports_accesses = false;  // Whether `access` needs its lines and wavefronts.
    WarpMask released = 0;
    u32 sleep_ns = 0;
    u32 matched_values = 1;  // How many different ones a match found. Its reader resets it.
    const DeviceMemory& memory;
    const u32 sm;
    PendingWrites writes;
    Access access;

    // The first overrun that the hardware would let pass, for the engine to report.
    struct Overrun {
        const Grid* grid;
        std::string message;
    };
    std::optional<Overrun> overrun;

private:
    static constexpr size_t kWindowHints = 128;
    static constexpr u32 kYielded = 1U << 30, kParked = 1U << 31;

    static size_t hint_index(const Step& step) {
        return reinterpret_cast<uintptr_t>(&step) / sizeof(Step) % kWindowHints;
    }
    const Window& last_window(const Step& step) const { return windows_[window_hints_[hint_index(step)]]; }
    u32 settle() {
        if (effects >= kYielded) switch_path();
        return std::exchange(effects, 0);
    }
    void switch_path();
    void complete_collectives();
    void execute_together(std::span<const Path> paths, LaneMask lanes);
    void check_for_deadlock() const;
    std::string locate(u32 lane, std::string_view what) const;
    const Window& find_window(const Step& step, u32 lane, u32 bytes);

    struct HostCall {
        Warp* warp;
        const Step* step;
        u32 pc;
        LaneMask lanes;
    };
    std::vector<HostCall> host_calls_;
    u64 windows_generation_ = 0;
    u32 windows_found_ = 0;
    std::array<u8, kWindowHints> window_hints_{};  // The window that each step used last.
    std::array<Window, 16> windows_{};
    Window padded_window_;  // Never kept, so that each launch's overrun is seen.
};

}  // namespace warpsim::sim
