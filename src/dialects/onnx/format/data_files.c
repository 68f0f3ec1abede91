#include "dialects/onnx/format/data_files.h"

#include <dimex/onnx.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 20,
    MAX_DEPTH = 3 * DX_MAX_NESTING + 8 /* A subgraph lies in an attribute, and that in a node. */
};

typedef enum message {
    MODEL,
    TRAINING,
    FUNCTION,
    GRAPH,
    NODE,
    ATTRIBUTE,
    SPARSE,
    TENSOR
} message;

/* Every way to a tensor, also those that the reader does not take. */
static const struct {
    message outer;
    uint32_t number;
    message inner;
} nesting[] = {
    {MODEL, MODEL_GRAPH, GRAPH},
    {MODEL, MODEL_TRAINING, TRAINING},
    {MODEL, MODEL_FUNCTION, FUNCTION},
    {TRAINING, TRAINING_INITIALIZATION, GRAPH},
    {TRAINING, TRAINING_ALGORITHM, GRAPH},
    {FUNCTION, FUNCTION_NODE, NODE},
    {FUNCTION, FUNCTION_DEFAULT, ATTRIBUTE},
    {GRAPH, GRAPH_NODE, NODE},
    {GRAPH, GRAPH_INITIALIZER, TENSOR},
    {GRAPH, GRAPH_SPARSE_INITIALIZER, SPARSE},
    {NODE, NODE_ATTRIBUTE, ATTRIBUTE},
    {ATTRIBUTE, ATTRIBUTE_TENSOR, TENSOR},
    {ATTRIBUTE, ATTRIBUTE_TENSORS, TENSOR},
    {ATTRIBUTE, ATTRIBUTE_GRAPH, GRAPH},
    {ATTRIBUTE, ATTRIBUTE_GRAPHS, GRAPH},
    {ATTRIBUTE, ATTRIBUTE_SPARSE_TENSOR, SPARSE},
    {ATTRIBUTE, ATTRIBUTE_SPARSE_TENSORS, SPARSE},
    {SPARSE, SPARSE_VALUES, TENSOR},
    {SPARSE, SPARSE_INDICES, TENSOR},
};

typedef struct location_search {
    dx_wire *wire;
    dx_model_file *file;
    dx_arena *arena;
    dx_names *found;
} location_search;

static void note_location(const location_search *search, dx_span tensor)
{
    dx_wire *wire = search->wire;
    dx_span location = {0};
    bool is_external = false;
    DX_EACH (field, wire, tensor) {
        if (field.key == DX_VARINT(TENSOR_DATA_LOCATION))
            is_external = field.number == LOCATION_EXTERNAL;
        else if (field.key == DX_BYTES(TENSOR_EXTERNAL_DATA) &&
                 dx_span_is(dx_field_bytes(wire, field.bytes, ENTRY_KEY), "location"))
            location = dx_field_bytes(wire, field.bytes, ENTRY_VALUE);
    }
    if (is_external && location.size)
        dx_names_intern(search->found, search->arena, location.data, location.size);
}

static void find_locations(const location_search *search, message kind, dx_span bytes, int depth)
{
    if (kind == TENSOR) {
        note_location(search, bytes);
        return;
    }
    DX_EACH_LARGE (field, search->wire, search->file, bytes)
        for (size_t i = 0; i < DX_COUNT(nesting) && depth < MAX_DEPTH; i++)
            if (nesting[i].outer == kind && field.key == DX_BYTES(nesting[i].number))
                find_locations(search, nesting[i].inner, field.bytes, depth + 1);
}

bool dx_onnx_has_data_file(dx_graph *graph, const char *path)
{
    dx_model_file *file = graph && path ? dx_model_file_of(graph) : NULL;
    if (!file || access(path, F_OK) != 0)
        return false;
    dx_wire wire = {.ctx = graph->ctx, .start = file->bytes.data};
    dx_arena arena = {.ctx = graph->ctx};
    dx_names locations = {0};
    find_locations(&(location_search){&wire, file, &arena, &locations}, MODEL, file->bytes, 0);
    bool is_found = false;
    for (uint32_t i = 0; i < locations.all.count && !is_found; i++)
        is_found = dx_is_data_file_at(graph, locations.all.items[i]->text, path);
    dx_names_free(&locations);
    dx_arena_free(&arena);
    return is_found || graph->ctx->out_of_memory;
}

static void refuse(dx_data_files *files, const char *location, const char *problem)
{
    dx_writer *w = files->w;
    if (!dx_writing(w))
        return;
    dx_text_put_escaped(&w->scratch, location);
    dx_fail(w->ctx, DX_ERROR_IO, "cannot write %s: data file '%.400s': %s",
            dx_text_view(&files->model->path), dx_take_scratch(w), problem);
    w->wire.failed = true;
}

static void refuse_with_errno(dx_data_files *files, const char *location)
{
    dx_errno_text problem = dx_describe_errno(errno);
    refuse(files, location, problem.text);
}

static const char *path_to(dx_data_files *files, const char *location, size_t length)
{
    dx_text_put(&files->w->scratch, files->folder);
    dx_text_append(&files->w->scratch, location, length);
    return dx_take_scratch(files->w);
}

static void make_folders(dx_data_files *files, const char *location)
{
    dx_writer *w = files->w;
    for (const char *at = strchr(location, '/'); at && dx_writing(w); at = strchr(at + 1, '/')) {
        const char *path = path_to(files, location, (size_t)(at - location));
        if (mkdir(path, 0777) == 0)
            (void)dx_vec_push(w->ctx, files->new_folders, path);
        else if (errno != EEXIST)
            refuse_with_errno(files, location);
        else if (!dx_resolves_within(path, files->folder))
            refuse(files, location, "a link on its path leaves the folder");
    }
}

/* Whether the file at `path` has the bytes of the open one. */
static bool has_contents(dx_context *ctx, const char *path, int expected)
{
    struct stat a, b;
    if (stat(path, &a) != 0 || fstat(expected, &b) != 0 || !S_ISREG(a.st_mode))
        return false;
    if (dx_is_same_file(path, expected))
        return true;
    if (a.st_size != b.st_size)
        return false;
    int actual = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char *chunks = dx_alloc_zeroed(ctx, 2, CHUNK);
    bool equal = actual >= 0 && chunks;
    for (off_t at = 0; equal && at < a.st_size; at += CHUNK) {
        ssize_t got = pread(actual, chunks, CHUNK, at);
        equal = got == (a.st_size - at < CHUNK ? a.st_size - at : CHUNK) &&
                pread(expected, chunks + CHUNK, CHUNK, at) == got &&
                memcmp(chunks, chunks + CHUNK, (size_t)got) == 0;
    }
    free(chunks);
    if (actual >= 0)
        close(actual);
    return equal;
}

/* Whether `contents` has yet to be put at `path`. Anything else that is there is a failure. */
static bool is_missing(dx_data_files *files, const char *location, const char *path, int contents)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (!has_contents(files->w->ctx, path, contents)) {
        refuse(files, location,
               "a different file has that name in the folder; move it away, or "
               "write to another folder");
        return false;
    }
    return !dx_resolves_within(path, files->folder);
}

/* Whether two paths are one entry of one folder. It need not exist yet. */
static bool is_same_entry(dx_arena *arena, const char *a, const char *b)
{
    const char *folder_a = dx_real_folder(arena, a), *folder_b = dx_real_folder(arena, b);
    return folder_a && folder_b && strcmp(folder_a, folder_b) == 0 &&
           strcmp(a + dx_folder_of(a).size, b + dx_folder_of(b).size) == 0;
}

/* The path that the location will have, with its folders made. */
static const char *prepare(dx_data_files *files, const char *location)
{
    dx_writer *w = files->w;
    if (files->model->is_direct)
        refuse(files, location,
               "external data cannot follow a model into a pipe, a device or standard output; "
               "give the name of a file");
    if (!*location || !dx_stays_below(location))
        refuse(files, location, "it must lie in the model's folder");
    make_folders(files, location);
    const char *path = path_to(files, location, strlen(location));
    if (is_same_entry(&w->arena, path, dx_text_view(&files->model->path)))
        refuse(files, location, "it has the same name as the model");
    return path;
}

/* Keeps a complete output for later, and discards any other. */
static void stage(dx_data_files *files, dx_output *output)
{
    dx_writer *w = files->w;
    w->wire.failed |= dx_output_close(output) != DX_OK;
    if (!dx_writing(w) || !dx_vec_push(w->ctx, files->outputs, *output))
        dx_output_discard(output);
}

static void copy_contents(dx_data_files *files, const char *location, int from, dx_output *to)
{
    char *chunk = dx_alloc_zeroed(files->w->ctx, 1, CHUNK);
    ssize_t got = 0;
    while (chunk && to->status == DX_OK && (got = read(from, chunk, CHUNK)) > 0)
        dx_output_write(to, chunk, (size_t)got);
    if (got < 0)
        refuse_with_errno(files, location);
    free(chunk);
}

/* A model without its data can be annotated, and stays without. */
static void stage_copy(dx_data_files *files, const char *location)
{
    dx_writer *w = files->w;
    if (dx_is_data_file_at(w->graph, location, dx_text_view(&files->model->path)))
        refuse(files, location, "it has the same name as the model, or is a link to it");
    dx_data_file from = dx_open_data_file(w->graph, location);
    if (from.problem) {
        if (!from.is_absent)
            refuse(files, location, from.problem);
        return;
    }
    const char *path = prepare(files, location);
    if (dx_writing(w) && is_missing(files, location, path, from.descriptor)) {
        dx_output output = dx_output_open_in_place_of(w->ctx, path);
        copy_contents(files, location, from.descriptor, &output);
        stage(files, &output);
    }
    close(from.descriptor);
}

static void stage_weights(dx_data_files *files, const char *location)
{
    dx_writer *w = files->w;
    for (uint32_t i = 0; i < files->locations.all.count; i++)
        if (strcmp(files->locations.all.items[i]->text, location) == 0)
            refuse(files, location, "the model keeps other tensors there; choose a new name");
    const char *path = prepare(files, location);
    if (!dx_writing(w))
        return;
    dx_output output = dx_output_open_in_place_of(w->ctx, path);
    dx_encoder_write(&w->weights, &output);
    if (dx_output_close(&output) == DX_OK) {
        int written = open(dx_text_view(&output.temporary), O_RDONLY | O_CLOEXEC);
        is_missing(files, location, path, written);
        if (written >= 0)
            close(written);
    }
    stage(files, &output);
}

dx_data_files dx_stage_data_files(dx_writer *w, const dx_output *model)
{
    dx_data_files files = {.w = w, .model = model};
    if (!w->model.lender || !dx_writing(w))
        return files;
    location_search search = {&w->wire, w->model.lender, &w->arena, &files.locations};
    find_locations(&search, MODEL, search.file->bytes, 0);
    files.folder = model->is_direct ? "" : dx_real_folder(&w->arena, dx_text_view(&model->path));
    if (!files.folder)
        refuse_with_errno(&files, ".");
    for (uint32_t i = 0; i < files.locations.all.count && dx_writing(w); i++)
        stage_copy(&files, files.locations.all.items[i]->text);
    if (dx_encoded_size(&w->weights) && dx_writing(w))
        stage_weights(&files, w->options.data_file);
    return files;
}

void dx_finish_data_files(dx_data_files *files)
{
    dx_writer *w = files->w;
    for (uint32_t i = 0; i < files->outputs.count; i++) {
        if (dx_writing(w))
            w->wire.failed |= dx_output_commit(&files->outputs.items[i]) != DX_OK;
        else
            dx_output_discard(&files->outputs.items[i]);
    }
    for (uint32_t i = files->new_folders.count; !dx_writing(w) && i-- > 0;)
        (void)rmdir(files->new_folders.items[i]);
    dx_names_free(&files->locations);
    free(files->outputs.items);
    free(files->new_folders.items);
}
