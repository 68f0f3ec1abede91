#include "support/pir_texts.h"

/* clang-format off */
#define START \
    "^%x : tensor<(n)x4xf32>, %y : tensor<(m)xf32>, %c : tensor<b>; (%stack, %in, %out) = cf.stack_create ();"
#define MAYBE(body) "() = pd_op.if (%c) {; " body "() = cf.yield (); } else {; () = cf.yield (); };"
#define PUSH(values) "() = cf.tuple_push (%in, " values ");"
#define POP "(%r) = cf.tuple_pop (%out); () = cf.yield (%r)"

static const program_row rows[] = {
    {START "(%r) = cf.has_elements (%stack); () = cf.yield (%r)", "bool[1]", ""},
    {START MAYBE("(%e) = pd_op.exp (%x);" PUSH("%e")) POP, "float32[n, 4]", ""},
    {START MAYBE("(%l) = builtin.combine (%x, %y);" PUSH("%l"))
     "(%p) = cf.tuple_pop (%out); (%r, %s) = builtin.split (%p); () = cf.yield (%r, %s)",
     "float32[n, 4]; float32[m]", ""},
    {START MAYBE("(%e) = pd_op.nonzero (%x);" PUSH("%e")) POP, "int64[$0, 2]", ""},

    /* What comes off may be either of two, or may have changed its shape on the stack. */
    {START MAYBE(PUSH("%x")) MAYBE(PUSH("%y")) POP, "?[...]", ""},
    {START "(%e) = pd_op.exp (%x);" PUSH("%e") "(%t) = pd_op.assign_out_ (%y, %e);" POP, "?[...]", ""},

    /* A write to what comes off is a write to what went on. */
    {START "(%s) = pd_op.shape64 (%y);" PUSH("%s")
     "(%p) = cf.tuple_pop (%out); (%t) = pd_op.increment_ (%p); () = cf.yield (%s)",
     "int64[1]", ""},
};
/* clang-format on */

START_TEST(pops_what_was_pushed)
{
    check_graph(build_pir(rows[_i].program), rows[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, pops_what_was_pushed, 0, COUNT(rows));
}
