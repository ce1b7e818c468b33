# Made-up result files, for what the real runs in tests/data/ do not reach. Each definition after
# the building blocks is one file; `derive` in lib.sh writes it. They are records of format 1 as
# assay 1.0 wrote them, so a key that a later version adds does not belong here.

def two_digits: "0\(.)"[-2:];
def january($day): "2026-01-\($day | two_digits)T09:00:00Z";
def uuid($card): "GPU-5f1c00\($card | two_digits)";
def device_id($host; $card): "\($host)/cuda:\(uuid($card))";

# Noise of up to 0.3% that depends only on the seed.
def noise($seed): 1 + (($seed * 37) % 13 - 6) / 2000;

# Edits of the records of a run.
def on($kind; change): if .record == $kind then change else . end;
def case($name; change): if .case == $name then change else . end;
def times($factor): .median *= $factor;
def slower($factor): if .median then times(if .better == "lower" then 1 / $factor else $factor end) else . end;
def status($status; $reason): del(.median, .limit, .verdict, .floor, .sensors) + {status: $status, reason: $reason};
def fails: status("wrong"; "1 of 1024 values wrong");
def slow($cause): . + {verdict: "slow", cause: $cause};
def command($words): on("run"; .command += $words);
def problems($texts): on("end"; .exit = 1 | .problems = $texts);
def interrupted: select(.record != "end");
def xid: "the driver reported Xid 48 during the run (an uncorrectable ECC error)";
def no_cause: "no cause was found in the card's clocks, link or processes";
def above_peak: del(.limit, .floor) | .verdict = "unknown" |
    .note = "above the nominal limit of 33000 GFLOP/s, which does not bound this row: a cache, a boost clock or a link faster than reported is at work";

# The device record of a card, and three results.
def card($host; $card; $seed):
    def result($benchmark; $case; $unit; $median): {record: "result", device: device_id($host; $card),
        benchmark: $benchmark, case: $case, revision: 1, params: {length: 1024}, status: "passed",
        unit: $unit, better: "higher", median: $median, timer: "device"};
    def peak($peak): . + {limit: $peak, verdict: "ok", floor: ($peak * 0.8), sensors: {readings: 9,
        clock_mhz: 1980, memory_clock_mhz: 2619, power_w: 600, temperature_c: 55, link_generation: 5, link_width: 16}};
    {record: "device", device: device_id($host; $card), host: $host, backend: "cuda", index: ($card % 2),
        kind: "gpu", name: "Card", uuid: uuid($card), pci: "0000:3\($card % 2):00.0", serial: "165\($card)",
        driver: "570.1", link: "PCIe 5.0 x16", power_limit_w: 700, limits: {memory: 3200, fp64: 33000}},
    (result("memory"; "triad"; "GB/s"; 3000 * noise($seed)) | peak(3200)),
    (result("flops"; "fp64"; "GFLOP/s"; 32000 * noise($seed + 3)) | peak(33000)),
    (result("launch"; "latency"; "us"; 10 * noise($seed + 7)) | . + {better: "lower", params: {}, timer: "host"});

def cpu($host): card($host; 0; 0) | .device = "\($host)/openmp:cpu" |
    on("device"; {record, device, host, backend: "openmp", index: 0, kind: "cpu", name: "Processor", threads: 8}) |
    del(.limit, .verdict, .floor, .sensors) | slower(0.05);

# Gives a result the interval and the samples that follow from its median.
def sampled: if .record == "result" and .median then
        (if .unit == "us" then [1, .median / 1e6] else [1e9, 1 / .median] end) as [$work, $seconds] |
        {low: (.median * 0.999), high: (.median * 1.001), work: $work, seconds: [$seconds]} + .
    else . end;

# A whole run around `body`. `edit` changes each of its records.
def run($id; $day; $host; body; edit):
    {record: "run", format: 1, started: january($day), command: ["assay", "run"], host: $host, ranks: 1,
        build: {version: "1.0.0", compiler: "gcc 12.2.0"}},
    body, {record: "end", ended: january($day), exit: 0} |
    edit | on("result"; .time = january($day)) | sampled | {record, run: $id} + .;

def single($id; $day; $host; $card; edit): run($id; $day; $host; card($host; $card; $card + $day); edit);
def node($day; $card; edit): single("d\($day)c\($card)"; $day; "node\($card | two_digits)"; $card; edit);
def cards($day; $host; $cards; edit):
    run("\($host)\($day)"; $day; $host; $cards[] as $card | card($host; $card; $card); edit);

def healthy: node(2; range(1; 13); .);

# Each card is odd in one way.
def outliers:
    node(2; 21; case("triad"; times(0.75) | slow(no_cause) | .sensors += {clock_mhz: 1200, temperature_c: 88}) |
        on("device"; .link = "PCIe 5.0 x8")),
    node(2; 22; case("triad"; times(0.7) | slow(no_cause))),
    node(2; 23; case("fp64"; times(0.6) | slow("clock held at 1110 of 1980 MHz by heat (91 C)") |
        .sensors += {clock_mhz: 1110, power_w: 300, memory_clock_mhz: 1593, link_width: 8, link_generation: 3, held_by: ["heat"]})),
    node(2; 24; case("fp64"; fails) | case("latency"; times(2)) | on("end"; .exit = 1)),
    node(2; 25; select(.case != "latency") | interrupted),
    node(2; 26; on("device"; .driver = "535.0")),
    node(2; 27; slower(0.95)),
    node(2; 28; case("triad"; .params.length = 8) | case("fp64"; status("unsupported"; "it has no fp64"))),
    node(1; 29; case("triad"; fails)), node(3; 29; .),
    node(1; 30; case("triad"; times(0.8)) | case("fp64"; fails)), node(3; 30; select(.benchmark | . == null or . == "launch")),
    node(2; 31; on("device"; .name = "Smaller") | slower(0.5)),
    node(2; 32; select(.device | not) | problems(["the cuda back end fails: no driver"])),
    node(2; 33; on("end"; {record: "health", device: device_id("node33"; 33), faults: [xid]}, .) | problems(["\(uuid(33)): \(xid)"])),
    node(2; 34; problems(["\(uuid(34)): a fault that only the end record tells", "\(uuid(99)): a fault of an unmeasured card"])),
    node(1; 35; problems(["\(uuid(35)): \(xid)"])), node(3; 35; .),
    node(1; 36; on("run"; .burn_seconds = 60) | select(.case | . == null or . == "triad") |
        case("triad"; .benchmark = "burn" | .case = "memory") | problems(["\(uuid(36)): \(xid)"])), node(3; 36; .);

# For requirements: results that have no peak to be held to, and a card with two back ends.
def borderline:
    node(2; 41; case("fp64"; times(1.05) | above_peak)),
    node(2; 42; case("fp64"; del(.limit) | .note = "some other note")),
    node(2; 43; case("triad"; .cache = "fits")),
    node(2; 44; case("triad"; times(0.97)) | case("fp64"; times(0.97)) | case("latency"; times(1.03))),
    node(2; 45; case("triad"; (.params.length = 8 | times(0.1)), .)),
    node(2; 46; ., (select(.device) | .device |= sub("cuda"; "opencl") | on("device"; .backend = "opencl") | slower(0.5))),
    run("cpu"; 2; "node47"; cpu("node47"); .);

def slow_alike: node(2; range(1; 9); case("triad"; times(0.7) | slow("clock held by heat")) |
    on("device"; .driver = "57\(.index).1"));

# Each host has two cards on one day, and fewer on the next. The stored command tells whether a
# card is lost, or was not asked for.
def selections: {
    lost: [], d: ["-d", "0"], joined: ["-d0"], bundled: ["-qd", "0"], long: ["--device", "0"],
    equals: ["--device=0"], all: ["-d", "ALL"], gpu: ["--device=gpu"], last: ["-d", "0", "-d", "all"],
    c: ["-c", "options"], config: ["--config=options"], overridden: ["-c", "options", "-d", "gpu"],
    b: ["-b", "cuda"], deadline: ["--deadline", "1h"]} | to_entries | to_entries[] |
    {host: .value.key, words: .value.value, card: (2 * .key)};
def cpu_selections: {cpuonly: [], bopenmp: ["-b", "openmp"], ball: ["--backend=all"], dcpu: ["-d", "cpu"]} |
    to_entries | to_entries[] | {host: .value.key, words: .value.value, card: (40 + 2 * .key)};
def triad_only: select(.case | . == null or . == "triad");
def without_pci: on("device"; del(.pci));

def inventory_before:
    (selections as $s | cards(1; $s.host; [$s.card, $s.card + 1]; .)),
    (cpu_selections as $s | cards(1; $s.host; [$s.card]; .)),
    cards(1; "replaced"; [50, 51]; .), cards(1; "nopci"; [54, 55]; without_pci), cards(1; "cut"; [58, 59]; .),
    cards(1; "mpi"; [60, 61]; .), cards(1; "silent"; [62]; .), cards(1; "from"; [64]; .) | triad_only;

def inventory_after:
    (selections as $s | cards(2; $s.host; [$s.card]; command($s.words))),
    (cpu_selections as $s | run("\($s.host)2"; 2; $s.host; cpu($s.host); command($s.words))),
    cards(2; "replaced"; [50, 53]; .), cards(2; "nopci"; [54, 57]; without_pci), cards(2; "cut"; [58]; interrupted),
    cards(2; "mpi"; [60]; on("run"; .nodes = 1)), cards(2; "to"; [64]; .) | triad_only;

# One job of 20 ranks on 10 hosts, with links between the first ranks of eight of them.
def big_job:
    def host($rank): "node\($rank / 2 | floor | two_digits)";
    def id($rank): device_id(host($rank); $rank);
    def joint($case): {record: "result", rank: 0, device: id(0), benchmark: "reduction", case: $case,
        params: {length: 1024, ranks: 20, scaling: "weak"}, status: "passed", unit: "GB/s", total: true,
        median: 50000, limit: 64000, compute_seconds: 0.000015, communication_seconds: 0.000005};
    run("job"; 4; "node00";
        (range(20) as $rank | card(host($rank); $rank; $rank) | .rank = $rank |
            if $rank >= 10 then case("fp64"; fails) elif $rank < 9 then case("triad"; times(0.7) | slow("heat")) else . end |
            if $rank == 19 then on("device"; .driver = "535.0") else . end),
        (range(0; 16; 2) as $a | range($a + 2; 16; 2) as $b | {record: "result", rank: $a, device: id($a), peer: id($b),
            peer_rank: $b, directions: 1, benchmark: "network", case: "bandwidth", params: {length: 1024},
            status: "passed", unit: "GB/s", median: (if $b == 14 or [$a, $b] == [2, 6] then 5 else 24 * noise($a + $b) end)} |
            if [$a, $b] == [0, 4] then status("timeout"; "no result within 5 min") else . end),
        joint("fp32"), (joint("fp64") | status("error"; "the ranks disagree")),
        (joint("fp32") | .benchmark = "scan" | status("error"; "rank 3 on node01: crashed") | .culprit = id(3)),
        {record: "health", rank: 5, device: id(5), growth: {corrected_ecc: 3}, faults: [xid]};
        on("run"; . + {ranks: 20, nodes: 10, mpi: "Open MPI v4.1.4"}) |
        problems(["node02, rank 5: \(uuid(5)): \(xid)", "node03, rank 6: \(uuid(6)): a fault that only the end record tells",
            "node10, rank 20: the cuda back end fails", "a problem of the whole job"]));

# The same job a day later, in which the rank with a problem has another number.
def big_job_again: big_job | .run = "job2" | on("run"; .started = january(5)) |
    on("end"; .problems = ["node10, rank 21: the cuda back end fails", "node04, rank 8: a new problem"]);

# A long burn of 18 ranks, of which one is slowed by heat and one finds wrong values.
def big_burn:
    def find($i): {case: "arithmetic", round: 3, elapsed_seconds: 1800, time: january(6), index: $i, got: 5, expected: 4, unit: 17};
    run("burn"; 6; "node00";
        range(18) as $rank | "node\($rank | two_digits)" as $host | {rank: $rank, device: device_id($host; $rank)} + (
            first(card($host; $rank; 0)),
            (range(1; 4) as $round | {record: "round", round: $round, elapsed_seconds: (600 * $round), case: "arithmetic",
                status: "passed", unit: "GFLOP/s", median: (if $rank == 1 then 700000 - 50000 * $round else 650000 end),
                checked: 1024, wrong: 0, sensors: {clock_mhz: 1700, power_w: 690, temperature_c: (60 + $rank + $round)}} |
                if $rank == 2 and $round == 3 then fails | .wrong = 10 else . end),
            ({record: "burn", status: "passed", rounds: 3, elapsed_seconds: 1800, bytes: 85899345920, wrong: 0,
                window_seconds: 600, peak_temperature_c: (63 + $rank), peak_power_w: 690,
                droops: [{case: "arithmetic", unit: "GFLOP/s", first: 650000, last: 650000, droop: 0}]} |
                if $rank == 1 then .droops[0] += {last: 550000, droop: 0.154, cause: "slowed by heat"}
                elif $rank == 2 then fails + {wrong: 10, finds: [find(range(10))]}
                elif $rank == 3 then .status = "interrupted" else . end));
        on("run"; . + {ranks: 18, nodes: 18, burn_seconds: 1800}) | on("end"; .exit = 143));

# Two days of three cards, between which each verdict of `compare` occurs.
def more_cases: case("triad"; ., (.case = ("read", "write", "copy", "texture")), (.benchmark = ("gemm", "bus") | .case = "h2d"));
def before:
    node(1; 1; more_cases | on("run"; .tag = "old driver")),
    node(1; 2; more_cases | case("triad"; fails) | case("fp64"; fails) | case("copy"; status("unsupported"; "no kernel")) |
        problems(["\(uuid(2)): \(xid)", "\(uuid(2)): an old fault", "an old problem"])),
    node(1; 3; interrupted);
def after:
    node(14; 1; more_cases | case("triad"; times(0.9)) | case("read"; times(1.1)) | case("h2d"; times(0.96)) |
        case("write"; .params.length = 8) | case("copy"; .revision = 2) | case("texture"; .case = "local-read") |
        case("latency"; times(1.2)) | on("run"; .tag = "new driver" | .os = "Linux 6.8" | .build.version = "1.0.1") |
        on("device"; . + {driver: "580.2", power_limit_w: 500, ecc: "on"} | .limits.memory = 3300)),
    node(14; 2; more_cases | case("fp64"; fails) | case("read"; status("timeout"; "no result within 5 min")) |
        case("write"; status("unsupported"; "no kernel")) |
        problems(["\(uuid(2)): \(xid)", "\(uuid(2)): a new fault", "an old problem", "a new problem"])),
    single("moved"; 14; "node09"; 3; .);
def one_card: node(1; 1; .);
def faster_card: node(14; 2; case("triad"; times(1.05)));
def only_cpu: run("cpu"; 2; "node01"; cpu("node01"); .);

# 24 days. One card has a step with a new driver, a drift, an odd run and a move; one fails for a
# while, and gets faster; one is failing, has a case that was given up, and is slow of late.
def month: range(1; 25) as $day |
    single("a\($day)"; $day; if $day <= 20 then "node01" else "node02" end; 1;
        case("triad"; if $day >= 11 then times(0.94) | .cause = "heat" else . end) |
        case("fp64"; times(1 - 0.01 * ([$day - 15, 0] | max))) | case("latency"; if $day == 5 then times(2) else . end) |
        on("device"; if $day >= 11 then .driver = "580.2" else . end)),
    (select($day % 2 == 0) | single("b\($day)"; $day; "node03"; 2;
        case("triad"; if $day == 6 or $day == 8 then fails else . end) | case("latency"; if $day > 12 then times(0.8) else . end))),
    (select($day > 14) | single("c\($day)"; $day; "node04"; 3;
        case("triad"; if $day == 24 then times(0.8) else . end) | case("fp64"; if $day > 22 then fails else . end) |
        case("latency"; if $day == 15 then fails else .params.length = 8 end)));

# More devices than `history` gives in full.
def fleet_week: range(1; 8) as $day | range(1; 19) as $card |
    node($day; $card; triad_only | if $card == 7 and $day > 4 then slower(0.8) else . end);

# Unsupported results are listed after the table unless the command names their benchmark, and are
# grouped by what follows the last semicolon of their reason.
def unsupported:
    def lacks($name; $reason): .benchmark = $name | status("unsupported"; $reason);
    ([], ["FFT/fp64", "scan"], ["--tag", "sort"]) as $words |
    single("u\($words | length)\($words[0] // "")"; 1; "node01"; 1; triad_only | command($words) | case("triad"; .,
        lacks("fft"; "no library; really; install it"), lacks("gemm"; "no other library; install it"),
        lacks("scan"; "no kernel"), lacks("sort"; "no kernel"), lacks("md"; "no space;after it"), lacks("md5"; "nothing after it; ")));

# A card that is slow, but fails nothing.
def slow_card: node(1; 1; case("triad"; times(0.5) | slow("heat")) | case("fp64"; .cache = "fits"));

# One card through two back ends, of which one has a long name and a failure, for a week. The card
# has a fault through both, a copy to another card, and a new driver on the fifth day.
def two_backends: range(1; 8) as $day | node($day; 1;
    (., (select(.device) | .device |= sub("cuda"; "openmp-target") | on("device"; .backend = "openmp-target") |
        slower(0.5) | case("fp64"; fails))) |
    on("device"; (if $day > 4 then .driver = "580.2" else . end), {record: "health", device, faults: [xid]}) |
    case("triad"; ., (select(.device | test("cuda")) | . + {benchmark: "peer", case: "copy", peer: device_id("node01"; 2)})));
def two_backends_once: two_backends | select(.run == "d1c1");

# A job of eight ranks with one far outlier, a result of all ranks, and unsupported results.
def small_job: run("small"; 4; "node00";
    (range(8) as $rank | card("node0\($rank)"; $rank; $rank) | .rank = $rank |
        case("triad"; if $rank == 3 then times(0.5) else . end) | case("fp64"; status("unsupported"; "it has no fp64; use fp32"))),
    {record: "result", rank: 0, device: device_id("node00"; 0), benchmark: "network", case: "allreduce",
        params: {length: 1024, ranks: 8}, status: "passed", unit: "GB/s", median: 12};
    on("run"; . + {ranks: 8, nodes: 8}));

# A card with an odd driver and a missing result, which its host then loses.
def lost_outlier: cards(1; "node50"; [50, 51]; select(.case != "fp64") | on("device"; .driver = "535.0")), cards(2; "node50"; [50]; .);

# A failure, after which the case runs with other parameters.
def retried: node(2; 1; case("triad"; .params.length = 8 | fails)), node(3; 1; .);

# A case with two steps and a failure between them, and one that the later runs leave out.
def eventful: range(1; 25) as $day | node($day; 1; select(.case != "latency") |
    case("triad"; if $day == 12 then fails else times(if $day > 16 then 0.8 elif $day > 8 then 0.9 else 1 end) end) |
    case("fp64"; select($day < 4) | if $day == 3 then fails else . end));
