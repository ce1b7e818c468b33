#!/bin/sh
# bfs gives the right levels of generated graphs and of users' files, and counts as Graph500 does.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl
set -- run -b opencl -n 1 --dump dump

# A path of three, an edge and a vertex alone. The matrix has one of each edge's entries, and a
# loop.
printf '6 3\n2\n1 3\n2\n5\n4\n\n' >parts.graph
printf '%%%%MatrixMarket matrix coordinate pattern general\n6 6 4\n1 2\n3 2\n4 5\n3 3\n' |
    gzip >parts.mtx.gz

test_generated_graphs_get_numpys_levels() {
    # The tree is deeper than one round of steps, and fills no word of the bitmap evenly.
    for gpu in 0 1; do
        runs 0 "$shim" SHIM_CL_GPU=$gpu "$@" bfs --scale 13 --vertices 100003 --source 5
        statuses passed passed
    done
    holds 'results | map(.params) == [{vertices: 8192, edges: 131072, scale: 13, source: 5},
        {vertices: 100003, edges: 100002, degree: 2, source: 5}] and all(.unit == "Gedge/s")'
    fits_schema results
    numpy <<'END'
import json
results = [record for record in map(json.loads, open("results")) if "case" in record]
assert len(results) == 2
for row in results:
    level, starts, to = (np.load(f"dump/bfs-{row['case']}/{name}.npy")
                         for name in ("level", "starts", "neighbors"))
    of = np.repeat(range(len(level)), np.diff(starts))
    expected, depth = np.where(np.arange(len(level)) == 5, 0, -1), 0
    while len(found := to[(expected[of] == depth) & (expected[to] < 0)]):
        expected[found] = depth = depth + 1
    assert level.dtype == np.int32 and (level == expected).all()
    assert row["work"] == (level[of] >= 0).sum() / 2
    assert row["answer"] == {"reached": (level >= 0).sum(), "depth": depth}
    if row["case"] == "kronecker":
        open("lonely", "w").write(str(np.diff(starts).argmin()))
assert ((np.maximum(of, to) - 1) // 2 == np.minimum(of, to)).all()
END

    runs 3 "$@" bfs/kronecker --scale 13 --source "$(cat lonely)"
    reason 'the source has no neighbors'
}

test_wrong_levels_are_found() {
    runs 1 "$shim" SHIM_CL_FAULT=skip-kernel SHIM_CL_KERNEL=bfs_step "$@" bfs -s 1
    statuses wrong wrong
    wrong_values 999 1000 1
    reason 'level[1] is -1, not 1'
    runs 1 "$shim" SHIM_CL_FAULT=flip-last SHIM_CL_KERNEL=bfs_start SHIM_CL_BYTES=4 "$@" bfs/tree \
        -s 1
    wrong_values 1 1000 0
}

test_graphs_are_read_from_files() {
    for file in parts.graph parts.mtx.gz; do
        runs 0 "$@" bfs --graph $file
        holds 'results | length == 1 and (.[0] | .case == "file" and .params.vertices == 6 and
            .params.edges == 3 and .work == 2 and (has("note") | not))'
        [ "$(od -A n -j 128 -t d4 dump/bfs-file/level.npy | xargs)" = '0 1 2 -1 -1 -1' ] ||
            fail levels
    done
}

test_a_vertex_never_written_does_not_pass_for_one_not_reached() {
    runs 1 "$shim" SHIM_CL_FAULT=stale-word SHIM_CL_KERNEL=bfs_start SHIM_CL_BYTES=24 "$@" bfs \
        --graph parts.graph
    wrong_values 1 6 5
}

test_the_source_must_be_a_vertex_with_neighbors() {
    runs 0 "$@" bfs --graph parts.graph --source 4
    holds 'results[0] | .work == 1 and (.note | test("another --source"))'
    exits 2 "$@" bfs --graph parts.graph --source 5
    says err 'vertex 5 has no neighbors' 'such as 0'
    exits 2 "$@" bfs --graph parts.graph --source 6
    says err 'there is no vertex 6; give a --source from 0 to 5'
}

test_the_file_case_needs_a_file() {
    exits 2 "$@" bfs/file
    says err '--graph FILE'
}

test_the_driver_gives_shocs_figures() {
    drives 0 -opencl -benchmark BFS -- -n 1
    cp results.jsonl results
    # Columns 61 to 63 are bfs, bfs_pcie and bfs_teps.
    holds "results[0] | (.seconds[0] + .transfer_seconds) as \$all | [15996e-9 / .seconds[0],
        15996e-9 / \$all, 999 / \$all] as \$ours | [$(sed -n 2p results.csv | cut -d , -f 61-63)] |
        [range(3) as \$i | .[\$i] / \$ours[\$i] - 1] | all(fabs < 1e-5)"
}

test_real_graphs_get_their_known_levels() {
    with_samples graphs
    sed 1d "$samples/answers.tsv" | nonempty >answers
    while read -r file _ vertices edges _ depth reached sum <&3; do
        runs 0 "$@" bfs --graph "$samples/$file"
        holds "results[0].params | .vertices == $vertices and .edges == $edges"
        [ "$(od -A n -j 128 -t d4 -v -w4 dump/bfs-file/level.npy |
            awk '$1 >= 0 { n++; sum += $1; if ($1 > most) most = $1 } END { print most, n, sum }')" = \
            "$depth $reached $sum" ] || fail "$file has other levels"
    done 3<answers
}

run_cases "$@"
