#include "support/programs.h"

static const program_row rows[] = {
    {"StringConcat(string[m, 1], string[n])", "string[m, n]", ""},
    {"RegexFullMatch(string[n], pattern='a')", "bool[n]", ""},
    {"parts, counts = StringSplit(string[n])", "string[n, $0]; int64[n]", ""},
    {"Min(Shape(StringSplit(string[n], maxsplit=2), start=1), 3)", "int64[1] = [$0]", ""},
    {"StringNormalizer(string[1, n])", "string[1, n]", ""},
    {"StringNormalizer(string[1, n], stopwords='the')", "string[1, $0]", ""},
    {"TfIdfVectorizer(int32[b, n], ngram_indexes=[4, 0])", "float32[b, 5]", ""},
    {"TfIdfVectorizer(string[n], ngram_indexes=[0, 1])", "float32[2]", ""},
};

void add_tests(TCase *tests)
{
    add_program_rows(tests, rows, COUNT(rows));
}
