/* TensorRT profiles: every input's shape at three points, and what fails between them. */
#include "report/views.h"

#include <inttypes.h>

enum {
    POINTS = 3,
    MAX_ENUMERATED = 1 << 16, /* Sizes of one dim. */
    MAX_RUNS_SHOWN = 4,
    MAX_CLAUSE_SYMBOLS = 8
};

static const char *const point_names[POINTS] = {"min", "opt", "max"};

typedef struct profile {
    dx_report report;
    dx_trial trial; /* The dims that were given, then the inputs' other symbols. */
    const dx_sizes *given;
    uint32_t given_count;
    DX_VEC(dx_dims) shapes; /* By point, then by input. */
    dx_table table;
    json_t *root;
} profile;

static const dx_shape *declared_shape(const profile *p, uint32_t input)
{
    const dx_analysis *analysis = p->report.analysis;
    return dx_first_shape(analysis, dx_graph_of(analysis)->top->inputs.items[input]);
}

static uint32_t input_count(const profile *p)
{
    return dx_graph_of(p->report.analysis)->top->inputs.count;
}

static void add_free_pin(void *user, dx_expr symbol)
{
    profile *p = user;
    for (uint32_t i = 0; i < p->trial.pins.count; i++)
        if (p->trial.pins.items[i].dim == symbol)
            return;
    (void)dx_vec_push(p->report.ctx, p->trial.pins, (dx_pin){symbol, DX_UNPINNED});
}

static void add_free_pins(profile *p)
{

    for (uint32_t i = 0; i < input_count(p); i++)
        for (int axis = 0; axis < dx_shape_rank(declared_shape(p, i)); axis++)
            dx_visit_symbols(p->trial.env, declared_shape(p, i)->dims[axis], add_free_pin, p);
}

/* Returns whether the graph runs there. */
static bool visit_point(profile *p, int point)
{
    dx_pin *pins = p->trial.pins.items;
    for (uint32_t i = 0; i < p->trial.pins.count; i++) {
        const dx_sizes *s = i < p->given_count ? &p->given[i] : NULL;
        pins[i].size = !s ? DX_UNPINNED : point == 0 ? s->min : point == 1 ? s->opt : s->max;
    }
    if (dx_try_pins(&p->trial).rejected) {
        p->trial.pins.count = p->given_count;
        dx_write_rejection(&p->report, &p->trial, point_names[point]);
        return false;
    }
    for (uint32_t i = p->given_count; i < p->trial.pins.count; i++)
        pins[i].size = dx_least_size(&p->trial, i);
    for (uint32_t i = 0; i < input_count(p); i++) {
        dx_dims dims = dx_dims_of(declared_shape(p, i));
        dx_apply_pins(&p->trial, dims.at, dims.rank);
        (void)dx_vec_push(p->report.ctx, p->shapes, dims);
    }
    return true;
}

static bool is_dynamic(const profile *p, uint32_t input)
{
    const dx_type *type = dx_graph_of(p->report.analysis)->top->inputs.items[input]->type;
    for (int i = 0; type && i < type->rank; i++)
        if (dx_expr_get_kind(p->report.ctx, type->dims[i]) != DX_EXPR_INTEGER)
            return true;
    return false;
}

static void put_shell_word(dx_text *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-=:,./";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    dx_text_put(out, quote);
    for (; *word; word++) {
        dx_text_append(out, word, 1);
        dx_text_put(out, *word == '\'' ? "\\''" : "");
    }
    dx_text_put(out, quote);
}

/* trtexec wants quotes around a name that has a colon. */
static void put_flag(profile *p, dx_text *out, int point)
{
    dx_text_format(out, "--%sShapes=", point_names[point]);
    const char *separator = "";
    for (uint32_t i = 0; i < input_count(p); i++) {
        const dx_value *input = dx_graph_of(p->report.analysis)->top->inputs.items[i];
        const char *quote = strchr(input->name, ':') ? "'" : "";
        if (!is_dynamic(p, i))
            continue;
        dx_text_format(out, "%s%s", separator, quote);
        dx_put_value_label(out, input);
        dx_text_put(out, quote);
        dx_dims dims = p->shapes.items[(uint32_t)point * input_count(p) + i];
        for (int axis = 0; axis < dims.rank; axis++)
            dx_text_format(out, "%s%s", axis ? "x" : ":",
                           dx_legend_spell(&p->report.legend, dims.at[axis]));
        separator = ",";
    }
}

static void add_point(profile *p, int point)
{
    dx_report *report = &p->report;
    json_t *shapes = json_object();
    for (uint32_t i = 0; i < input_count(p); i++) {
        const dx_value *input = dx_graph_of(report->analysis)->top->inputs.items[i];
        dx_dims dims = p->shapes.items[(uint32_t)point * input_count(p) + i];
        if (!dx_is_ranked(declared_shape(p, i)))
            continue;
        json_t *shape = dx_json_expressions(report, dims.at, dims.rank);
        dx_json_set(report, shapes, dx_json_key(report, input), shape);
    }
    dx_json_set(report, p->root, point_names[point], shapes);
}

static void add_input_row(profile *p, uint32_t input)
{
    dx_put_value_label(dx_table_subject(&p->table, "inputs"),
                       dx_graph_of(p->report.analysis)->top->inputs.items[input]);
    dx_text *out = dx_table_remark(&p->table);
    for (int point = 0; point < POINTS && dx_is_ranked(declared_shape(p, input)); point++) {
        dx_dims dims = p->shapes.items[(uint32_t)point * input_count(p) + input];
        dx_text_format(out, "%s%s ", point ? "  " : "", point_names[point]);
        dx_print_list_with(out, dims.at, dims.rank, dx_legend_print, &p->report.legend);
    }
}

static void add_flags(profile *p)
{
    dx_report *report = &p->report;
    json_t *flags = json_array();
    for (int point = 0; point < POINTS; point++) {
        dx_text_clear(&report->scratch);
        put_flag(p, &report->scratch, point);
        dx_json_append(report, flags, json_string_nocheck(dx_text_view(&report->scratch)));
        put_shell_word(dx_table_subject(&p->table, "trtexec"), dx_text_view(&report->scratch));
    }
    dx_json_set(report, p->root, "trtexec", flags);
    for (uint32_t i = p->given_count; i < p->trial.pins.count; i++) {
        dx_legend_print(&report->legend, dx_table_subject(&p->table, "derived"),
                        p->trial.pins.items[i].dim);
        dx_text_put(dx_table_remark(&p->table), "the least size that works at each point");
    }
}

/* A clause, and a size for each of its symbols. */
typedef struct sample {
    dx_expr clause, symbols[MAX_CLAUSE_SYMBOLS];
    const dx_sizes *ranges[MAX_CLAUSE_SYMBOLS];
    int64_t sizes[MAX_CLAUSE_SYMBOLS];
    size_t count;
} sample;

/* False if the clause has a symbol that was not given, which can then be chosen to fit. */
static bool sample_at_opt(const profile *p, sample *s)
{
    s->count = dx_expr_symbols(p->report.ctx, s->clause, s->symbols, MAX_CLAUSE_SYMBOLS);
    for (size_t i = 0; i < s->count; i++) {
        uint32_t at = 0;
        while (s->count <= MAX_CLAUSE_SYMBOLS && at < p->given_count &&
               p->given[at].dim != s->symbols[i])
            at++;
        if (s->count > MAX_CLAUSE_SYMBOLS || at == p->given_count)
            return false;
        s->ranges[i] = &p->given[at];
        s->sizes[i] = p->given[at].opt;
    }
    return true;
}

static bool fails_at(dx_context *ctx, sample *s, size_t varied, int64_t size)
{
    int64_t holds = 1;
    s->sizes[varied] = size;
    dx_expr_evaluate(ctx, s->clause, s->symbols, s->sizes, s->count, &holds);
    s->sizes[varied] = s->ranges[varied]->opt;
    return !holds;
}

/* Lists the sizes of one symbol that fail while the others are at opt. Returns whether it tried
 * every size.
 */
static bool put_failing_sizes(profile *p, dx_text *out, sample *s, size_t varied)
{
    dx_sizes range = *s->ranges[varied];
    int64_t last =
                range.max - range.min < MAX_ENUMERATED ? range.max : range.min + MAX_ENUMERATED - 1,
            failing = 0, runs = 0;
    for (int64_t size = range.min; size <= last; size++) {
        int64_t first = size;
        while (size <= last && fails_at(p->report.ctx, s, varied, size))
            size++;
        failing += size - first;
        if (size == first || ++runs > MAX_RUNS_SHOWN)
            continue;
        if (runs == 1)
            dx_text_format(out, "%sfails for %s =", out->bytes.count ? "; " : "",
                           dx_legend_spell(&p->report.legend, range.dim));
        dx_text_format(out, "%s %" PRId64, runs > 1 ? "," : "", first);
        if (size - 1 > first)
            dx_text_format(out, "..%" PRId64, size - 1);
    }
    if (failing)
        dx_text_format(out, "%s (%" PRId64 " of %s%" PRId64 " sizes)",
                       runs > MAX_RUNS_SHOWN ? ", ..." : "", failing,
                       last < range.max ? "the first " : "", last - range.min + 1);
    return last == range.max;
}

static void add_gap(profile *p, json_t *gaps, const dx_guard *clause)
{
    sample s = {.clause = clause->condition};
    if (!sample_at_opt(p, &s))
        return;
    dx_text remark = {.ctx = p->report.ctx};
    bool exhaustive = s.count == 1;
    for (size_t i = 0; i < s.count; i++)
        exhaustive &= put_failing_sizes(p, &remark, &s, i);
    if (remark.bytes.count || !exhaustive) {
        dx_legend_print(&p->report.legend, dx_table_subject(&p->table, "between"),
                        clause->condition);
        dx_text_put(dx_table_remark(&p->table),
                    remark.bytes.count ? dx_text_view(&remark) : "is not proved for every size");
        dx_json_append(&p->report, gaps, dx_json_guard(&p->report, clause));
    }
    dx_text_free(&remark);
}

static void add_gaps(profile *p)
{
    dx_env *env = p->trial.env, *root = dx_root_env(p->report.ctx);
    for (const dx_sizes *s = p->given; s < p->given + p->given_count; s++)
        (void)dx_assume(env, dx_and(root, dx_le(root, dx_int(root, s->min), s->dim),
                                    dx_le(root, s->dim, dx_int(root, s->max))));
    json_t *gaps = json_array();
    dx_guard_list contract = dx_contract(p->report.analysis, DX_GUARD_REQUIRED);
    for (uint32_t i = 0; i < contract.count; i++)
        if (dx_env_prove(env, contract.items[i].condition) != DX_TRUTH_TRUE)
            add_gap(p, gaps, &contract.items[i]);
    free(contract.items);
    if (!json_array_size(gaps))
        dx_text_put(dx_table_subject(&p->table, "between"), "every size meets the contract");
    dx_json_set(&p->report, p->root, "between", gaps);
}

static void write_profile(profile *p)
{
    dx_report *report = &p->report;
    p->table.cells.ctx = report->ctx;
    p->root = json_object();
    dx_json_set(report, p->root, "runs", json_true());
    for (int point = 0; point < POINTS; point++)
        add_point(p, point);
    for (uint32_t i = 0; i < input_count(p); i++)
        add_input_row(p, i);
    add_flags(p);
    add_gaps(p);
    dx_add_legend_rows(report, &p->table);
    dx_table_finish(&p->table, &report->out);
    if (report->as_json) {
        dx_text_clear(&report->out);
        dx_json_set(report, p->root, "symbols", dx_json_symbols(report, NULL));
        dx_write_json(report, p->root);
    } else {
        json_decref(p->root);
    }
}

char *dx_report_profile(dx_analysis *analysis, const dx_sizes *sizes, size_t count, unsigned flags,
                        bool *runs)
{
    if (!analysis)
        return NULL;
    uint32_t stated = dx_stated_fact_count(analysis);

    profile p = {.report = dx_start_report(analysis, flags),

                 .given = sizes,
                 .given_count = (uint32_t)count};
    dx_status status = dx_start_trial_at(analysis, sizes, count, &p.trial);
    p.report.failed = status != DX_OK;
    *runs = status != DX_ERROR_CONTRADICTION;
    if (status == DX_OK) {
        add_free_pins(&p);
        for (int point = 0; point < POINTS && *runs; point++)
            *runs = visit_point(&p, point);
        if (*runs && !dx_analysis_context(analysis)->out_of_memory)
            write_profile(&p);
    }
    free(p.shapes.items);
    dx_end_trial(&p.trial);
    dx_retract_facts(analysis, stated);
    return dx_finish_report(&p.report);
}
