/* NCCL's log, as its releases print it, gives the transport and the adapters of a connection. */
#include "plugins/nccl_log.c" /* NOLINT(bugprone-suspicious-include): only a module has it */
#include "unit.h"

#define INFO "gpu07:4242:4260 [3] NCCL INFO "
#define SEND INFO "Channel 00/1 : 0[3] -> 1[3] [send] via "
#define PORTS                                                                                      \
    INFO "NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [2]mlx5_10:1/RoCE [RO]; OOB "               \
         "eth0:10.0.0.7<0>"

static const struct {
    const char *lines[4];
    const char *transport, *adapter;
    bool gpudirect;
} logs[] = {
    { { PORTS, SEND "NET/IB/2/GDRDMA/Shared" }, "IB", "mlx5_10:1", true },
    { { PORTS, SEND "NET/IB/1(5)/GDRDMA(PCI)", SEND "NET/IB/0" },
      "IB",
      "mlx5_0:1+mlx5_1:1",
      false },
    /* Merged adapters, from 2.24 on, and before. */
    { { PORTS, INFO "NET/IB : Made virtual device [3] name=mlx5_1+mlx5_10 speed=400000 ndevs=2",
        SEND "NET/IB/3/GDRDMA" },
      "IB",
      "mlx5_1:1+mlx5_10:1",
      true },
    { { INFO "NET/IB : Using [0]={[0] mlx5_0:1/IB, [1] mlx5_0:2/IB} [2]mlx5_1:1/IB ; OOB ib0:x<0>",
        SEND "NET/IB/0/GDRDMA" },
      "IB",
      "mlx5_0:1+mlx5_0:2",
      true },
    { { INFO "NET/Socket : Using [0]lo:127.0.0.1<0>", SEND "NET/Socket/0/Shared" },
      "Socket",
      "lo",
      false },
    /* A plugin that lists no adapters. */
    { { INFO "NET/IB : Using ", SEND "NET/Libfabric/2/GDRDMA" }, "Libfabric", "net2", true },
    { { PORTS, INFO "Using network IB", INFO "Channel 00/1 : 0[3] -> 1[3] via P2P/MNNVL" },
      "MNNVL",
      "",
      false },
    /* A communicator that never connected. */
    { { INFO "Using network Socket", INFO "Channel 00/02 : 0 1" }, "Socket", "", false },
};

static void each_log_gives_its_route(void **state)
{
    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(logs); i++) {
        assay_nccl_route route;

        assay_nccl_log_forget();
        for (const char *const *line = logs[i].lines; *line; line++)
            parse_line(*line);
        assay_nccl_log_route(&route);
        assert_string_equal(route.transport, logs[i].transport);
        assert_string_equal(route.adapter, logs[i].adapter);
        assert_int_equal(route.gpudirect, logs[i].gpudirect);
    }
}

static void a_line_may_be_cut_anywhere(void **state)
{
    assay_nccl_route route;

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(logs); i++) {
        for (const char *const *line = logs[i].lines; *line; line++) {
            for (size_t length = 0; length < strlen(*line); length++) {
                char *part = strndup(*line, length);

                parse_line(part);
                free(part);
            }
        }
    }
    parse_line(PORTS);
    assay_nccl_log_route(&route);
    assert_string_equal(route.offered, "mlx5_0:1+mlx5_1:1+mlx5_10:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(each_log_gives_its_route),
                                        cmocka_unit_test(a_line_may_be_cut_anywhere) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
