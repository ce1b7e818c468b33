#include "output/text/details.h"

#include <math.h>

#include "common/util.h"
#include "results/json.h"

assay_label assay_prose_figure(double value)
{
    assay_label label = { "-" };

    if (value >= 1 && value < 1e9) {
        int decimals = value >= 1e4 ? 0 : value >= 100 ? 1 : value >= 10 ? 2 : 3;

        assay_print_to(label.text, sizeof label.text, "%.*f", decimals, value);
    } else if (isfinite(value)) {
        assay_print_to(label.text, sizeof label.text, "%#.4g", value);
    }
    return label;
}

char *assay_prose_param(const json_t *value)
{
    double number = json_number_value(value);

    if (json_is_string(value))
        return assay_format("%s", json_string_value(value));
    if (json_is_integer(value) && number >= 0)
        return assay_format("%s", assay_text_count((uint64_t)json_integer_value(value)).text);
    if (json_is_real(value) && number >= 0 && number < 0x1p63 && (double)(uint64_t)number == number)
        return assay_format("%s", assay_text_count((uint64_t)number).text);
    return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

char *assay_prose_case(const json_t *result)
{
    const char *variant = assay_record_text(result, "case");

    return assay_format("%s%s%s", assay_record_text(result, "benchmark"), *variant ? "/" : "",
                        variant);
}
