/* ONNX's protobuf messages written as text, and files to put them in.
 *
 *     graph{input{x = float32[batch, 3, _]} node{y, z = Split(x) attribute{key:'axis' i:1}}}
 *
 * A field is `name:3`, `name:0.5` (a float), `name:'bytes\00'` (with hex escapes), `name:[1, 2]`
 * (packed) or `name{fields}`. Its name is one of those in protos.c, or a number. There are two
 * shorthands, for the fields of a ValueInfoProto and of a NodeProto. A dim of `_` is left unset,
 * and
 * [...] is an unknown rank. All results live until the test ends. */
#ifndef TESTS_SUPPORT_PROTOS_H
#define TESTS_SUPPORT_PROTOS_H

#include "base/span.h"
#include "support/testing.h"

dx_span encode(const char *text);

/* A model at opset 18 with these fields in its graph, and `rest` after it. */
dx_span encode_model(const char *graph, const char *rest);

dx_graph *read_model(dx_span bytes);

/* Whether these fields stand somewhere in the bytes, next to each other. */
bool has_fields(dx_span bytes, const char *text);

#define assert_has(bytes, text) ck_assert_msg(has_fields(bytes, text), "it lacks %s", text)
#define assert_lacks(bytes, text) ck_assert_msg(!has_fields(bytes, text), "it has %s", text)

/* Makes each test of the case run in an empty folder of its own. */
void use_scratch_folders(TCase *tests);

void put_file(const char *path, dx_span bytes);
dx_span get_file(const char *path);
bool is_same(dx_span a, dx_span b);

/* The names in a folder, sorted and joined by spaces. */
const char *list_folder(const char *path);

#endif
