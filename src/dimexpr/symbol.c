/* Symbols and their names. */
#include "dimexpr/store.h"

#include <stdio.h>

enum {
    MAX_HINT = 60 /* A longer name would only make expressions harder to read. */
};

/* What a symbol's name stands for. */
typedef struct named_symbol {
    dx_symbol symbol;
    dx_node node;
    dx_expr handle;
    unsigned namesakes; /* The last suffix given to a symbol that wanted this name too. */
    bool is_on_offer;   /* See dx_offer_symbol. */
} named_symbol;

bool dx_is_reserved_word(const char *text, size_t length)
{
    /* Python's keywords, and the functions of the syntax. */
    static const char words[][10] = {
        "False",   "None",     "True",     "and",       "as",        "assert", "async",  "await",
        "break",   "class",    "continue", "def",       "del",       "elif",   "else",   "except",
        "finally", "for",      "from",     "global",    "if",        "import", "in",     "is",
        "lambda",  "nonlocal", "not",      "or",        "pass",      "raise",  "return", "try",
        "while",   "with",     "yield",    "__debug__", "broadcast", "max",    "min",
    };
    for (size_t i = 0; length < sizeof *words && i < DX_COUNT(words); i++)
        if (words[i][0] == text[0] && !words[i][length] && memcmp(words[i], text, length) == 0)
            return true;
    return false;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

bool dx_is_identifier(const char *name)
{
    size_t length = 0;
    while (is_word_character(name[length]))
        length++;
    return length && !name[length] && !is_digit(name[0]) && !dx_is_reserved_word(name, length);
}

static dx_expr declare(dx_env *env, const char *text, int64_t min, int64_t max)
{
    dx_store *store = dx_store_of(env);
    dx_name *name = dx_names_intern(&store->symbol_names, &store->arena, text, strlen(text));
    named_symbol *named = dx_arena_alloc(&store->arena, sizeof *named);
    if (!name || !named || !dx_vec_push(dx_context_of(env), store->nodes, &named->node))
        return DX_NO_EXPR;
    *named = (named_symbol){
        .symbol = {name->text, min, max},
        .node = {.hash = dx_hash_bytes(text, name->length),
                 .symbols = UINT64_C(1) << store->symbol_count++ % 64,
                 .symbol = &named->symbol,
                 .size = 1,
                 .kind = DX_EXPR_SYMBOL},
        .handle = (store->nodes.count - 1) << 1,
    };
    name->meaning = named;
    return named->handle;
}

dx_expr dx_find_symbol(const dx_env *env, const char *name)
{
    const named_symbol *named = dx_names_meaning(&dx_store_of(env)->symbol_names, name);
    return named ? named->handle : DX_NO_EXPR;
}

dx_expr dx_expr_symbol(dx_context *ctx, const char *name, int64_t min, int64_t max)
{
    if (!ctx)
        return DX_NO_EXPR;
    if (!name || !dx_is_identifier(name) || min > max) {
        dx_fail(ctx, DX_ERROR_ARGUMENT, "symbol '%s' needs %s", name ? name : "",
                min > max ? "a range that is not empty" : "a name that is an identifier");
        return DX_NO_EXPR;
    }
    named_symbol *named = dx_names_meaning(&ctx->store->symbol_names, name);
    if (!named)
        return declare(dx_root_env(ctx), name, min, max);
    named->is_on_offer = false;
    if (named->symbol.min == min && named->symbol.max == max)
        return named->handle;
    dx_fail(ctx, DX_ERROR_ARGUMENT, "symbol '%s' exists already, with another range", name);
    return DX_NO_EXPR;
}

/* Keeps the words of `hint`, joined by underscores. Returns the length. */
static size_t make_identifier(const char *hint, char *name)
{
    size_t length = 0;
    bool gap = false;
    for (; *hint && length < MAX_HINT; hint++) {
        if (!is_word_character(*hint)) {
            gap = length > 0;
            continue;
        }
        if (gap || (!length && is_digit(*hint)))
            name[length++] = '_';
        name[length++] = *hint;
        gap = false;
    }
    if (!length)
        name[length++] = 'd';
    if (dx_is_reserved_word(name, length))
        name[length++] = '_';
    name[length] = '\0';
    return length;
}

dx_expr dx_new_symbol(dx_env *env, const char *hint, int64_t min, int64_t max)
{
    char name[MAX_HINT + 16];
    size_t length = make_identifier(hint, name);
    named_symbol *taken = dx_names_meaning(&dx_store_of(env)->symbol_names, name);
    while (taken && dx_find_symbol(env, name))
        (void)snprintf(name + length, sizeof name - length, "_%u", ++taken->namesakes + 1);
    return declare(env, name, min, max);
}

void dx_offer_symbol(dx_env *env, dx_expr symbol)
{
    const char *name = dx_expr_symbol_name(dx_context_of(env), symbol);
    named_symbol *named = dx_names_meaning(&dx_store_of(env)->symbol_names, name ? name : "");
    if (named)
        named->is_on_offer = true;
}

dx_expr dx_offered_symbol(dx_env *env, const char *hint, int64_t min, int64_t max)
{
    char name[MAX_HINT + 16];
    make_identifier(hint, name);
    const named_symbol *named = dx_names_meaning(&dx_store_of(env)->symbol_names, name);
    return named && named->is_on_offer && named->symbol.min == min && named->symbol.max == max
               ? named->handle
               : DX_NO_EXPR;
}

void dx_visit_symbols(dx_env *env, dx_expr e, void (*visit)(void *user, dx_expr symbol), void *user)
{
    if (!dx_symbol_mask(env, e))
        return;
    const dx_node *node = dx_node_of(env, e);
    if (node->kind == DX_EXPR_SYMBOL)
        visit(user, e);
    else
        for (int i = 0; i < node->count; i++)
            dx_visit_symbols(env, node->operands[i], visit, user);
}
