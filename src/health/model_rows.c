#include "health/model_rows.h"

#include <ctype.h>

#include "common/options/option.h"
#include "common/text.h"
#include "common/util.h"

#define BLANKS " \t"
#define FORM "write MODEL: KEY=VALUE ..., as: My Card: names=\"X100 PCIe\" fp32=128"
#define TYPOGRAPHIC "\xe2\x80" /* starts a word processor's quotation marks and dashes */

#define KEY(key, kind, member)                                                                     \
    .name = (key), .type = (kind), .offset = offsetof(assay_model, member)
#define REAL(key, member, largest)                                                                 \
    {                                                                                              \
        KEY(key, ASSAY_REAL, member), .max_real = (largest)                                        \
    }
#define COUNT(key, member, largest)                                                                \
    {                                                                                              \
        KEY(key, ASSAY_COUNT, member), .max = (largest)                                            \
    }
#define LANES(key, kind) REAL(key, lanes[kind], 1e6)

static const char *const memory_words[] = { "unknown", "hbm", "gddr", NULL };

static const assay_option keys[] = { { KEY("names", ASSAY_TEXT, names) },
                                     { KEY("pci", ASSAY_TEXT, pci_ids) },
                                     { KEY("arch", ASSAY_TEXT, architecture) },
                                     COUNT("units", units, ASSAY_MI),
                                     COUNT("gib", memory_gib, ASSAY_MI),
                                     { KEY("family", ASSAY_FLAG, is_family) },
                                     LANES("fp32", ASSAY_PEAK_FP32),
                                     LANES("fp64", ASSAY_PEAK_FP64),
                                     LANES("fp16", ASSAY_PEAK_FP16),
                                     LANES("int32", ASSAY_PEAK_INT32),
                                     LANES("shared", ASSAY_PEAK_LOCAL),
                                     LANES("tensor-fp64", ASSAY_PEAK_TENSOR_FP64),
                                     LANES("tensor-tf32", ASSAY_PEAK_TENSOR_TF32),
                                     LANES("tensor-fp16", ASSAY_PEAK_TENSOR_FP16),
                                     LANES("tensor-bf16", ASSAY_PEAK_TENSOR_BF16),
                                     LANES("tensor-fp8", ASSAY_PEAK_TENSOR_FP8),
                                     LANES("tensor-int8", ASSAY_PEAK_TENSOR_INT8),
                                     { KEY("rated", ASSAY_FLAG, is_rated) },
                                     { KEY("boosts", ASSAY_FLAG, boosts) },
                                     { KEY("memory", ASSAY_CHOICE, memory),
                                       .choices = memory_words },
                                     COUNT("bits", memory_bits, ASSAY_MI),
                                     REAL("bandwidth", memory_gb_per_s, 1e6),
                                     COUNT("cache", cache_bytes, 16 * ASSAY_GI),
                                     COUNT("pcie", pcie_generation, 7),
                                     COUNT("pcie-width", pcie_width, 32),
                                     { KEY("pcie-x8", ASSAY_FLAG, may_run_at_x8) },
                                     REAL("c2c", c2c_gb_per_s, 1e6),
                                     REAL("watts", power_limit_w, 1e5),
                                     REAL("capped-clock", capped_clock, 1),
                                     REAL("burn-units", units_gops_per_sm, 1e6),
                                     { KEY("desktop", ASSAY_FLAG, is_desktop) },
                                     { KEY("virtual", ASSAY_FLAG, is_virtual) },
                                     { KEY("partitions", ASSAY_FLAG, has_partitions) },
                                     { 0 } };

static char *trimmed(char *text)
{
    size_t end = strlen(text);

    while (end && strchr(BLANKS, text[end - 1]))
        text[--end] = '\0';
    return text + strspn(text, BLANKS);
}

/* Cuts the next KEY=VALUE off. A comma or a semicolon may follow it. */
static int take_fact(char **rest, assay_settings *facts, assay_err *err)
{
    char *key = *rest, *key_end = key + strcspn(key, BLANKS "=");
    char *value = key_end + strspn(key_end, BLANKS), *end;
    bool has_sign = *value == '=';

    *key_end = '\0';
    if (!has_sign)
        return assay_fail(err, "\"%s\" is no KEY=VALUE; put a value that has blanks in \"quotes\"",
                          key);
    value += 1 + strspn(value + 1, BLANKS);
    if (*value == '"' || *value == '\'') {
        end = strchr(value + 1, *value);
        if (!end)
            return assay_fail(err, "the value of %s has no closing quote; add it", key);
        value++;
    } else {
        end = value + strcspn(value, BLANKS);
        end -= end > value && strchr(",;", end[-1]);
    }
    *rest = *end ? end + 1 + strspn(end + 1, BLANKS ",;") : end;
    *end = '\0';
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (!*value)
        return assay_fail(err, "%s has no value; give one, or leave the key out", key);
    if (strstr(value, TYPOGRAPHIC) && !assay_equal(key, "source"))
        return assay_fail(err, "the value of %s has a typographic quote or dash; type \" or -",
                          key);
    if (assay_settings_find(facts, key))
        return assay_fail(err, "%s is given twice; keep one", key);
    assay_settings_add(facts, key, value, key);
    return 0;
}

static assay_table_entry *find_entry(const assay_model_table *table, const char *name)
{
    ASSAY_EACH_VALUE (entry, table->entries) {
        if (strcasecmp(entry->model.name, name) == 0)
            return entry;
    }
    return NULL;
}

static const char *suggestion(const assay_nearest *nearest, const char *otherwise)
{
    return *nearest->best ? assay_internf("did you mean %s?", nearest->best) : otherwise;
}

static const char *suggest_model(const assay_model_table *table, const char *name,
                                 const char *otherwise)
{
    assay_nearest nearest = { .typed = name };

    ASSAY_EACH_VALUE (entry, table->entries)
        assay_nearest_offer(&nearest, entry->model.name);
    return suggestion(&nearest, otherwise);
}

static void mark_figures(assay_model *model, bool measured)
{
    for (int i = 0; i < ASSAY_SHARE_KINDS; i++)
        model->shares[i].measured = measured;
    for (int i = 0; i < ASSAY_SPEED_CASES; i++) {
        model->case_shares[i].measured = measured && model->case_shares[i].value > 0;
        model->expected[i].measured = measured && model->expected[i].value > 0;
    }
}

/* What identifies the other model stays with it, and so does the claim to have been measured. */
static void copy_facts(assay_model *model, const assay_model *from)
{
    assay_model copy = *from;

    copy.name = model->name;
    copy.is_family = model->is_family;
    copy.names = model->names;
    copy.pci_ids = model->pci_ids;
    copy.architecture = model->architecture;
    copy.units = model->units;
    copy.memory_gib = model->memory_gib;
    mark_figures(&copy, false);
    *model = copy;
}

/* Returns the figure that a key such as floor.stream or expect.md5/search names, or NULL. */
static assay_model_figure *find_figure(assay_model *model, const char *key)
{
    const char *name = key + strcspn(key, ".") + (strchr(key, '.') != NULL);
    const assay_speed_case *known = assay_speed_case_named(name);
    int kind = assay_index_of(assay_share_words, name);

    if (assay_starts_with(key, "expect.") && known)
        return &model->expected[known - assay_speed_cases];
    if (!assay_starts_with(key, "floor."))
        return NULL;
    if (known && (known->peak || known->share < ASSAY_SHARE_EXPECTED))
        return &model->case_shares[known - assay_speed_cases];
    return kind >= 0 ? &model->shares[kind] : NULL;
}

static int refuse_key(const char *key, assay_err *err)
{
    assay_nearest nearest = { .typed = key };

    for (const assay_option *known = keys; known->name; known++)
        assay_nearest_offer(&nearest, known->name);
    for (const char *const *word = assay_share_words; *word; word++)
        assay_nearest_offer(&nearest, assay_internf("floor.%s", *word));
    for (int i = 0; i < ASSAY_SPEED_CASES; i++)
        assay_nearest_offer(&nearest, assay_internf("expect.%s", assay_speed_cases[i].name));
    return assay_fail(err, "there is no key \"%s\"; %s", key,
                      suggestion(&nearest, "the manual's page on models lists them"));
}

static int set_figure(assay_model *model, const assay_setting *fact, assay_err *err)
{
    assay_model_figure *figure = find_figure(model, fact->name);
    bool is_share = assay_starts_with(fact->name, "floor.");

    if (!figure)
        return refuse_key(fact->name, err);
    if (is_share && strchr(fact->value, '%'))
        return assay_percent_read(fact->name, fact->value, &figure->value, err);
    if (assay_real_read(fact->value, 0, is_share ? 1 : 1e12, &figure->value, err) == 0)
        return 0;
    assay_err_prefix(err, "%s", fact->name);
    return assay_fail_with_remedy(err, is_share ? "give a share of the peak, as 0.75 or 75%%"
                                                : "give a rate in the case's unit, as 95.8");
}

static int set_facts(assay_model *model, const assay_settings *facts, assay_err *err)
{
    static const char *const of_the_row[] = { "like", "measured", "source", NULL };
    static const assay_option measured_key[] = { { .name = "measured", .type = ASSAY_FLAG },
                                                 { 0 } };
    bool measured = false;

    ASSAY_EACH (fact, *facts) {
        if (!assay_option_find(keys, fact->name) && assay_index_of(of_the_row, fact->name) < 0 &&
            set_figure(model, fact, err))
            return -1;
    }
    if (assay_options_apply(keys, facts, model, err) ||
        assay_options_apply(measured_key, facts, &measured, err))
        return -1;
    if (assay_settings_find(facts, "measured"))
        mark_figures(model, measured);
    if (strspn(model->pci_ids, "0123456789abcdefABCDEFxX| ") < strlen(model->pci_ids) ||
        (*model->pci_ids && !strcasestr(model->pci_ids, "0x")))
        return assay_fail(err, "\"%s\" is no PCI device ID; write it as 0x74a1", model->pci_ids);
    if (model->cache_bytes && model->cache_bytes < 64 * ASSAY_KI)
        return assay_fail(err, "a cache of %" PRIu64 " bytes is too small; give a unit, as 50Mi",
                          model->cache_bytes);
    return 0;
}

static int apply_row(assay_model_table *table, const char *name, const assay_settings *facts,
                     bool from_site, assay_err *err)
{
    const assay_setting *like = assay_settings_find(facts, "like");
    bool identifies = assay_settings_find(facts, "names") || assay_settings_find(facts, "pci") ||
                      assay_settings_find(facts, "arch");
    assay_table_entry *entry = find_entry(table, name);
    const assay_table_entry *start = like ? find_entry(table, like->value) : NULL;

    if (!from_site && !assay_settings_find(facts, "source"))
        return assay_fail(err, "the row has no source; add source=");
    if (like && !start)
        return assay_fail(err, "no earlier row has the model \"%s\"; %s", like->value,
                          suggest_model(table, like->value, "'assay list models' lists them"));
    if (!entry && from_site && !identifies)
        return assay_fail(err, "the model \"%s\" is new, and has no names= to know it by; %s", name,
                          suggest_model(table, name, "give the name that 'assay devices' prints"));
    if (!entry) {
        entry = assay_arena_new(&table->arena, 1, sizeof *entry);
        entry->model =
            (assay_model){ assay_intern(name), .names = "", .pci_ids = "", .architecture = "" };
        ASSAY_APPEND(&table->arena, table->entries, entry);
        copy_facts(&entry->model, &table->entries.items[0]->model);
    }
    if (start)
        copy_facts(&entry->model, &start->model);
    if (identifies)
        entry->rank = ++table->rows;
    entry->model.site_set_bandwidth |= from_site && assay_settings_find(facts, "bandwidth");
    entry->model.site_set_cache |= from_site && assay_settings_find(facts, "cache");
    return set_facts(&entry->model, facts, err);
}

int assay_model_table_add_row(assay_model_table *table, const char *row, bool from_site,
                              assay_err *err)
{
    assay_settings facts = { 0 };
    char *name = assay_arena_copy(&facts.arena, row, strlen(row) + 1);
    char *rest = name + strcspn(name, ":=");
    int status = 0;

    if (*rest == ':')
        *rest++ = '\0';
    else
        *name = '\0';
    name = trimmed(name);
    if (!*name)
        status = assay_fail(err, "the line does not start with a model and a colon; " FORM);
    rest += strspn(rest, BLANKS);
    while (status == 0 && *rest && *rest != '#')
        status = take_fact(&rest, &facts, err);
    if (status == 0)
        status = facts.count ? apply_row(table, name, &facts, from_site, err)
                             : assay_fail(err, "the line says nothing of %s; " FORM, name);
    assay_settings_free(&facts);
    return status;
}
