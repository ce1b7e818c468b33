# Clones the records of a real H100 into a fleet. Host H is nodeH, and its card C is GPU-H-C.

# Of the array of all records in h100.jsonl: its first run with a few cases, and its burn.
def sample:
    .[0].run as $first | (map(select(.record == "burn"))[0].run) as $burn
    | map(select(.run == $first or .run == $burn)
        | select(.benchmark | IN(null, "burn", "bus", "flops", "memory"))
        | .run = (if .run == $burn then "burn" else "run" end) | del(.seconds));

def nodes($hosts; $cards):
    range(1; $hosts + 1) as $h | .[] | .run += "\($h)"
    | if .host then .host = "node\($h)" else . end
    | if .device then
        range($cards) as $c | .device = "node\($h)/cuda:GPU-\($h)-\($c)"
        | if .uuid then . + {uuid: "GPU-\($h)-\($c)", pci: "0000:1\($c):00.0", index: $c} else . end
    else . end
    | if .record == "device" then .cards = $cards else . end;

# These apply a change to the records of one host, or of one card.
def host($h; change): if .run | test("^(run|burn)\($h)$") then change else . end;
def card($h; $c; change): if .device == "node\($h)/cuda:GPU-\($h)-\($c)" then change else . end;

# Moves a record to another day.
def on($date): reduce ("started", "time", "ended") as $key (.; if .[$key] then .[$key] |= $date + .[10:] else . end);

def is_card_of_run: .record == "device" and (.run | startswith("run"));
def passed($benchmark; $case; $median):
    {record: "result", run, device, benchmark: $benchmark, case: $case, status: "passed", unit: "GB/s", median: $median};

# These add made-up results: a copy from each card to each other, and each host's all-reduce.
def links:
    ., (select(is_card_of_run) | range(.cards) as $to | select($to != .index)
        | passed("peer"; "copy"; 370) + {peer: (.device[:-1] + "\($to)")});
def collective:
    ., (select(is_card_of_run and .index == 0) | passed("collective"; "allreduce"; 475) + {params: {ranks: .cards}});
