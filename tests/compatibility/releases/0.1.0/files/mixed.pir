{
    ^opset:"" 18
    ^kw:%kwarg_x : builtin.tensor<(n)x(a_b)xf32>, %kwarg_k : builtin.tensor<1xi64>, %kwarg_flag : builtin.tensor<b>, %kwarg_list : sequence<2xf32>, %kwarg_maybe : optional builtin.tensor<2xf32>
    (%found) = "NonZero" (%kwarg_x) {} : (builtin.tensor<(n)x(a_b)xf32>) -> ? // int64[2, n0_1]
    (%top, %places) = "TopK" (%kwarg_x, %kwarg_k) {} : (builtin.tensor<(n)x(a_b)xf32>, builtin.tensor<1xi64>) -> ?, ? // float32[n, k_0], int64[n, k_0]
    (%length) = "SequenceLength" (%kwarg_list) {} : (sequence<2xf32>) -> ? // int64[] = list_len0
    (%chosen) = "If" (%kwarg_flag) {} : (builtin.tensor<b>) -> builtin.tensor<-1x-1xf32>
    {
        ^region:"else_branch"
        (%too) = "LeakyRelu" (%kwarg_x) {alpha:0.25} : (builtin.tensor<(n)x(a_b)xf32>) -> builtin.tensor<-1x-1xf32> // float32[n, a_b]
        () = "cf.yield" (%too) {} : (builtin.tensor<-1x-1xf32>) -> 
    }
    {
        ^region:"then_branch"
        (%same) = "Relu" (%kwarg_x) {} : (builtin.tensor<(n)x(a_b)xf32>) -> builtin.tensor<-1x-1xf32> // float32[n, a_b]
        () = "cf.yield" (%same) {} : (builtin.tensor<-1x-1xf32>) -> 
    } // float32[n, a_b]
    (%trips) = "Constant" () {value_int:3} : () -> ? // int64[] = 3
    (%grown) = "Loop" (%trips, <<NULL VALUE>>, %kwarg_x) {} : (?, <<NULL TYPE>>, builtin.tensor<(n)x(a_b)xf32>) -> builtin.tensor<-1x-1xf32>
    {
        ^region:"body"
    ^%i : builtin.tensor<i64>, %go : builtin.tensor<b>, %old : builtin.tensor<-1x-1xf32>
        (%on) = "Identity" (%go) {} : (builtin.tensor<b>) -> builtin.tensor<b> // bool[] = True
        (%new) = "Concat" (%old, %kwarg_x) {axis:0} : (builtin.tensor<-1x-1xf32>, builtin.tensor<(n)x(a_b)xf32>) -> builtin.tensor<-1x-1xf32> // float32[e16_0*n + 2*n, a_b]
        () = "cf.yield" (%on, %new) {} : (builtin.tensor<b>, builtin.tensor<-1x-1xf32>) -> 
    } // float32[4*n, a_b]
    () = "cf.yield" (%chosen, %grown) {} : (builtin.tensor<-1x-1xf32>, builtin.tensor<-1x-1xf32>) -> 
}
