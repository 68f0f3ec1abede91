/* dimex opt --pass sharding */
#include "cli/opt.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads "[0, -1]" or "0,-1", and returns how many there are; -1 if it is no such list. */
static int parse_integers(const char *text, int *integers)
{
    bool has_bracket = *text == '[';
    int count = 0;
    for (text += has_bracket; *text && *text != ']'; count++) {
        if (count == MAX_RANK || (count && *text++ != ','))
            return -1;
        char *end;
        long integer = strtol(text, &end, 10);
        if (end == text || integer < INT_MIN || integer > INT_MAX)
            return -1;
        integers[count] = (int)integer;
        text = end + strspn(end, " ");
    }
    return strcmp(text, has_bracket ? "]" : "") == 0 ? count : -1;
}

static exit_code state_mapping(const session *s, const char *text)
{
    const char *sign = strrchr(text, '=');
    int mapping[MAX_RANK], rank = sign ? parse_integers(sign + 1, mapping) : -1;
    if (rank < 0)
        return refuse("--shard takes a name and a mapping, such as 'x=[0,-1]', not '%s'", text);
    char *name = strndup(text, (size_t)(sign - text));
    if (!name)
        return refuse("out of memory");
    const dx_value *value = find_value(s->graph, name);
    free(name);
    if (value && dx_sharding_set(s->sharding, value, mapping, (size_t)rank) != DX_OK)
        return refuse("--shard '%s': %s", text, dx_context_message(s->call->ctx));
    return value ? EXIT_OK : EXIT_BAD_INPUT;
}

exit_code run_sharding(session *s)
{
    const char *text = last_flag(s->call, OPTION_MESH);
    int sizes[MAX_RANK], rank = text ? parse_integers(text, sizes) : -1;
    if (rank < 1 || !last_flag(s->call, OPTION_SHARD))
        return refuse("--pass sharding needs a --mesh such as '[2,4]', and a --shard");
    int64_t mesh[MAX_RANK];
    for (int i = 0; i < rank; i++)
        mesh[i] = sizes[i];
    s->sharding = dx_sharding_new(dx_graph_analysis(s->graph), mesh, (size_t)rank);
    exit_code code = s->sharding ? EXIT_OK : fail(s->call->ctx);
    for (int at = 0; code == EXIT_OK && (text = next_flag(s->call, OPTION_SHARD, &at));)
        code = state_mapping(s, text);
    return code == EXIT_OK && dx_pass_sharding(s->sharding) != DX_OK ? fail(s->call->ctx) : code;
}

/* `used` is how an op takes or gives the value. */
static void put_mapping(const session *s, dx_printer *printer, const dx_value *value,
                        const int *used)
{
    int rank = dx_shape_rank(dx_analysis_get(dx_graph_analysis(s->graph), value));
    dx_printer_put(printer, " [");
    for (int i = 0; i < rank; i++) {
        char entry[sizeof ",-2147483648"];
        (void)snprintf(entry, sizeof entry, "%s%d", i ? "," : "", used[i]);
        dx_printer_put(printer, entry);
    }
    const int *own = dx_sharding_get(s->sharding, value);
    bool moves = rank > 0 && memcmp(own, used, (size_t)rank * sizeof *own) != 0;
    dx_printer_put(printer, moves ? "] (resharded)" : "]");
}

void print_sharding(const session *s, dx_printer *printer, const dx_op *op, const char *separator)
{
    const dx_value *first = dx_op_result(op, 0);
    if (!dx_sharding_get(s->sharding, first))
        return;
    dx_printer_put(printer, separator);
    dx_printer_put(printer, "dims_mapping");
    if (!dx_sharding_result(s->sharding, op, 0)) {
        put_mapping(s, printer, first, dx_sharding_get(s->sharding, first));
        return;
    }
    for (size_t i = 0; i < dx_op_operand_count(op); i++)
        if (dx_sharding_operand(s->sharding, op, i))
            put_mapping(s, printer, dx_op_operand(op, i), dx_sharding_operand(s->sharding, op, i));
    dx_printer_put(printer, " ->");
    for (size_t i = 0; dx_sharding_result(s->sharding, op, i); i++)
        put_mapping(s, printer, dx_op_result(op, i), dx_sharding_result(s->sharding, op, i));
    for (size_t axis = 0; axis < MAX_RANK; axis++) {
        char note[sizeof " (partial over 2147483647)"];
        (void)snprintf(note, sizeof note, " (partial over %d)", (int)axis);
        dx_printer_put(printer, dx_sharding_is_partial(s->sharding, op, axis) ? note : "");
    }
}
