/* The loop IR in CUDA C++. The text needs no header and no option of the compiler. */
#include "runtime/codegen/language.h"

/* quick_erf is x * P(x^2) / Q(x^2), a minimax fit with a relative error of 2.8e-7 up to 3.92, from
 * where erf rounds to 1. */
static const char prelude[] =
    "typedef long long i64;\n"
    "typedef unsigned long long u64;\n"
    "#define FUNCTION static __device__ __forceinline__\n"
    "#define ALIGNED(bytes) __align__(bytes)\n"
    "#define MUL_HIGH32 __umulhi\n"
    "#define MUL_HIGH64 __umul64hi\n"
    "#define FLOAT_OF_BITS __uint_as_float\n"
    "#define BITS_OF_FLOAT __float_as_uint\n"
    "FUNCTION float from_half(u16 a)\n"
    "{ float r; asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(r) : \"h\"(a)); return r; }\n"
    "FUNCTION u16 to_half(float a)\n"
    "{ u16 r; asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(r) : \"f\"(a)); return r; }\n"
    "FUNCTION float quick_exp2(float a)\n"
    "{ float r; asm(\"ex2.approx.ftz.f32 %0, %1;\" : \"=f\"(r) : \"f\"(a)); return r; }\n"
    "FUNCTION float quick_inverse(float a)\n"
    "{ float r; asm(\"rcp.approx.ftz.f32 %0, %1;\" : \"=f\"(r) : \"f\"(a)); return r; }\n"
    "#if __CUDA_ARCH__ >= 800\n"
    "#define HAS_PAIRS\n"
    "#define OF_TWO(type, name, text, kind) FUNCTION type name(float a, float b) \\\n"
    "    { type r; asm(text : kind(r) : \"f\"(a), \"f\"(b)); return r; }\n"
    "OF_TWO(u32, to_halves, \"cvt.rn.f16x2.f32 %0, %2, %1;\", \"=r\")\n"
    "OF_TWO(u32, to_bfloats, \"cvt.rn.bf16x2.f32 %0, %2, %1;\", \"=r\")\n"
    "OF_TWO(float, least, \"min.NaN.f32 %0, %1, %2;\", \"=f\")\n"
    "OF_TWO(float, most, \"max.NaN.f32 %0, %1, %2;\", \"=f\")\n"
    "#else\n"
    "FUNCTION float least(float a, float b) { return a < b || a != a ? a : b; }\n"
    "FUNCTION float most(float a, float b) { return a > b || a != a ? a : b; }\n"
    "#endif\n"
    "FUNCTION float quick_erf(float x)\n"
    "{\n"
    "    const float t = fmin(x * x, 15.3664f);\n"
    "    const float p = fma(fma(fma(fma(3.06768547e-4f, t, 8.60615261e-3f), t,\n"
    "        6.76251203e-2f), t, 0.315158278f), t, 1.12837887f);\n"
    "    const float q = fma(fma(fma(fma(fma(1.78770188e-5f, t, 2.16862699e-3f), t,\n"
    "        2.48172507e-2f), t, 0.164183468f), t, 0.612626433f), t, 1.0f);\n"
    "    return most(least(x * (p * quick_inverse(q)), 1.0f), -1.0f);\n"
    "}\n";

const dx_language dx_cuda_language = {
    .prelude = prelude,
    .kernel = "extern \"C\" __global__ void __launch_bounds__($0, $1)",
    .global = "",
    .shared = "",
    .no_alias = "__restrict__",
    .needs_fences = true,
    .spellings = {
        [DX_F_MUL] = {.of_f32 = "__fmul_rn($0, $1)", .of_f64 = "__dmul_rn($0, $1)"},
        [DX_F_MIN] = {.of_f32 = "least($0, $1)"},
        [DX_F_MAX] = {.of_f32 = "most($0, $1)"},
        [DX_N_THREAD] = {"threadIdx.x"},
        [DX_N_BLOCK] = {"blockIdx.x"},
        [DX_N_BITS_TO_FLOAT] = {"FLOAT_OF_BITS($0)", .of_f64 = "__longlong_as_double((i64)$0)"},
        [DX_N_QUICK_EXP] = {"quick_exp2($0 * 1.44269504f)"},
        [DX_N_QUICK_ERF] = {"quick_erf($0)"},
        [DX_N_POPCOUNT] = {"(u32)__popc($0)"},
        [DX_N_SHUFFLE] = {"const $T $N = __shfl_xor_sync(0xffffffffu, $0, $1);"},
        [DX_N_SHARED] = {"__shared__ $T $N[$I];"},
        [DX_N_BARRIER] = {"__syncthreads();"},
        /* __trap() leaves ptxas a false edge onwards, which costs registers. */
        [DX_N_TRAP] = {"__brkpt(); return;"},
        [DX_N_LOOP] = {"_Pragma(\"unroll 1\") for ($T $N = $0; $N < $1; $N += $2) {"},
        [DX_N_PARTLY_UNROLLED] = {"_Pragma(\"unroll 8\") for ($T $N = $0; $N < $1; $N += $2) {"},
        [DX_N_UNROLLED] = {"_Pragma(\"unroll\") for (u32 $N = 0; $N < $I; $N++) {"},
    }};
