/* What the passes of `dimex opt` share. */
#ifndef DX_CLI_OPT_H
#define DX_CLI_OPT_H

#include "cli/cli.h"

enum {
    OPTION_PASS = FIRST_OWN_OPTION,
    OPTION_SHAPES,
    OPTION_NO_NEED_BUFFER,
    OPTION_BACKWARD,
    OPTION_BATCH,
    OPTION_MAX_CONSTANT,

    OPTION_MESH,
    OPTION_SHARD
};

typedef struct session {
    const invocation *call;
    dx_graph *graph;
    dx_sharding *sharding; /* Once that pass has run. */
} session;

/* opt_sharding.c */

exit_code run_sharding(session *s);

/* Puts `separator` first, if there is anything to say of this op. */
void print_sharding(const session *s, dx_printer *printer, const dx_op *op, const char *separator);

/* opt_dynamic.c */
exit_code run_make_dynamic(session *s);

/* opt_fold.c */
exit_code run_fold(session *s);
exit_code run_make_static(session *s);
exit_code run_check_inference(session *s);

#endif
