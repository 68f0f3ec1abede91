#include "dialects/registry.h"
#include "support/pir_texts.h"

static const program_row rows[] = {
    {"a, b = pd_op.matmul_grad(float32[n, 4], float32[4, 8], float32[n, 8])",
     "float32[n, 4]; float32[4, 8]", ""},
    {"pd_op.embedding_grad(int64[n], float16[50, 8], float16[n, 8])", "float16[50, 8]", ""},
    {"a, b = builtin.split(pd_op.concat_grad(builtin.combine(float32[m], float32[n]), float32[k]))",
     "float32[m]; float32[n]", ""},
    {"pd_op.relu_grad(float32[...], float32[n])", "float32[...]", ""},
    {"pd_op.relu_grad(pd_op.shape64(float32[n]), [1])", "int64[1]", ""},
    {"x, y, w, b = pd_op.bilinear_grad(float32[n, 2], float32[n, 3], float32[5, 2, 3], "
     "float32[n, 5])",
     "float32[n, 2]; float32[n, 3]; float32[5, 2, 3]; float32[1, 5]", ""},
    {"pd_op.c_concat_grad(float32[n, 8], nranks=2)", "float32[n, 4]", ""},
    {"pd_op.c_concat_grad(float32[...], nranks=2)", "float32[...]", ""},
    {"pd_op.masked_select_double_grad(bool[n], float32[n])", "float32[$0]", ""},

    /* These undo or repeat what their op did to the axes. */
    {"pd_op.transpose_grad(float32[a, b, c], perm=[2, 0, 1])", "float32[b, c, a]", ""},
    {"pd_op.pixel_shuffle_grad(float32[n, 2, 6, 6], upscale_factor=3)", "float32[n, 18, 2, 2]", ""},
    {"pd_op.fft_c2r_grad(float32[n, 9], axes=[1])", "complex64[n, 5]", ""},
    {"pd_op.real_grad(float64[n])", "complex128[n]", ""},
    {"pd_op.sum_double_grad(float32[m, n], [1])", "float32[m]", ""},
    {"pd_op.gather_double_grad(int64[k], float32[m, n], [1])", "float32[m, k]", ""},
    {"pd_op.gather_double_grad(int64[], float32[m, n], [1])", "float32[m]", ""},
    {"pd_op.repeat_interleave_with_tensor_index_double_grad(int64[m], float32[m, n], axis=0)",
     "float32[$0, n]", ""},
    {"pd_op.where_double_grad(bool[m, 1], _, float32[n])", "float32[m, n]", ""},

    {"p, v = pd_op.momentum_(float16[n], float16[n], float32[n], float32[1])",
     "float16[n]; float32[n]", ""},
    {"l, f = pd_op.check_finite_and_unscale_(builtin.combine(float32[n]), float32[1])",
     "sequence[1] of float32[n]; bool[1]", ""},

    /* An optimizer overwrites its state, and only that. */
    {"s = pd_op.shape64(float32[n]); p = pd_op.sgd_(s, [1], [1]); pd_op.empty(s)", "float32[$0]",
     ""},
    {"s = pd_op.shape64(float32[n]); p = pd_op.sgd_([1], [1], s); pd_op.empty(s)", "float32[n]",
     ""},
};

START_TEST(a_gradient_that_is_not_computed_is_absent)
{
    dx_graph *graph = build_pir("^%x : tensor<4xf32>; (%a, %b) = pd_op.add_grad (%x, %x, %x) -> "
                                "<<NULL TYPE>>, tensor<4xf32>; () = cf.yield (%a, %b)");
    ck_assert_str_eq(show_outputs(graph), "absent; float32[4]");
}
END_TEST

START_TEST(an_optimizer_writes_each_operand_whose_new_state_it_gives)
{
    const char *type, *family;
    int checked = 0;
    for (size_t i = 0; (type = dx_known_op_type(i, &family)); i++) {
        if (strcmp(family, "paddle optimizers") != 0)
            continue;
        const dx_op_record *record = dx_find_record(&dx_pir_dialect, type);
        for (const char *at = record->signature; at; at = strchr(at + 1, ' ')) {
            const char *result = at + (*at == ' ');
            if (*result != '$' || strchr(record->signature, '-'))
                continue;
            ck_assert_msg(dx_has_role(record->traits, DX_WRITTEN, (uint32_t)(result[1] - '0')),
                          "%s does not write %.2s", type, result);
            checked++;
        }
    }
    ck_assert_int_gt(checked, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
    tcase_add_test(tests, a_gradient_that_is_not_computed_is_absent);
    tcase_add_test(tests, an_optimizer_writes_each_operand_whose_new_state_it_gives);
}
