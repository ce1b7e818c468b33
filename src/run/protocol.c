#include "run/protocol.h"

#include <stdlib.h>

#include "bench/catalog.h"
#include "common/util.h"
#include "results/codec/codec.h"

/* Strings follow the numbers, each with its 0: the directory, then names and values in turn. */
struct prepare_numbers {
    size_t bench, bcase;
    int size;
    unsigned step;
    assay_scaling scaling;
    uint64_t passes;
    double warm_up_s;
    bool has_peer, traced;
    assay_sharers sharers;
    assay_block_store store;
    assay_info peer;
};

void assay_prepare_send(const assay_channel *channel, assay_message_type type,
                        const assay_prepare_msg *prepare)
{
    const assay_request *request = &prepare->request;
    struct prepare_numbers numbers = { .bcase = (size_t)(request->bcase - request->bench->cases),
                                       .size = request->size,
                                       .step = request->step,
                                       .scaling = request->scaling,
                                       .passes = prepare->opts.passes,
                                       .warm_up_s = prepare->opts.warm_up_s,
                                       .has_peer = prepare->peer != NULL,
                                       .traced = prepare->opts.traced,
                                       .sharers = prepare->opts.sharers,
                                       .store = prepare->store };
    char *body = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&body, &size);

    numbers.bench = assay_catalog_number(request->bench);
    if (prepare->peer)
        numbers.peer = *prepare->peer;
    fwrite(&numbers, sizeof numbers, 1, out);
    fprintf(out, "%s%c", prepare->opts.dump_directory ? prepare->opts.dump_directory : "", 0);
    for (size_t i = 0; i < request->settings->count; i++)
        fprintf(out, "%s%c%s%c", request->settings->items[i].name, 0,
                request->settings->items[i].value, 0);
    fclose(out);
    assay_channel_send(channel, type, body, size);
    free(body);
}

void assay_prepare_read(const assay_message *message, assay_prepare_msg *prepare,
                        assay_settings *settings)
{
    const struct prepare_numbers *numbers = message->body;
    const assay_bench *bench = assay_catalog_at(numbers->bench);
    const char *text = (const char *)(numbers + 1), *end = (char *)message->body + message->size;

    *prepare = (assay_prepare_msg){
        .request = { bench, &bench->cases[numbers->bcase], settings, numbers->size,
                     .step = numbers->step, .scaling = numbers->scaling },
        .opts = { numbers->passes, numbers->warm_up_s, *text ? text : NULL, numbers->traced,
                  numbers->sharers, .staging = NULL },
        .store = numbers->store,
        .peer = numbers->has_peer ? &numbers->peer : NULL,
    };
    for (text += strlen(text) + 1; text < end; text += strlen(text) + 1) {
        const char *name = text;

        text += strlen(text) + 1;
        assay_settings_add(settings, name, text, name);
    }
}

void assay_result_msg_send(const assay_channel *channel, const assay_result_msg *msg)
{
    assay_arena arena = { 0 };
    const char *text = assay_encode(&arena, &assay_result_msg_fields, msg);

    assay_channel_send(channel, ASSAY_MSG_RESULT, text, strlen(text));
    assay_arena_free(&arena);
}

assay_result_msg *assay_result_msg_read(assay_arena *arena, const assay_message *message)
{
    return assay_decode(arena, &assay_result_msg_fields, message->body, message->size);
}
