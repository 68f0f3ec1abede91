#include "support/programs.h"

static const char blocks[] = "x = float32[n, 1, h, w]; y = SpaceToDepth(x, blocksize=16)";
static const char decoder[] = "cache = float32[past]; ids = int64[seq]; mask = bool[total];"
                              "at = Range(Size(cache), Add(Size(cache), Size(ids)), 1); "
                              "Gather(mask, at); y = Gather(float32[128], at)";

static const char sized[] = "x = float32[b, 1]; sizes = int64[2]; y = Expand(x, sizes)";

typedef struct row {
    const char *program;
    struct {
        const char *dim;
        int64_t min, opt, max;
    } sizes[2];
    bool runs;
    const char *parts[3];
} row;

static const row single_sizes[] = {
    {blocks, {{"h", 32, 32, 32}, {"w", 48, 48, 48}}, true, {"y float32[n, 256, 2, 3]"}},
    {blocks,
     {{"h", 100, 100, 100}, {"w", 7, 7, 7}},
     false,
     {"divides 100 into parts of 16", "h = 96, w = 16\n", "h = 112, w = 16\n"}},
    {decoder, {{"past", 0, 0, 0}, {"seq", 5, 5, 5}}, true, {"y float32[5]", "total >= 5"}},
    {decoder,
     {{"past", 100, 100, 100}, {"seq", 50, 50, 50}},
     false,
     {"takes index 149 of 128", "past = 78\n", "seq = 28\n"}},
    {decoder, {{"seq", 500, 500, 500}}, false, {"seq = 127\n"}},
    {decoder, {{"seq", 5, 5, 5}, {"seq", 6, 6, 6}}, false, {"seq cannot be 6"}},
    {"x = float32[1, 1, n]; y = Resize(x, _, [1.0, 1.0, 0.7])",
     {{"n", 10, 10, 10}},
     true,
     {"y float32[1, 1, 7]"}},
};

static const row profiles[] = {
    {decoder,
     {{"past", 0, 10, 64}, {"seq", 1, 1, 64}},
     true,
     {"mask min [1] opt [11] max [128]", "--maxShapes=cache:64,ids:64,mask:128\n",
      "total must be fed as past + seq\nverdict runs at every size"}},
    {decoder,
     {{"past", 0, 10, 64}, {"seq", 1, 1, 65}},
     false,
     {"does not run at its max", "seq = 64\n"}},
    {blocks,
     {{"h", 16, 32, 48}, {"w", 16, 16, 16}},
     true,
     {"--minShapes=x:1x1x16x16", "fails for h = 17..31, 33..47 (30 of 33 sizes)",
      "does not run at h = 17, w = 16"}},

    /* The least sizes of s are 6, 3 and 2, which is no profile. */
    {"Reshape(float32[b, s], [-1, 6])",
     {{"b", 1, 2, 3}},
     true,
     {"min [1, 6] opt [2, 6] max [3, 6]", "verdict runs"}},

    /* A shape tensor. */
    {sized, {{"b", 1, 2, 4}}, true, {"give a range for sizes_0, sizes_1", "--maxShapes=x:4x1\n"}},
    {sized,
     {{"sizes_0", 1, 2, 4}, {"sizes_1", 3, 3, 5}},
     true,
     {"--maxShapes=x:1x1,sizes:4x5\n", "verdict runs"}},
};

static void check_row(row r,
                      char *(*report)(dx_analysis *, const dx_sizes *, size_t, unsigned, bool *))
{
    dx_analysis *analysis = dx_graph_analysis(build_program(r.program));
    const char *before = keep_text(dx_report_graph(analysis, 0));
    dx_sizes sizes[2];
    size_t count = 0;
    for (; count < 2 && r.sizes[count].dim; count++)
        sizes[count] = (dx_sizes){parse(r.sizes[count].dim), r.sizes[count].min, r.sizes[count].opt,
                                  r.sizes[count].max};
    bool runs;
    const char *text = squeeze_spaces(keep_text(report(analysis, sizes, count, 0, &runs)));
    ck_assert_int_eq(runs, r.runs);
    for (int i = 0; i < 3 && r.parts[i]; i++)
        assert_contains(text, r.parts[i]);
    assert_contains(keep_text(report(analysis, sizes, count, DX_REPORT_JSON, &runs)),
                    r.runs ? "\"runs\": true" : "\"runs\": false");
    ck_assert_str_eq(keep_text(dx_report_graph(analysis, 0)), before);
}

START_TEST(checks_sizes)
{
    check_row(single_sizes[_i], dx_report_sizes);
}
END_TEST

START_TEST(checks_a_profile)
{
    check_row(profiles[_i], dx_report_profile);
}
END_TEST

START_TEST(flags_are_safe_to_paste)
{
    dx_graph *graph = build_program("x = float32[n]");
    dx_value_set_name(dx_graph_find_value(graph, "x"), "$(x):0");
    bool runs;
    assert_contains(keep_text(dx_report_profile(dx_graph_analysis(graph),
                                                &(dx_sizes){parse("n"), 1, 2, 3}, 1, 0, &runs)),
                    "'--optShapes='\\''$(x):0'\\'':2'");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, checks_sizes, 0, COUNT(single_sizes));
    tcase_add_loop_test(tests, checks_a_profile, 0, COUNT(profiles));
    tcase_add_test(tests, flags_are_safe_to_paste);
}
