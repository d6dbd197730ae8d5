// A queue whose items are numbered in order, and can be reached by number.
#pragma once

#include "common/hot_memory.h"

namespace warpsim::timing {

template <typename T>
class Ring {
public:
    // Numbers wrap around, so compare them through `holds` alone.
    u32 first() const { return first_; }
    u32 next() const { return next_; }
    u32 size() const { return next_ - first_; }
    bool empty() const { return next_ == first_; }
    bool holds(u32 number) const { return number - first_ < size(); }

    T& operator[](u32 number) { return items_[number & mask_]; }
    const T& operator[](u32 number) const { return items_[number & mask_]; }

    // Returns the new item, which the caller must set.
    T& push() {
        if (size() > mask_) [[unlikely]] {
            grow();
        }
        // Starts the host on the items that will be pushed soon.
        prefetch_line(&(*this)[next_ + 2 * kHostLineBytes / sizeof(T)]);
        return (*this)[next_++];
    }
    void pop() { ++first_; }
    // Starts the host on the items that are next to be popped and pushed.
    void prefetch_ends() const {
        for (u32 ahead = 0; ahead < 2 * kHostLineBytes / sizeof(T);
             ahead += std::max<u32>(kHostLineBytes / sizeof(T), 1)) {
            prefetch_line(&(*this)[first_ + ahead]);
            prefetch_line(&(*this)[next_ + ahead]);
        }
    }

private:
    static constexpr u32 kFirstSize = 16;

    [[gnu::noinline]] void grow() {
        HotVector<T> larger(2 * items_.size());
        for (u32 number = first_; number != next_; ++number) larger[number % larger.size()] = (*this)[number];
        items_ = std::move(larger);
        mask_ = items_.size() - 1;
    }

    HotVector<T> items_ = HotVector<T>(kFirstSize);
    u32 mask_ = kFirstSize - 1, first_ = 0, next_ = 0;
};

}  // namespace warpsim::timing
