#include "base/text.h"
#include "support/pir_texts.h"

/* clang-format off */
#define X "(%x) = pd_op.data () {name:'x'} : () -> tensor<(a)x(b)x4xf32>; (%s) = pd_op.shape64 (%x);"
#define LIST(name, value) "(" name ") = pd_op.full_int_array () {dtype:int64,value:" value "};"
#define NUMBER(name, value) "(" name ") = pd_op.full () {dtype:int64,shape:[],value:" value "};"
#define DIM(name, from, to) \
    "(" name ") = pd_op.slice (%s) {axes:[0],starts:[" from "],ends:[" to "],decrease_axis:[0]};"
#define SIZES X DIM("%a", "0", "1") DIM("%b", "1", "2") DIM("%four", "2", "3")
#define STACK(name, items) "(%l) = builtin.combine (" items "); (" name ") = pd_op.stack (%l);"
#define OP(results, rest) "(" results ") = pd_op." rest ";"
#define EXP(operand) OP("%y", "exp (" operand ")") "() = cf.yield (%y)"
#define EMPTY(operand) OP("%y", "empty (" operand ")") "() = cf.yield (%y)"
#define C "^%c : tensor<b>;"
#define TRUE OP("%c", "full () {dtype:bool,shape:[],value:1}")
#define PASS(result, condition, value) \
    "(" result ") = pd_op.if (" condition ") {; () = cf.yield (" value "); } else {; () = cf.yield (" value "); };"
#define LOOP(result, condition, start) \
    "(" result ") = pd_op.while (cond=" condition ", inputs=" start ") {; ^" result "_in;" \
    OP(result "_on", "less_than (" result "_in, " result "_in)") "() = cf.yield (" result "_on, " result "_in); };"
#define GATHERED "(%x) = pd_op.data () {name:'x'} : () -> tensor<(a)x(b)x4xf32>;" LIST("%i", "[0,0]") \
    OP("%g", "gather (%x, %i) {axis:1}") OP("%s", "shape64 (%g)") DIM("%n", "1", "2") EMPTY("%n")
#define SECOND_DIM_OF(dims, op) "(%x) = pd_op.data () {name:'x'} : () -> tensor<" dims "f32>;" \
    "^%w : tensor<1x4x5xf32>;" LIST("%i", "[2,2]") OP("%g", op) OP("%s", "shape64 (%g)") DIM("%n", "1", "2") EMPTY("%n")
#define IF(condition) \
    "(%w) = builtin.parameter () : () -> tensor<4xf32>;" SIZES NUMBER("%k", "4") OP("%c", condition) \
    "(%r) = pd_op.if (%c) {;" OP("%p", "relu (%x)") "() = cf.yield (%p); } else {;" \
    OP("%q", "add (%x, %w)") "() = cf.yield (%q); };" EXP("%r")

static const struct {
    const char *program, *fact, *ops;
} rows[] = {
    {SIZES OP("%n", "multiply (%four, %four)") STACK("%t", "%n, %four") EMPTY("%t"), NULL,
     "data full_int_array empty"},

    /* Ops that change nothing, and one like each that does. */
    {SIZES STACK("%t", "%a, %b, %four") OP("%v", "reshape (%x, %t)") EXP("%v"), NULL, "data exp"},
    {X OP("%v", "expand (%x, %s)") EXP("%v"), NULL, "data exp"},
    {X LIST("%t", "[1,-1,-1,4]") OP("%v", "expand (%x, %t)") EXP("%v"), NULL, "data full_int_array expand exp"},
    {X OP("%v", "slice (%x) {axes:[1],starts:[0],ends:[2147483647]}") EXP("%v"), NULL, "data exp"},
    {X OP("%v", "strided_slice (%x) {axes:[2],starts:[-1],ends:[-9],strides:[-1]}") EXP("%v"), NULL,
     "data strided_slice exp"},
    {X OP("%v", "cast (%x) {dtype:float32}") EXP("%v"), NULL, "data exp"},

    /* Minimal forms. */
    {SIZES OP("%m", "add (%a, %b)") OP("%n", "subtract (%m, %a)") STACK("%t", "%n") EMPTY("%t"), NULL,
     "data shape64 full_int_array full_int_array slice empty"},
    {SIZES OP("%m", "add (%b, %b)") OP("%n", "add (%m, %m)") OP("%o", "floor_divide (%n, %four)")
     OP("%p", "multiply (%o, %a)") STACK("%t", "%p, %four") EMPTY("%t"), NULL,
     "data shape64 slice slice full multiply combine stack empty"},
    {SIZES OP("%m", "add (%a, %b)") OP("%n", "add (%m, %a)") OP("%o", "subtract (%n, %b)")
     STACK("%t", "%o, %four") EMPTY("%t"), NULL,
     "data shape64 full_int_array full_int_array slice full_int_array multiply full_int_array combine "
     "concat empty"},

    /* A 0 in the target would copy no dim from an empty tensor. */
    {SIZES NUMBER("%k", "2") "(%l) = builtin.combine (%a, %b, %k, %k);" OP("%v", "reshape (%x, %l)") EXP("%v"),
     NULL, "data shape64 slice slice full combine reshape exp"},
    {SIZES NUMBER("%k", "2") "(%l) = builtin.combine (%a, %b, %k, %k);" OP("%v", "reshape (%x, %l)") EXP("%v"),
     "a >= 1 and b >= 1", "data full_int_array reshape exp"},

    /* Inputs and parameters stay, even if only a branch that goes has used them. */
    {"(%u) = pd_op.data () {name:'u'} : () -> tensor<2xf32>;" X EXP("%x"), NULL, "data data exp"},
    {IF("equal (%four, %k)"), NULL, "parameter data relu exp"},
    {IF("less_than (%a, %k)"), "a >= 9", "parameter data add exp"},
    {IF("less_than (%a, %k)"), NULL, "parameter data shape64 slice full less_than if exp"},

    /* An in-place op keeps only its own buffer out of it. */
    {X OP("%v", "expand (%x, %s)") OP("%e", "exp (%v)") OP("%r", "relu_ (%e)") EXP("%r"), NULL, "data exp relu_ exp"},
    {X OP("%v", "tile (%x) {repeat_times:[1]}") OP("%r", "relu_ (%v)") EXP("%x"), NULL, "data tile relu_ exp"},
    /* After the assignment, e no longer tells its size. */
    {"^%z : tensor<7xf32>;" SIZES OP("%e", "tile (%x) {repeat_times:[2,1,1]}") OP("%r", "assign_out_ (%z, %e)")
     OP("%m", "add (%a, %a)") EMPTY("%m"), NULL,
     "data shape64 slice tile assign_out_ add empty"},
    {"^%z : tensor<(m)xf32>, %w : tensor<3xf32>;" OP("%e", "exp (%w)") OP("%r", "assign_out_ (%z, %e)") OP("%s", "shape64 (%e)") EMPTY("%s"),
     NULL, "exp assign_out_ shape64 empty"},
    {X LIST("%i", "[2]") LIST("%j", "[2]") OP("%n", "increment_ (%i)") EMPTY("%j"), NULL,
     "data full_int_array full_int_array increment_ empty"},

    /* A loop takes the buffers of its condition and its operands, so no two loops may share them. */
    {X NUMBER("%i", "0") NUMBER("%j", "0") NUMBER("%k", "3") OP("%c", "less_than (%i, %k)") LOOP("%r", "%c", "%i")
     OP("%d", "less_than (%j, %k)") LOOP("%t", "%d", "%j") "() = cf.yield (%r, %t)", NULL,
     "data full full full less_than while less_than while"},
    /* Without one of these two readers, the loop would free what the other one needs. */
    {X C OP("%e", "exp (%x)") LOOP("%r", "%c", "%e") OP("%u", "add (%r, %e)") OP("%y", "multiply (%r, %e)") "() = cf.yield (%y)",
     NULL, "data exp while add multiply"},
    /* Without the last reader of r, Paddle would let tanh write over e. */
    {X C OP("%e", "exp (%x)") PASS("%r", "%c", "%e") OP("%y", "tanh (%r)") OP("%u", "sin (%r)") "() = cf.yield (%y, %e)",
     NULL, "data exp if tanh sin"},
    {X C OP("%e", "exp (%x)") OP("%v", "tile (%e) {repeat_times:[1]}") PASS("%r", "%c", "%v") "() = cf.yield (%r, %e)",
     NULL, "data exp tile if"},

    /* The same where an in-place op's operand is used again. */
    {X OP("%e", "exp (%x)") OP("%r", "relu_ (%e)") OP("%y", "tanh (%e)") OP("%u", "sin (%e)") "() = cf.yield (%y, %r)",
     NULL, "data exp relu_ tanh sin"},

    /* A branch that passes a value on is inlined, unless that merges outputs or feeds a loop. */
    {X TRUE OP("%e", "exp (%x)") PASS("%r", "%c", "%e") EXP("%r"), NULL, "data exp exp"},
    {X TRUE OP("%e", "exp (%x)") PASS("%r", "%c", "%e") "() = cf.yield (%r, %e)", NULL, "data full exp if"},
    {X TRUE "^%d : tensor<b>;" OP("%e", "exp (%x)") PASS("%r", "%c", "%e") LOOP("%t", "%d", "%r") OP("%y", "add (%t, %e)")
     "() = cf.yield (%y)", NULL, "data full exp if while add"},

    /* Declared types may be wrong, and an op that nothing is known of may write to its operand. */
    {X "(%u) = my.op (%x) -> tensor<0xf32>;" OP("%t", "shape64 (%u)") EMPTY("%t"), NULL, "data shape64 op shape64 empty"},
    {X OP("%e", "exp (%x)") "(%u) = my.op (%e);" EXP("%e"), NULL, "data exp op exp"},

    /* These kernels give other sizes for an empty operand, so only a fact lets them be folded. */
    {GATHERED, NULL, "data full_int_array gather shape64 slice empty"},
    {GATHERED, "a >= 1 and b >= 1", "data full empty"},
    {SECOND_DIM_OF("(a)x3x4x", "matmul (%x, %w)"), NULL, "data matmul shape64 slice empty"},
    {SECOND_DIM_OF("(a)x3x4x", "matmul (%x, %w)"), "a >= 1", "data full empty"},
    {SECOND_DIM_OF("(a)x3x4x4x", "nearest_interp (%x, %i)"), NULL, "data full_int_array nearest_interp shape64 slice empty"},
    {SECOND_DIM_OF("(a)x3x4x4x", "nearest_interp (%x, %i)"), "a >= 1", "data full empty"},
    {X "^%m : tensor<3xf32>;" OP("%u", "batch_norm (%x, %m, %m, %m, %m) {data_format:'NCHW'}") DIM("%b", "1", "2") EMPTY("%b"), NULL,
     "data shape64 batch_norm slice empty"},

    /* These move the generator, and the statistics. */
    {X OP("%u", "uniform () {shape:[2],dtype:float32}") EXP("%x"), NULL, "data uniform exp"},
    {X "^%m : tensor<4xf32>;" OP("%u", "batch_norm (%x, %m, %m) {data_format:'NHWC'}") EXP("%m"), NULL, "data batch_norm exp"},
};
/* clang-format on */

static const char *without_dialects(const char *types)
{
    dx_text text = {.ctx = ctx};
    for (const char *dot; (dot = strchr(types, '.')); types = dot + 1)
        dx_text_format(&text, "%s%.*s", text.bytes.count ? " " : "", (int)strcspn(dot + 1, " "),
                       dot + 1);
    return keep_text(dx_text_finish(&text));
}

static dx_graph *build_assuming(const char *program, const char *fact)
{
    dx_graph *graph = build_pir(program);
    if (fact)
        assert_succeeds(dx_analysis_assume(dx_graph_analysis(graph), parse(fact)));
    return graph;
}

START_TEST(folds)
{
    dx_graph *graph = build_assuming(rows[_i].program, rows[_i].fact);
    apply_pass(graph, dx_pass_fold);
    ck_assert_str_eq(without_dialects(show_op_types(graph)), rows[_i].ops);
}
END_TEST

/* Paddle refuses a list whose type is not its items'. A static type for r or e would let it
 * overwrite the buffer that they share. */
START_TEST(declares_static_types_but_for_pinned_values)
{
    dx_graph *graph =
        build_assuming("(%x) = pd_op.data () {name:'x'} : () -> tensor<(n)xf32>; ^%c : tensor<b>;"
                       "(%e) = pd_op.exp (%x) -> tensor<-1xf32>;"
                       "(%r) = pd_op.if (%c) -> tensor<-1xf32> {; () = cf.yield (%e); } else {; () "
                       "= cf.yield (%e); };"
                       "(%s) = pd_op.sin (%r) -> tensor<-1xf32>;"
                       "(%t) = pd_op.tanh (%s) -> tensor<-1xf32>;"
                       "(%l) = builtin.combine (%t, %s) -> vec[tensor<-1xf32>,tensor<-1xf32>];"
                       "(%y) = pd_op.stack (%l) -> tensor<2x-1xf32>; () = cf.yield (%y)",
                       "n == 5");
    assert_succeeds(dx_pass_fold(dx_graph_analysis(graph)));
    assert_contains(print_pir(graph),
                    "(%r) {} : (builtin.tensor<-1xf32>) -> builtin.tensor<-1xf32>");
    assert_contains(print_pir(graph), "(vec[builtin.tensor<5xf32>,builtin.tensor<-1xf32>]) -> "
                                      "builtin.tensor<2x5xf32>");
}
END_TEST

/* A rule tells the shape of an op, and not what else it does. */
START_TEST(keeps_a_custom_op_whose_result_is_unused)
{
    dx_graph *graph = build_pir(X OP("%e", "exp (%x)") "(%u) = custom_op.bump_ (%e);" EXP("%e"));
    assert_succeeds(dx_analysis_register_signature(dx_graph_analysis(graph),
                                                   "custom_op.bump_: [...] -> [...]"));
    apply_pass(graph, dx_pass_fold);
    ck_assert_str_eq(without_dialects(show_op_types(graph)), "data exp bump_ exp");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, folds, 0, COUNT(rows));
    tcase_add_test(tests, declares_static_types_but_for_pinned_values);
    tcase_add_test(tests, keeps_a_custom_op_whose_result_is_unused);
}
