// The DRAM scheduler that takes a hit in the row in use, and otherwise the oldest request whose bank is
// ready.
#include "timing/policies.h"

namespace warpsim::timing {
namespace {

class FirstReady : public DramScheduler {
    size_t pick(const Queue& queue) override {
        for (size_t i = 0; (i = queue.find(queue.last_row, i)) < queue.rows.size(); ++i) {
            if (queue.start(i) <= queue.soonest) return i;
        }
        size_t best = 0;
        double best_start = queue.start(0);
        for (size_t i = 1; i < queue.rows.size() && best_start > queue.soonest; ++i) {
            if (const double start = queue.start(i); start < best_start) {
                best = i;
                best_start = start;
            }
        }
        return best;
    }
};

const bool kAdded = Registry<DramScheduler>::add<FirstReady>("fr-fcfs");

}  // namespace
}  // namespace warpsim::timing
