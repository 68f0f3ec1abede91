{
    (%0) = "pd_op.data" () {dtype:(pd_op.DataType)float32,name:"x",shape:(pd_op.IntArray)[-1,4]} : () -> tensor<-1x4xf32>
    (%1) = "pd_op.relu" (%0) {} : (tensor<-1x4xf32>) -> tensor<-1x4xf32>
    (%2) = "pd_op.softmax" (%1) {axis:(Int32)-1} : (tensor<-1x4xf32>) -> tensor<-1x4xf32>
    () = "builtin.shadow_output" (%2) {output_name:"y"} : (tensor<-1x4xf32>) ->
}
