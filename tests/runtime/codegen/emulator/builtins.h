/* What CUDA gives a kernel, for GCC. It is put before the kernel's text.
 *
 * -fsanitize=kernel-address makes GCC call __asan_load and __asan_store at each access. */
#include "hooks.h"

extern emulated_kernel emulated;

#define UNCHECKED __attribute__((no_sanitize_address))
#define __global__
#define __device__
#define __forceinline__ inline
/* It stands between `void` and the name. */
#define __launch_bounds__(threads, blocks)                                                         \
    skipped(void);                                                                                 \
    enum {                                                                                         \
        MOST_THREADS = threads                                                                     \
    };                                                                                             \
    void
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static __attribute__((section("shared_memory"), aligned(16)))

extern const char __start_shared_memory[] __attribute__((weak, visibility("hidden")));
extern const char __stop_shared_memory[] __attribute__((weak, visibility("hidden")));

#define CHECKS(name, bytes, ...)                                                                   \
    __attribute__((visibility("hidden"))) UNCHECKED void __asan_load##name##_noabort(__VA_ARGS__)  \
    {                                                                                              \
        emulated.hooks.access(address, bytes, false);                                              \
    }                                                                                              \
    __attribute__((visibility("hidden"))) UNCHECKED void __asan_store##name##_noabort(__VA_ARGS__) \
    {                                                                                              \
        emulated.hooks.access(address, bytes, true);                                               \
    }

CHECKS(1, 1, uintptr_t address)
CHECKS(2, 2, uintptr_t address)
CHECKS(4, 4, uintptr_t address)
CHECKS(8, 8, uintptr_t address)
CHECKS(16, 16, uintptr_t address)
CHECKS(N, bytes, uintptr_t address, size_t bytes)

/* Threads */

typedef struct dim3 {
    unsigned x;
} dim3;

#define threadIdx ((dim3){emulated.hooks.thread()})
#define blockIdx ((dim3){emulated.hooks.block()})
#define __brkpt() emulated.hooks.fail("traps")
#define __syncthreads() emulated.hooks.barrier()
#define __shfl_xor_sync(lanes, value, mask)                                                        \
    ({                                                                                             \
        _Static_assert(lanes == 0xffffffffu, "only whole warps shuffle");                          \
        union {                                                                                    \
            uint64_t bits;                                                                         \
            __typeof__(value + 0) own;                                                             \
        } moved = {0};                                                                             \
        moved.own = value;                                                                         \
        moved.bits = emulated.hooks.shuffle(moved.bits, mask, __LINE__);                           \
        moved.own;                                                                                 \
    })

/* Arithmetic */

#define BITS_AS(to, from, value)                                                                   \
    ((union {                                                                                      \
         from given;                                                                               \
         to wanted;                                                                                \
     }){value}                                                                                     \
         .wanted)
#define __uint_as_float(x) BITS_AS(float, unsigned, x)
#define __float_as_uint(x) BITS_AS(unsigned, float, x)
#define __longlong_as_double(x) BITS_AS(double, long long, x)
#define __umulhi(a, b) ((unsigned)((uint64_t)(a) * (b) >> 32))
#define __umul64hi(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
#define __popc __builtin_popcount

/* Never fused with an addition. */
#define ROUNDED_PRODUCT(name, type)                                                                \
    UNCHECKED static type name(type a, type b)                                                     \
    {                                                                                              \
        volatile type product = a * b;                                                             \
        return product;                                                                            \
    }
ROUNDED_PRODUCT(__fmul_rn, float)
ROUNDED_PRODUCT(__dmul_rn, double)

#define OVERLOADED(name, x, ...) _Generic(x, float : name##f, double : name)(x, ##__VA_ARGS__)
float fabsf(float), sqrtf(float), expf(float), logf(float), tanhf(float), erff(float), sinf(float),
    cosf(float), floorf(float), ceilf(float), rintf(float);
double fabs(double), sqrt(double), exp(double), log(double), tanh(double), erf(double), sin(double),
    cos(double), floor(double), ceil(double), rint(double);
float powf(float, float), fminf(float, float), fmaxf(float, float), fmaf(float, float, float);
double pow(double, double), fmin(double, double), fmax(double, double), fma(double, double, double);

/* Inline PTX, whose result is r and whose operands are a and b. */

static const float b;

UNCHECKED static unsigned half_bits(float x)
{
    return BITS_AS(uint16_t, _Float16, (_Float16)x);
}

UNCHECKED static unsigned bfloat_bits(float x)
{
    unsigned high = __float_as_uint(x) >> 16, low = __float_as_uint(x) & 0xffff;
    return x != x ? 0x7fff : high + (low > 0x8000 || (low == 0x8000 && high % 2));
}

UNCHECKED static float flushed(float x)
{
    return fabsf(x) < __FLT_MIN__ ? 0 : x;
}

#define IS(text, start) (__builtin_strncmp(text, "\"" start, sizeof(start)) == 0)
#define PTX(text, x, y)                                                                            \
    (IS(text, "cvt.f32.f16 ")          ? (double)BITS_AS(_Float16, uint16_t, (uint16_t)x)          \
     : IS(text, "cvt.rn.f16.f32 ")     ? half_bits(x)                                              \
     : IS(text, "cvt.rn.f16x2.f32 ")   ? (double)(half_bits(x) << 16 | half_bits(y))               \
     : IS(text, "cvt.rn.bf16x2.f32 ")  ? (double)(bfloat_bits(x) << 16 | bfloat_bits(y))           \
     : IS(text, "ex2.approx.ftz.f32 ") ? flushed(__builtin_exp2f(x))                               \
     : IS(text, "rcp.approx.ftz.f32 ") ? flushed(1 / flushed(x))                                   \
     : IS(text, "min.NaN.f32 ")        ? (x != x || y != y ? __builtin_nanf("") : fminf(x, y))     \
     : IS(text, "max.NaN.f32 ")        ? (x != x || y != y ? __builtin_nanf("") : fmaxf(x, y))     \
                                       : (emulated.hooks.fail("has unknown PTX: " text), 0))
#define asm(...)                                                                                   \
    r = __builtin_strstr(#__VA_ARGS__, "%2, %1") ? PTX(#__VA_ARGS__, b, a) : PTX(#__VA_ARGS__, a, b)

#define fabs(x) OVERLOADED(fabs, x)
#define sqrt(x) OVERLOADED(sqrt, x)
#define exp(x) OVERLOADED(exp, x)
#define log(x) OVERLOADED(log, x)
#define tanh(x) OVERLOADED(tanh, x)
#define erf(x) OVERLOADED(erf, x)
#define sin(x) OVERLOADED(sin, x)
#define cos(x) OVERLOADED(cos, x)
#define floor(x) OVERLOADED(floor, x)
#define ceil(x) OVERLOADED(ceil, x)
#define rint(x) OVERLOADED(rint, x)
#define pow(x, y) OVERLOADED(pow, x, y)
#define fmin(x, y) OVERLOADED(fmin, x, y)
#define fmax(x, y) OVERLOADED(fmax, x, y)
#define fma(x, y, z) OVERLOADED(fma, x, y, z)
