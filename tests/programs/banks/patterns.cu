// Seeded patterns of one warp's access to shared memory. For each it prints the cycles that a load or a store
// takes, the operation, its bytes, its active lanes and their offsets. scripts/record-banks adds the
// counters.
#include <cstdio>
#include <random>

constexpr unsigned kLanes = 32, kSharedBytes = 8192, kReservedBytes = 1024;
enum Operation { kLoad, kStore, kCompareAndSwap };

struct Pattern {
    unsigned lanes, offsets[kLanes];
};

// Reading a thread's index or a shared variable's address would add wavefronts.
template <Operation kOperation, typename Value>
__global__ void access(const Pattern* pattern, Value* values) {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    if ((pattern->lanes >> lane & 1) == 0) return;
    auto* at = static_cast<Value*>(__cvta_shared_to_generic(kReservedBytes + pattern->offsets[lane]));
    if constexpr (kOperation == kLoad) values[lane] = *at;
    if constexpr (kOperation == kStore) *at = values[lane];
    if constexpr (kOperation == kCompareAndSwap) values[lane] = atomicCAS(at, values[lane], lane);
}

template <Operation kOperation, unsigned kBytes>
__device__ void access_volatile(unsigned at) {
#define ACCESS(instruction) asm volatile("{.reg .b32 a, b, c, d; " instruction ";}" ::"r"(at))
    if (kOperation == kLoad && kBytes == 4) ACCESS("ld.volatile.shared.u32 a, [%0]");
    if (kOperation == kLoad && kBytes == 8) ACCESS("ld.volatile.shared.v2.u32 {a, b}, [%0]");
    if (kOperation == kLoad && kBytes == 16) ACCESS("ld.volatile.shared.v4.u32 {a, b, c, d}, [%0]");
    if (kOperation == kStore && kBytes == 4) ACCESS("st.volatile.shared.u32 [%0], %0");
    if (kOperation == kStore && kBytes == 8) ACCESS("st.volatile.shared.v2.u32 [%0], {%0, %0}");
    if (kOperation == kStore && kBytes == 16) ACCESS("st.volatile.shared.v4.u32 [%0], {%0, %0, %0, %0}");
}

// Enough warps repeat the access to keep the banks busy.
template <Operation kOperation, unsigned kBytes>
__global__ void saturate(const Pattern* pattern, float* cycles) {
    constexpr unsigned kRepeats = 512;
    const unsigned lane = threadIdx.x % kLanes, at = kReservedBytes + pattern->offsets[lane];
    const bool active = (pattern->lanes >> lane & 1) != 0;
    __syncthreads();
    const long long start = clock64();
#pragma unroll 8
    for (unsigned i = 0; active && i < kRepeats; ++i) access_volatile<kOperation, kBytes>(at);
    __syncthreads();
    if (threadIdx.x == 0) *cycles = float(clock64() - start) / float(kRepeats * blockDim.x / kLanes);
}

Pattern draw(std::mt19937& random, unsigned bytes) {
    const unsigned masks[] = {~0U, ~0U, ~0U, 0xffff, 0xff, 0x55555555, 0x00ff00ff, unsigned(random()) | 1};
    const unsigned strides[] = {1, 1, 1, 2, 3, 4, 8, 17};
    Pattern pattern{masks[random() % 8]};
    const unsigned stride = strides[random() % 8], group = 1 << random() % 6, range = 2 << random() % 8;
    const unsigned family = random() % 5;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const unsigned indices[] = {lane * stride, lane / group * stride, lane % group * stride,
                                    lane % group * (kLanes / group) + lane / group,
                                    unsigned(random()) % range};
        pattern.offsets[lane] = indices[family] * bytes % kSharedBytes;
    }
    return pattern;
}

template <Operation kOperation, typename Value>
void launch(const char* name, unsigned count, Pattern* on_device, void* values) {
    static std::mt19937 random(kOperation * 100 + sizeof(Value));
    for (unsigned i = 0; i < count; ++i) {
        const Pattern pattern = draw(random, sizeof(Value));
        cudaMemcpy(on_device, &pattern, sizeof pattern, cudaMemcpyHostToDevice);
        access<kOperation><<<1, kLanes, kSharedBytes>>>(on_device, static_cast<Value*>(values));
        float cycles = 0;
        if (kOperation != kCompareAndSwap) {
            saturate<kOperation, sizeof(Value)>
                <<<1, 1024, kSharedBytes>>>(on_device, static_cast<float*>(values));
            cudaMemcpy(&cycles, values, sizeof cycles, cudaMemcpyDeviceToHost);
        }
        std::printf("%.1f %s %zu %08x", cycles, name, sizeof(Value), pattern.lanes);
        for (const unsigned offset : pattern.offsets) std::printf(" %u", offset);
        std::printf("\n");
    }
}

int main() {
    Pattern* pattern;
    void* values;
    cudaMalloc(&pattern, sizeof *pattern);
    cudaMalloc(&values, kLanes * sizeof(uint4));
    launch<kLoad, unsigned>("load", 40, pattern, values);
    launch<kLoad, uint2>("load", 120, pattern, values);
    launch<kLoad, uint4>("load", 120, pattern, values);
    launch<kStore, unsigned>("store", 40, pattern, values);
    launch<kStore, uint2>("store", 60, pattern, values);
    launch<kStore, uint4>("store", 60, pattern, values);
    launch<kCompareAndSwap, unsigned>("cas", 30, pattern, values);
    launch<kCompareAndSwap, unsigned long long>("cas", 30, pattern, values);
    return cudaDeviceSynchronize() != cudaSuccess;
}
