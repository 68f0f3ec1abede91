/* The loop IR in OpenCL C, which has no shuffles. */
#include "runtime/codegen/language.h"

static const char prelude[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "typedef long i64;\n"
    "typedef unsigned long u64;\n"
    "#define FUNCTION static inline\n"
    "#define ALIGNED(bytes) __attribute__((aligned(bytes)))\n"
    "#define MUL_HIGH32 mul_hi\n"
    "#define MUL_HIGH64 mul_hi\n"
    "#define FLOAT_OF_BITS as_float\n"
    "#define BITS_OF_FLOAT as_uint\n"
    "FUNCTION float from_half(u16 h) { return vload_half(0, (const half *)&h); }\n"
    "FUNCTION u16 to_half(float f) { u16 h; vstore_half_rte(f, 0, (half *)&h); return h; }\n";

const dx_language dx_opencl_language = {
    .prelude = prelude,
    .kernel = "__kernel void",
    .global = "__global ",
    .shared = "__local ",
    .no_alias = "restrict",
    .spellings = {
        [DX_N_THREAD] = {"(u32)get_local_id(0)"},
        [DX_N_BLOCK] = {"(u32)get_group_id(0)"},
        [DX_N_BITS_TO_FLOAT] = {"FLOAT_OF_BITS($0)", .of_f64 = "as_double($0)"},
        [DX_N_POPCOUNT] = {"popcount($0)"},
        [DX_N_SHARED] = {"__local $T $N[$I];"},
        [DX_N_BARRIER] = {"barrier(CLK_LOCAL_MEM_FENCE);"},
    }};
