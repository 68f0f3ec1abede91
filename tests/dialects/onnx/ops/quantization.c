#include "support/programs.h"

static const program_row rows[] = {
    {"QuantizeLinear(float32[n], 1.0)", "uint8[n]", ""},
    {"QuantizeLinear(float32[n], 1.0, int8(0))", "int8[n]", ""},
    {"QuantizeLinear(float32[n], 1.0, output_dtype=22)", "int4[n]", ""},
    {"DequantizeLinear(int8[n], float16[])", "float16[n]", ""},
    {"y, scale, zero = DynamicQuantizeLinear(float32[n])", "uint8[n]; float32[]; uint8[]", ""},
    {"DequantizePacked(uint8[36], shape=[2, 32], format='gguf:q4_0', output_dtype=10)",
     "float16[2, 32]", ""},
    {"Pack(uint8[m, n], bits=4)", "uint8[m, (n + 1) // 2]", ""},
    {"Pack(uint8[3], bits=5, output_type=12)", "uint32[1]", ""},
    {"Pack(uint8[n], radix=3, group_size=5)", "uint8[(n + 4) // 5]", ""},
    {"Pack(uint8[n], radix=256, group_size=8)", "fails: 63 bits", ""},
    {"Unpack(uint8[m, n], 8, bits=3)", "uint8[m, 8]", "n == 3"},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
