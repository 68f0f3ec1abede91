#include "support/programs.h"

#define OP(results, type, rest) "(" results ") = \"" type "\" " rest "\n"
#define DATA(result, name, type)                                                                   \
    OP(result, "pd_op.data", "() {name:\"" name "\"} : () -> tensor<" type ">")
#define NUMBER(result, value)                                                                      \
    OP(result, "pd_op.full", "() {dtype:int64,shape:[1],value:" value "} : () -> tensor<1xi64>")
#define PLAIN(results, type, operands) OP(results, type, "(" operands ") {}")
#define YIELD(operands) PLAIN("", "cf.yield", operands)
#define OUTPUT(operand) OP("", "builtin.shadow_output", "(" operand ") {output_name:\"out\"}")

/* %0 is the vector x, %1 its length, %2 zero and %3 one. */
#define START                                                                                      \
    "{\n" DATA("%0", "x", "-1xf32") PLAIN("%1", "pd_op.shape64", "%0") NUMBER("%2", "0")           \
        NUMBER("%3", "1")

#define DOUBLED(list, result, operand)                                                             \
    PLAIN(list, "builtin.combine", operand ", %0") PLAIN(result, "pd_op.concat", list ", %2")

/* Appends x to itself while a counter from `first` is below its length. */
#define GROWS(first)                                                                               \
    START PLAIN("%4", "pd_op.less_than", first ", %1")                                             \
        OP("%5, %6", "pd_op.while",                                                                \
           "(cond=%4, inputs=" first                                                               \
           ", %0) {") "^%arg_0, %arg_1\n" PLAIN("%7", "pd_op.add", "%arg_0, %3")                   \
            DOUBLED("%8", "%9", "%arg_1") PLAIN("%10", "pd_op.less_than", "%7, %1")                \
                YIELD("%10, %7, %9") "}\n" OUTPUT("%6") "}"

static const program_row rows[] = {
    {START PLAIN("%4", "pd_op.greater_than", "%1, %3")
         OP("%5", "pd_op.if", "(%4) {} -> tensor<-1xf32> {") DOUBLED("%6", "%7", "%0")
             YIELD("%7") "} else {\n" YIELD("%0") "}\n" OUTPUT("%5") "}",
     "float32[2*x_dim0 if x_dim0 >= 2 else 1]", ""},
    {GROWS("%2"), "float32[x_dim0**2 + x_dim0]", ""},
    {GROWS("%1"), "float32[x_dim0]", ""},
    {START OP("%4", "cinn_op.group", "() -> tensor<-1xf32> {") DOUBLED("%5", "%6", "%0")
         YIELD("%6") "}\n" OUTPUT("%4") "}",
     "float32[2*x_dim0]", ""},
    {START OP("%4", "cinn_op.fusion", "() -> tensor<-1xf32> {") YIELD("%0, %0") "}\n"
                                                                                "}",
     "fails: needs a region with 0 arguments that yields 1 values", ""},

    {START OP("%4", "pd_op.pylayer", "(%0) -> tensor<-1xf32> {") DOUBLED("%5", "%6", "%0")
         YIELD("%6") "}\n" OUTPUT("%4") "}",
     "float32[2*x_dim0]", ""},
    {START DOUBLED("%4", "%5", "%0") PLAIN("%6", "pd_op.select_input", "%3, %0, %5")
         OUTPUT("%6") "}",
     "float32[2*x_dim0]", ""},

    /* That an in-place op overwrites its operand matters only if that is read again. */
    {START PLAIN("%4", "pd_op.increment_", "%3") PLAIN("%5", "pd_op.empty", "%4") OUTPUT("%5") "}",
     "float32[2]", ""},
    {START PLAIN("%4", "pd_op.increment_", "%3") PLAIN("%5", "pd_op.empty", "%3") OUTPUT("%5") "}",
     "float32[$0]", ""},
    {START PLAIN("%4", "pd_op.assign_out_", "%1, %3") PLAIN("%5", "pd_op.empty", "%3")
         OUTPUT("%5") "}",
     "float32[$0]", ""},

    {"{\n" DATA("%0", "x", "-1x4xf32")
         OP("%1", "cinn_op.generate_shape",
            "(%0) "
            "{output_dim_exprs:[[\"Mul\",\"S0\",(Int64)2]],symbol_bindings:[["
            "\"ShapeSymbolBinding\",\"S0\",(Int64)0,(Int64)0]]}"
            " : (tensor<-1x4xf32>) -> tensor<i64>") OUTPUT("%1") "}",
     "int64[] = 2*x_dim0", ""},
};

START_TEST(program_as_text)
{
    const char *text = rows[_i].program;
    dx_graph *graph = keep_graph(dx_pir_read_bytes(ctx, text, strlen(text), 0));
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    check_graph(graph, rows[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, program_as_text, 0, COUNT(rows));
}
