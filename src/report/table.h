/* Rows of three aligned columns: a heading, a subject and what is said of it. */
#ifndef DX_REPORT_TABLE_H
#define DX_REPORT_TABLE_H

#include "base/text.h"

typedef struct dx_row {
    const char *heading;
    uint32_t subject, remark; /* Where they start among the cells. */
    bool ends_block;
} dx_row;

typedef struct dx_table {
    dx_text cells;
    DX_VEC(dx_row) rows;
} dx_table;

/* These start a cell, and return where its text goes. A heading is shown once for a run of rows. */
dx_text *dx_table_subject(dx_table *table, const char *heading);
dx_text *dx_table_remark(dx_table *table);

/* The rows after this are aligned apart from those before. */
void dx_table_break(dx_table *table);

/* Writes the table, and frees it. */
void dx_table_finish(dx_table *table, dx_text *out);

#endif
