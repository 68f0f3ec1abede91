// Adds the first rows of a table of 32 positions to x, and then takes the maximum of each pair of rows.
"func.func"() <{function_type = (tensor<?x8xf32>, tensor<32x8xf32>) -> tensor<?x8xf32>, sym_name = "main"}> ({
^bb0(%arg0: tensor<?x8xf32>, %arg1: tensor<32x8xf32>):
  %0 = "shape.shape_of"(%arg0) : (tensor<?x8xf32>) -> tensor<2xindex>
  %1 = "arith.constant"() <{value = dense<0> : tensor<2xindex>}> : () -> tensor<2xindex>
  %2 = "arith.constant"() <{value = dense<1> : tensor<2xindex>}> : () -> tensor<2xindex>
  %3 = "stablehlo.real_dynamic_slice"(%arg1, %1, %0, %2) : (tensor<32x8xf32>, tensor<2xindex>, tensor<2xindex>, tensor<2xindex>) -> tensor<?x8xf32>
  %4 = "stablehlo.add"(%arg0, %3) : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
  %5 = "stablehlo.constant"() <{value = dense<0xFF800000> : tensor<f32>}> : () -> tensor<f32>
  %6 = "stablehlo.reduce_window"(%4, %5) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
    %7 = "stablehlo.maximum"(%arg2, %arg3) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%7) : (tensor<f32>) -> ()
  }) : (tensor<?x8xf32>, tensor<f32>) -> tensor<?x8xf32>
  "func.return"(%6) : (tensor<?x8xf32>) -> ()
}) : () -> ()
