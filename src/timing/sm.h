// One SM: decides at which cycle each warp issues, and has the executor carry the instruction out then.
//
// Nothing ticks. A warp sleeps until the cycle at which its next instruction could issue, or until a reply
// says when that is.
#pragma once

#include <array>
#include <memory>

#include "cuda-sim/executor.h"
#include "timing/l1_cache.h"
#include "timing/read_only_cache.h"
#include "timing/sub_core.h"
#include "timing/wheel.h"

namespace warpsim::timing {

class alignas(64) Sm : public Hot {
public:
    struct FinishedBlock {
        sim::Block* block;
        Cycle end;
    };

    Sm(const config::Config& config, const AddressMap& map, sim::Executor& executor,
       Mailboxes<Request>& outbox);

    // Between quanta.
    KernelOnSm& add_kernel(const TimedKernel& kernel);
    KernelOnSm& kernel(u32 number) { return *kernels_[number]; }
    void flush_caches() { instructions_.clear(); }
    // The next cycle at which it has anything to do, if no reply comes first.
    Cycle next_event() const { return next_event_; }

    // These start the host on what the next quantum reads.
    void prefetch_queues() const;
    void prefetch_fills(std::span<const Reply> replies) const { port_.prefetch(replies); }

    // A quantum is add_block and receive in any order, and then run. The first warp starts at `start`.
    void add_block(sim::Block& block, u32 kernel, Cycle start);
    void receive(std::span<const Reply> replies);
    // Returns how many instructions issued.
    u32 run(Cycle begin, Cycle end, HotVector<FinishedBlock>& finished);

private:
    struct alignas(64) WarpState {
        sim::Warp* warp = nullptr;
        KernelOnSm* kernel = nullptr;
        const Issue* next = nullptr;  // The executor may be some pure instructions behind it.
        Readiness* scoreboard = nullptr;
        Readiness wake;       // When `next` could issue, were its pipeline free.
        Cycle accounted = 0;  // Its cycles before this have been counted, as issuing or stalled.
        u32 held_by = 0;      // A bit for each fixed scoreboard entry that `next` also waits for.
        u32 generation = 0;   // Tells this warp's replies from those of the slot's last.
        u32 last_write = ~0U;
        u8 copy_group = 0;
        u8 threads = 0;
    };

    void make_room_in_scoreboards(size_t entries);
    bool begin_quantum();
    void resume_after_commit();
    sim::WarpMask eligible(Cycle now) const {
        return ready_ & ~throttled_ & ~(l1_accepts_at_ > now ? wanting_l1_ : 0);
    }
    void issue_all();
    void issue_cycle(Cycle now);
    void issue(u32 slot, SubCore& sub_core, Cycle now);
    void execute(u32 slot, SubCore& sub_core, Cycle now);
    void occupy(u32 slot, SubCore& sub_core, const Issue& issue, Cycle now);
    void account(WarpState& state, const Issue& issue, Cycle pipeline_free, Cycle now);
    Cycle enter_pipeline(u32 slot, SubCore& sub_core, const Issue& issue, u32 passes, Cycle now);
    Cycle enter_unit(u32 slot, SubCore& sub_core, const Issue& issue, u32 passes, Cycle now);
    void set_results(WarpState& state, const Issue& issue, Cycle start);
    void throttle(SubCore& sub_core, ir::Pipeline pipeline, Cycle until);
    void follow_executor(WarpState& state);
    void catch_up(WarpState& state);
    void schedule(u32 slot);
    void schedule(u32 slot, const SubCore& sub_core, const Issue& next, Cycle earliest = 0);
    void warm_up(u32 slot) {
        prefetch_registers(slot);
        prefetch_access(*warps_[slot].warp);
    }
    bool is_cold(u32 slot) const { return (cold_ >> slot & 1) != 0; }
    void prefetch_registers(u32 slot);
    void prefetch_access(const sim::Warp& warp);
    void prefetch_scoreboard(u32 slot) const {
        constexpr size_t kInLine = kHostLineBytes / sizeof(Readiness), kMost = 8 * kInLine;
        prefetch_line(warps_[slot].scoreboard);
        const size_t entries = std::min<size_t>(scoreboard_entries_, kMost);
        for (size_t at = entry::kFirstFree; at < entries; at += kInLine)
            prefetch_line(warps_[slot].scoreboard + at);
    }
    SubCore& sub_core_of(u32 slot) { return sub_cores_[sub_core_numbers_[slot]]; }

    // In sm_effects.cpp: all that an instruction may do besides arithmetic.
    void fetch(u32 slot);
    void follow_up(u32 slot, SubCore& sub_core, const Issue& issue, u32 effects, Cycle start, Cycle now);
    void access_memory(u32 slot, const Issue& issue, Cycle now);
    void pass_through_l1(u32 slot, const Issue& issue, Cycle now);
    void load_constant(u32 slot, const Issue& issue, Cycle now);
    void fence(u32 slot, const Issue& issue, Cycle now);
    void follow_up_rarer(u32 slot, const Issue& issue, u32 effects, Cycle now);
    void leave_barrier(u32 slot);
    void release(sim::WarpMask warps, Cycle time);
    void stop(u32 slot, bool retries, Cycle now);
    void expect(const Gathering& gathering, Continuation continuation);
    template <typename Visit>
    void for_each_entry(const Continuation& continuation, Visit visit);

    const config::Config& config_;
    sim::Executor& executor_;
    Cycle begin_ = 0, end_ = 0, next_event_ = kNever;

    // Each resident warp is in one of these, on the wheel, or at a barrier.
    sim::WarpMask ready_ = 0;
    sim::WarpMask later_ = 0;       // Wakes after this quantum.
    sim::WarpMask unknown_ = 0;     // Waits for a reply.
    sim::WarpMask committing_ = 0;  // Waits for the commit; `retrying_` of them to run an instruction again.
    sim::WarpMask retrying_ = 0;
    sim::WarpMask past_barrier_ = 0;  // Has gone on from a barrier, as it may while it only computes.
    sim::WarpMask replied_ = 0;       // Has had a reply since it was last scheduled.
    sim::WarpMask throttled_ = 0;     // Its pipeline has been taken since it was scheduled.
    sim::WarpMask wanting_l1_ = 0;
    sim::WarpMask cold_ = 0;  // None of its registers has been prefetched in this quantum.
    std::array<sim::WarpMask, ir::kPipelineCount> wanting_{};
    Cycle l1_accepts_at_ = 0;
    u32 first_turn_ = 0;  // The sub-cores take turns to be first to the L1.
    Wheel* wheel_ = nullptr;

    HotVector<SubCore> sub_cores_;
    std::array<u8, sim::kMostWarps> sub_core_numbers_{};
    std::array<Cycle, sim::kMostWarps> wakes_{};
    std::array<u64, sim::kMostWarps> prefetched_{};  // Registers, in this quantum.
    std::array<WarpState, sim::kMostWarps> warps_;
    std::array<u64, sim::kMostWarps> ages_{};
    std::array<sim::WarpMask, sim::kMostWarps> older_{};
    std::array<Cycle, sim::kMostWarps> released_{};  // When each warp's last barrier let it go.
    std::array<Cycle, sim::kMostWarps> drained_{};   // When the L1 took each warp's last instruction.
    HotVector<Readiness> scoreboards_;
    size_t scoreboard_stride_ = 0, scoreboard_entries_ = 0;  // The latest kernel uses that many.
    u64 warps_started_ = 0;
    u32 resident_blocks_ = 0, issued_ = 0;
    std::array<Cycle, ir::kPipelineCount> shared_unit_free_{};
    HotVector<FinishedBlock>* finished_ = nullptr;

    MemoryPort port_;
    L1Cache l1_;
    ReadOnlyCache instructions_, constants_;
    HotVector<std::unique_ptr<KernelOnSm>> kernels_;
    KernelOnSm* latest_kernel_ = nullptr;
};

}  // namespace warpsim::timing
