// Memory for the state that every quantum sweeps through. It lies in huge pages, because with small ones the
// host spends as long on TLB misses as on the simulation.
#pragma once

#include <new>
#include <vector>

#include "common/types.h"

namespace warpsim {

constexpr size_t kHostLineBytes = 64;

// Zeroed, and aligned to two of the host's cache lines. Freed blocks are kept for reuse.
void* allocate_hot(size_t bytes);
void free_hot(void* block, size_t bytes);

template <typename T>
struct HotAllocator {
    using value_type = T;

    HotAllocator() = default;
    template <typename U>
    explicit HotAllocator(const HotAllocator<U>&) {}

    T* allocate(size_t count) { return static_cast<T*>(allocate_hot(count * sizeof(T))); }
    void deallocate(T* block, size_t count) { free_hot(block, count * sizeof(T)); }
    bool operator==(const HotAllocator&) const = default;
};

template <typename T>
using HotVector = std::vector<T, HotAllocator<T>>;

// push_back would build the item on the stack and read it back in wider pieces, which stalls the host.
template <typename T>
[[gnu::always_inline]] inline T& append(HotVector<T>& list, const T& item) {
    return list.emplace_back() = item;
}

// A base class that puts objects made with `new` there.
struct Hot {
    static void* operator new(size_t bytes) { return allocate_hot(bytes); }
    static void operator delete(void* block, size_t bytes) { free_hot(block, bytes); }
};

// Asks the host to start loading a line that will soon be needed. GCC would take a function that only calls
// __builtin_prefetch to have no effect, and drop the calls to it.
inline void prefetch_line(const void* address) { asm volatile("prefetcht0 (%0)" : : "r"(address)); }

template <typename T>
void prefetch(const T& object) {
#pragma GCC unroll 4
    for (size_t at = 0; at < sizeof(T); at += kHostLineBytes)
        prefetch_line(reinterpret_cast<const char*>(&object) + at);
}

template <typename Range>
void prefetch_all(const Range& items) {
    const auto* bytes = reinterpret_cast<const char*>(items.data());
    for (size_t at = 0; at < items.size() * sizeof(items[0]); at += kHostLineBytes) prefetch_line(bytes + at);
}

}  // namespace warpsim
