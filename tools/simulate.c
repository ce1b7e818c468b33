/*
 * simulate rates: how often screen, compare and history raise a false alarm, and find a real fault.
 * simulate fleet DEVICES ROWS SAMPLES: a result file of a made-up fleet, with a few faults in it.
 */
#include <stdio.h>

#include "../tests/unit/simulation.h"

static const size_t sizes[] = { 8, 16, 32, 100, 1000, 10000 };
static const char *const noises[] = { "normal", "skew-normal", "one clock", "two clocks",
                                      "exponential" };

static double rate_of(fleet f)
{
    size_t trials = f.devices <= 100 ? 4000 : 400;

    if (f.slow && f.devices > 100)
        trials = f.slow > 1 ? 40000 / f.devices : 100;
    return screening_rate(f, trials);
}

static void print_screening(const char *title, size_t cases, double loss, bool tenth)
{
    printf("\nscreen: %s\n%-12s", title, "devices");
    for (size_t i = 0; i < ASSAY_COUNT_OF(sizes); i++)
        printf(" %7zu", sizes[i]);
    for (noise_kind noise = NORMAL; noise < NOISES; noise++) {
        printf("\n%-12s", noises[noise]);
        for (size_t i = 0; i < ASSAY_COUNT_OF(sizes); i++)
            printf(" %6.1f%%",
                   100 * rate_of((fleet){ sizes[i], noise,
                                          tenth ? assay_divide_up(sizes[i], 10) : cases > 0, cases,
                                          loss }));
        fflush(stdout);
    }
    putchar('\n');
}

static void print_pooling(size_t cards, double own, double assumed)
{
    paired_fleet f = { cards, CASES, own, ASSAY_NOISE_COMMON, assumed, 0 };

    printf("compare, %zu cards, noise %g%%, assumed %g%%: false alarms %.2f%%; found if", cards,
           100 * own, 100 * assumed, 100 * pooling_rate(f, 1000));
    for (int loss = 3; loss <= 6; loss *= 2) {
        f.loss = loss / 100.0;
        printf(" %d%% slower %.1f%%,", loss, 100 * pooling_rate(f, 2000));
    }
    putchar('\n');
    fflush(stdout);
}

static void print_rates(void)
{
    static const size_t runs[] = { 6, 12, 30, 100 };
    static const double usual[] = { ASSAY_NOISE_GPU, ASSAY_NOISE_HOST, ASSAY_NOISE_BUS };

    for (size_t i = 0; i < ASSAY_COUNT_OF(usual); i++) {
        double noise = usual[i];

        printf("compare, 16 rows, noise %g%%: false alarms %.2f%%, with twice the noise %.2f%%; "
               "found if",
               100 * noise, 100 * comparing_rate(16, noise, noise, 0, 20000),
               100 * comparing_rate(16, 2 * noise, noise, 0, 20000));
        for (int loss = 3; loss < 20; loss *= 2)
            printf(" %d%% slower %.0f%%,", loss,
                   100 * comparing_rate(16, noise, noise, loss / 100.0, 2000));
        putchar('\n');
    }
    for (size_t cards = 8; cards <= 512; cards *= 64) {
        print_pooling(cards, ASSAY_NOISE_GPU, ASSAY_NOISE_GPU);
        print_pooling(cards, ASSAY_NOISE_CAPPED, ASSAY_NOISE_CAPPED);
        print_pooling(cards, ASSAY_NOISE_CAPPED, ASSAY_NOISE_GPU);
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(runs); i++)
        printf("history, %3zu runs: false alarms %.2f%% (exponential %.2f%%); step of 5%% %.0f%%, "
               "of 10%% %.0f%%; drift to 10%% %.0f%%\n",
               runs[i], 100 * following_rate(runs[i], NORMAL, ASSAY_SHIFT_STEP, 0, 10000),
               100 * following_rate(runs[i], EXPONENTIAL, ASSAY_SHIFT_STEP, 0, 10000),
               100 * following_rate(runs[i], NORMAL, ASSAY_SHIFT_STEP, 0.05, 1000),
               100 * following_rate(runs[i], NORMAL, ASSAY_SHIFT_STEP, 0.1, 1000),
               100 * following_rate(runs[i], NORMAL, ASSAY_SHIFT_DRIFT, 0.1, 1000));
    print_screening("one device 10% slow in one case is found", 1, 0.1, false);
    print_screening("each of a tenth that is so", 1, 0.1, true);
    print_screening("one device 5% slow in ten cases is found", 10, 0.05, false);
    print_screening("each of a tenth that is so", 10, 0.05, true);
    print_screening("healthy fleets with any alarm", 0, 0, false);
}

/* Device 7 of each thousand is slow in the first row, and device 12 is wrong in the second. */
static void print_result(long device, long row, long samples, const char *head, uint64_t *draws)
{
    double rate = (double)(3000 - 10 * (row % 100)) * (1 + 0.01 * normal(draws)) *
                  (device % 1000 == 7 && row == 0 ? 0.8 : 1);

    printf(
        "{\"record\":\"result\",%s,\"time\":\"2026-01-31T09:00:10Z\",\"benchmark\":\"made-up\","
        "\"case\":\"c%ld\","
        "\"revision\":1,\"params\":{\"length\":268435456},\"unit\":\"GB/s\",\"better\":\"higher\",",
        head, row);
    if (device % 1000 == 12 && row == 1) {
        puts("\"status\":\"wrong\",\"reason\":\"1 of 268435456 values wrong\"}");
        return;
    }
    printf("\"status\":\"passed\",\"median\":%.17g,\"low\":%.17g,\"high\":%.17g,\"limit\":3352.32,"
           "\"work\":1000000000,\"seconds\":[",
           rate, rate * 0.999, rate * 1.001);
    for (long i = 0; i < samples; i++)
        printf("%s%.17g", i ? "," : "", 1 / rate);
    puts("],\"repeats\":5,\"timer\":\"device\",\"transfer_seconds\":0.0412345678901234,"
         "\"check\":{\"error\":0.0,\"tolerance\":0.0,\"checked\":268435456}}");
}

/* A run for each node of eight. */
static void print_fleet(long devices, long rows, long samples)
{
    uint64_t draws = 0;
    char head[160];

    for (long device = 0; device < devices; device++) {
        long node = device / 8;

        if (device % 8 == 0)
            printf("{\"record\":\"run\",\"format\":1,\"run\":\"%016lx\",\"started\":\"2026-01-"
                   "31T09:00:00Z\",\"command\":[\"simulate\"],"
                   "\"tag\":\"made-up figures\",\"host\":\"node%04ld\",\"build\":{}}\n",
                   (unsigned long)node, node);
        assay_print_to(head, sizeof head,
                       "\"run\":\"%016lx\",\"device\":\"node%04ld/"
                       "cuda:GPU-%08lx-1111-2222-3333-444444444444\"",
                       (unsigned long)node, node, (unsigned long)device);
        printf("{\"record\":\"device\",%s,\"host\":\"node%04ld\",\"backend\":\"cuda\",\"kind\":"
               "\"gpu\",\"name\":\"Example GPU\","
               "\"driver\":\"580.1\",\"link\":\"PCIe 5.0 x%d\"}\n",
               head, node, device % 1000 == 7 ? 8 : 16);
        for (long row = 0; row < rows; row++)
            print_result(device, row, samples, head, &draws);
        if (device % 8 == 7 || device + 1 == devices)
            printf("{\"record\":\"end\",\"run\":\"%016lx\",\"exit\":%d}\n", (unsigned long)node,
                   node % 125 == 1 && rows > 1);
    }
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "rates") == 0) {
        print_rates();
    } else if (argc == 5 && strcmp(argv[1], "fleet") == 0) {
        print_fleet(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10),
                    strtol(argv[4], NULL, 10));
    } else {
        fputs("usage: simulate rates, or simulate fleet DEVICES ROWS SAMPLES\n", stderr);
        return ASSAY_EXIT_USAGE;
    }
    return fflush(stdout) == 0 ? ASSAY_EXIT_OK : ASSAY_EXIT_SELF;
}
