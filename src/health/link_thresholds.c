#include "health/link_thresholds.h"

#include "common/util.h"
#include "health/routes.h"

/* Work that would be over sooner at the peak spends too much of its time on starting. */
#define MIN_COPY_S 250e-6
#define MIN_COLLECTIVE_S 900e-6

/* Parts of a model's share for NVLink. */
#define BOTH_WAYS 0.9 /* one direction's acknowledgements take room from the other's data */
#define FEW_CARDS 0.8 /* NCCL fills the links only of a whole baseboard behind NVSwitches */
#define WHOLE_BASEBOARD 8

/* Parts of its share for the bus. Hosts differ widely here, and so these only ever warn. */
#define BELOW_A_SWITCH 0.7
#define THROUGH_THE_HOST 0.25
#define COLLECTIVE_ON_PCIE 0.15

bool assay_is_link_case(const assay_speed_case *known)
{
    return known->share >= ASSAY_SHARE_NVLINK && known->share <= ASSAY_SHARE_OVERLAP;
}

static assay_model_figure part_of_bus(const assay_model *model, double part)
{
    return (assay_model_figure){ part * model->shares[ASSAY_SHARE_BUS].value, false };
}

static assay_model_figure share_on_pcie(const assay_model *model, const assay_speed_case *known,
                                        const assay_result *result)
{
    if (known->share == ASSAY_SHARE_COLLECTIVE)
        return part_of_bus(model, COLLECTIVE_ON_PCIE);
    return part_of_bus(model, result->route == ASSAY_ROUTE_PCIE_SWITCH &&
                                      result->peer_access == ASSAY_PEER_ACCESS_DIRECT
                                  ? BELOW_A_SWITCH
                                  : THROUGH_THE_HOST);
}

/* What was measured of a model is its baseboard of NVSwitches, at the usual length. */
assay_model_figure assay_link_share(const assay_model *model, const assay_speed_case *known,
                                    const assay_result *result)
{
    assay_model_figure own = model->case_shares[known - assay_speed_cases];
    assay_model_figure share = own.value > 0 ? own : model->shares[known->share];
    bool is_switched = result->route == ASSAY_ROUTE_NVSWITCH;

    if (known->share == ASSAY_SHARE_OVERLAP || known->share == ASSAY_SHARE_HOST)
        return share;
    if (result->route > ASSAY_ROUTE_NVLINK)
        return share_on_pcie(model, known, result);
    if (!result->route || result->peer_access > ASSAY_PEER_ACCESS_DIRECT)
        return (assay_model_figure){ 0 };
    share.measured &= is_switched && assay_is_usual_workload(known, result->workload);
    if (known->share == ASSAY_SHARE_NVLINK) {
        share.value *= own.value > 0 || assay_equal(known->name, "peer/copy") ? 1 : BOTH_WAYS;
        return share;
    }
    if (is_switched && assay_values_number(&result->workload->params, "ranks") >= WHOLE_BASEBOARD)
        return (assay_model_figure){ share.value, share.measured && own.value > 0 };
    return (assay_model_figure){ FEW_CARDS * share.value, false };
}

/* A result that beats its peak, as an all-reduce does by NVLS, is above any share of it. */
double assay_link_threshold(const assay_speed_case *known, const assay_result *result,
                            const assay_speed_evidence *evidence)
{
    double share = assay_link_share(assay_model_of_record(evidence->device), known, result).value;
    double peak = result->above_peak ? result->median : result->peak;
    double min_s = known->share == ASSAY_SHARE_COLLECTIVE ? MIN_COLLECTIVE_S : MIN_COPY_S;

    if (known->share == ASSAY_SHARE_OVERLAP)
        peak = result->alone;
    else if (!result->above_peak && evidence->work > 0 && evidence->work < min_s * peak)
        return NAN;
    return share > 0 && peak > 0 ? share * peak : NAN;
}
