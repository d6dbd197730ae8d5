#include "cuda-sim/ops/spaces.h"
#include "cuda-sim/ops/address_checks.h"
#include "cuda-sim/ops/coalesce.h"

WARPSIM_BEGIN_TARGET
namespace {

using ir::MemoryMode;
using ir::Space;

// Local memory has physical lines of its own, above all global memory.
constexpr u32 kFirstLocalLine = 0xc000'0000, kLocalLines = 0x3000'0000;

// An atomic's result is not known until the commit, so a later access to its line waits for that.
[[gnu::noinline]] bool waits_for_atomic(Executor& executor, const Step& step, LaneMask lanes) {
    bool waits = false;
    const Lanes& low = executor.access.low;
    for_each_window(executor, step, lanes, [&](const Window& window, LaneMask group) {
        if (!executor.writes.touches(window.region_bit)) return;
        for_each_line(low, group, [&](u32 leader, LaneMask) {
            waits = waits || executor.writes.has_atomic(window.host(line_start(low[leader])));
        });
    });
    if (waits) executor.retry_after_commit();
    return waits;
}

[[gnu::always_inline]] inline std::byte* open_shared(Executor& executor, MemoryMode mode, LaneMask lanes,
                                                     bool merge = true) {
    check_range(executor, lanes, Space::Shared, executor.grid().shared_bytes);
    Access& access = executor.access;
    if (executor.reports_accesses) access.shared += use_banks(access, mode.bytes, lanes, true, merge);
    return executor.warp->block->shared();
}

// Lanes' words are interleaved, so a wide access is one access for each word. Calls `body(word, offsets,
// line_origin)`.
template <typename Body>
void for_each_local_word(Executor& executor, LaneMask lanes, Body body) {
    Access& access = executor.access;
    const u32 bytes = executor.grid().local_bytes;
    check_range(executor, lanes, Space::Local, bytes);
    access.local = true;
    access.line_wavefronts += ceil_div(access.mode.bytes, 4U);  // Each lane has a bank to itself.
    const u32 line_origin =
        kFirstLocalLine + (executor.sm * kMostWarps + executor.warp->slot) * (bytes / 4) % kLocalLines;
    for (u32 word = 0; word < ceil_div(access.mode.bytes, 4U); ++word) {
        body(word, each_lane([&](u32 lane) {
                 return (access.low[lane] / 4 + word) * kLineBytes + 4 * lane + access.low[lane] % 4;
             }),
             line_origin);
    }
}

void report_line_wavefronts(Executor& executor, MemoryMode mode, LaneMask lanes) {
    if (!executor.reports_accesses) return;
    Access& access = executor.access;
    const bool lanes_share_lines = access.line_count < u32(std::popcount(lanes));
    access.line_wavefronts += use_banks(access, mode.bytes, lanes, false, lanes_share_lines).cycles;
}

// Reads again the lanes whose lines have stores that are not yet committed.
[[gnu::noinline]] void forward_stores(Executor& executor, const Window& window, LaneMask lanes,
                                      const Destinations& to) {
    const Access& access = executor.access;
    for_each_line(access.low, lanes, [&](u32 leader, LaneMask group) {
        const std::byte* committed = window.host(line_start(access.low[leader]));
        const std::byte* line = executor.writes.view(committed);
        if (line != committed)
            gather(access.low, group, access.mode, to,
                   Flat(reinterpret_cast<uintptr_t>(line) - line_start(access.low[leader])));
    });
}

void load_global(Executor& executor, const Step& step, MemoryMode mode, LaneMask lanes,
                 const Destinations& to) {
    Access& access = executor.access;
    for_each_window(executor, step, lanes, [&](const Window& window, LaneMask group) {
        gather(access.low, group, mode, to, Flat(window.host_origin));
        // The next warp often reads the next line.
        prefetch(*reinterpret_cast<const Lanes*>(
            window.host(line_start(access.low[31 - std::countl_zero(group)])) + kLineBytes));
        if (executor.writes.touches(window.region_bit)) forward_stores(executor, window, group, to);
        if (executor.reports_accesses) report_lines(access, access.low, group, window.line_origin);
    });
    report_line_wavefronts(executor, mode, lanes);
}

[[gnu::noinline]] void load_local(Executor& executor, LaneMask lanes, const Destinations& to) {
    ir::MemoryMode mode = executor.access.mode;
    mode.bytes = std::min<u8>(mode.bytes, 4);
    for_each_local_word(executor, lanes, [&](u32 word, const Lanes& offsets, u32 line_origin) {
        gather(offsets, lanes, mode, {to[word]}, Flat(executor.warp->local));
        if (executor.reports_accesses) report_lines(executor.access, offsets, lanes, line_origin);
    });
}

[[gnu::noinline]] void load_constant(Executor& executor, LaneMask lanes, const Destinations& to) {
    Access& access = executor.access;
    const std::span<const std::byte> bank = executor.grid().bank(access.mode.bank);
    check_range(executor, lanes, Space::Constant, bank.size());
    gather(access.low, lanes, access.mode, to, Flat(bank.data()));
    if (executor.reports_accesses)
        for_each_value(access.low, lanes, [&](LaneMask) { ++access.constant_addresses; });
}

void store_global(Executor& executor, const Step& step, MemoryMode mode, LaneMask lanes, const Values& from) {
    Access& access = executor.access;
    PendingWrites& writes = executor.writes;
    for_each_window(executor, step, lanes, [&](const Window& window, LaneMask group) {
        writes.touch(window.region_bit);
        for_each_line(access.low, group, [&](u32 leader, LaneMask in_line) {
            PendingWrites::Line& line = writes.line(window.host(line_start(access.low[leader])));
            WrittenBytes written;
            scatter_line(writes.data(line), access.low, in_line, mode.bytes, from, written);
            for (u32 byte = 0; byte < 4; ++byte) line.written.by_byte[byte] |= written.by_byte[byte];
            if (executor.reports_accesses) {
                access.add_line(stored_line(window.line_origin + access.low[leader] / kLineBytes, written));
            }
        });
    });
    report_line_wavefronts(executor, mode, lanes);
}

void store_shared(Executor& executor, MemoryMode mode, LaneMask lanes, const Values& from) {
    std::byte* shared = open_shared(executor, mode, lanes);
    const Access& access = executor.access;
    if (mode.bytes == 4 && !are_consecutive(access.low, lanes)) {
        in_store_order(lanes,
                       [&](u32 lane) { std::memcpy(shared + access.low[lane], &from[0]->lane[lane], 4); });
        return;
    }
    WrittenBytes unused;
    for_each_line(access.low, lanes, [&](u32 leader, LaneMask group) {
        scatter_line(shared + line_start(access.low[leader]), access.low, group, mode.bytes, from, unused);
    });
}

[[gnu::noinline]] void store_local(Executor& executor, LaneMask lanes, const Values& from) {
    auto* local = reinterpret_cast<std::byte*>(executor.warp->local);
    const u32 bytes = std::min<u32>(executor.access.mode.bytes, 4);
    for_each_local_word(executor, lanes, [&](u32 word, const Lanes& offsets, u32 line_origin) {
        for_each_line(offsets, lanes, [&](u32 leader, LaneMask group) {
            WrittenBytes written;
            scatter_line(local + line_start(offsets[leader]), offsets, group, bytes, {from[word]}, written);
            executor.access.add_line(stored_line(line_origin + offsets[leader] / kLineBytes, written));
        });
    });
}

void update_shared(Executor& executor, const Step& step, LaneMask lanes) {
    const Registers& registers = executor.registers;
    Lanes operands[8];
    for (u32 source = 2; source < step.source_count; ++source)
        operands[source - 2] = registers.read(step.source(source));
    // The hardware counts the lanes that add 1 to a word, and so needs one pass for them all.
    const bool counts = step.memory.atomic == ir::AtomicOp::Add && step.memory.bytes == 4 &&
                        (lanes & lanes_where([&](u32 lane) { return operands[0][lane] != 1; })) == 0;
    std::byte* shared = open_shared(executor, step.memory, lanes, counts);
    if (step.memory.atomic == ir::AtomicOp::CompareAndSwap) {
        executor.access.shared.wavefronts *= 2;
        executor.access.shared.cycles *= 2;
    }
    LanePointers targets;
    for (u32 lane = 0; lane < kWarpSize; ++lane) targets[lane] = shared + executor.access.low[lane];
    apply_atomic(step, AtomicPlace::Shared, lanes, targets, operands, registers);
}

void update_global(Executor& executor, const Step& step, LaneMask lanes) {
    Access& access = executor.access;
    LanePointers targets{};
    AtomicPlace place = AtomicPlace::Device;
    for_each_window(executor, step, lanes, [&](const Window& window, LaneMask group) {
        // Only host memory has the same address on both sides.
        if (window.host_origin == u64{access.high[std::countr_zero(group)]} << 32) place = AtomicPlace::Host;
        executor.writes.touch(window.region_bit);
        for (const u32 lane : SetBits(group)) targets[lane] = window.host(access.low[lane]);
        for_each_line(access.low, group, [&](u32 leader, LaneMask in_line) {
            executor.writes.line(window.host(line_start(access.low[leader]))).has_atomic = true;
            if (!executor.reports_accesses) return;
            LineAccess line{window.line_origin + access.low[leader] / kLineBytes};
            std::array<u8, 4> passes{};
            for_each_value(access.low, in_line, [&](LaneMask same) {
                const u32 sector = access.low[std::countr_zero(same)] / kSectorBytes % 4;
                line.sectors |= 1 << sector;
                passes[sector] = std::max(passes[sector], u8(std::popcount(same)));
            });
            line.passes = u8(passes[0] + passes[1] + passes[2] + passes[3]);
            access.add_line(line);
        });
    });
    executor.writes.add_atomic(executor.now, step, executor.registers, place, lanes, targets);
    if (step.result_count != 0) executor.await_result();
}

void begin_as(Executor& executor, const Step& step, Space space, Access::Kind kind, LaneMask lanes) {
    Access& access = executor.access;
    const Lanes& low = executor.registers.read(step.source(0));
    if (space <= Space::Global) {
        set_addresses(executor, low, executor.registers.read(step.source(1)), step.offset);
    } else {
        write(access.low, each_lane([&](u32 lane) { return low[lane] + u32(step.offset); }), kAllLanes);
    }
    access.lanes = lanes;
    access.kind = kind;
    access.mode = step.memory;
    access.shared = {};
    access.line_wavefronts = access.constant_addresses = access.line_count = 0;
    access.local = false;
    executor.effects |= kAccessed;
}

bool load_as(Executor& executor, const Step& step, MemoryMode mode, LaneMask lanes, const Destinations& to) {
    const LanesBySpace split = check_and_split(executor, mode, lanes);
    if (split.global != 0) {
        if (executor.writes.has_atomics() && waits_for_atomic(executor, step, split.global)) return false;
        load_global(executor, step, mode, split.global, to);
    }
    if (split.shared != 0) {
        const std::byte* shared = open_shared(executor, mode, split.shared);
        gather(executor.access.low, split.shared, mode, to, Flat(shared));
    }
    if (split.local != 0) load_local(executor, split.local, to);
    if (split.constant != 0) load_constant(executor, split.constant, to);
    return true;
}

bool store_as(Executor& executor, const Step& step, MemoryMode mode, LaneMask lanes, const Values& from) {
    const LanesBySpace split = check_and_split(executor, mode, lanes);
    if (split.constant != 0)
        refuse(executor, FaultKind::InvalidAddressSpace, split.constant, "", ", which is read-only");
    if (split.global != 0) {
        if (executor.writes.has_atomics() && waits_for_atomic(executor, step, split.global)) return false;
        store_global(executor, step, mode, split.global, from);
    }
    if (split.shared != 0) store_shared(executor, mode, split.shared, from);
    if (split.local != 0) store_local(executor, split.local, from);
    return true;
}

// Most accesses are of words in global or shared memory, so those are compiled apart. Generic stands for all
// the others.
template <Space kWordsIn>
MemoryMode mode_of(const Step& step) {
    return kWordsIn == Space::Generic ? step.memory : MemoryMode{kWordsIn, 4};
}

Space space_of_words(const Step& step) { return step.memory.bytes == 4 ? step.memory.space : Space::Generic; }

template <Space kWordsIn>
[[gnu::flatten, gnu::noinline]] void load_registers_as(Executor& executor, const Step& step, LaneMask lanes) {
    const MemoryMode mode = mode_of<kWordsIn>(step);
    Destinations to;
    for (u32 word = 0; word < ceil_div(mode.bytes, 4U); ++word)
        to[word] = &executor.registers.destination(step.result(word));
    begin_as(executor, step, mode.space, Access::Kind::Load, lanes);
    load_as(executor, step, mode, lanes, to);
}

template <Space kWordsIn>
[[gnu::flatten, gnu::noinline]] void store_registers_as(Executor& executor, const Step& step,
                                                        LaneMask lanes) {
    const MemoryMode mode = mode_of<kWordsIn>(step);
    Values from;
    for (u32 word = 0; word < ceil_div(mode.bytes, 4U); ++word)
        from[word] = &executor.registers.read(step.source(2 + word));
    begin_as(executor, step, mode.space, Access::Kind::Store, lanes);
    store_as(executor, step, mode, lanes, from);
}

}  // namespace

void set_addresses(Executor& executor, const Lanes& low, const Lanes& high, s32 offset) {
    const Lanes sum = each_lane([&](u32 lane) { return low[lane] + u32(offset); });
    const Lanes carried =
        each_lane([&](u32 lane) { return high[lane] + u32(offset >> 31) + (sum[lane] < low[lane]); });
    write(executor.access.low, sum, kAllLanes);
    write(executor.access.high, carried, kAllLanes);
}

[[gnu::flatten]] void begin_access(Executor& executor, const Step& step, Access::Kind kind, LaneMask lanes) {
    begin_as(executor, step, step.memory.space, kind, lanes);
}

[[gnu::flatten]] bool load(Executor& executor, const Step& step, LaneMask lanes, const Destinations& to) {
    return load_as(executor, step, executor.access.mode, lanes, to);
}

bool store(Executor& executor, const Step& step, LaneMask lanes, const Values& from) {
    return store_as(executor, step, executor.access.mode, lanes, from);
}

void load_registers(Executor& executor, const Step& step, LaneMask lanes) {
    switch (space_of_words(step)) {
        case Space::Global: return load_registers_as<Space::Global>(executor, step, lanes);
        case Space::Shared: return load_registers_as<Space::Shared>(executor, step, lanes);
        default: return load_registers_as<Space::Generic>(executor, step, lanes);
    }
}

void store_registers(Executor& executor, const Step& step, LaneMask lanes) {
    switch (space_of_words(step)) {
        case Space::Global: return store_registers_as<Space::Global>(executor, step, lanes);
        case Space::Shared: return store_registers_as<Space::Shared>(executor, step, lanes);
        default: return store_registers_as<Space::Generic>(executor, step, lanes);
    }
}

void update(Executor& executor, const Step& step, LaneMask lanes) {
    const LanesBySpace split = check_and_split(executor, executor.access.mode, lanes);
    if (const LaneMask wrong = split.local | split.constant; wrong != 0) {
        refuse(executor, FaultKind::InvalidAddressSpace, wrong, "",
               ", but atomics need global or shared memory");
    }
    if (split.global != 0) update_global(executor, step, split.global);
    if (split.shared != 0) update_shared(executor, step, split.shared);
}

WARPSIM_END_TARGET
