#include "cuda-sim/pending_writes.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace warpsim::sim {
namespace {

constexpr size_t kPrefetchDistance = 12;

u32 share_of(const std::byte* host, u32 shares) {
    const u32 page = u32(reinterpret_cast<uintptr_t>(host) >> 12) * 0x9e3779b1;
    return u32(u64{page} * shares >> 32);
}

// Touches no other byte: the host may be using its neighbours in mapped memory.
void copy_written(std::byte* to, const std::byte* from, const WrittenBytes& written) {
    const u32 whole = written.whole_words();
    if (whole == ~0U) {
        std::memcpy(to, from, kLineBytes);
        return;
    }
    for (const u32 word : SetBits(whole)) std::memcpy(to + 4 * word, from + 4 * word, 4);
    if (written.touched_words() == whole) return;
    for (u32 byte = 0; byte < 4; ++byte) {
        for (const u32 word : SetBits(written.by_byte[byte] & ~whole))
            to[4 * word + byte] = from[4 * word + byte];
    }
}

}  // namespace

PendingWrites::Line& PendingWrites::add_line(std::byte* host, u32 bucket) {
    if (4 * lines_.size() >= buckets_.size()) {
        buckets_.assign(2 * buckets_.size(), 0);
        for (u32 entry = 0; Line & line : lines_) buckets_[line.bucket = probe(line.host)] = ++entry;
        bucket = probe(host);
    }
    if (data_.size() == lines_.size()) data_.resize(buckets_.size() / 4);
    buckets_[bucket] = lines_.size() + 1;
    Line& line = lines_.emplace_back();
    line.host = host;
    line.bucket = bucket;
    return line;
}

const std::byte* PendingWrites::completed(Line& line) {
    if (!std::exchange(line.complete, true)) {
        WrittenBytes rest = line.written;
        for (u32& mask : rest.by_byte) mask = ~mask;
        copy_written(data(line), line.host, rest);
    }
    return data(line);
}

void PendingWrites::add_atomic(Cycle time, const Step& step, const Registers& registers, AtomicPlace place,
                               LaneMask lanes, const LanePointers& targets) {
    atomics_.push_back({time, &step, registers, place, lanes, u32(operands_.size()), targets});
    for (u32 source = 2; source < step.source_count; ++source)
        operands_.push_back(registers.read(step.source(source)));
}

void PendingWrites::commit_stores(u32 share, u32 shares) const {
    for (size_t i = 0; i < lines_.size() + kPrefetchDistance; ++i) {
        if (i < lines_.size() && share_of(lines_[i].host, shares) == share) {
            const u32 words = lines_[i].written.touched_words();
            if (u16(words) != 0) prefetch_line(lines_[i].host);
            if (words >> 16 != 0) prefetch_line(lines_[i].host + kLineBytes / 2);
        }
        if (i < kPrefetchDistance) continue;
        const Line& line = lines_[i - kPrefetchDistance];
        if (share_of(line.host, shares) != share) continue;
        copy_written(line.host, reinterpret_cast<const std::byte*>(&data_[i - kPrefetchDistance]),
                     line.written);
    }
}

void PendingWrites::commit(std::span<PendingWrites* const> sms, u32 share, u32 shares) {
    struct Entry {
        Cycle time;
        const PendingAtomic* atomic;
        const Lanes* operands;
    };
    std::vector<Entry> entries;
    for (const PendingWrites* sm : sms) {
        sm->commit_stores(share, shares);
        for (const PendingAtomic& atomic : sm->atomics_) {
            entries.push_back({atomic.time, &atomic, &sm->operands_[atomic.first_operand]});
        }
    }
    std::ranges::stable_sort(entries, {}, &Entry::time);
    for (const auto& [time, atomic, operands] : entries) {
        LaneMask lanes = atomic->lanes;
        for (const u32 lane : SetBits(shares > 1 ? lanes : 0)) {
            if (share_of(atomic->targets[lane], shares) != share) lanes &= ~(1U << lane);
        }
        apply_atomic(*atomic->step, atomic->place, lanes, atomic->targets, operands, atomic->registers);
    }
}

void PendingWrites::clear() {
    for (const Line& line : lines_) buckets_[line.bucket] = 0;
    regions_ = 0;
    lines_.clear();
    atomics_.clear();
    operands_.clear();
}

}  // namespace warpsim::sim
