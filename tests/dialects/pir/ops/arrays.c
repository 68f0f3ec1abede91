#include "support/pir_texts.h"

/* clang-format off */
#define NUMBER(name, value) "(%" name ") = pd_op.full () {dtype:int64,shape:[1],value:" value "};"
#define ARRAY(name) "(%" name ") = pd_op.create_array () {dtype:float32} : () -> pd_op.tensor_array<f32>;"

/* The vector k has n elements, and the array a none. */
#define START \
    "^%x : tensor<(b)x4xf32>, %y : tensor<(b)x(m)xf32>, %k : tensor<(n)xf32>, %c : tensor<b>, %p : tensor<1xi64>;" \
    NUMBER("zero", "0") NUMBER("one", "1") "(%n) = pd_op.shape64 (%k);" ARRAY("a")

#define WRITE(result, item, at) "(%" result ") = pd_op.array_write_ (%a, %" item ", %" at ");"
#define APPEND(result, item) "(%" result "_at) = pd_op.array_length (%a);" WRITE(result, item, result "_at")
#define READ(at) "(%r) = pd_op.array_read (%a, %" at "); () = cf.yield (%r)"
#define LENGTH "(%r) = pd_op.array_length (%a); () = cf.yield (%r)"
#define STACK(array) "(%r, %s) = pd_op.array_to_tensor (%" array ") {axis:1,use_stack:true}; () = cf.yield (%r)"

/* It counts i from 0 to n. */
#define LOOP(results, inputs, arguments, body, outputs) \
    NUMBER("first", "0") "(%go) = pd_op.less_than (%first, %n);" \
    "(%last" results ") = pd_op.while (cond=%go, inputs=%first" inputs ") {; ^%i" arguments ";" body \
    "(%next) = pd_op.add (%i, %one); (%on) = pd_op.less_than (%next, %n); () = cf.yield (%on, %next" outputs "); };"
#define REPEAT(body) LOOP("", "", "", body, "")
#define MAYBE(body) "() = pd_op.if (%c) {; " body "() = cf.yield (); } else {; () = cf.yield (); };"

static const program_row rows[] = {
    {START LENGTH, "int64[1] = [0]", ""},
    {START APPEND("u", "x") APPEND("v", "k") LENGTH, "int64[1] = [2]", ""},
    {START APPEND("u", "x") APPEND("v", "k") READ("zero"), "float32[b, 4]", ""},
    {START APPEND("u", "x") APPEND("v", "k") READ("one"), "float32[n]", ""},
    {START APPEND("u", "x") APPEND("v", "k") READ("p"), "float32[...]", ""},
    {START APPEND("u", "x") APPEND("v", "y") READ("p"), "float32[b, $0]", ""},
    {START APPEND("u", "x") WRITE("v", "k", "zero") READ("zero"), "float32[n]", ""},
    {START WRITE("u", "x", "n") LENGTH, "int64[1] = [n + 1]", ""},
    {START APPEND("u", "x") APPEND("v", "x") STACK("a"), "float32[b, 2, 4]", ""},
    {START APPEND("u", "x") APPEND("v", "y")
     "(%r, %s) = pd_op.array_to_tensor (%v) {axis:1,use_stack:false}; () = cf.yield (%r, %s)",
     "float32[b, m + 4]; int32[2]", ""},
    {START APPEND("u", "x") "(%d) = pd_op.assign_array (%a);" STACK("d"), "float32[b, 1, 4]", ""},
    {START APPEND("u", "x") "(%d) = pd_op.slice_array (%a);" STACK("d"), "float32[b, $0, 4]", "$0 >= 1"},

    /* A pop gives the last item, and nothing is known of what it leaves. */
    {START APPEND("u", "x") APPEND("v", "k") "(%d, %r) = pd_op.array_pop (%a) {index:-1}; () = cf.yield (%r)",
     "float32[n]", ""},
    {START APPEND("u", "x") "(%d, %e) = pd_op.array_pop (%a) {index:-1};" LENGTH, "int64[1]", ""},

    /* Another array's writes do not count, but those of an op without a rule do. */
    {START APPEND("u", "x") ARRAY("d") "(%v) = pd_op.array_write_ (%d, %k, %zero);" READ("zero"), "float32[b, 4]", ""},
    {START APPEND("u", "x") "() = my.op (%u);" LENGTH, "int64[1]", ""},

    {START REPEAT(APPEND("u", "x")) STACK("a"), "float32[b, n, 4]", ""},
    {START APPEND("t", "x") REPEAT(APPEND("u", "x") APPEND("v", "x")) STACK("a"), "float32[b, 2*n + 1, 4]", ""},
    {START REPEAT(WRITE("u", "x", "i")) STACK("a"), "float32[b, n, 4]", ""},
    {START REPEAT(WRITE("u", "x", "zero")) STACK("a"), "float32[b, $0, 4]", ""},
    {START REPEAT(MAYBE(APPEND("u", "x"))) STACK("a"), "float32[b, $0, 4]", ""},
    {START APPEND("t", "k") REPEAT(WRITE("u", "x", "i")) READ("zero"), "float32[...]", ""},
    {START APPEND("t", "x") MAYBE(WRITE("u", "y", "zero")) READ("zero"), "float32[b, $0]", ""},

    /* An item whose size depends on the trip. */
    {START REPEAT("(%z) = pd_op.empty (%i) {dtype:float32};" APPEND("u", "z")) READ("zero"), "float32[$0]", ""},

    /* The array as one of the loop's own values. */
    {START LOOP(", %d", ", %a", ", %e", "(%u) = pd_op.array_write_ (%e, %x, %i);", ", %u") STACK("d"),
     "float32[b, n, 4]", ""},
};
/* clang-format on */

START_TEST(follows_the_writes)
{
    check_graph(build_pir(rows[_i].program), rows[_i]);
}
END_TEST

START_TEST(a_lazy_answer_is_not_the_state_at_creation)
{
    dx_graph *graph = build_pir(START WRITE("u", "x", "zero") LENGTH);
    ck_assert_str_ne(show_value(graph, dx_graph_find_value(graph, "r")), "int64[1] = [0]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, follows_the_writes, 0, COUNT(rows));
    tcase_add_test(tests, a_lazy_answer_is_not_the_state_at_creation);
}
