"""Cases for the operators of particular fields, and for those that need other processes."""

import numpy as np
import paddle

from tools.paddle.operands import (
    CPU,
    F32,
    I32,
    I64,
    IMAGE,
    Input,
    X,
    any_op,
    declared,
    definite,
    eager,
    f,
    given,
    i,
    i32,
    ignoring,
    op,
    packed,
    typed,
    w,
)

STARTS = [0, 2, 2, 7]
FULL = [0, 2, 7]


def rows(*dims: int) -> Input:
    """Two sequences, packed end to end."""
    return packed(f(7, *dims), FULL)


COLLECTIVES = [
    declared(
        any_op(
            "all_reduce* broadcast* c_allreduce_sum* c_identity* mp_allreduce_sum* reduce* "
            "all_to_all sync_calc_stream*",
            X,
        )
    ),
    declared(any_op("all_gather c_scatter reduce_scatter c_concat c_split", X, nranks=2)),
    declared(any_op("partial_allgather*", X, nranks=2)),
    declared(any_op("sync_comm_stream*", [X, f(5)])),
    declared(op("send_v2", X, 0, 0, True, False)),
    declared(any_op("global_gather global_scatter", f(5, 3), i(4), i(4))),
    declared(any_op("partial_recv recv_v2", out_shape=[4, 3], dtype="int64")),
    any_op("c_embedding", w(5, 4), i(2, 3)),
    declared(any_op("c_softmax_with_cross_entropy margin_cross_entropy", f(7, 5), i(7, 1))),
    *(
        declared(
            any_op(
                "c_softmax_with_multi_label_cross_entropy",
                f(7, 5),
                i(7, 3),
                f(7, 3),
                sum_multi_label_loss=sums,
            )
        )
        for sums in (True, False)
    ),
    *(
        any_op("class_center_sample", i(9, below=below), num_classes=20, num_samples=4)
        for below in (2, 20)
    ),
    declared(any_op("sync_batch_norm_", IMAGE, w(4), w(4), w(4), w(4), data_format="NCHW")),
]

EXPERTS = [
    ignoring([0], declared(any_op("assign_pos", i(7), i(4), i(1)))),
    declared(any_op("cal_aux_loss", f(7, 5), i(5), None, None, num_experts=5, moe_k=2)),
    declared(any_op("expand_modality_expert_id", i32(7, 2))),
    declared(any_op("limit_by_capacity", i(6), i(3), n_worker=2)),
    ignoring([0], declared(any_op("number_count", i(7, 2), upper_range=5))),
    declared(any_op("prune_gate_by_capacity", i(7), i(4), n_expert=2, n_worker=2)),
    declared(any_op("random_routing*", f(7), f(7, 2), i(7, 2))),
    *(
        declared(
            any_op(
                "moe_gate_dispatch moe_gate_dispatch_auto",
                f(7, 5),
                f(7, 4),
                None,
                k=2,
                capacity=11,
                use_pad=pads,
            )
        )
        for pads in (True, False)
    ),
    *(
        ignoring(
            [3],
            declared(
                any_op(
                    "moe_gate_dispatch_partial_nosoftmaxtopk",
                    f(7, 5),
                    f(7, 2),
                    i32(7, 2),
                    k=2,
                    capacity=11,
                    num_experts=6,
                    use_pad=pads,
                    expert_start_index=1,
                    expert_end_index=4,
                ),
            ),
        )
        for pads in (True, False)
    ),
    declared(
        any_op("moe_gate_dispatch_permute", f(7, 5), f(7, 6), None, k=2, capacity=11, world_size=2)
    ),
    declared(any_op("moe_combine moe_combine_auto", f(14, 5), f(7, 2), i32(9, 2))),
    declared(any_op("moe_combine_no_weight", f(14, 5), f(9, 2), i32(7, 2))),
]

SOURCES, TARGETS = i(6, below=3), i(6, below=3)
NEIGHBORS, COLUMNS = given([3, 1, 0, 2, 1, 3, 0]), given([0, 2, 4, 7, 7])
NODES, EDGES = given([0, 2, 3]), given(range(7))

GRAPHS = [
    *(
        op("send_u_recv", f(4, 2, 3), SOURCES, TARGETS, reduction, [size])
        + op("send_ue_recv", f(4, 2, 1), f(6, 3), SOURCES, TARGETS, "ADD", reduction, [size])
        for reduction in ("SUM", "MEAN")
        for size in (0, 5)
    ),
    op("send_uv", f(4, 2, 1), f(4, 3), SOURCES, TARGETS, "MUL"),
    *(
        op("graph_sample_neighbors", NEIGHBORS, COLUMNS, NODES, EDGES, None, size, True, False)
        + op("weighted_sample_neighbors", NEIGHBORS, COLUMNS, f(7), NODES, EDGES, size, True)
        for size in (1, 3)
    ),
    op("graph_khop_sampler", NEIGHBORS, COLUMNS, given([0, 2]), EDGES, [3], True),
    op("reindex_graph", NODES, given([8, 9, 0, 4, 7]), given([2, 2, 1], "int32"), None, None),
]

LENGTHS = given([4, 2])

SEQUENCES = [
    any_op("im2sequence", IMAGE, None, kernels=[2, 3], strides=[2, 5], paddings=[0, 1, 2, 3]),
    any_op("im2sequence", f(2, 1, 2, 6), None, kernels=[3, 2], strides=[2, 2]),
    any_op("im2sequence", f(2, 1, 6, 6), given([[6, 6]] * 2, "float32"), kernels=[2, 2]),
    any_op("lod_reset*", f(7, 3), given(STARTS, "int32"), target_lod=STARTS),
    any_op("match_matrix_tensor", rows(3), packed(f(5, 3), [0, 1, 5]), w(3, 2, 3), dim_t=2),
    any_op("row_conv", rows(3), w(2, 3)),
    any_op("sequence_conv", rows(3), None, w(6, 5), context_length=2),
    any_op("sequence_expand", f(2, 3), rows(1)),
    *(
        any_op("sequence_pool", packed(f(7, 3, 2), STARTS), pooltype=kind, is_test=is_test)
        for kind in ("SUM", "MAX")
        for is_test in (True, False)
    ),
    any_op("sequence_softmax", rows(1)),
    any_op("fusion_seqconv_eltadd_relu", rows(3), w(6, 5), w(1, 5), context_length=2),
    any_op("fusion_seqpool_concat", [rows(3), rows(3)]),
    any_op("fusion_seqpool_cvm_concat", [rows(3), rows(3)], f(2, 2)),
    any_op(
        "beam_search",
        *(packed(x, [0, 2, 4], [0, 1, 2, 3, 4]) for x in (i(4, 1), f(4, 1), i(4, 3), f(4, 3))),
        beam_size=3,
        end_id=9,
    ),
    any_op("crf_decoding", rows(3), w(5, 3), None, None),
    any_op("crf_decoding", f(2, 4, 3), w(5, 3), None, LENGTHS),
    *(any_op("ctc_align", packed(i(7, 1, below=below), FULL), None) for below in (1, 4)),
    any_op("ctc_align", i32(2, 4), given([[4], [2]], "int32")),
    *(
        declared(any_op("top_p_sampling", f(3, 7), f(3, 1), None, None, k=k, mode="truncated"))
        for k in (0, 2)
    ),
    any_op("viterbi_decode", f(2, 5, 3), w(3, 3), LENGTHS),
    any_op("chunk_eval", i(2, 4), i(2, 4), LENGTHS, num_chunk_types=2),
    any_op("edit_distance", i(2, 4), i(2, 5), LENGTHS, LENGTHS),
    any_op("edit_distance", packed(i(7, 1), FULL), packed(i(5, 1), [0, 1, 5]), None, None),
    any_op("warpctc", f(5, 2, 3), given([[1, 2]] * 2, "int32"), LENGTHS, given([2, 1])),
    any_op("warpctc", rows(3), packed(given([[1], [2], [1]], "int32"), [0, 1, 3]), None, None),
    any_op(
        "warprnnt",
        f(2, 4, 3, 5),
        *(given(x, "int32") for x in ([[1, 2]] * 2, [4, 4], [2, 2])),
    ),
]

RECURRENT = [
    any_op("attention_lstm", rows(3), f(2, 5), None, w(8, 1), None, None, None, w(8, 20), w(1, 20)),
    *(
        declared(
            any_op(
                "cudnn_lstm",
                X,
                *[f(1 + both, 3, 5)] * 2,
                w(99),
                None,
                None,
                is_bidirec=both,
                hidden_size=5,
            )
        )
        for both in (True, False)
    ),
    any_op("gru_unit", f(2, 15), f(2, 5), w(5, 15), None),
    *(
        any_op("gru", rows(15), None, w(5, 15), None, is_test=is_test)
        + any_op("lstm", rows(20), None, None, w(5, 20), w(1, 35), is_test=is_test)
        for is_test in (True, False)
    ),
    *(
        any_op("fusion_gru", rows(3), None, w(3, 15), w(5, 15), None, use_seq=by_sequence)
        + any_op(
            "fusion_lstm", rows(3), w(3, 20), w(5, 20), w(1, 35), None, None, use_seq=by_sequence
        )
        + any_op(
            "fused_embedding_fc_lstm",
            packed(i(7, 1), FULL),
            *(w(4, 20), w(5, 20), w(1, 35), None, None),
            use_seq=by_sequence,
        )
        for by_sequence in (True, False)
    ),
]

TREE = given([[0, 0, 0, 1, 2], [0, 1, 0, 3, 4], [1, 1, 0, 0, 0], [2, 2, 1, 0, 0], [3, 2, 1, 0, 0]])

RECOMMENDATION = [
    *(
        any_op("auc", f(4, 2), i(4, 1), counts, counts, None, num_thresholds=7, slide_steps=steps)
        for steps, counts in ((0, given(np.zeros((1, 8)))), (2, given(np.zeros(25))))
    ),
    declared(any_op("batch_fc", X, f(2, 4, 5), f(2, 5))),
    *(
        any_op("cvm", f(4, 5), f(4, 2), use_cvm=keeps)
        + declared(any_op("fused_seqpool_cvm", [rows(5), rows(5)], f(2, 2), use_cvm=keeps))
        for keeps in (True, False)
    ),
    any_op("hash", packed(i(7, 2), FULL), num_hash=3),
    any_op("lookup_table lookup_table_dequant", w(5, 4), i(2, 3, 1)),
    *(
        any_op("nce", f(4, 3), i(4, 2), w(6, 3), *[None] * 5, num_total_classes=6, is_test=is_test)
        for is_test in (True, False)
    ),
    *(
        any_op("partial_concat partial_sum", [f(4, 5)] * 3, start_index=1, length=length)
        for length in (-1, 2)
    ),
    any_op("partial_concat", [f(4, 5)] * 3, start_index=-2),
    any_op(
        "pyramid_hash",
        packed(i32(7, 1, below=9), FULL),
        *(w(116, 1), w(1, 1), w(1, 1)),
        num_emb=32,
        space_len=100,
        rand_len=16,
        use_filter=False,
    ),
    declared(any_op("rank_attention", f(4, 5), i32(4, 7), w(45, 6))),
    any_op("shuffle_batch", X, given([3])),
    *(
        any_op("tdm_child", i(3, 1), TREE, child_nums=2, dtype=dtype)
        for dtype in ("int32", "int64")
    ),
    *(
        any_op(
            "tdm_sampler",
            i(3, 1),
            given([[1, 3], [2, 5]]),
            given([[1], [2], [3], [4], [5]]),
            output_positive=with_positive,
            neg_samples_num_list=[1, 2],
            layer_offset=[0, 2, 5],
            dtype=dtype,
        )
        for with_positive, dtype in ((True, 2), (False, 3))
    ),
]

BOXES = given([[0, 0, 40, 40], [1, 1, 500, 600], [2, 2, 80, 80]], "float32")

DETECTION = [
    any_op(
        "anchor_generator",
        IMAGE,
        anchor_sizes=[8.0, 16.0],
        aspect_ratios=[0.5, 1.0, 2.0],
        variances=[0.1] * 4,
    ),
    any_op("bipartite_match", f(4, 3)),
    any_op("bipartite_match", rows(3)),
    any_op("box_clip", packed(f(7, 1, 4), FULL), f(2, 3)),
    *(
        any_op(
            "collect_fpn_proposals",
            [BOXES, BOXES],
            [f(3, 1), f(3, 1)],
            [given([1, 2], "int32")] * 2,
            post_nms_topn=most,
        )
        for most in (4, 9)
    ),
    *(
        declared(
            any_op(
                "correlation",
                IMAGE,
                IMAGE,
                pad_size=pad,
                kernel_size=kernel,
                max_displacement=3,
                stride1=stride,
                stride2=2,
            )
        )
        for pad, kernel, stride in ((3, 1, 1), (4, 3, 2))
    ),
    *(
        declared(any_op("decode_jpeg", i(99, dtype="uint8"), mode=mode))
        for mode in ("unchanged", "gray", "rgb")
    ),
    op("distribute_fpn_proposals", BOXES, given([1, 2], "int32"), 2, 5, 4, 224, False),
    any_op("read_file", filename=__file__, dtype="uint8"),
    declared(any_op("yolo_box_head", IMAGE)),
    declared(any_op("yolo_box_post", IMAGE, IMAGE, IMAGE, f(2, 2), f(2, 2))),
]

ONE = w(1)
BYTES = i(32, 64, dtype="int8")

QUANTIZATION = [
    any_op("dequantize_abs_max", BYTES, ONE, max_range=127.0),
    any_op("dequantize_log", BYTES, w(128)),
    *(
        any_op("quantize_linear_ dequantize_linear_", X, *[ONE] * 4, quant_axis=-1, is_test=is_test)
        + any_op(
            "fake_quantize_dequantize_moving_average_abs_max* "
            "fake_quantize_moving_average_abs_max*",
            X,
            *[ONE] * 3,
            is_test=is_test,
        )
        + any_op("fake_quantize_range_abs_max*", X, ONE, i(1), window_size=5, is_test=is_test)
        + any_op("moving_average_abs_max_scale*", X, ONE, ONE, is_test=is_test)
        for is_test in (True, False)
    ),
    declared(any_op("apply_per_channel_scale", f(3, 4), w(4))),
    declared(any_op("llm_int8_linear", f(2, 3, 64), BYTES, None, w(32))),
    *(
        declared(
            any_op(
                "weight_dequantize", BYTES, typed("float16", *scales), algo=algo, group_size=group
            )
        )
        + declared(
            any_op(
                "weight_only_linear",
                f(2, 3, 64),
                BYTES,
                None,
                w(*scales),
                weight_dtype=algo[-4:],
                group_size=group,
            )
        )
        for algo, scales, group in (
            ("weight_only_int8", [32], -1),
            ("weight_only_int4", [64], -1),
            ("weight_only_int8", [1, 32], 64),
        )
    ),
    *(
        any_op(
            "weight_quantize", f(192, 64, dtype="float16"), algo=algo, arch=arch, group_size=group
        )
        for algo in ("weight_only_int8", "weight_only_int4")
        for arch, group in ((70, -1), (80, -1), (80, 64))
    ),
    any_op("weight_quantize", f(192, 64, dtype="float16"), algo="llm.int8"),
    declared(any_op("weight_quantize", f(192, 64, dtype="float16"), algo="w4a8")),
]

VIEWS = [
    eager(op("as_strided", X, [3, 5], [5, 1], 0)),
    eager(op("index_select_strided", X, 1, -2)),
    *(eager(op("view_dtype", X, dtype)) for dtype in (I32, paddle.uint8, paddle.float64)),
    op("view_shape", X, [4, -1]),
    any_op("view_slice", f(7, 5), begin_idx=1, end_idx=4),
    any_op("npu_identity share_data", X),
    op("set*", X, f(20), [2, 5], [5, 1], 0),
    any_op("coalesce_tensor*", [X, f(5)], dtype="float32", copy_data=True),
    op("index_elementwise_get", w(7, 5), [i(3, 1)], [3, 5], [0, 1], [7], [20], 0, True, False),
    op("index_elementwise_put*", w(7, 5), [i(3, 1)], 1.0, [3, 5], [0, 1], [7], [20], 0),
    op(
        "index_elementwise_put_with_tensor*",
        *(w(7, 5), [i(3, 1)], w(3, 5), [3, 5], [0, 1], [7], [20], 0),
    ),
]

VARIANTS = [
    declared(
        any_op("depthwise_conv2d_bias", IMAGE, w(4, 1, 3, 3), w(4), strides=[2, 3], groups=4)
        + any_op(
            "depthwise_conv3d_bias",
            *(f(2, 4, 5, 9, 8), w(4, 1, 3, 3, 3), w(4)),
            strides=[2, 3, 1],
            groups=4,
        )
    ),
    op("dropout_", X, None, 0.5, False, "upscale_in_train", 0, False),
    op("l1_norm_", X),
    any_op("legacy_matmul", X, f(5, 4), transpose_y=True),
    any_op("legacy_matmul", f(4), f(4)),
    any_op("legacy_matmul", X, f(4)),
    any_op("legacy_matmul", f(3), X),
    any_op("legacy_reshape*", X, given([0, -1])),
    any_op("lrn", IMAGE),
    any_op("lu_solve", f(2, 3, 4), definite(2, 3, 3), given([[1, 2, 3]] * 2, "int32"), trans="N"),
    *(any_op("matrix_rank_atol_rtol", X, f(5, 1), rtol) for rtol in (None, f(5, 1))),
    declared(any_op("max_pool2d_v2", IMAGE, kernel_size=[2, 3], strides=[2, 2], paddings=[0, 1])),
    *(
        declared(any_op("max_with_index min_with_index", X, dim=1, keepdim=keeps, flatten=flattens))
        for keeps in (True, False)
        for flattens in (True, False)
    ),
    op("random*", X, 0, 5),
    op("range_v2", 1, 7, 2, I64, CPU),
    op("range_v2", 1, 8, 2, I64, CPU),
    op("range_v2", 3, 3, 1, I64, CPU),
    op("range_v2", 1.0, 2.0, 0.25, F32, CPU),
    any_op("embedding_with_scaled_gradient", i(2, 3), w(5, 4)),
    declared(any_op("restrict_nonzero", i(4, 5, dtype="bool"), total_true_num=3)),
    any_op("seed"),
    any_op("soft_relu nop* shadow_feed memcpy_d2h memcpy_h2d", X),
    any_op("shadow_feed_tensors", [X, f(5)]),
    any_op("trans_layout", X, perm=[2, 0, 1]),
    any_op("accuracy_check", X, X),
    declared(any_op("ap_trivial_fusion_begin ap_trivial_fusion_end", [X])),
    any_op("check_numerics enable_check_model_nan_inf disable_check_model_nan_inf", X),
]

CASES = [
    case
    for family in (
        *(COLLECTIVES, EXPERTS, GRAPHS, SEQUENCES, RECURRENT, RECOMMENDATION),
        *(DETECTION, QUANTIZATION, VIEWS, VARIANTS),
    )
    for cases in family
    for case in cases
]
