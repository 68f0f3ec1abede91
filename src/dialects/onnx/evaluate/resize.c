/* Resize, one axis after another. Coordinates are computed in float32, as onnxruntime does. */
#include "dialects/onnx/evaluate/evaluators.h"

enum {
    MAX_TAPS = 4,
    NAMES_ITS_MODES = 11, /* The opset from which it has a region, and says how it rounds. */
    COORDINATE_ULPS = 4
};

/* The elements along an axis that one result is made of. */
typedef struct taps {
    int64_t first;
    int count;
    double weights[MAX_TAPS];
    double slack; /* How far a runtime's weights may be from these. */
} taps;

static bool has_mode(dx_evaluation *v, const char *name, const char *fallback, const char *mode)
{
    return strcmp(dx_attr_string(&v->r, name, fallback), mode) == 0;
}

static float coordinate_of(dx_evaluation *v, int64_t place, int64_t from, int64_t to, float scale)
{
    const char *mode =
        dx_attr_string(&v->r, "coordinate_transformation_mode",
                       v->r.op->version < NAMES_ITS_MODES ? "asymmetric" : "half_pixel");
    bool is_pytorch = strcmp(mode, "pytorch_half_pixel") == 0;
    if (strcmp(mode, "asymmetric") == 0)
        return (float)place / scale;
    if (strcmp(mode, "align_corners") == 0)
        return to == 1 ? 0 : (float)place * (float)(from - 1) / (float)(to - 1);
    dx_provided(v, is_pytorch || strcmp(mode, "half_pixel") == 0);
    dx_provided(v, !is_pytorch || to > 1); /* onnxruntime and the specification differ there. */
    return ((float)place + 0.5F) / scale - 0.5F;
}

/* Runtimes break a tie alike only if the coordinate is exact. */
static taps nearest_tap(dx_evaluation *v, float at, float scale)
{
    const char *mode = dx_attr_string(&v->r, "nearest_mode", "round_prefer_floor");
    bool is_early = v->r.op->version < NAMES_ITS_MODES, to_half = !is_early && *mode == 'r';
    bool goes_up = is_early ? scale < 1 : dx_lists("ceil round_prefer_floor", mode);
    double shifted = at + (!to_half  ? 0
                           : goes_up ? -0.5
                                     : 0.5),
           gap = fabs(shifted - rint(shifted));
    int exponent;
    bool is_exact =
        at == 0 || frexpf(scale, &exponent) == 0.5F || (gap == 0 && scale == rintf(scale));
    dx_provided(v, is_exact || gap > 1e-4 || (gap == 0 && !to_half));
    return (taps){(int64_t)(goes_up ? ceil(shifted) : floor(shifted)), 1, {1}, 0};
}

static taps cubic_taps(dx_evaluation *v, float at, int64_t size)
{
    double a = dx_attr_float(&v->r, "cubic_coeff_a", -0.75), total = 0;
    bool excludes = dx_attr_flag(&v->r, "exclude_outside");
    taps t = {.first = (int64_t)floorf(at) - 1, .count = MAX_TAPS};
    for (int i = 0; i < t.count; i++) {
        double d = fabs(at - (double)(t.first + i));
        bool is_outside = t.first + i < 0 || t.first + i >= size;
        t.weights[i] = excludes && is_outside ? 0
                       : d <= 1               ? ((a + 2) * d - (a + 3)) * d * d + 1
                                              : ((a * d - 5 * a) * d + 8 * a) * d - 4 * a;
        total += t.weights[i];
    }
    for (int i = 0; i < t.count; i++)
        t.weights[i] /= total;
    return t;
}

static taps taps_of(dx_evaluation *v, int64_t place, int64_t from, int64_t to, float scale)
{
    float at = coordinate_of(v, place, from, to, scale);
    if (!dx_provided(v, fabsf(at) < 0x1p24F))
        return (taps){0};
    if (has_mode(v, "mode", "nearest", "nearest"))
        return nearest_tap(v, at, scale);
    double fraction = at - floorf(at);
    taps t = {(int64_t)floorf(at), 2, {1 - fraction, fraction}, 0};
    if (!has_mode(v, "mode", "", "linear") && dx_provided(v, has_mode(v, "mode", "", "cubic")))
        t = cubic_taps(v, at, from);
    t.slack = COORDINATE_ULPS * dx_epsilon_of(DX_FLOAT32) * (1 + fabsf(at));
    dx_provided(v, v->results->dtype == DX_FLOAT32);
    return t;
}

static void resize_axis(dx_evaluation *v, const dx_array *x, dx_array *y, int axis, float scale)
{
    int64_t from = x->dims[axis], to = y->dims[axis], inner = dx_span_of_dims(x, axis + 1, x->rank);
    for (int64_t place = 0; place < to; place++) {
        taps t = taps_of(v, place, from, to, scale);
        for (int64_t row = 0; row < y->count / to && !v->r.stopped; row++) {
            dx_element sum = {0};
            for (int i = 0; i < t.count; i++) {
                int64_t source = t.first + i < 0 ? 0 : t.first + i < from ? t.first + i : from - 1;
                dx_element term =
                    dx_array_get(x, (row / inner * from + source) * inner + row % inner);
                if (t.count > 1)
                    term = (dx_element){.real = sum.real + t.weights[i] * term.real,
                                        .error = sum.error + fabs(t.weights[i]) * term.error +
                                                 t.slack * fabs(term.real)};
                sum = term;
            }
            dx_array_put(y, (row / inner * to + place) * inner + row % inner, sum);
        }
    }
}

static void evaluate_resize(dx_evaluation *v)
{
    const dx_array *scales = dx_array_at(v, v->r.op->version < NAMES_ITS_MODES ? 1 : 2);
    dx_array x = *v->operands[0], *result = v->results;
    bool is_scaled = scales && scales->count;
    dx_provided(v, x.count && result->count && !dx_has_attr(&v->r, "axes") &&
                       !dx_attr_flag(&v->r, "antialias") &&
                       has_mode(v, "keep_aspect_ratio_policy", "stretch", "stretch") &&
                       (is_scaled ? scales->count == x.rank && !scales->errors &&
                                        scales->dtype == DX_FLOAT32
                                  : dx_array_at(v, 3) != NULL));
    for (int axis = 0; axis < x.rank && !v->r.stopped; axis++) {
        dx_array y = x;
        y.dims[axis] = result->dims[axis];
        float scale = is_scaled ? (float)dx_array_get(scales, axis).real
                                : (float)y.dims[axis] / (float)x.dims[axis];
        /* onnxruntime may copy an axis that keeps its size, whatever its scale. */
        if (!dx_provided(v, scale == 1 || y.dims[axis] != x.dims[axis]) || scale == 1 ||
            !dx_provided(v, dx_allocate_array(v->scratch, &y)))
            continue;
        resize_axis(v, &x, &y, axis, scale);
        x = y;
    }
    for (int64_t i = 0; i < result->count && !v->r.stopped; i++)
        dx_array_put(result, i, dx_array_get(&x, i));
}

const dx_evaluator dx_onnx_resize_evaluators[] = {
    {"Resize", evaluate_resize},
    {"Upsample", evaluate_resize},
    {0},
};
