/* What a host states of an op type: checked first, so that a refusal changes nothing. */
#ifndef DX_DIALECTS_HOST_RECORDS_H
#define DX_DIALECTS_HOST_RECORDS_H

#include "analysis/analysis.h"

#include <dimex/dialect.h>

/* 0 after a failure. */
dx_traits dx_parse_traits(dx_context *ctx, const char *text);

dx_status dx_check_host_formula(dx_context *ctx, const char *text);

#endif
