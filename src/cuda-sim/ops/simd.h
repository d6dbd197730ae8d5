// The few vector operations that a compiler does not find in a loop over lanes. Only these differ by target.
#pragma once

#include "cuda-sim/ops/target.h"

WARPSIM_BEGIN_TARGET

// `Lanes doubled = each_lane([&](u32 lane) { return 2 * value[lane]; });` is a loop that the compiler
// vectorises.
template <typename Function>
[[gnu::always_inline]] inline Lanes each_lane(Function&& function) {
    Lanes result;
    for (u32 lane = 0; lane < kWarpSize; ++lane) result[lane] = function(lane);
    return result;
}

inline constexpr Lanes kLaneBits = [] {
    Lanes bits{};
    for (u32 lane = 0; lane < kWarpSize; ++lane) bits.lane[lane] = 1U << lane;
    return bits;
}();

// Unlike a shift by the lane, this vectorises on every target.
inline bool has_lane(LaneMask mask, u32 lane) { return (mask & kLaneBits[lane]) != 0; }

#if defined(WARPSIM_AVX512)

// The lanes whose top bit is set.
inline LaneMask sign_mask(const Lanes& value) {
    return _mm512_kunpackw(_mm512_movepi32_mask(_mm512_load_si512(value.lane + 16)),
                           _mm512_movepi32_mask(_mm512_load_si512(value.lane)));
}

inline void write(Lanes& to, const Lanes& value, LaneMask active) {
    for (u32 at = 0; at < kWarpSize; at += 16) {
        const __m512i old = _mm512_load_si512(to.lane + at), fresh = _mm512_load_si512(value.lane + at);
        _mm512_store_si512(to.lane + at, _mm512_mask_mov_epi32(old, __mmask16(active >> at), fresh));
    }
}

// Lane N gets word `index[N] % 32` of the 128 bytes at `table`.
inline Lanes permute(const void* table, const Lanes& index) {
    const __m512i low = _mm512_loadu_si512(table),
                  high = _mm512_loadu_si512(static_cast<const u32*>(table) + 16);
    Lanes result;
    for (u32 at = 0; at < kWarpSize; at += 16) {
        _mm512_store_si512(result.lane + at,
                           _mm512_permutex2var_epi32(low, _mm512_load_si512(index.lane + at), high));
    }
    return result;
}

template <int kCondition>
LaneMask lanes_compared(const Lanes& values, u32 other) {
    const __m512i all = _mm512_set1_epi32(int(other));
    return _mm512_kunpackw(_mm512_cmp_epu32_mask(_mm512_load_si512(values.lane + 16), all, kCondition),
                           _mm512_cmp_epu32_mask(_mm512_load_si512(values.lane), all, kCondition));
}
inline LaneMask lanes_equal(const Lanes& values, u32 wanted) {
    return lanes_compared<_MM_CMPINT_EQ>(values, wanted);
}
inline LaneMask lanes_below(const Lanes& values, u32 end) {
    return lanes_compared<_MM_CMPINT_LT>(values, end);
}
inline LaneMask lanes_up_to(const Lanes& values, u32 last) {
    return lanes_compared<_MM_CMPINT_LE>(values, last);
}

#elif defined(WARPSIM_AVX2)

inline __m256 eight(const void* words, u32 at) {
    return _mm256_loadu_ps(static_cast<const float*>(words) + at);
}

inline LaneMask sign_mask(const Lanes& value) {
    LaneMask mask = 0;
    for (u32 at = 0; at < kWarpSize; at += 8) mask |= LaneMask(_mm256_movemask_ps(eight(&value, at))) << at;
    return mask;
}

inline Lanes permute(const void* table, const Lanes& index) {
    Lanes result;
    for (u32 at = 0; at < kWarpSize; at += 8) {
        const __m256i word = _mm256_castps_si256(eight(&index, at));
        const __m256 odd_eighth = _mm256_castsi256_ps(_mm256_slli_epi32(word, 28));
        const __m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(eight(table, 0), word),
                                            _mm256_permutevar8x32_ps(eight(table, 8), word), odd_eighth);
        const __m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(eight(table, 16), word),
                                             _mm256_permutevar8x32_ps(eight(table, 24), word), odd_eighth);
        _mm256_store_ps(reinterpret_cast<float*>(result.lane + at),
                        _mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32(word, 27))));
    }
    return result;
}

// GCC would copy a whole register in 16-byte pieces, which the host cannot forward to the next wider load.
inline void write(Lanes& to, const Lanes& value, LaneMask active) {
    auto* words = reinterpret_cast<float*>(to.lane);
    if (active == kAllLanes) {
#pragma GCC unroll 4
        for (u32 at = 0; at < kWarpSize; at += 8) _mm256_store_ps(words + at, eight(&value, at));
        return;
    }
    const Lanes chosen = each_lane([&](u32 lane) { return has_lane(active, lane) ? ~0U : 0U; });
#pragma GCC unroll 4
    for (u32 at = 0; at < kWarpSize; at += 8)
        _mm256_store_ps(words + at, _mm256_blendv_ps(eight(&to, at), eight(&value, at), eight(&chosen, at)));
}

#else

inline void write(Lanes& to, const Lanes& value, LaneMask active) {
    if (active == kAllLanes) {
        for (u32 lane = 0; lane < kWarpSize; ++lane) to[lane] = value[lane];
        return;
    }
    for (u32 lane = 0; lane < kWarpSize; ++lane) {
        const u32 keep = has_lane(active, lane) ? 0 : ~0U;
        to[lane] = (to[lane] & keep) | (value[lane] & ~keep);
    }
}

inline LaneMask sign_mask(const Lanes& value) {
    LaneMask mask = 0;
    for (u32 lane = 0; lane < kWarpSize; ++lane) mask |= s32(value[lane]) < 0 ? kLaneBits[lane] : 0;
    return mask;
}

inline Lanes permute(const void* table, const Lanes& index) {
    return each_lane([&](u32 lane) { return static_cast<const u32*>(table)[index[lane] % kWarpSize]; });
}

#endif

// The lanes for which `test(lane)` holds.
template <typename Test>
[[gnu::always_inline]] inline LaneMask lanes_where(Test&& test) {
    return sign_mask(each_lane([&](u32 lane) { return test(lane) ? ~0U : 0U; }));
}

#if !defined(WARPSIM_AVX512)
inline LaneMask lanes_equal(const Lanes& values, u32 wanted) {
    return lanes_where([&](u32 lane) { return values[lane] == wanted; });
}
inline LaneMask lanes_below(const Lanes& values, u32 end) {
    return lanes_where([&](u32 lane) { return values[lane] < end; });
}
inline LaneMask lanes_up_to(const Lanes& values, u32 last) {
    return lanes_where([&](u32 lane) { return values[lane] <= last; });
}
#endif

WARPSIM_END_TARGET
