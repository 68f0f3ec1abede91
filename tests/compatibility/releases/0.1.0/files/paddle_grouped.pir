{
    (%0) = "pd_op.data" () {dtype:(pd_op.DataType)float32,name:"x",shape:(pd_op.IntArray)[-1,4]} : () -> builtin.tensor<-1x4xf32> // float32[x_dim0, 4]
    (%1) = "cinn_op.group" () -> builtin.tensor<-1x4xf32> {
        (%2) = "pd_op.relu" (%0) {} : (builtin.tensor<-1x4xf32>) -> builtin.tensor<-1x4xf32> // float32[x_dim0, 4]
        (%3) = "pd_op.softmax" (%2) {axis:(Int32)-1} : (builtin.tensor<-1x4xf32>) -> builtin.tensor<-1x4xf32> // float32[x_dim0, 4]
        () = "cf.yield" (%3) {} : (builtin.tensor<-1x4xf32>) -> 
    } // float32[x_dim0, 4]
    () = "builtin.shadow_output" (%1) {output_name:"y"} : (builtin.tensor<-1x4xf32>) -> 
}
