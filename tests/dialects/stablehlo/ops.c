#include "support/mlir_texts.h"

/* The outputs are the last op's results. */
/* clang-format off */
static const struct {
    const char *arguments, *ops, *outputs, *required;
} rows[] = {
    /* Elementwise ops do not broadcast, unless they say so. */
    {"%x: $?x4xf32>, %y: $?x4xf32>",
     "%r = '.add'(%x, %y) => $?x4xf32>",
     "float32[x_dim0, 4]", "x_dim0 == y_dim0"},
    {"%x: $?x4xf32>, %y: $4xf32>",
     "%r = '.add'(%x, %y) => $?x4xf32>",
     "fails: it needs equal ranks, not 2 and 1", ""},
    {"%x: $?x4xf32>, %y: $?x4xf32>",
     "%r = 'chlo.broadcast_add'(%x, %y) => $?x4xf32>",
     "float32[broadcast(x_dim0, y_dim0), 4]", "x_dim0 == y_dim0 or x_dim0 == 1 or y_dim0 == 1"},
    {"%x: $?x4xf32>, %y: $3xf32>",
     "%r = 'chlo.broadcast_compare'(%x, %y) <{broadcast_dimensions = array<i64: 0>}> => $?x4xi1>",
     "bool[3, 4]", "x_dim0 == 1 or x_dim0 == 3"},
    {"%x: $?xcomplex<f32>>",
     "%r = '.abs'(%x) => $3xf32>",
     "float32[3]", "x_dim0 == 3"},
    {"%c: $i1>, %x: $?x4xf32>, %y: $?x4xf32>",
     "%r = '.select'(%c, %x, %y) => $?x4xf32>",
     "float32[x_dim0, 4]", "x_dim0 == y_dim0"},
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> "
     "%a = '.constant'() <{value = dense<2> : $i32>}> => $i32> "
     "%b = '.constant'() <{value = dense<9> : $i32>}> => $i32> %r = '.clamp'(%a, %n, %b) => $i32>",
     "int32[] = min(max(x_dim0, 2), 9)", ""},
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> "
     "%a = '.constant'() <{value = dense<2> : $i32>}> => $i32> "
     "%r = '.compare'(%n, %a) <{comparison_direction = #stablehlo<comparison_direction NE>}> => $i1>",
     "bool[] = x_dim0 != 2", ""},
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> %r = '.and'(%n, %n) => $i32>",
     "int32[]", ""},
    {"%x: $?x4xf32>",
     "%r = '.bitcast_convert'(%x) => $?x4x2xi16>",
     "int16[x_dim0, 4, 2]", ""},
    {"%x: $?x4xf32>",
     "%r = '.bitcast_convert'(%x) => $?xcomplex<f64>>",
     "complex128[x_dim0]", ""},
    {"%x: $?x4xf32>",
     "%r = '.uniform_quantize'(%x) => $?x4x!quant.uniform<i8:f32, 0.5:3>>",
     "?[x_dim0, 4]", ""},

    /* JAX's floor division, of a size that may be negative and of one that is. */
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> "
     "%1 = '.constant'() <{value = dense<1> : $i32>}> => $i32> "
     "%0 = '.constant'() <{value = dense<0> : $i32>}> => $i32> "
     "%3 = '.constant'() <{value = dense<3> : $i32>}> => $i32> %a = '.subtract'(%n, %3) => $i32> "
     "%q = '.divide'(%a, %3) => $i32> %m = '.remainder'(%a, %3) => $i32> %g = '.sign'(%a) => $i32> "
     "%d = '.compare'(%g, %1) <{comparison_direction = #stablehlo<comparison_direction NE>}> => $i1> "
     "%e = '.compare'(%m, %0) <{comparison_direction = #stablehlo<comparison_direction NE>}> => $i1> "
     "%c = '.and'(%d, %e) => $i1> %l = '.subtract'(%q, %1) => $i32> %r = '.select'(%c, %l, %q) => $i32>",
     "int32[] = x_dim0 // 3 - 1", ""},
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> "
     "%1 = '.constant'() <{value = dense<1> : $i32>}> => $i32> "
     "%0 = '.constant'() <{value = dense<0> : $i32>}> => $i32> "
     "%3 = '.constant'() <{value = dense<3> : $i32>}> => $i32> %a = '.negate'(%n) => $i32> "
     "%q = '.divide'(%a, %3) => $i32> %m = '.remainder'(%a, %3) => $i32> "
     "%c = '.compare'(%m, %0) <{comparison_direction = #stablehlo<comparison_direction NE>}> => $i1> "
     "%l = '.subtract'(%q, %1) => $i32> %r = '.select'(%c, %l, %q) => $i32>",
     "int32[] = -((x_dim0 + 2) // 3)", ""},

    /* Layout. */
    {"",
     "%r = '.iota'() <{iota_dimension = 0 : i64}> => $2x2xi32>",
     "int32[2, 2] = [0, 0, 1, 1]", ""},
    {"%s: $2xi64>",
     "%r = '.dynamic_iota'(%s) <{iota_dimension = 1 : i64}> => $?x5xf32>",
     "float32[s_0, 5]", "s_0 >= 0; s_1 >= 0; s_1 == 5"},
    {"%x: $?xf32>, %s: $2xi64>",
     "%r = '.dynamic_broadcast_in_dim'(%x, %s) <{broadcast_dimensions = array<i64: 0>}> => $?x?xf32>",
     "float32[s_0, s_1]", "s_0 >= 0; s_1 >= 0; s_0 == x_dim0 or x_dim0 == 1"},
    {"",
     "%k = '.constant'() <{value = dense<[1, 2]> : $2xi8>}> => $2xi8> "
     "%r = '.broadcast_in_dim'(%k) <{broadcast_dimensions = dense<0> : $1xi64>}> => $2x2xi8>",
     "int8[2, 2] = [1, 1, 2, 2]", ""},
    {"%x: $?x4xf32>",
     "%r = '.broadcast'(%x) <{broadcast_sizes = array<i64: 3>}> => $3x?x4xf32>",
     "float32[3, x_dim0, 4]", ""},
    {"%x: $?x4xf32>, %s: $2xi64>",
     "%r = '.dynamic_reshape'(%x, %s) => $?x2xf32>",
     "float32[2*x_dim0, 2]", "s_0 >= 0; s_1 >= 0; s_1 == 2; s_0 == 2*x_dim0"},
    {"%x: $?x4xf32>",
     "%r = '.reshape'(%x) => $8xf32>",
     "float32[8]", "x_dim0 == 2"},
    {"%x: $?x4xf32>",
     "%r = '.transpose'(%x) <{permutation = array<i64: 1, 0>}> => $4x?xf32>",
     "float32[4, x_dim0]", ""},
    {"",
     "%k = '.constant'() <{value = dense<'0x0100000002000000'> : $2xi32>}> => $2xi32> "
     "%r = '.reverse'(%k) <{dimensions = array<i64: 0>}> => $2xi32>",
     "int32[2] = [2, 1]", ""},
    {"%x: $?x4xf32>, %y: $?x4xf32>",
     "%r = '.concatenate'(%x, %y) <{dimension = 1 : i64}> => $?x8xf32>",
     "float32[x_dim0, 8]", "x_dim0 == y_dim0"},
    {"%x: $?x4xf32>, %z: $f32>",
     "%r = '.pad'(%x, %z) <{edge_padding_low = array<i64: 1, -1>, edge_padding_high = array<i64: 2, 0>, "
     "interior_padding = array<i64: 1, 0>}> => $?x?xf32>",
     "float32[2*x_dim0 + 2, 3]", ""},
    {"%x: $?xf32>, %z: $f32>, %s: $1xi64>",
     "%0 = '.constant'() <{value = dense<0> : $1xi64>}> => $1xi64> "
     "%r = '.dynamic_pad'(%x, %z, %s, %0, %0) => $?xf32>",
     "float32[s_0 + x_dim0]", "s_0 + x_dim0 >= 0"},
    {"%x: $8x4xf32>, %n: $i32>",
     "%r = '.set_dimension_size'(%x, %n) <{dimension = 0 : i64}> => $?x4xf32, #stablehlo.bounds<8, ?>>",
     "float32[n_0, 4]", "n_0 >= 0"},
    {"%z: $f32>, %s: $2xi64>",
     "%r = '.rng'(%z, %z, %s) => $?x?xf32>",
     "float32[s_0, s_1]", "s_0 >= 0; s_1 >= 0"},

    /* Parts. */
    {"%x: $?x4xf32>",
     "%r = '.slice'(%x) <{start_indices = array<i64: 1, 0>, limit_indices = array<i64: 6, 4>, strides = array<i64: "
     "2, 1>}> => $3x4xf32>",
     "float32[3, 4]", "x_dim0 >= 6"},
    {"%s: $2xi64>",
     "%r = '.slice'(%s) <{start_indices = array<i64: 1>, limit_indices = array<i64: 2>, strides = array<i64: 1>}> "
     "=> $1xi64>",
     "int64[1] = [s_1]", ""},
    {"%x: $?xf32>, %s: $1xi64>",
     "%1 = '.constant'() <{value = dense<1> : $1xi64>}> => $1xi64> "
     "%r = '.real_dynamic_slice'(%x, %1, %s, %1) => $?xf32>",
     "float32[s_0 - 1]", "s_0 >= 1; x_dim0 >= s_0"},
    {"%x: $?x4xf32>, %i: $i32>",
     "%r = '.dynamic_slice'(%x, %i, %i) <{slice_sizes = array<i64: 3, 2>}> => $3x2xf32>",
     "float32[3, 2]", "x_dim0 >= 3"},
    {"%x: $?x4xf32>, %y: $?x4xf32>, %i: $i32>",
     "%r = '.dynamic_update_slice'(%x, %y, %i, %i) => $?x4xf32>",
     "float32[x_dim0, 4]", "x_dim0 >= y_dim0"},
    {"%x: $?x4xf32>, %i: $?x1xi32>",
     "%r = '.gather'(%x, %i) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = "
     "[0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>}> => $?x4xf32>",
     "float32[i_dim0, 4]", ""},
    {"%x: $?x4xf32>, %i: $?xi32>, %s: $2xi64>",
     "%r = '.dynamic_gather'(%x, %i, %s) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], "
     "collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> => $?x?xf32>",
     "float32[i_dim0, s_1]", "s_0 >= 0; x_dim0 >= s_0; s_1 >= 0; s_1 <= 4"},
    {"%x: $?x4xf32>, %i: $?x3xi32>",
     "%r = '.gather'(%x, %i) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], "
     "operand_batching_dims = [0], start_indices_batching_dims = [0], index_vector_dim = 2>, slice_sizes = "
     "array<i64: 1, 1>}> => $?x3xf32>",
     "float32[x_dim0, 3]", "i_dim0 == x_dim0"},
    {"%x: $?x4xf32>, %i: $?x1xi32>, %u: $?x?xf32>",
     "%r = '.scatter'(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], "
     "inserted_window_dims = [0], index_vector_dim = 1>}> ({^b(%p: $f32>, %q: $f32>): %t = '.add'(%p, %q) => $f32> "
     "'.return'(%t) => ()}) => $?x4xf32>",
     "float32[x_dim0, 4]", "i_dim0 == u_dim0; u_dim1 <= 4"},
    {"%x: $?x4xf32>, %i: $?xi32>",
     "%r = '.torch_index_select'(%x, %i) <{dim = 1 : i64, batch_dims = 0 : i64}> => $?x?xf32>",
     "float32[x_dim0, i_dim0]", ""},
    {"%x: $?x4xf32>, %y: $?x4xf32>",
     "%r:2 = '.sort'(%x, %y) => ($?x4xf32>, $?x4xf32>)",
     "float32[x_dim0, 4]; float32[x_dim0, 4]", "x_dim0 == y_dim0"},
    {"%x: $?xf32>",
     "%r:2 = 'chlo.top_k'(%x) <{k = 3 : i64}> => ($3xf32>, $3xi32>)",
     "float32[3]; int32[3]", "x_dim0 >= 3"},

    /* Products and windows. */
    {"%x: $?x?x4xf32>, %y: $?x?x5xf32>",
     "%r = '.dot_general'(%x, %y) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [0], "
     "rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>}> => "
     "$?x4x5xf32>",
     "float32[x_dim0, 4, 5]", "x_dim0 == y_dim0; x_dim1 == y_dim1"},
    {"%x: $?x4xf32>, %y: $?x4x?xf32>, %g: $?xi32>",
     "%r = 'chlo.ragged_dot'(%x, %y, %g) <{ragged_dot_dimension_numbers = "
     "#chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = "
     "[0], rhs_group_dimensions = [0]>}> => $?x?xf32>",
     "float32[x_dim0, y_dim2]", ""},
    {"%x: $?x4xf32>, %y: $?xf32>",
     "%r = '.dot'(%x, %y) => $?xf32>",
     "float32[x_dim0]", "y_dim0 == 4"},
    {"%x: $?x4xf32>",
     "%r = '.unary_einsum'(%x) <{einsum_config = 'ab->ba'}> => $?x?xf32>",
     "float32[4, x_dim0]", ""},
    {"%x: $?x?xf32>",
     "%r = '.cholesky'(%x) => $?x?xf32>",
     "float32[x_dim0, x_dim0]", "x_dim0 == x_dim1"},
    {"%a: $?x?xf32>, %y: $?x4xf32>",
     "%r = '.triangular_solve'(%a, %y) <{left_side = true}> => $?x4xf32>",
     "float32[a_dim0, 4]", "a_dim0 == a_dim1; a_dim0 == y_dim0"},
    {"%x: $?x8xf32>",
     "%r = '.fft'(%x) <{fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 8>}> => $?x?xcomplex<f32>>",
     "complex64[x_dim0, 5]", ""},
    {"%x: $?x5xcomplex<f32>>",
     "%r = '.fft'(%x) <{fft_type = #stablehlo<fft_type IRFFT>, fft_length = array<i64: 8>}> => $?x?xf32>",
     "float32[x_dim0, 8]", ""},
    {"%x: $?x4xf32>, %g: $?xf32>",
     "%r:3 = '.batch_norm_training'(%x, %g, %g) <{epsilon = 1.0e-05 : f32, feature_index = 0 : i64}> => "
     "($?x4xf32>, $?xf32>, $?xf32>)",
     "float32[x_dim0, 4]; float32[x_dim0]; float32[x_dim0]", "g_dim0 == x_dim0"},
    {"%x: $?x?x4xf32>, %w: $3x2x6xf32>",
     "%r = '.convolution'(%x, %w) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, f, 0]>, "
     "feature_group_count = 2 : i64, window_strides = array<i64: 2>, padding = dense<[[1, 1]]> : $1x2xi64>}> => "
     "$?x6x?xf32>",
     "float32[x_dim0, 6, (x_dim1 + 1) // 2]", ""},
    {"%x: $1x?x2xf32>, %w: $3x2x6xf32>",
     "%p = '.constant'() <{value = dense<1> : $1x2xi32>}> => $1x2xi32> "
     "%r = '.dynamic_conv'(%x, %w, %p) <{dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, f, 0]>, "
     "lhs_dilation = array<i64: 2>}> => $1x6x?xf32>",
     "float32[1, 6, 2*x_dim1 - 1]", ""},
    {"%x: $?x4xf32>, %z: $f32>",
     "%r = '.reduce_window'(%x, %z) <{window_dimensions = array<i64: 3, 1>}> ({^b(%p: $f32>, %q: $f32>): %t = "
     "'.maximum'(%p, %q) => $f32> '.return'(%t) => ()}) => $?x4xf32>",
     "float32[max(x_dim0, 2) - 2, 4]", ""},
    {"%x: $?x4xf32>, %y: $?x4xf32>, %z: $f32>",
     "%r = '.select_and_scatter'(%x, %y, %z) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: "
     "2, 1>}> => $?x4xf32>",
     "float32[x_dim0, 4]", "y_dim0 == x_dim0 // 2"},
    {"%x: $?x4xf32>, %z: $f32>",
     "%r = '.reduce'(%x, %z) <{dimensions = array<i64: 1>}> ({^b(%p: $f32>, %q: $f32>): %t = '.add'(%p, %q) => "
     "$f32> '.return'(%t) => ()}) => $?xf32>",
     "float32[x_dim0]", ""},
    {"%s: $2xi64>",
     "%1 = '.constant'() <{value = dense<1> : $i64>}> => $i64> "
     "%r = '.reduce'(%s, %1) <{dimensions = array<i64: 0>}> ({^b(%p: $i64>, %q: $i64>): %t = '.multiply'(%p, %q) "
     "=> $i64> '.return'(%t) => ()}) => $i64>",
     "int64[] = s_0*s_1", ""},
    {"%s: $2xi64>",
     "%1 = '.constant'() <{value = dense<1> : $i64>}> => $i64> "
     "%r = '.reduce'(%s, %1) <{dimensions = array<i64: 0>}> ({^b(%p: $i64>, %q: $i64>): %t = '.add'(%p, %q) => "
     "$i64> '.return'(%t) => ()}) => $i64>",
     "int64[]", ""},
    {"%x: $?x4xf32>, %c: $4xf32>",
     "%r:2 = 'chlo.scan'(%x, %c) <{dimension = 0 : i64, operandSegmentSizes = array<i32: 1, 1>}> => ($?x4xf32>, "
     "$4xf32>)",
     "float32[x_dim0, 4]; float32[4]", ""},

    /* Control flow. */
    {"%c: $i1>, %x: $?x4xf32>, %y: $?x4xf32>",
     "%r = '.if'(%c) ({'.return'(%x) => ()}, {'.return'(%y) => ()}) => $?x4xf32>",
     "float32[x_dim0 if c == 1 else y_dim0, 4]", ""},
    {"%i: $i32>, %x: $?x4xf32>, %y: $?x4xf32>",
     "%r = '.case'(%i) ({'.return'(%x) => ()}, {'.return'(%y) => ()}) => $?x4xf32>",
     "float32[x_dim0 if i_0 == 0 else y_dim0, 4]", ""},
    {"%i: $i32>, %x: $?x4xf32>, %y: $?x4xf32>",
     "%r = '.case'(%i) ({'.return'(%x) => ()}, {'.return'(%y) => ()}, {'.return'(%x) => ()}) => $?x4xf32>",
     "float32[x_dim0 if i_0 == 0 else (y_dim0 if i_0 == 1 else x_dim0), 4]", ""},
    {"%x: $?x4xf32>, %y: $?x4xf32>",
     "%n = '.get_dimension_size'(%y) <{dimension = 0 : i64}> => $i32> "
     "%0 = '.constant'() <{value = dense<0> : $i32>}> => $i32> "
     "%r:3 = '.while'(%0, %n, %x) ({^b(%i: $i32>, %m: $i32>, %v: $?x4xf32>): %c = '.compare'(%i, %m) "
     "<{comparison_direction = #stablehlo<comparison_direction LT>}> => $i1> '.return'(%c) => ()}, {^b(%i: $i32>, "
     "%m: $i32>, %v: $?x4xf32>): %1 = '.constant'() <{value = dense<1> : $i32>}> => $i32> %j = '.add'(%i, %1) => "
     "$i32> %w = '.concatenate'(%v, %x) <{dimension = 0 : i64}> => $?x4xf32> '.return'(%j, %m, %w) => ()}) => "
     "($i32>, $i32>, $?x4xf32>)",
     "int32[] = y_dim0; int32[] = y_dim0; float32[x_dim0*y_dim0 + x_dim0, 4]", ""},
    {"%c: $i1>, %x: $?x4xf32>",
     "%r = '.while'(%x) ({^b(%v: $?x4xf32>): '.return'(%c) => ()}, {^b(%v: $?x4xf32>): %w = '.concatenate'(%v, %v) "
     "<{dimension = 0 : i64}> => $?x4xf32> '.return'(%w) => ()}) => $?x4xf32>",
     "float32[$0, 4]", ""},
    {"%x: $?x4xf32>",
     "%r = '.while'(%x) => $?x4xf32>",
     "fails: it needs two regions, and a result for each operand", ""},
    {"%x: $?x4xf32>, %s: $2xi64>",
     "%t = '.tuple'(%x, %s) => tuple<$?x4xf32>, $2xi64>> "
     "%r = '.get_tuple_element'(%t) <{index = 1 : i32}> => $2xi64>",
     "int64[2] = [s_0, s_1]", ""},
    {"%t: tuple<$3xf32>, !stablehlo.token>",
     "%r = '.get_tuple_element'(%t) <{index = 0 : i32}> => $3xf32>",
     "float32[3]", ""},
    {"%x: $?x4xf32>",
     "%r = '.optimization_barrier'(%x) => $?x4xf32>",
     "float32[x_dim0, 4]", ""},

    /* Custom calls. */
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> "
     "%k = '.constant'() <{value = dense<32> : $i32>}> => $i32> "
     "%c = '.compare'(%n, %k) <{comparison_direction = #stablehlo<comparison_direction LE>}> => $i1> "
     "'.custom_call'(%c) <{call_target_name = 'shape_assertion'}> => () "
     "%r = '.custom_call'(%x) <{call_target_name = 'Sharding'}> => $?x4xf32>",
     "float32[x_dim0, 4]", "x_dim0 <= 32"},
    {"%x: $?x4xf32>",
     "%n = '.get_dimension_size'(%x) <{dimension = 0 : i64}> => $i32> "
     "%r:2 = '.custom_call'(%x, %n) <{call_target_name = 'stablehlo.dynamic_top_k'}> => ($?x?xf32>, $?x?xi32>)",
     "float32[x_dim0, x_dim0]; int32[x_dim0, x_dim0]", "x_dim0 <= 4"},
    {"%x: $?x4xf32>",
     "%r:2 = '.custom_call'(%x) <{call_target_name = 'mhlo.topk', mhlo.attributes = {k = 2 : i64}}> => ($?x?xf32>, "
     "$?x?xi32>)",
     "float32[x_dim0, 2]; int32[x_dim0, 2]", ""},
    {"%x: $?x4xf32>, %z: $f32>, %k: $i32>",
     "%r = '.custom_call'(%x, %z, %k) <{call_target_name = 'stablehlo.dynamic_approx_top_k', mhlo.backend_config = "
     "{reduction_dim = 0 : i64}}> => $?x?xf32>",
     "float32[k_0, 4]", "k_0 >= 0; x_dim0 >= k_0"},
    {"%x: $?xf32>, %z: $f32>, %w: $1xi32>",
     "%1 = '.constant'() <{value = dense<1> : $1xi32>}> => $1xi32> "
     "%p = '.constant'() <{value = dense<0> : $1x2xi32>}> => $1x2xi32> "
     "%r = '.custom_call'(%x, %z, %w, %1, %1, %1, %p) <{call_target_name = 'stablehlo.dynamic_reduce_window'}> => "
     "$?xf32>",
     "float32[max(x_dim0 - w_0, -1) + 1]", ""},
    {"%k: $2xui64>, %s: $2xi64>",
     "%r:2 = '.custom_call'(%k, %s) <{call_target_name = 'stablehlo.dynamic_rng_bit_generator'}> => ($2xui64>, "
     "$?x?xui32>)",
     "uint64[2]; uint32[s_0, s_1]", "s_0 >= 0; s_1 >= 0"},
    {"%x: $?x4xf32>, %s: $2xi64>",
     "%r = '.custom_call'(%x, %s) <{call_target_name = 'mine', indices_of_shape_operands = dense<1> : $1xi64>}> => "
     "$?x?xf32>",
     "float32[s_0, s_1]", "s_0 >= 0; s_1 >= 0"},
    {"%x: $?x4xf32>",
     "%r = '.custom_call'(%x) <{call_target_name = 'mine'}> => $?x4xf32>",
     "float32[$0, 4]", ""},

    /* Between devices. */
    {"%x: $?x4xf32>",
     "%r = '.all_gather'(%x) <{all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1, 2]]> : $1x3xi64>}> => "
     "$?x4xf32>",
     "float32[3*x_dim0, 4]", ""},
    {"%x: $?x4xf32>",
     "%r = '.all_gather'(%x) <{all_gather_dim = 0 : i64, replica_groups = dense<0> : $1x1xi64>, channel_handle = "
     "#stablehlo.channel_handle<handle = 1, type = 0>}> => $?x4xf32>",
     "float32[$0, 4]", ""},
    {"%x: $?x4xf32>",
     "%r = '.reduce_scatter'(%x) <{scatter_dimension = 0 : i64, replica_groups = dense<0> : $1x2xi64>, "
     "use_global_device_ids}> => $?x4xf32>",
     "float32[x_dim0 // 2, 4]", "x_dim0 % 2 == 0"},
    {"%x: $?x4xf32>",
     "%r = '.all_to_all'(%x) <{split_dimension = 1 : i64, concat_dimension = 0 : i64, split_count = 2 : i64}> => "
     "$?x?xf32>",
     "float32[2*x_dim0, 2]", ""},
    {"%x: $?x4xf32>",
     "%r = '.all_reduce'(%x) => $?x4xf32>",
     "float32[x_dim0, 4]", ""},

    /* Sizes in other dialects. */
    {"%x: $?x4xf32>, %y: $?x?x1xf32>",
     "%a = 'shape.shape_of'(%x) => !shape.shape %b = 'shape.shape_of'(%y) => $3xindex> "
     "%r = 'shape.broadcast'(%a, %b) => $?xindex>",
     "int64[3] = [y_dim0, broadcast(x_dim0, y_dim1), 4]", "x_dim0 == y_dim1 or x_dim0 == 1 or y_dim1 == 1"},
    {"%x: $?x4xf32>",
     "%a = 'shape.shape_of'(%x) => !shape.shape %n = 'shape.num_elements'(%a) => !shape.size "
     "%k = 'shape.rank'(%a) => index %r = 'shape.from_extents'(%n, %k) => !shape.shape",
     "int64[2] = [4*x_dim0, 2]", ""},
    {"%x: $?x4xf32>, %y: $?x4xf32>",
     "%a = 'shape.shape_of'(%x) => $2xindex> %b = 'shape.shape_of'(%y) => $2xindex> "
     "%w = 'shape.cstr_broadcastable'(%a, %b) => !shape.witness %v = 'shape.assuming_all'(%w) => !shape.witness "
     "%r = 'shape.assuming'(%v) ({'shape.assuming_yield'(%y) => ()}) => $?x4xf32>",
     "float32[y_dim0, 4]", "x_dim0 == y_dim0 or x_dim0 == 1 or y_dim0 == 1"},
    {"%x: $?x4xf32>",
     "%a = 'shape.shape_of'(%x) => $2xindex> "
     "%b = 'shape.const_shape'() <{shape = dense<[3, 4]> : $2xindex>}> => $2xindex> "
     "%r = 'shape.shape_eq'(%a, %b) => i1",
     "bool[] = x_dim0 == 3", ""},
    {"%x: $?x4xf32>",
     "%0 = 'arith.constant'() <{value = 0 : index}> => index %n = 'tensor.dim'(%x, %0) => index "
     "%m = 'arith.index_cast'(%n) => i32 %r = 'tensor.from_elements'(%m, %m) => $2xi32>",
     "int32[2] = [x_dim0, x_dim0]", ""},
    {"%s: $2xi64>",
     "%1 = 'arith.constant'() <{value = 1 : index}> => index %n = 'tensor.extract'(%s, %1) => i64 "
     "%m = 'shape.get_extent'(%s, %1) => index %r = 'arith.cmpi'(%n, %m) <{predicate = 3 : i64}> => i1",
     "bool[] = True", ""},
    {"%n: index",
     "%3 = 'arith.constant'() <{value = 3 : index}> => index %m = 'arith.ceildivsi'(%n, %3) => index "
     "%r = 'tensor.empty'(%m) => $2x?xf16>",
     "float16[2, (n_0 + 2) // 3]", "n_0 >= -2"},
    {"%c: i1",
     "%r = 'arith.extsi'(%c) => i32",
     "int32[]", ""},
    {"%x: $*xf32>",
     "%r = 'tensor.cast'(%x) => $?x4xf32>",
     "float32[$0, 4]", ""},
};
/* clang-format on */

START_TEST(infers)
{
    check_graph(build_mlir(rows[_i].arguments, rows[_i].ops),
                (program_row){rows[_i].ops, rows[_i].outputs, rows[_i].required});
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, infers, 0, COUNT(rows));
}
