/* Sliding windows: convolutions and pools. */
#include "infer/shapes.h"

dx_expr dx_window_reach(dx_rule *r, dx_window window)
{
    dx_env *env = r->env;
    dx_require_positive(r, window.stride, "has a stride of $1");
    dx_require_positive(r, window.dilation, "has a dilation of $1");
    return dx_add(env, dx_mul(env, window.dilation, dx_sub(env, window.kernel, DX_ONE)), DX_ONE);
}

dx_expr dx_window_positions(dx_rule *r, dx_expr size, dx_window window)
{
    dx_env *env = r->env;
    dx_expr reach = dx_window_reach(r, window);
    if (window.same)
        return dx_ceil_div(env, size, window.stride);

    /* The last start, relative to the end of the input. */
    dx_expr last = dx_sub(env, window.pad_after, reach);
    if (window.ceil)
        last = dx_add(env, last, dx_sub(env, window.stride, DX_ONE));
    dx_expr travel = dx_add(env, size, dx_add(env, window.pad_before, last));
    dx_require(r, dx_is_nonnegative(env, travel),
               DX_BECAUSE("slides a window of $1 over $2", reach, size));
    if (window.ceil) /* No window starts in the trailing pad. */
        travel = dx_add(env, size, dx_add(env, window.pad_before, dx_min(env, last, DX_MINUS_ONE)));
    return dx_floor_div(env, dx_add(env, travel, window.stride), window.stride);
}

dx_expr dx_window_span(dx_rule *r, dx_expr positions, dx_window window, dx_expr extra)
{
    dx_env *env = r->env;
    dx_expr reach = dx_add(env, dx_window_reach(r, window), extra);
    if (window.same) /* A pad is never negative, so a short window leaves the result short. */
        reach = dx_min(env, reach, window.stride);
    else
        reach = dx_sub(env, reach, dx_add(env, window.pad_before, window.pad_after));
    dx_expr size = dx_add(env, dx_mul(env, dx_sub(env, positions, DX_ONE), window.stride), reach);
    dx_require_positive(r, size, "makes an axis of size $1");
    return size;
}
