#include "support/programs.h"

static const program_row rows[] = {
    {"pd_op.full(shape=[2], value=7.0, dtype=7)", "int64[2] = [7, 7]", ""},
    {"pd_op.full_int_array(value=[2, 6], dtype=7)", "int64[2] = [2, 6]", ""},
    {"pd_op.full_with_tensor([0.0], pd_op.shape64(float32[b, s]), dtype=1)", "float32[b, s]", ""},
    {"pd_op.full_with_tensor([0.0], builtin.combine(2, pd_op.shape64(float32[n])), dtype=1)",
     "float32[2, n]", ""},
    {"pd_op.full_like(float32[b, s], [1.0], dtype=6)", "int32[b, s]", ""},
    {"pd_op.assign_value(shape=[2], values=[3.0, 4.0], dtype=7)", "int64[2] = [3, 4]", ""},
    {"pd_op.arange([1], pd_op.shape64(float32[n]), [2], dtype=7)", "int64[n // 2]", ""},
    {"pd_op.arange([0.0], [1.0], [0.25], dtype=1)", "float32[4]", ""},
    {"pd_op.arange([0.0], [0.5], [0.01], dtype=1)", "float32[50]", ""},
    {"pd_op.arange([0.0], [0.5], [0.01], dtype=11)", "float64[51]", ""},
    {"pd_op.arange([0], pd_op.shape64(float32[n]), [1], dtype=1)", "float32[n]", ""},
    {"pd_op.eye([3], [-1], dtype=1)", "float32[3, 3]", ""},
    {"pd_op.tril_indices(rows=4, cols=6, offset=0)", "int64[2, 10]", ""},
    {"pd_op.triu_indices(row=4, col=6, offset=3)", "int64[2, 6]", ""},
    {"pd_op.shape(float32[3, 4])", "int32[2] = [3, 4]", ""},
    {"pd_op.numel(float32[m, 4])", "int64[] = 4*m", ""},
    {"pd_op.is_empty(float32[m, 4])", "bool[] = False", ""},

    {"pd_op.shape_broadcast([10, 1], [1, 10])", "int64[2] = [10, 10]", ""},
    {"pd_op.shape_broadcast([16], [4, 3, 1])", "int64[3] = [4, 3, 16]", ""},
    {"pd_op.shape_broadcast(int32([4, 3, 1]), [16])", "int32[3] = [4, 3, 16]", ""},
    {"pd_op.shape_broadcast([0], [1])", "int64[1] = [0]", ""},
    {"pd_op.shape_broadcast(pd_op.shape64(float32[a, 1, c]), pd_op.shape64(float32[a, b, 1]))",
     "int64[3] = [a, b, c]", ""},
    {"pd_op.shape_broadcast(pd_op.shape64(float32[a]), pd_op.shape64(float32[b]))",
     "int64[1] = [broadcast(a, b)]", "a == b or a == 1 or b == 1"},
    {"pd_op.shape_broadcast(int64[m], int64[n])", "int64[max(m, n)]", ""},
    {"pd_op.shape_broadcast([2], [3])", "fails: broadcasts 2 with 3", ""},
    {"pd_op.shape_broadcast(int64[2, 2], [3])", "fails: operand 0 needs rank 1", ""},
    {"pd_op.shape_broadcast([3], 3)", "fails: operand 1 needs rank 1", ""},

    {"cinn_op.generate_shape(float32[b, s], "
     "output_dim_exprs='[[Mul,S0,(Int64)2],[Add,S0,[Negative,S1]],-1]', "
     "symbol_bindings='[[ShapeSymbolBinding,S0,0,1],[ShapeSymbolBinding,S1,0,0]]')",
     "int64[3] = [2*s, s - b, -1]", ""},
    {"cinn_op.generate_shape([5, 9], output_dim_exprs='[[Div,S0,2]]', "
     "symbol_bindings='[[DataSymbolBinding,S0,0,1]]')",
     "int64[1] = [4]", ""},
    {"cinn_op.generate_shape(float32[n], output_dim_exprs='[[Mul,S0,[Reciprocal,2]]]', "
     "symbol_bindings='[[ShapeSymbolBinding,S0,0,0]]')",
     "int64[1]", ""},
    {"cinn_op.generate_shape(output_dim_exprs=[2, 3])", "int64[2] = [2, 3]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
