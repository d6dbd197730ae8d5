// One SM's stores and atomics to global memory in the current quantum. Memory is read-only while SMs run, so
// these wait here for the commit, and only their own SM sees them before it.
#pragma once

#include <array>
#include <span>

#include "common/hot_memory.h"
#include "cuda-sim/atomics.h"
#include "cuda-sim/device_memory.h"

namespace warpsim::sim {

// Which bytes of a line were written: bit W of entry B stands for byte B of word W.
struct WrittenBytes {
    std::array<u32, 4> by_byte{};

    void add_words(u32 words) {
        for (u32& mask : by_byte) mask |= words;
    }
    u32 whole_words() const { return by_byte[0] & by_byte[1] & by_byte[2] & by_byte[3]; }
    u32 touched_words() const { return by_byte[0] | by_byte[1] | by_byte[2] | by_byte[3]; }
};

struct PendingAtomic {
    Cycle time = 0;
    const Step* step = nullptr;
    Registers registers;
    AtomicPlace place = AtomicPlace::Device;
    LaneMask lanes = 0;
    u32 first_operand = 0;
    LanePointers targets{};
};

class PendingWrites {
public:
    struct Line {
        WrittenBytes written;
        std::byte* host = nullptr;  // Where it belongs.
        u32 bucket = 0;
        bool complete = false;  // The bytes that were not written have been copied from memory.
        bool has_atomic = false;
    };

    PendingWrites() : buckets_(kFirstBuckets) {}

    bool empty() const { return lines_.empty(); }
    size_t size() const { return lines_.size() + atomics_.size(); }
    bool has_atomics() const { return !atomics_.empty(); }
    // Regions are told apart by one bit of 64, so that most loads skip the look-up.
    bool touches(u64 region_bit) const { return (regions_ & region_bit) != 0; }
    void touch(u64 region_bit) { regions_ |= region_bit; }

    // The entry for the line at `host`, added if new. It is valid until the next call.
    Line& line(std::byte* host) {
        const u32 bucket = probe(host);
        return buckets_[bucket] != 0 ? lines_[buckets_[bucket] - 1] : add_line(host, bucket);
    }
    std::byte* data(const Line& line) { return reinterpret_cast<std::byte*>(&data_[&line - lines_.data()]); }
    // The line at `host` as this SM sees it.
    const std::byte* view(const std::byte* host) {
        const u32 entry = buckets_[probe(host)];
        return entry == 0 ? host : completed(lines_[entry - 1]);
    }
    bool has_atomic(const std::byte* host) const {
        const u32 entry = buckets_[probe(host)];
        return entry != 0 && lines_[entry - 1].has_atomic;
    }
    void add_atomic(Cycle time, const Step& step, const Registers& registers, AtomicPlace place,
                    LaneMask lanes, const LanePointers& targets);

    // Commits every SM's writes to one of `shares` disjoint parts of memory: first the stores in SM order,
    // then the atomics in (time, SM) order. No store follows its own SM's atomic to a line, since it would
    // have waited.
    static void commit(std::span<PendingWrites* const> sms, u32 share, u32 shares);
    void clear();

private:
    static constexpr size_t kFirstBuckets = 256;

    u32 probe(const std::byte* host) const {
        const u32 mask = buckets_.size() - 1;
        u32 bucket = u32(reinterpret_cast<uintptr_t>(host) * 0x9e3779b97f4a7c15 >> 39) & mask;
        while (buckets_[bucket] != 0 && lines_[buckets_[bucket] - 1].host != host)
            bucket = (bucket + 1) & mask;
        return bucket;
    }
    Line& add_line(std::byte* host, u32 bucket);
    const std::byte* completed(Line& line);
    void commit_stores(u32 share, u32 shares) const;

    u64 regions_ = 0;
    HotVector<u32> buckets_;  // An index into lines_, plus one.
    HotVector<Line> lines_;
    HotVector<Lanes> data_;
    HotVector<PendingAtomic> atomics_;
    HotVector<Lanes> operands_;
};

}  // namespace warpsim::sim
