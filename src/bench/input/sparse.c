
#include <ctype.h>

#include "bench/input/readers.h"
#include "bench/random.h"

static uint64_t absorb(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return sum ^ sum >> 29;
}

static uint64_t checksum_of(const assay_sparse *sparse)
{
    uint64_t sum = absorb(absorb(0, sparse->rows), sparse->cols);

    for (uint64_t row = 1; row <= sparse->rows; row++)
        sum = absorb(sum, sparse->starts[row]);
    for (uint64_t k = 0; k < sparse->entries; k++) {
        double value = sparse->values && sparse->values[k] != 0 ? sparse->values[k] : 0; /* no -0 */
        uint64_t bits;

        memcpy(&bits, &value, sizeof bits);
        sum = absorb(absorb(sum, sparse->columns[k]), bits);
    }
    return assay_random(0, sum);
}

static void survey_rows(assay_sparse *sparse)
{
    for (uint64_t row = 0; row < sparse->rows; row++) {
        double sum = 0;

        for (uint64_t k = sparse->starts[row]; sparse->values && k < sparse->starts[row + 1]; k++)
            sum += fabs(sparse->values[k]);
        sparse->norm = sum > sparse->norm ? sum : sparse->norm;
        sparse->empty_rows += sparse->starts[row] == sparse->starts[row + 1];
    }
}

int assay_sparse_read(const char *path, bool as_graph, uint64_t room_bytes, assay_sparse *sparse,
                      assay_err *err)
{
    assay_tokenizer in;
    int status;

    *sparse = (assay_sparse){ 0 };
    if (assay_tokenizer_open(&in, path, err))
        return -1;
    if (assay_market_begins(&in))
        status = assay_market_read(&in, as_graph, room_bytes, sparse, err);
    else if (!assay_tokenizer_more(&in))
        status = assay_tokenizer_fail(&in, err, "the file is empty; check the name");
    else if (as_graph && (isdigit((unsigned char)*in.at) || assay_tokenizer_at_comment(&in)))
        status = assay_metis_read(&in, room_bytes, sparse, err);
    else
        status = assay_tokenizer_fail(
            &in, err,
            "the file starts with \"%s\", not %%%%MatrixMarket%s; give it as "
            "plain text (not UTF-16) or gzip, and unpack any archive",
            assay_tokenizer_peek(&in).text, as_graph ? " or a METIS header" : "");
    if (assay_tokenizer_close(&in, err) || status) {
        assay_sparse_free(sparse);
        return -1;
    }
    sparse->checksum = checksum_of(sparse);
    survey_rows(sparse);
    return 0;
}

void assay_sparse_free(assay_sparse *sparse)
{
    free(sparse->starts);
    free(sparse->columns);
    free(sparse->values);
    *sparse = (assay_sparse){ 0 };
}
