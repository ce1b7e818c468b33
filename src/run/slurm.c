#include "run/slurm.h"

#include <libgen.h>

#include "common/file.h"
#include "common/intern.h"
#include "common/util.h"
#include "device/select.h"
#include "device/visibility.h"
#include "monitor/host_files.h"

#define DRIVER_GPUS "/proc/driver/nvidia/gpus" /* has a directory for each PCI address */

typedef struct {
    const char *pci, *uuid, *minor;
} driver_card;
typedef ASSAY_LIST(driver_card) driver_cards;

static int find_autodetect(void *context, char *line, const char *file, size_t number,
                           assay_err *err)
{
    (void)file, (void)number, (void)err;
    line[strcspn(line, "#")] = '\0';
    *(bool *)context |= strcasestr(line, "AutoDetect=nv") != NULL;
    return 0;
}

/* With AutoDetect, Slurm numbers cards by their PCI addresses, and otherwise by /dev/nvidiaN. */
static bool numbers_by_device_file(void)
{
    const char *named = getenv("SLURM_CONF");
    char *conf = assay_format("%s", named && *named ? named : "/etc/slurm/slurm.conf");
    bool detects = false;
    assay_err unread;

    assay_linefile_read(assay_internf("%s/gres.conf", dirname(conf)), "gres.conf", "SLURM_CONF",
                        find_autodetect, &detects, &unread);
    free(conf);
    return !detects;
}

static driver_cards list_driver_cards(assay_arena *arena)
{
    assay_texts addresses = assay_directory_names(arena, assay_host_path(DRIVER_GPUS), "*:*");
    driver_cards cards = { 0 };

    ASSAY_EACH_VALUE (pci, addresses) {
        const char *path = assay_host_path(DRIVER_GPUS "/%s/information", pci);
        char minor[16], uuid[96];

        if (!assay_read_field(path, "Device Minor", minor, sizeof minor))
            continue;
        /* The UUID is all question marks until the driver has started the card. */
        if (!assay_read_field(path, "GPU UUID", uuid, sizeof uuid) || strchr(uuid, '?'))
            *uuid = '\0';
        ASSAY_APPEND(arena, cards, (driver_card){ pci, assay_intern(uuid), assay_intern(minor) });
    }
    return cards;
}

/* Returns CUDA's name for the card of /dev/nvidiaMINOR, or NULL if the driver has none. */
static const char *name_for_cuda(driver_cards cards, const char *minor)
{
    ASSAY_EACH (card, cards) {
        size_t before = 0;

        if (!assay_equal(card->minor, minor))
            continue;
        ASSAY_EACH (other, cards)
            before += strcmp(other->pci, card->pci) < 0;
        return *card->uuid ? card->uuid : assay_internf("%zu", before);
    }
    return NULL;
}

assay_texts assay_slurm_name_cards(assay_arena *arena)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    assay_string whole = { 0 }, absent = { 0 }, all = { 0 };
    driver_cards cards = { 0 };
    assay_tally seen = { 0 };
    assay_texts turns = { 0 };
    char item[256];

    if (!list || assay_cuda_cards_withheld())
        return turns;
    if (numbers_by_device_file())
        cards = list_driver_cards(arena);
    while (assay_list_next(&list, item, sizeof item)) {
        bool is_minor = cards.count && !item[strspn(item, "0123456789")];
        const char *name = is_minor ? name_for_cuda(cards, item) : assay_intern(item);

        /* CUDA shows no card at all if one is named twice. */
        if (assay_tally_add(arena, &seen, assay_intern(item)) > 1)
            continue;
        if (!name)
            assay_string_join(&absent, ",", "/dev/nvidia%s", item);
        else if (assay_starts_with(name, "MIG-"))
            ASSAY_APPEND(arena, turns, name);
        else
            assay_string_join(&whole, ",", "%s", name);
    }
    if (whole.length)
        ASSAY_APPEND(arena, turns, assay_string_finish(&whole));
    ASSAY_EACH_VALUE (turn, turns)
        assay_string_join(&all, ",", "%s", turn);
    if (absent.length)
        assay_string_join(&all, ",", "%s", assay_string_finish(&absent));
    setenv("CUDA_VISIBLE_DEVICES", assay_string_finish(&all), 1);
    return turns;
}
