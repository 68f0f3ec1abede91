#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_SKIPPED = 77 /* As meson reads it. */
};

/* Check has no skips, so a skipped test is a failure whose message starts like this. */
static const char skip_mark[] = "skipped: ";

typedef struct kept {
    struct kept *next;
    char *text;
    dx_graph *graph;
    dx_context *ctx;
} kept;

dx_context *ctx;
static kept *all_kept;
static uint64_t random_state;

static void keep(kept item)
{
    item.next = all_kept;
    all_kept = malloc(sizeof item);
    if (!all_kept)
        abort();
    *all_kept = item;
}

void skip_test(const char *reason)
{
    ck_abort_msg("%s%s", skip_mark, reason);
}

const char *keep_text(char *text)
{
    if (!text)
        ck_abort_msg("%s", dx_context_message(ctx));
    keep((kept){.text = text});
    return text;
}

const char *squeeze_spaces(const char *text)
{
    char *squeezed = calloc(strlen(text) + 1, 1);
    for (char *out = squeezed; out && *text; text++)
        if (text[0] != ' ' || text[1] != ' ')
            *out++ = *text;
    return keep_text(squeezed);
}

dx_graph *keep_graph(dx_graph *graph)
{
    ck_assert_msg(graph, "%s", dx_context_message(ctx));
    keep((kept){.graph = graph});
    return graph;
}

dx_expr parse(const char *text)
{
    dx_expr e = dx_expr_parse(ctx, text);
    if (!e)
        ck_abort_msg("%s", dx_context_message(ctx));
    return e;
}

const char *show(dx_expr e)
{
    return keep_text(dx_expr_print(ctx, e));
}

void seed_random(uint64_t seed)
{
    random_state = seed * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

int64_t random_between(int64_t least, int64_t greatest)
{
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return least + (int64_t)((random_state >> 24) % (uint64_t)(greatest - least + 1));
}

int rounds(int usual)
{
    const char *scale = getenv("DIMEX_TEST_SCALE");
    return scale ? usual * (int)strtol(scale, NULL, 10) : usual;
}

void switch_context(void)
{
    ctx = dx_context_new();
    ck_assert_ptr_nonnull(ctx);
    keep((kept){.ctx = ctx});
}

static void tear_down(void)
{
    while (all_kept) {
        kept *next = all_kept->next;
        free(all_kept->text);
        dx_graph_free(all_kept->graph);
        dx_context_free(all_kept->ctx);
        free(all_kept);
        all_kept = next;
    }
}

static int count_skipped(SRunner *runner)
{
    TestResult **failures = srunner_failures(runner);
    int count = 0;
    for (int i = 0; failures && i < srunner_ntests_failed(runner); i++)
        count += strncmp(tr_msg(failures[i]), skip_mark, strlen(skip_mark)) == 0;
    free(failures);
    return count;
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc ? argv[0] : "tests");
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, switch_context, tear_down);
    tcase_set_timeout(tests, rounds(120));
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int skipped = count_skipped(runner), failed = srunner_ntests_failed(runner) - skipped;
    if (skipped)
        printf("%d of those failures are tests that were skipped\n", skipped);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
