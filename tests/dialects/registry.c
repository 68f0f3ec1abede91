/* What must hold of every record. */
#include "dialects/registry.h"
#include "fusion/formula.h"
#include "support/programs.h"

static const dx_dialect *const dialects[] = {&dx_onnx_dialect, &dx_pir_dialect};

/* A misspelt attribute would give way to its default without a word. */
static void check_formula(const dx_op_record *record)
{
    dx_formula formula;
    ck_assert_msg(dx_parse_formula(record->formula, &formula), "%s has no valid formula",
                  record->type);
    for (const dx_formula_term *t = formula.terms; t < formula.terms + formula.count; t++) {
        if (t->kind != DX_TERM_NAME || dx_operand_named(t->name) >= 0)
            continue;
        const char *name = keep_text(strndup(t->name.data, t->name.size));
        ck_assert_msg(dx_lists(record->attributes, name), "%s does not list %s", record->type,
                      name);
    }
}

static void check_record(const dx_dialect *dialect, const dx_op_record *record)
{
    dx_traits traits = record->traits;
    ck_assert_msg(traits, "%s states no traits", record->type);
    ck_assert_msg(dx_find_record(dialect, record->type) == record, "%s has two records",
                  record->type);
    ck_assert_msg(!(traits & DX_PURE) || !(traits & (DX_EFFECTS | DX_EXTERNAL | DX_IN_PLACE |
                                                     DX_ROLE_OF_ALL(DX_WRITTEN))),
                  "%s is not pure", record->type);
    if (record->formula)
        check_formula(record);
    if (!(traits & DX_HAS_IN_PLACE_FORM))
        return;
    dx_text type = {.ctx = ctx};
    dx_text_format(&type, "%s_", record->type);
    const dx_op_record *in_place = dx_find_record(dialect, keep_text(dx_text_finish(&type)));
    ck_assert_msg(in_place && in_place->traits & DX_IN_PLACE, "%s has no in-place form",
                  record->type);
}

START_TEST(records_are_whole)
{
    for (const dx_op_family *family = dialects[_i]->families; family->name; family++)
        for (const dx_op_record *record = family->records; record->type; record++)
            check_record(dialects[_i], record);
}
END_TEST

static const struct {
    const char *program;
    const dx_dialect *dialect;
} built[] = {
    {"Relu(float32[n])", &dx_onnx_dialect},
    {"my.Op(float32[n])", &dx_onnx_dialect},
    {"pd_op.relu(my.Op(float32[n]))", &dx_pir_dialect},
    {"reshape2(float32[n], shape=[-1])", &dx_pir_dialect},
};

START_TEST(a_built_graph_has_the_dialect_of_its_first_known_op)
{
    ck_assert_ptr_eq(build_program(built[_i].program)->dialect, built[_i].dialect);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, records_are_whole, 0, COUNT(dialects));
    tcase_add_loop_test(tests, a_built_graph_has_the_dialect_of_its_first_known_op, 0,
                        COUNT(built));
}
