{
    ^opset:"" 18
    ^kw:%kwarg_image : builtin.tensor<(batch)x3x(height)x(width)xf32>
    ^const:%kernel : builtin.tensor<8x3x4x4xf32>
    ^const:%flatten : builtin.tensor<3xi64> = [0,0,-1]
    ^const:%table : builtin.tensor<256x8xf32>
    ^const:%zero : builtin.tensor<1xi64> = [0]
    ^const:%by_head : builtin.tensor<4xi64> = [0,0,2,-1]
    (%patches) = "Conv" [name:"/patches/Conv"] (%kwarg_image, %kernel) {strides:[4,4]} : (builtin.tensor<(batch)x3x(height)x(width)xf32>, builtin.tensor<8x3x4x4xf32>) -> ? // float32[batch, 8, height // 4, width // 4]
    (%tokens) = "cinn_op.group" () -> ? {
        (%flat) = "Reshape" [name:"/flat/Reshape"] (%patches, %flatten) {} : (?, builtin.tensor<3xi64>) -> ? // float32[batch, 8, (height // 4)*(width // 4)]
        (%0) = "Transpose" [name:"/tokens/Transpose"] (%flat) {perm:[0,2,1]} : (?) -> ? // float32[batch, (height // 4)*(width // 4), 8]
        () = "cf.yield" (%0) {} : (?) -> 
    } // float32[batch, (height // 4)*(width // 4), 8]
    (%count) = "Shape" [name:"/count/Shape"] (%tokens) {end:2,start:1} : (?) -> ? // int64[1] = [(height // 4)*(width // 4)]
    (%split, %embedded) = "cinn_op.group" () -> ?, ? {
        (%positions) = "Slice" [name:"/positions/Slice"] (%table, %zero, %count) {} : (builtin.tensor<256x8xf32>, builtin.tensor<1xi64>, ?) -> ? // float32[(height // 4)*(width // 4), 8]
        (%1) = "Add" [name:"/embedded/Add"] (%tokens, %positions) {} : (?, ?) -> ? // float32[batch, (height // 4)*(width // 4), 8]
        (%2) = "Reshape" [name:"/split/Reshape"] (%1, %by_head) {} : (?, builtin.tensor<4xi64>) -> ? // float32[batch, (height // 4)*(width // 4), 2, 4]
        () = "cf.yield" (%2, %1) {} : (?, ?) -> 
    } // float32[batch, (height // 4)*(width // 4), 2, 4], float32[batch, (height // 4)*(width // 4), 8]
    (%queries) = "cinn_op.group" () -> ? {
        (%3) = "Transpose" [name:"/queries/Transpose"] (%split) {perm:[0,2,1,3]} : (?) -> ? // float32[batch, 2, (height // 4)*(width // 4), 4]
        () = "cf.yield" (%3) {} : (?) -> 
    } // float32[batch, 2, (height // 4)*(width // 4), 4]
    (%keys) = "cinn_op.group" () -> ? {
        (%4) = "Transpose" [name:"/keys/Transpose"] (%split) {perm:[0,2,3,1]} : (?) -> ? // float32[batch, 2, 4, (height // 4)*(width // 4)]
        () = "cf.yield" (%4) {} : (?) -> 
    } // float32[batch, 2, 4, (height // 4)*(width // 4)]
    (%scores) = "MatMul" [name:"/scores/MatMul"] (%queries, %keys) {} : (?, ?) -> ? // float32[batch, 2, (height // 4)*(width // 4), (height // 4)*(width // 4)]
    (%attention) = "cinn_op.group" () -> ? {
        (%5) = "Softmax" [name:"/attention/Softmax"] (%scores) {} : (?) -> ? // float32[batch, 2, (height // 4)*(width // 4), (height // 4)*(width // 4)]
        () = "cf.yield" (%5) {} : (?) -> 
    } // float32[batch, 2, (height // 4)*(width // 4), (height // 4)*(width // 4)]
    (%heads) = "MatMul" [name:"/heads/MatMul"] (%attention, %queries) {} : (?, ?) -> ? // float32[batch, 2, (height // 4)*(width // 4), 4]
    (%size) = "Shape" [name:"/size/Shape"] (%embedded) {} : (?) -> ? // int64[3] = [batch, (height // 4)*(width // 4), 8]
    (%features) = "cinn_op.group" () -> builtin.tensor<-1x-1x-1xf32> {
        (%mixed) = "Transpose" [name:"/mixed/Transpose"] (%heads) {perm:[0,2,1,3]} : (?) -> ? // float32[batch, (height // 4)*(width // 4), 2, 4]
        (%6) = "Reshape" [name:"/features/Reshape"] (%mixed, %size) {} : (?, ?) -> builtin.tensor<-1x-1x-1xf32> // float32[batch, (height // 4)*(width // 4), 8]
        () = "cf.yield" (%6) {} : (builtin.tensor<-1x-1x-1xf32>) -> 
    } // float32[batch, (height // 4)*(width // 4), 8]
    () = "cf.yield" (%features) {} : (builtin.tensor<-1x-1x-1xf32>) -> 
}
