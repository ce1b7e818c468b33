# The records of a made-up run, and the functions with which a test edits them.

def run($run; $time; $host; $id):
    "\($host)/cuda:\($id)" as $device
    | def result($benchmark; $case; $unit; $median):
        {record: "result", time: $time, device: $device, benchmark: $benchmark, case: $case,
            params: {length: 1024}, status: "passed", unit: $unit,
            better: (if $unit == "us" then "lower" else "higher" end),
            median: $median, low: ($median * 0.999), high: ($median * 1.001)};
    {record: "run", format: 1, started: $time, host: $host, command: [], build: {}},
    {record: "device", device: $device, host: $host, backend: "cuda", kind: "gpu", name: "Card",
        uuid: $id, driver: "570.1", link: "PCIe 5.0 x16"},
    result("memory"; "triad"; "GB/s"; 3000) + {limit: 3200},
    result("flops"; "fp64"; "GFLOP/s"; 32000) + {limit: 33000},
    result("launch"; "latency"; "us"; 10),
    {record: "end", exit: 0}
    | {record, run: $run} + .;

# These apply a change to the result of one case, or to the card's record.
def case($name; change): if .case == $name then change else . end;
def device(change): if .record == "device" then change else . end;

# These are changes to a result.
def times($x): reduce ("median", "low", "high") as $key (.; if .[$key] then .[$key] *= $x else . end);
def fails: del(.median, .low, .high, .limit) + {status: "wrong", reason: "one value is wrong"};
