#include "report/table.h"

#include <string.h>

enum {
    HEADING_WIDTH = 10,
    MAX_SUBJECT_WIDTH = 48, /* A longer one pushes only its own remark aside. */
    GAP = 2
};

dx_text *dx_table_subject(dx_table *table, const char *heading)
{
    (void)dx_vec_push(table->cells.ctx, table->rows,
                      (dx_row){heading, table->cells.bytes.count, UINT32_MAX});
    return &table->cells;
}

dx_text *dx_table_remark(dx_table *table)
{
    if (table->rows.count)
        table->rows.items[table->rows.count - 1].remark = table->cells.bytes.count;
    return &table->cells;
}

static int subject_width(const dx_table *table, dx_row row)
{
    int width = 0;
    for (uint32_t i = row.subject; row.remark != UINT32_MAX && i < row.remark; i++)
        width += (table->cells.bytes.items[i] & 0xc0) != 0x80;
    return width;
}

void dx_table_break(dx_table *table)
{
    if (table->rows.count)
        table->rows.items[table->rows.count - 1].ends_block = true;
}

static int block_width(const dx_table *table, uint32_t first)
{
    int column = 0;
    for (uint32_t i = first; i < table->rows.count; i++) {
        int width = subject_width(table, table->rows.items[i]);
        column = width > column && width <= MAX_SUBJECT_WIDTH ? width : column;
        if (table->rows.items[i].ends_block)
            break;
    }
    return column;
}

void dx_table_finish(dx_table *table, dx_text *out)
{
    const char *cells = dx_text_view(&table->cells), *heading = "";
    int column = 0;
    for (uint32_t i = 0; i < table->rows.count; i++) {
        column = !i || table->rows.items[i - 1].ends_block ? block_width(table, i) : column;
        dx_row row = table->rows.items[i];
        uint32_t end =
            i + 1 < table->rows.count ? table->rows.items[i + 1].subject : table->cells.bytes.count;
        uint32_t middle = row.remark < end ? row.remark : end;
        int width = subject_width(table, row);
        dx_text_format(out, "%-*s", HEADING_WIDTH,
                       strcmp(row.heading, heading) != 0 ? row.heading : "");
        dx_text_append(out, cells + row.subject, middle - row.subject);
        if (middle < end)
            dx_text_format(out, "%*s", GAP + (width < column ? column - width : 0), "");
        dx_text_append(out, cells + middle, end - middle);
        dx_text_put(out, "\n");
        heading = row.heading;
    }
    dx_text_free(&table->cells);
    free(table->rows.items);
}
