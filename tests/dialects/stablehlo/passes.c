#include "support/mlir_texts.h"
#include "support/pir_texts.h"

/* clang-format off */
#define REDUCE(fold, start) \
    "%z = '.constant'() <{value = dense<" start "> : $f32>}> => $f32> %m = '.reduce'(%x, %z) <{dimensions = array<i64: 1>}> " \
    "({^b(%p: $f32>, %q: $f32>): %t = '." fold "'(%p, %q) => $f32> '.return'(%t) => ()}) => $?xf32> "
#define SHAPE \
    "%n = '.get_dimension_size'(%x) <{dimension = 0}> => $i32> %v = '.reshape'(%n) => $1xi32> " \
    "%k = '.constant'() <{value = dense<4> : $1xi32>}> => $1xi32> %s = '.concatenate'(%v, %k) <{dimension = 0}> => $2xi32> "
#define BROADCAST(x, axes) "%b = '.dynamic_broadcast_in_dim'(" x ", %s) <{broadcast_dimensions = array<i64: " axes ">}> => $?x4xf32> "
#define LESS "%y = '.compare'(%x, %b) <{comparison_direction = #stablehlo<comparison_direction LT>}> => $?x4xi1>"

#define PAD(gaps) "%z = '.constant'() <{value = dense<1.0> : $f32>}> => $f32> %y = '.pad'(%x, %z) <{edge_padding_low = array<i64: 1, 0>," \
    "edge_padding_high = array<i64: 0, 0>, interior_padding = array<i64: " gaps ", 0>}> => $?x4xf32>"

static const struct {
    const char *ops, *part;
} fused[] = {
    {SHAPE REDUCE("maximum", "0xFF800000") BROADCAST("%m", "0") LESS, "stablehlo.reduce stablehlo.dynamic_broadcast_in_dim stablehlo.compare"},
    {SHAPE REDUCE("add", "0.0") BROADCAST("%m", "0") LESS, "stablehlo.reduce stablehlo.dynamic_broadcast_in_dim stablehlo.compare"},
    {"%y = '.concatenate'(%x, %x) <{dimension = 1}> => $?x8xf32>", "]  stablehlo.concatenate -> %y"},
    {PAD("0"), "]  stablehlo.pad -> %y"},
    {PAD("1"), "in 0 groups"},
    /* A runtime may add the start once, or once for each part. */
    {SHAPE REDUCE("add", "1.0") BROADCAST("%m", "0") LESS, "\n2 ops in 1 group"},
    {SHAPE REDUCE("subtract", "0.0") BROADCAST("%m", "0") LESS, "\n2 ops in 1 group"},
    {SHAPE BROADCAST("%x", "1, 0") LESS, "]  stablehlo.compare -> %y"},
    {"%c = '.convert'(%x) => $?x4xi32> %y = '.and'(%c, %c) => $?x4xi32>", "]  stablehlo.convert -> %c"},
    {"%c = '.convert'(%x) => $?x4xi1> %y = '.add'(%c, %c) => $?x4xi1>", "]  stablehlo.convert -> %c"},
};
/* clang-format on */

START_TEST(fuses)
{
    dx_fusion *fusion =
        dx_fusion_plan(dx_graph_analysis(build_mlir("%x: $?x4xf32>", fused[_i].ops)));
    assert_contains(keep_text(dx_report_fusion(fusion, 0)), fused[_i].part);
    dx_fusion_free(fusion);
}
END_TEST

START_TEST(folding_drops_a_broadcast_only_if_it_moves_nothing)
{
    dx_graph *graph = build_mlir("%x: $?x4xf32>", SHAPE BROADCAST("%x", "0, 1") LESS);
    apply_pass(graph, dx_pass_fold);
    ck_assert_str_eq(show_op_types(graph), "stablehlo.compare");
    graph = build_mlir("%x: $4x4xf32>", SHAPE BROADCAST("%x", "1, 0") LESS);
    apply_pass(graph, dx_pass_fold);
    assert_contains(show_op_types(graph), "dynamic_broadcast_in_dim");
}
END_TEST

START_TEST(counts_products_but_not_the_bodies_of_reductions)
{
    dx_graph *graph = build_mlir(
        "%x: $?x4xf32>, %w: $3x4x5xf32>, %i: $1x9x4xf32>",
        REDUCE("add", "0.0") "%c = '.convolution'(%i, %w) <{dimension_numbers = "
                             "#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>}> => $1x7x5xf32> "
                             "%d = '.dot_general'(%x, %w) <{dot_dimension_numbers = "
                             "#stablehlo.dot<lhs_contracting_dimensions = [1], "
                             "rhs_contracting_dimensions = [1]>}> => $?x3x5xf32>");
    dx_cost *cost = dx_cost_count(dx_graph_analysis(graph), NULL, 0, 0);
    assert_contains(squeeze_spaces(keep_text(dx_report_cost(cost, 0))), "flops 120*x_dim0 + 840\n");
    dx_cost_free(cost);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fuses, 0, COUNT(fused));
    tcase_add_test(tests, folding_drops_a_broadcast_only_if_it_moves_nothing);
    tcase_add_test(tests, counts_products_but_not_the_bodies_of_reductions);
}
