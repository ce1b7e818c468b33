#!/bin/sh
# The stencil is right in both shapes of kernel, and its check and its limits hold.
# shellcheck source=tests/cli/lib.sh
. "${top_srcdir:?}/tests/cli/lib.sh"
only_pocl

# stencil STATUS ROWS COLS STEPS [VARIABLE=VALUE...] run ARGUMENT...
stencil() {
    status=$1 rows=$2 cols=$3 steps=$4
    shift 4
    runs "$status" "$shim" "$@" -b opencl -n 1 --rows "$rows" --cols "$cols" --steps "$steps"
}

test_awkward_grids_pass_in_both_shapes() {
    for gpu in 0 1; do
        # The ring ends a row, or starts a vector of its own; there is one pass, or a short last
        # one.
        for shape in '1 1 1' '2 30 9' '67 31 8' '3 16400 2'; do
            # shellcheck disable=SC2086
            stencil 0 $shape SHIM_CL_GPU=$gpu run stencil2d
            statuses passed passed passed passed
        done
    done
}

test_a_large_grid_agrees_with_numpy() {
    for gpu in 0 1; do
        # Large enough for tiles that touch no edge, and for a reference that is cut short both
        # ways.
        stencil 0 541 1101 11 SHIM_CL_GPU=$gpu run stencil2d --dump dump \
            --weight-center -0.3 --weight-cardinal 0.21 --weight-diagonal 0.125
        statuses passed passed passed passed
        holds 'results | all(.work == 541 * 1101 * 11 and .unit == "Gcell/s" and .check.tolerance ==
            0 and .params["weight-center"] == -0.3 and (.check | has("partial") | not))'
        numpy <<'END'
for case, kind, tolerance in ("fp32", np.float32, 1e-6), ("fp64", np.float64, 1e-14):
    start, plain, fused = (np.load(f"dump/stencil2d-{name}.npy")
                           for name in (case + "/input", case + "/output", case + "-fused/output"))
    assert start.dtype == plain.dtype == kind and start.shape == plain.shape == (543, 1103)
    assert start[:251, :257].sum(dtype=np.float64) == 0 and start.std() > 0.5
    grid = start.astype(np.float64)
    for step in range(11):
        sides = grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
        corners = grid[:-2, :-2] + grid[:-2, 2:] + grid[2:, :-2] + grid[2:, 2:]
        grid[1:-1, 1:-1] = -0.3 * grid[1:-1, 1:-1] + 0.21 * sides + 0.125 * corners
    assert abs(plain - grid).max() < tolerance * abs(grid).max()
    assert plain.tobytes() == fused.tobytes()
END
    done
}

test_a_limited_device_runs_what_it_can() {
    stencil 0 41 301 7 SHIM_CL_GPU=1 POCL_MAX_WORK_GROUP_SIZE=32 run 'stencil2d/fp32*'
    statuses passed passed
    stencil 0 9 9 9 SHIM_CL_NO_FP64=1 run stencil2d
    statuses passed unsupported passed unsupported
}

test_wrong_cells_are_found() {
    for fault in skip-kernel drop-group flip-first; do
        stencil 1 100 100 9 SHIM_CL_FAULT=$fault run stencil2d
        statuses wrong wrong wrong wrong
    done
}

test_a_stale_cell_is_found_in_a_grid_that_has_settled() {
    # After 800 steps this grid has stopped changing, so a stale cell of the step before would be
    # right.
    # Rows are 32 cells apart, and a fused pass on a CPU takes 8 steps.
    stencil 0 3 3 800 run stencil2d/fp32
    holds 'results[0].check.partial | test("the last step changes no cell")'
    for passes in 'fp32 800' 'fp32-fused 100'; do
        stencil 1 3 3 800 SHIM_CL_FAULT=stale-word SHIM_CL_BYTES=$((4 * 67)) \
            SHIM_CL_EVERY="${passes#* }" run "stencil2d/${passes% *}"
        statuses wrong
        holds 'results[0].check | .wrong == 1 and .first_wrong == 66'
        reason 'nan, not'
    done
}

test_impossible_parameters_are_refused() {
    exits 2 run stencil2d --rows 0
    says err --rows 'from 1 to 1Gi'
    exits 2 run stencil2d --weight-center 0,2
    says err 'the decimal point is "."'
    exits 2 run stencil2d -b opencl --rows 1Gi --cols 1Gi
    says err 'the limit of 1Ti cells'
}

test_weights_that_could_overflow_limit_the_steps() {
    exits 2 run stencil2d -b opencl --weight-center 2.2 --steps 81
    says err overflow '--steps 80 or fewer'
    stencil 0 20 20 80 run stencil2d/fp32 --weight-center 2.2
}

run_cases "$@"
