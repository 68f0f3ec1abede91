{
    ^opset:"" 18
    ^kw:%kwarg_image : builtin.tensor<(batch)x3x(height)x(width)xf32>
    ^const:%kernel : builtin.tensor<8x3x4x4xf32>
    ^const:%flatten : builtin.tensor<3xi64> = [0,0,-1]
    ^const:%table : builtin.tensor<256x8xf32>
    ^const:%zero : builtin.tensor<1xi64> = [0]
    ^const:%by_head : builtin.tensor<4xi64> = [0,0,2,-1]
    (%patches) = "Conv" [name:"/patches/Conv"] (%kwarg_image, %kernel) {strides:[4,4]} : (builtin.tensor<(batch)x3x(height)x(width)xf32>, builtin.tensor<8x3x4x4xf32>) -> ? // float32[batch, 8, height // 4, width // 4]
    (%flat) = "Reshape" [name:"/flat/Reshape"] (%patches, %flatten) {} : (?, builtin.tensor<3xi64>) -> ? // float32[batch, 8, (height // 4)*(width // 4)]
    (%tokens) = "Transpose" [name:"/tokens/Transpose"] (%flat) {perm:[0,2,1]} : (?) -> ? // float32[batch, (height // 4)*(width // 4), 8]
    (%count) = "Shape" [name:"/count/Shape"] (%tokens) {end:2,start:1} : (?) -> ? // int64[1] = [(height // 4)*(width // 4)]
    (%positions) = "Slice" [name:"/positions/Slice"] (%table, %zero, %count) {} : (builtin.tensor<256x8xf32>, builtin.tensor<1xi64>, ?) -> ? // float32[(height // 4)*(width // 4), 8]
    (%embedded) = "Add" [name:"/embedded/Add"] (%tokens, %positions) {} : (?, ?) -> ? // float32[batch, (height // 4)*(width // 4), 8]
    (%split) = "Reshape" [name:"/split/Reshape"] (%embedded, %by_head) {} : (?, builtin.tensor<4xi64>) -> ? // float32[batch, (height // 4)*(width // 4), 2, 4]
    (%queries) = "Transpose" [name:"/queries/Transpose"] (%split) {perm:[0,2,1,3]} : (?) -> ? // float32[batch, 2, (height // 4)*(width // 4), 4]
    (%keys) = "Transpose" [name:"/keys/Transpose"] (%split) {perm:[0,2,3,1]} : (?) -> ? // float32[batch, 2, 4, (height // 4)*(width // 4)]
    (%scores) = "MatMul" [name:"/scores/MatMul"] (%queries, %keys) {} : (?, ?) -> ? // float32[batch, 2, (height // 4)*(width // 4), (height // 4)*(width // 4)]
    (%attention) = "Softmax" [name:"/attention/Softmax"] (%scores) {} : (?) -> ? // float32[batch, 2, (height // 4)*(width // 4), (height // 4)*(width // 4)]
    (%heads) = "MatMul" [name:"/heads/MatMul"] (%attention, %queries) {} : (?, ?) -> ? // float32[batch, 2, (height // 4)*(width // 4), 4]
    (%mixed) = "Transpose" [name:"/mixed/Transpose"] (%heads) {perm:[0,2,1,3]} : (?) -> ? // float32[batch, (height // 4)*(width // 4), 2, 4]
    (%size) = "Shape" [name:"/size/Shape"] (%embedded) {} : (?) -> ? // int64[3] = [batch, (height // 4)*(width // 4), 8]
    (%features) = "Reshape" [name:"/features/Reshape"] (%mixed, %size) {} : (?, ?) -> builtin.tensor<-1x-1x-1xf32> // float32[batch, (height // 4)*(width // 4), 8]
    () = "cf.yield" (%features) {} : (builtin.tensor<-1x-1x-1xf32>) -> 
}
