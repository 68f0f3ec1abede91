/* The views of an analysis, and what they share. */
#ifndef DX_REPORT_VIEWS_H
#define DX_REPORT_VIEWS_H

#include "query/branches.h"
#include "query/check.h"
#include "query/provenance.h"
#include "report/legend.h"
#include "report/likeness.h"
#include "report/table.h"

#include <dimex/report.h>
#include <dimex/sizes.h>

#include <jansson.h>

typedef struct dx_report {
    dx_analysis *analysis;
    dx_context *ctx;
    dx_legend legend;
    dx_text out, scratch;
    DX_VEC(const dx_value *) values; /* Those asked for, or every named result. All are inferred. */
    bool whole_graph, everything, as_json, failed;
} dx_report;

/* report.c */

dx_report dx_start_report(dx_analysis *analysis, unsigned flags);

/* Frees the report, and returns its text or NULL. */
char *dx_finish_report(dx_report *report);

/* Fills in `values` for a graph that has been inferred. */
void dx_show_whole_graph(dx_report *report);

/* Whether a file has left this result out. */
bool dx_is_omitted(const dx_op *op, uint32_t index);

/* Empties the scratch text, and returns a copy that lives as long as the report. Never NULL. */
const char *dx_keep_scratch(dx_report *report);

/* Never NULL. */
const dx_shape *dx_shown_shape(dx_report *report, const dx_value *value);

/* text.c */

void dx_write_text(dx_report *report);

/* All of that text but what is unchecked, and the summary. */
void dx_add_graph_rows(dx_report *report, dx_table *table);

void dx_put_summary(dx_report *report, dx_text *out);
void dx_put_shape_or_data(dx_report *report, dx_text *out, const dx_value *value);
void dx_add_value_row(dx_report *report, dx_table *table, const char *heading,
                      const dx_value *value);
void dx_add_legend_rows(dx_report *report, dx_table *table);

void dx_put_branch_condition(dx_report *report, dx_text *out, const dx_block *branch);
void dx_add_branch_row(dx_report *report, dx_table *table, const char *heading,
                       const dx_block *branch, int indent);

/* For the branches that hold a block, from the inside out. */
void dx_add_enclosing_rows(dx_report *report, dx_table *table, const dx_block *block);

/* guards.c */
void dx_add_guard_row(dx_report *report, dx_table *table, const char *heading,
                      const dx_guard *guard);
void dx_add_required_rows(dx_report *report, dx_table *table);
void dx_add_assumed_rows(dx_report *report, dx_table *table);

/* residues.c: in a form for people, which need not be the algebra's syntax. */
void dx_put_condition(dx_report *report, dx_text *out, dx_expr condition);

/* json.c. A NULL from any of these is noticed where it is set or appended. */

json_t *dx_json_graph(dx_report *report);
json_t *dx_json_guard(dx_report *report, const dx_guard *guard);
json_t *dx_json_guards(dx_report *report, const dx_guard *guards, uint32_t count);
json_t *dx_json_text(dx_report *report, const char *text);
json_t *dx_json_op(dx_report *report, const dx_op *op);
json_t *dx_json_group(dx_report *report, const dx_group *group);
json_t *dx_json_expression(dx_report *report, dx_expr e);
json_t *dx_json_expressions(dx_report *report, const dx_expr *list, int count);

/* Sets "from_names". */
void dx_json_set_named_dims(dx_report *report, json_t *root);

/* The live branches of the ops that the report's values come from. The caller frees the items. */
dx_block_list dx_shown_branches(dx_report *report);

/* The legend so far. Where `values` is not NULL, the values that symbols are read from join it. */
json_t *dx_json_symbols(dx_report *report, json_t *values);

/* Valid until the report's scratch text is used again. */
const char *dx_json_key(dx_report *report, const dx_value *value);

/* These three take over the JSON that they are given last. */
void dx_json_set(dx_report *report, json_t *object, const char *key, json_t *item);
void dx_json_append(dx_report *report, json_t *array, json_t *item);
void dx_write_json(dx_report *report, json_t *root);

/* notes.c */

/* Sets "exact" and "unchecked". */
void dx_json_set_unchecked(dx_report *report, json_t *root, dx_note_list unchecked);

/* Those two, "contents" and "portability". */
void dx_json_set_notes(dx_report *report, json_t *root);

void dx_add_unchecked_rows(dx_report *report, dx_table *table, dx_note_list unchecked);
void dx_add_note_rows(dx_report *report, dx_table *table);
void dx_add_trusted_rows(dx_report *report, dx_table *table);

/* explanation.c: why knowledge was lost at a place, and what would restore it. */
void dx_put_remedy(dx_analysis *analysis, dx_text *out, dx_place place);

/* memory.c: "2048 bytes (2.0 KiB)" */
void dx_put_bytes(dx_report *report, dx_text *out, dx_expr bytes);

/* launch.c */

/* Starts a table's row for a group, with its number. */
dx_text *dx_add_group_row(dx_table *table, size_t number);

json_t *dx_json_variant(dx_report *report, int variant);

/* profile.c: for one whose three points run. */
void dx_add_profile_rows(dx_report *report, dx_table *table, dx_check *check);
void dx_json_set_profile(dx_report *report, json_t *root, dx_check *check);

/* check.c */
extern const char *const dx_point_names[DX_POINT_COUNT + 1];

#endif
