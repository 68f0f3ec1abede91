/* From an op's signature to the labels of its axes. */
#include "passes/dynamic/dynamic.h"

#include <ctype.h>

enum {
    FIRST_LETTER = DX_MAX_RANK + 1 /* The labels before it are those of an ellipsis. */
};

typedef struct labeller {
    uint8_t of_letter[128];
    int next_label, ellipsis_length;
    uint64_t maps;
} labeller;

int dx_labelled_axis(const dx_labels *labels, int label)
{
    for (int axis = 0; axis < labels->rank; axis++)
        if (labels->of[axis] == label)
            return axis;
    return -1;
}

dx_dims dx_labelled_dims(const dx_labels *labels, dx_dims dims)
{
    dx_dims view = dx_filled(labels->added, DX_ONE);
    dx_push_range(&view, dims, 0, dims.rank);
    return view;
}

static int label_of(labeller *l, char letter)
{
    uint8_t *label = &l->of_letter[letter & 127];
    if (!*label && isalpha((unsigned char)letter) && l->next_label < DX_LABEL_COUNT) {
        *label = (uint8_t)l->next_label++;
        l->maps |= (uint64_t)(islower((unsigned char)letter) != 0) << *label;
    }
    return *label;
}

static void add_label(labeller *l, dx_labels *labels, int label)
{
    if (dx_labelled_axis(labels, label) >= 0) /* A diagonal. */
        l->maps &= ~((uint64_t)1 << label);
    labels->of[labels->rank++] = (uint8_t)label;
}

/* False if the pattern does not fit the rank. */
static bool read_pattern(labeller *l, const char *pattern, int rank, dx_labels *labels)
{
    labels->broadcasts = *pattern == '~';
    pattern += labels->broadcasts;
    int length = (int)strcspn(pattern, ",-");
    const char *dots = memchr(pattern, '.', (size_t)length),
               *star = memchr(pattern, '*', (size_t)length);
    int fixed = length - (dots ? 3 : star != NULL);
    if (dots && l->ellipsis_length < 0)
        l->ellipsis_length = rank - fixed;
    int run = dots ? l->ellipsis_length : star ? rank - fixed : 0, added = fixed + run - rank;
    if (run < 0 || fixed < 0 || added < 0 || (added && !labels->broadcasts) ||
        rank + added > DX_MAX_RANK)
        return false;
    labels->added = (int8_t)added;
    for (const char *at = pattern; at < pattern + length; at += at == dots ? 3 : 1) {
        if (at != dots && at != star)
            add_label(l, labels, label_of(l, *at));
        for (int i = 0; (at == dots || at == star) && i < run; i++)
            add_label(l, labels, at == dots ? 1 + i : 0);
    }
    return true;
}

static bool read_side(dx_dynamic *d, labeller *l, const dx_op *op, const char *side,
                      bool is_results, dx_labels *labels)
{
    for (uint32_t i = 0; i < (is_results ? op->result_count : op->operand_count); i++) {
        const dx_value *value = is_results ? &op->results[i] : op->operands[i];
        const dx_shape *shape = dx_track(d, value)->source;
        bool matters = value && (!is_results || !i || dx_is_used(value));
        if (matters && !(dx_is_ranked(shape) && read_pattern(l, side, shape->rank, &labels[i])))
            return false;
        size_t length = strcspn(side, ",-");
        side += side[length] == ',' ? length + 1 : 0;
    }
    return true;
}

/* Drops the maps along which this value has another size than the first result. */
static uint64_t maps_of_one_size(dx_dynamic *d, const dx_axes *axes, const dx_op *op,
                                 const dx_value *value, const dx_labels *labels)
{
    dx_dims result = dx_source_dims(d, op->results),
            dims = dx_labelled_dims(labels, dx_source_dims(d, value));
    uint64_t maps = axes->maps;
    for (int i = 0; i < labels->rank; i++) {
        int axis = dx_labelled_axis(axes->results, labels->of[i]);
        if (axis < 0 ||
            (dims.at[i] != result.at[axis] && !(labels->broadcasts && dims.at[i] == DX_ONE)))
            maps &= ~((uint64_t)1 << labels->of[i]);
    }
    return maps;
}

static uint64_t label_set(const dx_labels *labels)
{
    uint64_t set = 0;
    for (int i = 0; i < labels->rank; i++)
        set |= (uint64_t)1 << labels->of[i];
    return set;
}

static bool read_signature(dx_dynamic *d, const dx_op *op, const char *signature, dx_axes *axes)
{
    labeller l = {.next_label = FIRST_LETTER,
                  .ellipsis_length = -1,
                  .maps = ((uint64_t)1 << FIRST_LETTER) - 2};
    const char *arrow = strstr(signature, "->");
    dx_labels *all = dx_arena_zeroed(&d->edit.arena,
                                     ((size_t)op->operand_count + op->result_count) * sizeof *all);
    if (!arrow || !all || !op->result_count || !read_side(d, &l, op, arrow + 2, true, all) ||
        !read_side(d, &l, op, signature, false, all + op->result_count))
        return false;
    axes->results = all;
    axes->operands = all + op->result_count;
    axes->maps = l.maps & label_set(all);
    for (uint32_t i = 1; i < op->result_count && !axes->record->sharing; i++)
        if (dx_is_used(&op->results[i]))
            axes->maps =
                label_set(&all[i]) & maps_of_one_size(d, axes, op, &op->results[i], &all[i]);
    for (uint32_t i = 0; i < op->operand_count; i++)
        axes->maps = maps_of_one_size(d, axes, op, op->operands[i], &axes->operands[i]);
    return true;
}

/* A host's rule may have given the op another meaning. */
static const dx_axis_record *record_of(dx_dynamic *d, const dx_op *op)
{
    static const dx_axis_record none;
    if (op->def->host_rule || op->has_blocks || !dx_is_of_known_version(op))
        return &none;
    void **known = dx_memo(d, DX_MEMO_RECORD, &op->def->id, 1);
    const dx_axis_record *record = *known ? *known : d->rules->records;
    while (!*known && record->types && !dx_lists(record->types, op->def->type))
        record++;
    *known = (void *)record;
    return record;
}

dx_axes dx_label_axes(dx_dynamic *d, const dx_op *op)
{
    dx_axes axes = {.record = record_of(d, op)};
    const char *signature = axes.record->signature;
    if (axes.record->label) {
        dx_analysis *analysis = d->edit.analysis;
        dx_rule r = {
            .env = dx_env_of(analysis), .op = op, .analysis = analysis, .is_read_only = true};
        dx_text_clear(&d->message);
        axes.record->label(&r, &d->message);
        signature = r.stopped ? NULL : dx_text_view(&d->message);
    }
    return signature && read_signature(d, op, signature, &axes) ? axes
                                                                : (dx_axes){.record = axes.record};
}
