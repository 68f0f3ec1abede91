/* A whole model's steps, its arena, and its launches as a host reads them. */
#include "runtime/plan/plan.h"
#include "support/groups.h"
#include "support/pir_texts.h"

enum {
    MAX_ANSWERS = 64,
    MAX_CALLS = 16
};

static dx_fusion *fusion;
static dx_plan *plan;

static void plan_graph(dx_graph *graph, unsigned host, dx_device *device)
{
    fusion = dx_fusion_plan_for(dx_graph_analysis(graph), host);
    plan = dx_plan_new(fusion, device);
    ck_assert_msg(plan, "%s", dx_context_message(ctx));
}

static void free_plan(void)
{
    dx_plan_free(plan);
    dx_fusion_free(fusion);
}

/* Each step's kind and last op, with a ? for each of its questions. */
static const char *show_steps(void)
{
    static const char *const kinds[] = {"inputs", "launch", "host", "view", "write"};
    dx_text text = {.ctx = ctx};
    const dx_step *step;
    for (size_t i = 0; (step = dx_plan_step(plan, i)); i++) {
        const dx_group *group = dx_step_group(step);
        const dx_op *op =
            group ? dx_group_op(group, dx_group_op_count(group) - 1) : dx_step_op(step);
        dx_text_format(&text, "%s%s%s%s", i ? "; " : "",
                       dx_step_runs_once(step) ? "once" : kinds[dx_step_get_kind(step)],
                       op ? " " : "", op ? dx_op_type(op) : "");
        for (size_t j = 0; dx_step_question(step, j, NULL, NULL); j++)
            dx_text_put(&text, "?");
    }
    return keep_text(dx_text_finish(&text));
}

static const char linear[] =
    "Transpose(Add(MatMul(Transpose(float32[k, a]), float32[k, 3]), [1.0, 2.0, 3.0]))";

static const struct {
    const char *program, *steps;
    unsigned host;
} plans[] = {
    {"x = float32[a, a]; Softmax(MatMul(Relu(x), x))",
     "inputs??; launch Relu; host MatMul; launch Softmax"},
    {"x = float32[a, b]; y = MatMul(x, Transpose(x)); Det(Unsqueeze(y, [0]))",
     "inputs??; launch Transpose; host MatMul; view Unsqueeze; host Det"},
    {"x = float32[a, b]; Shape(Det(Reshape(x, Concat(Shape(x), [1, 1], axis=0))))",
     "inputs??; view Reshape; host Det"},
    {"x = int64[a, 2]; Add(x, Shape(x))", "inputs??; write; launch Add"},
    {"Neg(NonZero(Relu(float32[a])))", "inputs?; launch Relu; host NonZero??; launch Neg"},
    {"v, i = TopK(float32[a], int64[1]); Neg(v)", "inputs???; host TopK; launch Neg"},
    {"x = int64[a]; Neg(Range(0, ReduceMax(Abs(x), keepdims=0), 1))",
     "inputs?; host Abs; host ReduceMax?; host Range; launch Neg"},
    {"Neg(Shape(float32[...]))", "inputs; host Shape?; launch Neg"},
    {"Neg(Relu(float32[...]))", "inputs; host Relu; host Neg"},
    {"x = float32[a]; y = Relu(x); "
     "Neg(If(bool[], then_branch={r = Abs(y); return r}, else_branch={r = Exp(x); return r}))",
     "inputs?; launch Relu; host If; launch Neg"},
    {"x = float32[a]; Neg(SequenceAt(SequenceConstruct(x, x), 1))",
     "inputs?; host SequenceConstruct; host SequenceAt; launch Neg"},
    {"MatMul(float32[a, 2], Exp([1.0, 2.0]))", "inputs??; once Exp; host MatMul", DX_HOST_ONCE},
    {"w = [1.0, 2.0]; BatchNormalization(float32[a, 2], w, w, w, w)",
     "inputs??; once BatchNormalization; launch BatchNormalization", DX_HOST_ONCE},
    {linear, "inputs????; launch Transpose; host MatMul; launch Transpose"},
    {linear, "inputs????; host MatMul", DX_HOST_BIAS | DX_HOST_STRIDES},
};

START_TEST(lists_the_steps)
{
    plan_graph(build_program(plans[_i].program), plans[_i].host, NULL);
    ck_assert_str_eq(show_steps(), plans[_i].steps);
    free_plan();
}
END_TEST

/* Dry runs, which note what lies in each block of the arena */

typedef struct dry_run {
    sized_graph sizes;
    int64_t other_size; /* Of any symbol that those lack. */
    DX_VEC(const dx_location *) blocks;
} dry_run;

static void give_size(void *user, dx_expr symbol)
{
    dry_run *run = user;
    for (size_t i = 0; i < run->sizes.count; i++)
        if (run->sizes.symbols[i] == symbol)
            return;
    run->sizes.symbols[run->sizes.count] = symbol;
    run->sizes.sizes[run->sizes.count++] = run->other_size;
}

static void report(dry_run *run, dx_step *step)
{
    int64_t answers[MAX_ANSWERS];
    const dx_value *value;
    for (int i = 0, axis, element; (value = dx_step_question(step, (size_t)i, &axis, &element));
         i++) {
        const dx_shape *shape = dx_analysis_get(plan->analysis, value);
        dx_expr e =
            axis < 0 ? dx_int(dx_root_env(ctx), run->other_size) : dx_shape_dim(shape, axis);
        dx_visit_symbols(dx_root_env(ctx), e, give_size, run);
        assert_succeeds(dx_expr_evaluate(ctx, e, run->sizes.symbols, run->sizes.sizes,
                                         run->sizes.count, &answers[i]));
    }
    assert_succeeds(dx_step_report(step, answers));
    size_t blocks = (size_t)dx_plan_arena_bytes(plan) / DX_PLAN_ALIGNMENT + 1;
    ck_assert(dx_vec_extend(ctx, run->blocks, blocks));
}

static void touch(dry_run *run, const dx_value *value, bool writes)
{
    ck_assert(!value || dx_plan_storage(plan, value) != DX_STORAGE_NONE);
    int64_t offset = dx_plan_offset(plan, value), end = offset + dx_plan_bytes(plan, value);
    if (dx_plan_storage(plan, value) != DX_STORAGE_ARENA)
        return;
    ck_assert(offset >= 0 && offset % DX_PLAN_ALIGNMENT == 0 && end <= dx_plan_arena_bytes(plan));
    const dx_location *owner = plan->locations[value->id].owner;
    bool is_intact = true;
    for (; offset < end && run->blocks.items; offset += DX_PLAN_ALIGNMENT) {
        if (writes)
            run->blocks.items[offset / DX_PLAN_ALIGNMENT] = owner;
        is_intact &= run->blocks.items[offset / DX_PLAN_ALIGNMENT] == owner;
    }
    ck_assert(is_intact);
}

/* A step's inputs must survive its own outputs too. */
static void check_dry_run(dry_run run)
{
    dx_step *step;
    for (size_t i = 0; (step = dx_plan_step(plan, i)); i++) {
        report(&run, step);
        for (size_t j = 0; j < dx_step_output_count(step); j++)
            touch(&run, dx_step_output(step, j), dx_step_get_kind(step) != DX_STEP_VIEW);
        for (size_t j = 0; j < dx_step_input_count(step); j++)
            touch(&run, dx_step_input(step, j), false);
    }
    for (size_t i = 0; dx_plan_output(plan, i); i++)
        touch(&run, dx_plan_output(plan, i), false);
    free((void *)run.blocks.items);
}

START_TEST(keeps_each_value_until_its_last_use)
{
    seed_random((uint64_t)_i);
    sized_graph graph =
        _i < COUNT(plans) ? (sized_graph){build_program(plans[_i].program)} : random_graph();
    plan_graph(graph.graph, _i < COUNT(plans) ? plans[_i].host : 0, NULL);
    for (int64_t size = 1; size < 200; size *= 11)
        check_dry_run((dry_run){graph, size});
    free_plan();
}
END_TEST

START_TEST(reuses_the_arena)
{
    plan_graph(build_program("x = float32[a, 1, 1]; MatMul(MatMul(MatMul(MatMul(x, x), x), x), x)"),
               0, NULL);
    ck_assert_int_eq(dx_plan_arena_bytes(plan), -1);
    assert_succeeds(dx_step_report(dx_plan_step(plan, 0), (int64_t[]){1000, 1, 1}));
    ck_assert_int_eq(dx_plan_arena_bytes(plan), INT64_C(3) * 4096);
    free_plan();
}
END_TEST

/* Neither of `a` and `b` is known to be the larger. */
START_TEST(shares_areas_between_unrelated_sizes)
{
    plan_graph(build_program("y = Det(Neg(float32[a, 1, 1])); z = Det(Neg(float32[b, 1, 1])); "
                             "Add(ReduceSum(y), Det(Reshape(ReduceSum(z), [1, 1])))"),
               0, NULL);
    assert_succeeds(dx_step_report(dx_plan_step(plan, 0), (int64_t[]){1024, 1, 1, 1024, 1, 1}));
    ck_assert_int_lt(dx_plan_arena_bytes(plan), INT64_C(6) * 4096);
    free_plan();
}
END_TEST

START_TEST(keeps_many_live_buffers_apart)
{
    sized_graph graph = {build_program("Neg(float32[a, 1, 1])")};
    dx_block *top = dx_graph_block(graph.graph);
    dx_value *x = dx_block_input(top, 0);
    for (int i = 0; i < 300; i++) {
        x = dx_op_result(dx_block_add_op(top, "MatMul", NULL, (dx_value *[]){x, x}, 2, 1), 0);
        if (i % 2)
            assert_succeeds(dx_block_add_output(top, x));
    }
    plan_graph(graph.graph, 0, NULL);
    check_dry_run((dry_run){graph, 64});
    ck_assert_int_le(dx_plan_arena_bytes(plan), INT64_C(153) * 256);
    free_plan();
}
END_TEST

START_TEST(lays_out_the_parts_of_a_matmul)
{
    static const int64_t layouts[][5] = {
        {0, 7, 5, 1, 7}, {0, 5, 3, 3, 1}, {0, 3, 1}, {0, 7, 3, 1, 7}};
    plan_graph(build_program(linear), DX_HOST_BIAS | DX_HOST_STRIDES, NULL);
    const dx_step *step = dx_plan_step(plan, 1);
    ck_assert(dx_step_matmul(step) && !dx_step_layout(step, DX_MATMUL_LEFT));
    assert_succeeds(dx_step_report(dx_plan_step(plan, 0), (int64_t[]){5, 7, 5, 3}));
    for (dx_matmul_part part = DX_MATMUL_LEFT; part <= DX_MATMUL_RESULT; part++) {
        ck_assert(
            (part == DX_MATMUL_RESULT ? dx_step_output(step, 0) : dx_step_input(step, part)) ==
            dx_matmul_base(dx_step_matmul(step), part));
        for (int i = 0; i <= 2 * dx_matmul_rank(dx_step_matmul(step), part); i++)
            ck_assert_int_eq(dx_step_layout(step, part)[i], layouts[part][i]);
    }
    free_plan();
}
END_TEST

/* Guards */

static const struct {
    const char *program;
    int64_t answers[5];
    const char *refusal;
} refusals[] = {
    {"Add(float32[a, 2], float32[b, 2])", {2, 2, 3, 2}, "does not hold"},
    {"x = float32[a, 2]; Neg(x)", {2, 3}, "axis 1 of x is 3, but must be 2"},
    {"x = float32[a]; y = float32[a]; Add(x, y)", {2, 3}, "axis 0 of y is 3, but must be 2"},
    {"TopK(float32[a], int64[1])", {2, 1, 3}, "does not hold"},
    {"Neg(float32[a, b])", {INT64_C(1) << 40, INT64_C(1) << 40}, "overflows"},
    {"Det(Det(float32[a, 1, 1, 1, 1]))", {INT64_C(1) << 60, 1, 1, 1, 1}, "arena's size overflows"},
};

START_TEST(refuses_sizes_before_anything_runs)
{
    plan_graph(build_program(refusals[_i].program), 0, NULL);
    ck_assert_int_eq(dx_step_report(dx_plan_step(plan, 0), refusals[_i].answers),
                     DX_ERROR_CONTRADICTION);
    assert_contains(dx_context_message(ctx), refusals[_i].refusal);
    ck_assert_int_eq(dx_plan_arena_bytes(plan), -1);
    ck_assert_int_eq(dx_step_launch(dx_plan_step(plan, 1), NULL, NULL, NULL), DX_ERROR_ARGUMENT);
    free_plan();
}
END_TEST

START_TEST(learns_sizes_as_the_host_reports_them)
{
    plan_graph(build_program("Add(NonZero(float32[a]), int64[1, b])"), 0, NULL);
    dx_step *inputs = dx_plan_step(plan, 0), *host = dx_plan_step(plan, 1),
            *add = dx_plan_step(plan, 2);
    const dx_value *sum = dx_plan_output(plan, 0);
    ck_assert_int_eq(dx_step_report(host, (int64_t[]){1, 5}), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_step_report(inputs, NULL), DX_ERROR_ARGUMENT);
    for (int round = 0; round < 2; round++) {
        assert_succeeds(dx_step_report(inputs, (int64_t[]){900, 1, 500}));
        int64_t before = dx_plan_arena_bytes(plan);
        ck_assert(dx_plan_offset(plan, dx_step_output(host, 0)) == -1 && dx_step_block(add) == -1);
        ck_assert(dx_plan_dim(plan, sum, 0) == 1 && dx_plan_dim(plan, sum, 1) == -1);
        ck_assert_int_eq(dx_step_report(host, (int64_t[]){1, 7}), DX_ERROR_CONTRADICTION);
        ck_assert_int_eq(dx_step_report(host, (int64_t[]){2, 500}), DX_ERROR_CONTRADICTION);
        assert_succeeds(dx_step_report(host, (int64_t[]){1, 500}));
        ck_assert_int_eq(dx_plan_dim(plan, sum, 1), 500);
        ck_assert_int_ge(dx_plan_offset(plan, dx_step_output(host, 0)), before);
    }
    free_plan();
}
END_TEST

START_TEST(refuses_a_graph_that_writes_in_place)
{
    dx_graph *graph = build_pir("^kw:%kwarg_x : tensor<(n)x4xf32>; (%0) = pd_op.relu_ (%kwarg_x); "
                                "() = cf.yield (%0)");
    fusion = dx_fusion_plan(dx_graph_analysis(graph));
    ck_assert(!dx_plan_new(fusion, NULL) && dx_context_status(ctx) == DX_ERROR_REFUSED);
    assert_contains(dx_context_message(ctx), "relu_");
    dx_fusion_free(fusion);
}
END_TEST

/* Contents */

START_TEST(computes_what_follows_from_sizes)
{
    plan_graph(build_program("x = float32[a, b]; "
                             "Cast(Concat(Shape(x), [-7], Mul(Shape(x), 3), axis=0), to=6)"),
               0, NULL);
    const dx_value *output = dx_plan_output(plan, 0);
    ck_assert(dx_plan_storage(plan, output) == DX_STORAGE_SIZES && !dx_plan_contents(plan, output));
    for (int32_t b = 2; b < 4; b++) {
        assert_succeeds(dx_step_report(dx_plan_step(plan, 0), (int64_t[]){5, b}));
        const int32_t expected[] = {5, b, -7, 15, 3 * b};
        ck_assert_int_eq(dx_plan_bytes(plan, output), sizeof expected);
        ck_assert(memcmp(dx_plan_contents(plan, output), expected, sizeof expected) == 0);
    }
    ck_assert(!dx_plan_contents(plan, dx_step_output(dx_plan_step(plan, 0), 0)));
    free_plan();
}
END_TEST

START_TEST(lists_the_weights_that_kernels_read)
{
    plan_graph(build_program("x = Add(float32[a, 2], Constant(value=tensor([1.0, 2.0]))); "
                             "MatMul(Mul(x, Cast([3, 4], to=1)), [5.0, 6.0])"),
               0, NULL);
    float sum = 0, pair[2];
    for (size_t i = 0; i < 2; i++) {
        ck_assert_int_eq(dx_plan_offset(plan, dx_plan_weight(plan, i)),
                         (int64_t)i * DX_PLAN_ALIGNMENT);
        memcpy(pair, dx_plan_contents(plan, dx_plan_weight(plan, i)), sizeof pair);
        sum += pair[0] * pair[1];
    }
    ck_assert(sum == 14 && !dx_plan_weight(plan, 2));
    ck_assert_int_eq(dx_plan_weight_bytes(plan), INT64_C(2) * DX_PLAN_ALIGNMENT);
    const dx_value *hosts = dx_step_input(dx_plan_step(plan, 2), 1);
    ck_assert_int_eq(dx_plan_offset(plan, hosts), -1);
    memcpy(pair, dx_plan_contents(plan, hosts), sizeof pair);
    ck_assert(pair[0] == 5 && pair[1] == 6);
    free_plan();
}
END_TEST

/* Launches, on a device that only records them */

static dx_call calls[MAX_CALLS]; /* NOLINT(clang-analyzer-optin.performance.Padding) */
static size_t call_count;

static bool take_source(dx_device *device, dx_compiled *compiled)
{
    compiled->kernel = compiled->source;
    return device != NULL;
}

static void discard(dx_device *device, dx_compiled compiled)
{
    ck_assert(device && !compiled.module);
}

static bool record(dx_device *device, dx_call *call)
{
    ck_assert(device && call_count < MAX_CALLS);
    calls[call_count++] = *call;
    return true;
}

static void check_call(const dx_step *step, size_t index, const char *arena)
{
    int64_t first_block;
    int32_t stage;
    size_t count;
    dx_call call = calls[index];
    ck_assert_int_eq(dx_step_grid(step, index, &first_block, &stage), call.grid);
    ck_assert(first_block == call.first_block && stage == call.stage);
    ck_assert(dx_step_block(step) == call.block && dx_step_shared_bytes(step) > 0);
    ck_assert(dx_step_arguments(step, &count) == call.arguments && count == call.argument_count);
    ck_assert_str_eq(keep_text(dx_step_source(step, dx_step_variant(step), DX_BACKEND_CUDA)),
                     call.kernel);
    ck_assert(call.pointers[0] == arena + dx_step_workspace(step));
    ck_assert(call.pointers[1] == arena + dx_plan_offset(plan, dx_step_input(step, 0)));
    ck_assert(call.pointers[2] == arena + dx_plan_offset(plan, dx_step_output(step, 0)));
}

START_TEST(describes_the_launches_that_it_makes)
{
    static const dx_driver recorder = {
        .compile = take_source, .discard = discard, .launch = record};
    static const struct {
        int64_t sizes[2];
        size_t calls;
    } runs[] = {{{3, 8}, 1}, {{11, 2048}, 3}, {{1, 40000}, 3}};
    dx_device *device = dx_alloc_zeroed(ctx, 1, sizeof *device);
    *device = (dx_device){ctx, DX_BACKEND_CUDA, &recorder, .limits = {5, INT32_MAX, 1024, 2}};
    plan_graph(build_program("Softmax(float32[a, b])"), 0, device);
    assert_succeeds(dx_plan_compile(plan));
    size_t kernels = dx_device_kernel_count(device);
    dx_step *step = dx_plan_step(plan, 1);
    for (int i = 0; i < COUNT(runs); i++) {
        assert_succeeds(dx_step_report(dx_plan_step(plan, 0), runs[i].sizes));
        char *arena = malloc((size_t)dx_plan_arena_bytes(plan));
        call_count = 0;
        assert_succeeds(dx_step_launch(step, arena, NULL, NULL));
        ck_assert_uint_eq(call_count, runs[i].calls);
        for (size_t j = 0; j < call_count; j++)
            check_call(step, j, arena);
        ck_assert_int_eq(dx_step_grid(step, call_count, NULL, NULL), 0);
        free(arena);
    }
    ck_assert_uint_eq(dx_device_kernel_count(device), kernels);
    ck_assert(!dx_step_source(step, dx_step_variant_count(step), DX_BACKEND_CUDA));
    ck_assert_int_eq(dx_step_launch(step, NULL, NULL, NULL), DX_ERROR_ARGUMENT);
    assert_succeeds(dx_plan_check_indices(plan));
    free_plan();
    dx_device_close(device);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lists_the_steps, 0, COUNT(plans));
    tcase_add_loop_test(tests, keeps_each_value_until_its_last_use, 0, COUNT(plans) + 40);
    tcase_add_test(tests, reuses_the_arena);
    tcase_add_test(tests, shares_areas_between_unrelated_sizes);
    tcase_add_test(tests, keeps_many_live_buffers_apart);
    tcase_add_test(tests, lays_out_the_parts_of_a_matmul);
    tcase_add_loop_test(tests, refuses_sizes_before_anything_runs, 0, COUNT(refusals));
    tcase_add_test(tests, learns_sizes_as_the_host_reports_them);
    tcase_add_test(tests, refuses_a_graph_that_writes_in_place);
    tcase_add_test(tests, computes_what_follows_from_sizes);
    tcase_add_test(tests, lists_the_weights_that_kernels_read);
    tcase_add_test(tests, describes_the_launches_that_it_makes);
}
