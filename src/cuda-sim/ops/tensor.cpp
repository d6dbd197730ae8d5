// The meaning of the matrix operations.
#include "ir/matrix.h"

// The target's pragmas must come after every other header.
#include "cuda-sim/ops/coalesce.h"
#include "cuda-sim/ops/spaces.h"
#include "cuda-sim/ops/tensor_float.h"

WARPSIM_BEGIN_TARGET
namespace {

using ir::MatrixType;

// Runs `Body` once every lane has arrived. Until then the lanes park, and the executor calls again.
template <Handler Body>
void whole_warp(Executor& executor, const Step& step, LaneMask active) {
    const Paths& paths = executor.warp->paths;
    if ((paths.alive & ~active) != 0)
        return executor.park({paths.pc, active, Path::Wait::Collective, kAllLanes});
    Body(executor, step, active);
}

template <typename Format, u32 kGroups>
[[gnu::flatten]] void multiply_floats(Executor& executor, const Step& step, LaneMask active) {
    const Factors factors(executor, step);
    FloatProduct<Format, kGroups> product(factors);
    const Sums& sums = product.sums();
    if (!factors.mode.half_sum) return write_sums(executor, step, sums, active);

    const auto narrowed = [](const Lanes& wide) {
        const Lanes bits = each_lane([&](u32 lane) { return F16::narrow(as_f32(wide[lane]), 0); });
        return each_lane([&](u32 lane) { return bits[lane] == F16::kSign ? 0 : bits[lane]; });
    };
    Columns pairs;
    for (u32 i = 0; i < pairs.size(); ++i) {
        const Lanes even = narrowed(sums[0][i]), odd = narrowed(sums[1][i]);
        pairs[i] = each_lane([&](u32 lane) { return even[lane] | odd[lane] << 16; });
    }
    for (u32 half = 0; half < 2; ++half)
        write(executor.registers.destination(step.result(half)), to_fragment(pairs, half), active);
}

template <typename Format>
constexpr std::array<Handler, 3> kByDepth = {multiply_floats<Format, 1>, multiply_floats<Format, 2>,
                                             multiply_floats<Format, 4>};

void multiply_any_floats(Executor& executor, const Step& step, LaneMask active) {
    static constexpr std::array kByType = {kByDepth<F16>, kByDepth<Bf16>, kByDepth<Tf32>};
    const auto mode = ir::MatrixMode::from_bits(step.mode);
    kByType[size_t(mode.a)][mode.b_registers() / 2](executor, step, active);
}

// Element `index` of each word, as an f32, in which sums of products this small are exact and quick.
Lanes integer_elements(const Lanes& words, MatrixType type, u32 index) {
    const u32 bits = ir::bits_of(type);
    const s32 kept = type == MatrixType::S8 || type == MatrixType::S4 ? -1 : (1 << bits) - 1;
    return each_lane([&](u32 lane) {
        return bits_of(f32(s32(words[lane] << (32 - bits - index * bits)) >> (32 - bits) & kept));
    });
}

Sums integer_products(const Factors& factors) {
    Sums sums{};
    for (u32 group = 0; group < factors.groups; ++group) {
        for (u32 index = 0; index < 32 / ir::bits_of(factors.mode.a); ++index) {
            const Columns a = {integer_elements(factors.a[group][0], factors.mode.a, index),
                               integer_elements(factors.a[group][1], factors.mode.a, index)};
            const Lanes b = integer_elements(*factors.b[group], factors.mode.b, index);
            for (u32 column = 0; column < kColumns; ++column) {
                u32* run = words_of(sums) + size_t{run_of_column(column)} * kRows;
#pragma GCC unroll 1
                for (u32 row = 0; row < kRows; ++row) {
                    const auto term = [&](u32 word) {
                        return as_f32(words_of(a)[word * kRows + row]) *
                               as_f32(b[column * kWordsInRow + word]);
                    };
                    run[row] = bits_of(as_f32(run[row]) + ((term(0) + term(1)) + (term(2) + term(3))));
                }
            }
        }
    }
    for (u32 i = 0; i < kRows * kColumns; ++i) words_of(sums)[i] = u32(s32(as_f32(words_of(sums)[i])));
    return sums;
}

Sums bit_products(const Factors& factors) {
    Sums sums{};
    for (u32 word = 0; word < factors.groups * kWordsInRow; ++word) {
        for (u32 column = 0; column < kColumns; ++column) {
            const u32 b = (*factors.b[word / kWordsInRow])[column * kWordsInRow + word % kWordsInRow];
            for (u32 row = 0; row < kRows; ++row) {
                const u32 a = words_of(factors.a)[word * kRows + row];
                words_of(sums)[run_of_column(column) * kRows + row] +=
                    std::popcount(factors.mode.exclusive ? a ^ b : a & b);
            }
        }
    }
    return sums;
}

[[gnu::flatten]] void multiply_integers(Executor& executor, const Step& step, LaneMask active) {
    const Factors factors(executor, step);
    const Sums products =
        factors.mode.a == MatrixType::B1 ? bit_products(factors) : integer_products(factors);
    Sums sums = factors.wide_c();
    const u32 saturates = factors.mode.saturate ? kSignF32 : 0;
    for (u32 i = 0; i < kRows * kColumns; ++i) {
        const u32 c = words_of(sums)[i], product = words_of(products)[i], sum = c + product;
        words_of(sums)[i] = ((sum ^ c) & (sum ^ product) & saturates) != 0 ? ~kSignF32 + (c >> 31) : sum;
    }
    write_sums(executor, step, sums, active);
}

f64 fused_step(f64 a, f64 b, f64 c) {
    const auto quiet = [](f64 nan) { return as_f64(bits_of(nan) | kQuietF64); };
    const f64 sum = std::fma(a, b, c);
    const f64 other = std::isnan(c) ? quiet(c) : std::isnan(a) ? quiet(a) : sum;
    return std::isnan(b) ? quiet(b) : other;
}

[[gnu::flatten]] void MatrixF64(Executor& executor, const Step& step, LaneMask active) {
    const Registers& registers = executor.registers;
    const auto words = [&](u32 source, const Lanes& from) {
        return std::array{permute(&registers.read(step.source(source)), from),
                          permute(&registers.read(step.source(source + 1)), from)};
    };
    const auto value = [](const Lanes* pair, u32 lane) {
        return as_f64(u64{pair[1][lane]} << 32 | pair[0][lane]);
    };
    Lanes sums[4];
    for (u32 word = 0; word < 4; ++word) sums[word] = registers.read(step.source(4 + word));
    for (u32 k = 0; k < 4; ++k) {
        const auto a = words(0, each_lane([=](u32 lane) { return lane / 4 * 4 + k; }));
        for (size_t odd = 0; odd < 2; ++odd) {
            const auto b = words(2, each_lane([=](u32 lane) { return u32(lane % 4 * 8 + 4 * odd + k); }));
            for (u32 lane = 0; lane < kWarpSize; ++lane) {
                set_lane(
                    sums + 2 * odd, lane,
                    fused_step(value(a.data(), lane), value(b.data(), lane), value(sums + 2 * odd, lane)));
            }
        }
    }
    for (u32 word = 0; word < 4; ++word) write(registers.destination(step.result(word)), sums[word], active);
}

// Volta's four 8x8 products, each by lanes 4q to 4q + 3 and those 16 above. Later GPUs use plain arithmetic.
void multiply_quads(Executor& executor, const Step& step, LaneMask active) {
    const bool half_c = (step.mode & ir::kHalfC) != 0, half_d = (step.mode & ir::kHalfD) != 0;
    const auto word = [&](u32 source, u32 lane) {
        return executor.registers.read(step.source(source))[lane];
    };
    const u32 first = (step.mode & ir::kLastFour) != 0 ? 4 : 0, count = half_d ? 8 : 4;
    Lanes results[4] = {};
    for (u32 element = 0; element < count * kWarpSize; ++element) {
        const u32 lane = element / count, i = (first + element % count) % 8, quad = lane & 12;
        const auto holder = [&](u32 line) { return quad + line % 4 + line / 4 * 16; };
        const auto half = [&](u32 source, u32 from, u32 index) {
            return F16::widen(word(source + index / 2, from) >> index % 2 * 16);
        };
        const auto factor = [&](u32 source, bool across, u32 line, u32 k) {
            return across ? half(source, holder((line & 4) + k), line % 4) : half(source, holder(line), k);
        };
        const u32 row = lane / 16 * 4 + (half_d ? lane % 4 : (lane & 1) + (i & 2));
        const u32 column = half_d ? i : (i & 5) + (lane & 2);
        const auto term = [&](u32 k) {
            return factor(0, (step.mode & ir::kColumnMajorA) != 0, row, k) *
                   factor(2, (step.mode & ir::kRowMajorB) != 0, column, k);
        };
        const f32 c = half_c ? half(4, holder(row), column) : as_f32(word(4 + i % 4, lane));
        if (half_d) {
            results[i / 2][lane] |= F16::narrow(c + (term(0) + term(1)) + (term(2) + term(3)), 0)
                                    << i % 2 * 16;
        } else {
            set_lane(results + i % 4, lane, c + (0.0F + term(0) + term(1) + term(2) + term(3)));
        }
    }
    for (u32 i = 0; i < step.result_count; ++i)
        write(executor.registers.destination(step.result(i)), results[i], active);
}

Lanes transposed(const Lanes& matrix) {
    const Lanes from = each_lane([](u32 lane) { return lane % 4 * 8 + lane / 8; });
    const Lanes low = permute(&matrix, from),
                high = permute(&matrix, each_lane([&](u32 lane) { return from[lane] + 4; }));
    return each_lane([&](u32 lane) {
        return (lane & 4) == 0 ? (low[lane] & 0xffff) | high[lane] << 16
                               : low[lane] >> 16 | (high[lane] & 0xffff0000);
    });
}

void transpose(Executor& executor, const Step& step, LaneMask active) {
    write(executor.registers.destination(step.result(0)), transposed(executor.registers.read(step.source(0))),
          active);
}

// Starts the access, checks the rows, and returns the memory that their addresses are offsets into.
std::byte* open_rows(Executor& executor, const Step& step, Access::Kind kind, u32 matrices) {
    const LaneMask lanes = kAllLanes >> (kWarpSize - 8 * matrices);
    begin_access(executor, step, kind, lanes);
    Access& access = executor.access;
    const u32 end = executor.grid().shared_bytes, window = step.memory.space == ir::Space::Shared ? 0 : ~0U;
    const LaneMask wrong = lanes & lanes_where([&](u32 lane) {
                               return (access.low[lane] % 16 | u32((access.low[lane] | 15) >= end) |
                                       ((access.high[lane] ^ ir::kSharedWindow) & window)) != 0;
                           });
    if (wrong != 0) {
        // A plain load reports what is wrong with an address, unless it is a good one in another space.
        Lanes unused;
        load(executor, step, wrong, {&unused, &unused, &unused, &unused});
        const u32 lane = std::countr_zero(wrong);
        executor.fault(FaultKind::InvalidAddressSpace, lane,
                       executor.describe_access(lane) + ", but a matrix must be in shared memory");
    }
    if (executor.reports_accesses) access.shared += use_banks_in_parts(access.low, lanes, matrices, 8, true);
    return executor.warp->block->shared();
}

void load_matrices(Executor& executor, const Step& step, LaneMask active) {
    const std::byte* shared = open_rows(executor, step, Access::Kind::Load, step.result_count);
    for (u32 matrix = 0; matrix < step.result_count; ++matrix) {
        Lanes rows;
        for (u32 row = 0; row < 8; ++row)
            std::memcpy(&rows[4 * row], shared + executor.access.low[8 * matrix + row], 16);
        write(executor.registers.destination(step.result(matrix)), step.mode != 0 ? transposed(rows) : rows,
              active);
    }
}

void store_matrices(Executor& executor, const Step& step, LaneMask) {
    const u32 matrices = step.source_count - 2;
    std::byte* shared = open_rows(executor, step, Access::Kind::Store, matrices);
    for (u32 matrix = 0; matrix < matrices; ++matrix) {
        const Lanes& source = executor.registers.read(step.source(2 + matrix));
        Lanes rows = step.mode != 0 ? transposed(source) : source;
        for (u32 row = 0; row < 8; ++row)
            std::memcpy(shared + executor.access.low[8 * matrix + row], &rows[4 * row], 16);
    }
}

constexpr Handler MatrixFloat = whole_warp<multiply_any_floats>,
                  MatrixInteger = whole_warp<multiply_integers>;
constexpr Handler MatrixQuads = whole_warp<multiply_quads>, TransposeMatrix = whole_warp<transpose>;
constexpr Handler LoadMatrix = whole_warp<load_matrices>, StoreMatrix = whole_warp<store_matrices>;

}  // namespace

void install_tensor(HandlerTable& table) {
#include "ir/opcodes/tensor.inc"
}

WARPSIM_END_TARGET
