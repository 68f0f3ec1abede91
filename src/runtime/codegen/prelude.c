/* All that differs between CUDA and OpenCL, and the helpers written on top of that. */
#include "runtime/codegen/emitter.h"

/* The largest size asks for only one resident block, or the compiler would spill to fit two. */
static const char cuda[] =
    "typedef long long i64;\n"
    "typedef unsigned long long u64;\n"
    "#define KERNEL extern \"C\" __global__ void \\\n"
    "    __launch_bounds__(MAX_BLOCK, MAX_BLOCK / 1024)\n"
    "#define FUNCTION static __device__ __forceinline__\n"
    "#define GLOBAL\n"
    "#define SHARED __shared__\n"
    "#define IN_SHARED\n"
    "#define RESTRICT __restrict__\n"
    "#define ALIGNED(bytes) __align__(bytes)\n"
    "#define UNROLL _Pragma(\"unroll\")\n"
    "#define UNROLL_SOME _Pragma(\"unroll 8\")\n"
    "#define THREAD threadIdx.x\n"
    "#define BLOCK blockIdx.x\n"
    "#define BARRIER __syncthreads()\n"
    "#define MAY_SKIP_BARRIERS 1\n"
    "#define MUL_HIGH32 __umulhi\n"
    "#define MUL_HIGH64 __umul64hi\n"
    "#define POPCOUNT __popc\n"
    "#define FLOAT_OF_BITS __uint_as_float\n"
    "#define FOLD_IN_WARP(type, fold, v, lanes, from, to) \\\n"
    "    UNROLL for (u32 m = 1; m < 32; m *= 2) \\\n"
    "        if (m >= from && m < to) \\\n"
    "            EACH(l, lanes) v[l] = fold(v[l], __shfl_xor_sync(0xffffffffu, v[l], m));\n"
    "FUNCTION float from_half(u16 h)\n"
    "{ float f; asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(f) : \"h\"(h)); return f; }\n"
    "FUNCTION u16 to_half(float f)\n"
    "{ u16 h; asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(h) : \"f\"(f)); return h; }\n";

/* A barrier under a condition is legal if all threads agree, but slow to compile for a CPU. */
static const char opencl[] =
    "typedef long i64;\n"
    "typedef unsigned long u64;\n"
    "#define KERNEL __kernel void\n"
    "#define FUNCTION static inline\n"
    "#define GLOBAL __global\n"
    "#define SHARED __local\n"
    "#define IN_SHARED __local\n"
    "#define RESTRICT restrict\n"
    "#define ALIGNED(bytes) __attribute__((aligned(bytes)))\n"
    "#define UNROLL\n"
    "#define UNROLL_SOME\n"
    "#define THREAD ((u32)get_local_id(0))\n"
    "#define BLOCK ((u32)get_group_id(0))\n"
    "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)\n"
    "#define MAY_SKIP_BARRIERS 0\n"
    "#define MUL_HIGH32 mul_hi\n"
    "#define MUL_HIGH64 mul_hi\n"
    "#define POPCOUNT popcount\n"
    "#define FLOAT_OF_BITS as_float\n"
    "#define FOLD_IN_WARP FOLD_IN_BLOCK\n"
    "FUNCTION float from_half(u16 h) { return vload_half(0, (const half *)&h); }\n"
    "FUNCTION u16 to_half(float f) { u16 h; vstore_half_rte(f, 0, (half *)&h); return h; }\n";

/* With n and d below 2^31, the rounded-up reciprocal errs by too little to change the quotient. */
static const char narrow[] =
    "typedef u32 idx;\n"
    "FUNCTION idx quotient(idx n, idx d, u64 reciprocal)\n"
    "{\n"
    "    const u64 m = reciprocal + 1;\n"
    "    return (idx)(((u64)n * (u32)(m >> 32) + MUL_HIGH32(n, (u32)m)) >> 30);\n"
    "}\n";

/* With n below 2^62, the estimate is at most 1 short. */
static const char wide[] = "typedef u64 idx;\n"
                           "FUNCTION idx quotient(idx n, idx d, u64 reciprocal)\n"
                           "{\n"
                           "    const idx q = MUL_HIGH64(n << 2, reciprocal);\n"
                           "    return q + (n - q * d >= d);\n"
                           "}\n";

/* The FOLD macros combine each lane of `v` over the threads whose numbers differ only in the bits
 * from `from` up to `to`, both powers of two, and give each of them the result. */
static const char helpers[] =
    "typedef struct { float count, centre, total; } summary;\n"
    "#define EACH(i, count) UNROLL for (u32 i = 0; i < count; i++)\n"
    "#define LEAST(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define MOST(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define FOLD_IN_BLOCK(type, fold, v, lanes, from, to) \\\n"
    "    if (!MAY_SKIP_BARRIERS || from < to) { \\\n"
    "        IN_SHARED type *all = (IN_SHARED type *)exchange; \\\n"
    "        EACH(l, lanes) all[l * MAX_BLOCK + THREAD] = v[l]; \\\n"
    "        BARRIER; \\\n"
    "        const u32 lowest = THREAD & ~(MOST(from, to) - from); \\\n"
    "        EACH(l, lanes) v[l] = all[l * MAX_BLOCK + lowest]; \\\n"
    "        for (u32 m = from; m < to; m += from) \\\n"
    "            EACH(l, lanes) v[l] = fold(v[l], all[l * MAX_BLOCK + lowest + m]); \\\n"
    "        BARRIER; \\\n"
    "    }\n"
    "#define FOLD(type, fold, v, lanes, from, to) \\\n"
    "    FOLD_IN_WARP(type, fold, v, lanes, from, LEAST(to, 32u)) \\\n"
    "    FOLD_IN_BLOCK(type, fold, v, lanes, MOST(from, 32u), to)\n"
    "FUNCTION i64 to_integer(float f)\n"
    "{\n"
    "    const i64 most = (i64)(~(u64)0 >> 1);\n"
    "    return f != f ? 0 : f >= (float)most ? most : f < -(float)most ? -most - 1 : (i64)f;\n"
    "}\n";

void dx_put_prelude(dx_text *out, dx_backend backend, bool is_wide)
{
    dx_text_put(out, "typedef signed char i8;\ntypedef unsigned char u8;\n"
                     "typedef unsigned short u16;\ntypedef unsigned u32;\n");
    dx_text_put(out, backend == DX_BACKEND_CUDA ? cuda : opencl);
    dx_text_put(out, is_wide ? wide : narrow);
    dx_text_put(out, helpers);
}
