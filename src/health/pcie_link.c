#include "health/pcie_link.h"

#include <math.h>

#include "common/util.h"
#include "health/models.h"
#include "health/node_readings.h"

#define MAX_LANES 32
/* Cards of PCIe 6.0 are sold in hosts of 5.0, so no more is expected of a host that is hidden. */
#define MAX_HIDDEN_GENERATION 5
/* Hosts halve a card's link by design, with 8 lanes or the generation before. */
#define MIN_HIDDEN_SHARE 0.5

/* Gigatransfers a second on a lane, and the share of them that the line code leaves. */
static const struct {
    double gt_per_s, payload;
} generations[] = { { 2.5, 8.0 / 10 },   { 5, 8.0 / 10 },     { 8, 128.0 / 130 },
                    { 16, 128.0 / 130 }, { 32, 128.0 / 130 }, { 64, 242.0 / 256 } };

assay_pcie_speed assay_pcie_speed_from(double gt_per_s, double lanes)
{
    for (size_t i = 0; i < ASSAY_COUNT_OF(generations); i++) {
        if (generations[i].gt_per_s == gt_per_s && lanes >= 1 && lanes <= MAX_LANES)
            return (assay_pcie_speed){ (int16_t)(i + 1), (int16_t)lanes };
    }
    return ASSAY_UNKNOWN_PCIE_SPEED;
}

static bool is_known(assay_pcie_speed speed)
{
    return speed.generation >= 1 && speed.generation <= (int)ASSAY_COUNT_OF(generations) &&
           speed.width >= 1;
}

double assay_pcie_bytes_per_s(assay_pcie_speed speed)
{
    return is_known(speed) ? generations[speed.generation - 1].gt_per_s * 1e9 *
                                 generations[speed.generation - 1].payload * speed.width / 8
                           : 0;
}

const char *assay_pcie_describe(assay_pcie_speed speed)
{
    return is_known(speed) ? assay_internf("PCIe %d.0 x%d", speed.generation, speed.width) : "";
}

static assay_pcie_speed common_speed(assay_pcie_speed a, assay_pcie_speed b)
{
    if (!is_known(a) || !is_known(b))
        return is_known(a) ? a : b;
    return (assay_pcie_speed){ (int16_t)fmin(a.generation, b.generation),
                               (int16_t)fmin(a.width, b.width) };
}

/* An Intel GPU that is passed to a virtual machine without its switch says PCIe 1.0 x1. */
assay_pcie_speed assay_pcie_card_speed(const assay_pcie_path *path)
{
    assay_pcie_speed own =
        path->links.count ? path->links.items[0].device_max : ASSAY_UNKNOWN_PCIE_SPEED;

    return own.generation == 1 && own.width == 1 ? ASSAY_UNKNOWN_PCIE_SPEED : own;
}

void assay_pcie_correct_card_speed(assay_pcie_path *path, const assay_info *device)
{
    const assay_model *model = assay_model_of(device);
    assay_pcie_speed own = { (int16_t)model->pcie_generation, (int16_t)model->pcie_width };
    bool lacks_own_switch = path->is_virtual && *device->architecture;

    if (path->links.count && is_known(own) &&
        (lacks_own_switch || !is_known(assay_pcie_card_speed(path))))
        path->links.items[0].device_max = own;
}

assay_pcie_speed assay_pcie_hop_speed(const assay_pcie_path *path, const assay_pcie_hop *link)
{
    assay_pcie_speed card = assay_pcie_card_speed(path);

    if (!path->is_virtual)
        return common_speed(link->device_max, link->port_max);
    return link == path->links.items && is_known(card)
               ? common_speed(card, (assay_pcie_speed){ MAX_HIDDEN_GENERATION, MAX_LANES })
               : ASSAY_UNKNOWN_PCIE_SPEED;
}

const assay_pcie_hop *assay_pcie_narrowest(const assay_pcie_path *path, double measured_bytes_per_s)
{
    const assay_pcie_hop *narrowest = NULL;
    double min = HUGE_VAL;

    ASSAY_EACH (link, path->links) {
        double bytes_per_s = assay_pcie_bytes_per_s(assay_pcie_hop_speed(path, link));

        if (bytes_per_s > 0 && bytes_per_s >= measured_bytes_per_s && bytes_per_s < min) {
            narrowest = link;
            min = bytes_per_s;
        }
    }
    return narrowest;
}

static double path_bytes_per_s(const assay_pcie_path *path, double measured_bytes_per_s)
{
    const assay_pcie_hop *link = assay_pcie_narrowest(path, measured_bytes_per_s);

    return link ? assay_pcie_bytes_per_s(assay_pcie_hop_speed(path, link)) : 0;
}

/* Only CUDA reports a coherent link. */
bool assay_copies_cross_pcie(const assay_info *device)
{
    return !device->shares_host_memory && !device->coherent_link &&
           assay_model_of(device)->c2c_gb_per_s <= 0;
}

void assay_add_link_peak(assay_peaks *peaks, const assay_info *device, const assay_pcie_path *path)
{
    peaks->slack[ASSAY_PEAK_BUS] = HUGE_VAL; /* a bridge may describe any link it likes */
    if (device->shares_host_memory)
        return;
    if (!assay_copies_cross_pcie(device)) {
        peaks->per_s[ASSAY_PEAK_BUS] = assay_model_of(device)->c2c_gb_per_s * 1e9;
        assay_print_to(peaks->link, sizeof peaks->link, "%s",
                       peaks->per_s[ASSAY_PEAK_BUS] > 0 ? "NVLink-C2C" : "");
        return;
    }
    peaks->per_s[ASSAY_PEAK_BUS] = path_bytes_per_s(path, 0);
    assay_print_to(peaks->link, sizeof peaks->link, "%s",
                   assay_pcie_describe(assay_pcie_card_speed(path)));
}

bool assay_pcie_is_x8_by_design(const assay_model *model, assay_pcie_speed speed,
                                assay_pcie_speed max)
{
    return model->may_run_at_x8 && speed.width == 8 && speed.generation == max.generation;
}

bool assay_keeps_width_when_idle(const assay_device *device)
{
    const assay_model *model = assay_model_of_record(device);

    return assay_is_nvidia(device) && !model->is_desktop &&
           (!model->is_family || device->ecc == ASSAY_ECC_ON);
}

/* A virtual machine hides the host's port, but the card still tells what it has agreed with it. */
void assay_fit_link_peak(assay_result *result, const assay_model *model,
                         const assay_pcie_path *path, double scale)
{
    double measured = result->median / scale, peak = path_bytes_per_s(path, measured);

    if (peak <= 0)
        return;
    if (result->pcie_speeds.count) {
        assay_pcie_speed own = result->pcie_speeds.items[0];
        double agreed = assay_pcie_bytes_per_s(own);

        if (agreed >= measured && agreed < peak &&
            (path->is_virtual ||
             assay_pcie_is_x8_by_design(model, own, assay_pcie_hop_speed(path, path->links.items))))
            peak = fmax(agreed, MIN_HIDDEN_SHARE * peak);
    }
    if (result->above_peak)
        result->note = "";
    result->above_peak = false;
    result->peak = peak * scale;
}

bool assay_pcie_is_degraded(const assay_pcie_path *path, const assay_pcie_speeds *speeds,
                            size_t place, double measured_bytes_per_s)
{
    const assay_pcie_hop *link = &path->links.items[place];
    double now;

    if (path->is_virtual || speeds->count != path->links.count || !is_known(link->device_max) ||
        !is_known(link->port_max))
        return false;
    now = assay_pcie_bytes_per_s(speeds->items[place]);
    return now > 0 && now >= measured_bytes_per_s &&
           now < assay_pcie_bytes_per_s(assay_pcie_hop_speed(path, link));
}

const char *assay_pcie_describe_degraded(const assay_pcie_path *path,
                                         const assay_pcie_speeds *speeds, size_t place)
{
    const assay_pcie_hop *link = &path->links.items[place];

    return assay_internf("the link from %s to port %s is %s under load, and both support %s",
                         place ? assay_internf("switch %s", link->device) : "the card", link->port,
                         assay_pcie_describe(speeds->items[place]),
                         assay_pcie_describe(assay_pcie_hop_speed(path, link)));
}

bool assay_is_one_way_copy(const assay_result *result)
{
    return result->status == ASSAY_STATUS_PASSED && result->median > 0 &&
           assay_equal(result->workload->benchmark, "bus") &&
           !assay_equal(result->workload->case_name, "duplex");
}

static assay_pcie_link link_from(assay_pcie_speed speed)
{
    return is_known(speed) ? (assay_pcie_link){ speed.generation, speed.width }
                           : (assay_pcie_link){ NAN, NAN };
}

/*
 * Returns what a run saw of the card's own link, or 0. An idle link lowers its generation, and on
 * AMD's cards its width too, so those take `bus`.
 */
static assay_pcie_link seen_in(const assay_hardware_run *run)
{
    bool keeps_width = assay_is_nvidia(run->entries.items[0]->device);
    assay_pcie_link seen = { 0, 0 };

    if (run->on->run->is_check && assay_keeps_width_when_idle(run->entries.items[0]->device) &&
        assay_gpu_reading_in(run).gpu)
        seen.width = assay_gpu_reading_in(run).gpu->sensors.link_width;
    ASSAY_EACH_VALUE (round, run->burn_rounds)
        seen.width = fmax(seen.width, keeps_width ? round->sensors.link_width : 0);
    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (result, entry->results) {
            bool loads = assay_equal(result->workload->benchmark, "bus");

            if (loads || keeps_width)
                seen.width = fmax(seen.width, result->sensors.link_width);
            if (loads)
                seen.generation = fmax(seen.generation, result->sensors.link_generation);
            if (result->pcie_speeds.count && !entry->device->pcie.is_virtual &&
                assay_is_one_way_copy(result) &&
                assay_pcie_bytes_per_s(result->pcie_speeds.items[0]) >= result->median * 1e9) {
                seen.width = fmax(seen.width, result->pcie_speeds.items[0].width);
                seen.generation = fmax(seen.generation, result->pcie_speeds.items[0].generation);
            }
        }
    }
    return seen;
}

/* Returns the best rate, in bytes a second, of the copies in a GPU's latest run; 0 without any. */
static double best_copy(const assay_hardware *hardware)
{
    double best = 0;

    ASSAY_EACH_VALUE (result, hardware->latest->results)
        best = assay_is_one_way_copy(result) ? fmax(best, result->median * 1e9) : best;
    return best;
}

/* A later run that did not see a figure, such as a burn, does not replace it. */
assay_pcie_link assay_pcie_link_of(const assay_hardware *hardware)
{
    const assay_device *device = hardware->latest->device;
    const assay_pcie_hop *narrowest =
        device->pcie.is_virtual ? NULL : assay_pcie_narrowest(&device->pcie, best_copy(hardware));
    const char *lanes = strchr(device->link, 'x');
    assay_pcie_link link = { NAN, NAN };

    for (size_t i = hardware->runs.count; i-- > 0;) {
        const assay_hardware_run *run = &hardware->runs.items[i];
        const assay_device *then = run->entries.items[0]->device;
        assay_pcie_link seen = seen_in(run);

        if (!assay_equal(then->host, device->host) || !assay_equal(then->pci, device->pci))
            break;
        if (isnan(link.width) && seen.width > 0)
            link.width = seen.width;
        if (isnan(link.generation) && seen.generation > 0)
            link.generation = seen.generation;
    }
    if (lanes)
        link.width = fmin(link.width, strtod(lanes + 1, NULL));
    if (assay_starts_with(device->link, "PCIe "))
        link.generation = fmin(link.generation, strtod(device->link + strlen("PCIe "), NULL));
    if (narrowest) {
        assay_pcie_link bound = link_from(assay_pcie_hop_speed(&device->pcie, narrowest));

        link = (assay_pcie_link){ fmin(link.generation, bound.generation),
                                  fmin(link.width, bound.width) };
    }
    return link;
}
