// Objects that come and go, reached by index, with no allocation once the pool has grown.
#pragma once

#include "common/hot_memory.h"

namespace warpsim::timing {

template <typename T>
class Pool {
public:
    u32 add(const T& item) {
        if (free_.empty()) [[unlikely]] {
            grow();
        }
        const u32 index = free_.back();
        free_.pop_back();
        items_[index] = item;
        return index;
    }
    void remove(u32 index) { free_.push_back(index); }
    void prefetch_free() const { prefetch_line(free_.data() + free_.size()); }
    T& operator[](u32 index) { return items_[index]; }

private:
    [[gnu::noinline]] void grow() {
        free_.push_back(items_.size());
        items_.emplace_back();
    }

    HotVector<T> items_;
    HotVector<u32> free_;
};

}  // namespace warpsim::timing
